"""The Outcome stage: y → residual scores on a base, with their variances. One file for each kind."""
