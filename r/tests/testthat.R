library(testthat)
library(germane)

test_check("germane")
