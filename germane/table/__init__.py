"""A frame becomes `Data`. Reading decides nothing statistical: gaps stay gaps, and every row stays."""
