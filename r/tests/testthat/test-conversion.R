set.seed(2)
n <- 200
whole <- sample(-500:500, n)
y <- whole + rnorm(n, sd = 50)
gaps <- seq_len(n) %% 10 == 0

# What Python holds after the conversion, as text.
in_python <- function(column) {
  frame <- python()$convert(list2DF(list(x = column)))
  cells <- reticulate::py_eval("lambda frame: ['NA' if gap else str(x) for x, gap in zip(frame.x, frame.x.isna())]", FALSE)
  unlist(reticulate::py_to_r(reticulate::py_call(cells, frame)))
}

test_that("each type keeps its values and its NA", {
  expect_identical(in_python(c(TRUE, NA, FALSE)), c("True", "NA", "False"))
  expect_identical(in_python(c(0.1, NA, NaN)), c("0.1", "NA", "NA"))
  expect_identical(in_python(c(-3L, NA)), c("-3.0", "NA"))
  expect_identical(in_python(c("a", NA, iconv("\u00e9", "UTF-8", "latin1"))), c("a", "NA", "\u00e9"))
  expect_identical(in_python(c(NA_character_, NA)), c("NA", "NA"))
  expect_identical(in_python(addNA(factor(c("only", NA)))), c("only", "NA"))
  expect_identical(in_python(as.Date(c("1500-03-01", NA, "9999-12-31"))), c("1500-03-01 00:00:00", "NA", "9999-12-31 00:00:00"))
  expect_identical(in_python(as.POSIXlt(c("2024-01-01 12:00:01", NA), tz = "Etc/GMT-2")), c("2024-01-01 10:00:01", "NA"))
  expect_identical(in_python(as.difftime(c(90, NA), units = "mins")), c("0 days 01:30:00", "NA"))
  skip_if_not_installed("bit64")
  expect_identical(in_python(bit64::as.integer64(c("9007199254740993", NA, "-1"))), c("9007199254740993", "NA", "-1"))
})

test_that("each type is a feature and a target, with its gaps", {
  skip_if_not_installed("bit64")
  columns <- list(
    whole, whole / 3, whole > 0, ifelse(whole > 0, "up", "down"), cut(whole, 3), cut(whole, 3, ordered_result = TRUE),
    as.Date("2024-01-01") + whole, as.POSIXct("2024-01-01", tz = "UTC") + 60 * whole, as.difftime(whole, units = "days"),
    bit64::as.integer64(whole)
  )
  for (column in columns) {
    column[gaps] <- NA
    table <- data.frame(x = column, y = y)
    expect_identical(nobs(germane(x ~ y, table)), 180L)
    fit <- germane(y ~ x, table, subset = 1:150)
    expect_identical(list(fit$features, nobs(fit)), list("x", 150L))
    expect_match(drawn(plot(fit)), "^x", all = FALSE)
  }
})

test_that("tibbles, data tables and matrices give what a data frame gives", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  table <- data.frame(noise = rnorm(n), x = replace(whole, gaps, NA), y = y)
  expected <- as.data.frame(germane(y ~ ., table, subset = 11:n))
  for (data in list(tibble::as_tibble(table), data.table::as.data.table(table), as.matrix(table), as.list(table))) {
    expect_identical(as.data.frame(germane(y ~ ., data, subset = 11:n)), expected)
    expect_identical(as.data.frame(germane(data, "y", subset = 11:n)), expected)
  }
  fit <- germane(unname(as.matrix(table[1:2])), y, alpha = strict)
  expect_identical(fit[c("features", "indices")], list(features = "V2", indices = 2L))
  expect_identical(germane(as.matrix(table[1:2]) > 0, y, alpha = strict)$features, "x")
})

test_that("a matrix within a data frame offers each of its columns", {
  table <- data.frame(y = y, scaled = scale(rnorm(n)))
  table$spectrum <- cbind(red = rnorm(n), blue = whole)
  fit <- germane(y ~ ., table, alpha = strict)
  expect_identical(fit$features, "spectrum.blue")
  expect_equal(fitted(lm(formula(fit), table)), fitted(lm(y ~ whole)))
})

test_that("a column of lists is refused by name", {
  expect_error(germane(y ~ ., data.frame(y = y, nested = I(as.list(y)))), "'nested' is of type list", class = "germane_error")
})

test_that("a sparse matrix gives the answer of the dense one", {
  skip_if_not_installed("Matrix")
  x <- Matrix::rsparsematrix(600, 4000, 0.002)
  x[1:40 * 15, 7] <- 1
  x[3, 9] <- NA
  outcome <- 3 * x[, 7] + rnorm(600)
  expect_identical(germane(x, outcome, alpha = strict)$features, "V7")
  few <- lapply(list(x[, 1:20], as.matrix(x[, 1:20])), germane, outcome, subset = 1:500)
  expect_identical(few[[1]]$candidates, few[[2]]$candidates)
  expect_identical(germane(y ~ ., data = list(y = outcome, x = x[, 1:20]), alpha = strict)$features, "x.7")
})
