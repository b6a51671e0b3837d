"""Which columns matter for a numeric target, and how sure that is."""
