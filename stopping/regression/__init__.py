"""Regression on basis functions, which the default test and the recognition of dependent rows share."""
