"""The Dependence stage: how rows are tied, what that does to the variance of a sum, and recognising it."""
