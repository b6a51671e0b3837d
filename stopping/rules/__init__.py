"""The rules of the papers, the choice of k, and consensus."""
