"""Is that more than chance? Tests, stopping rules, the choice of k, and consensus."""

from stopping.rows import Grouped, Independent, Series

__all__ = ["Grouped", "Independent", "Series"]
