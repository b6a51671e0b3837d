"""Is that more than chance? Tests, stopping rules, the choice of k, and consensus."""
