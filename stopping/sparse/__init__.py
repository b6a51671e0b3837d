"""The default test for a table of which most columns are held as a sparse matrix."""
