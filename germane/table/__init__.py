"""A frame becomes the arrays of the core."""
