table <- farm()
linear <- transform(table[c("noise", "dose", "other")], y = dose + 4 * other + noise / 100 + sin(1:300) / 9)
r2 <- function(x, y) summary(lm(y ~ x))$adj.r.squared
least_squares <- function(x, y) {
  slopes <- qr.solve(cbind(1, x), y)
  function(x) cbind(1, x) %*% slopes
}

test_that("the criteria give known values", {
  set.seed(3)
  x <- rnorm(2000)
  y <- 0.8 * x + 0.6 * rnorm(2000)
  expect_equal(mutual_information(x, y), -log(0.6), tolerance = 0.1)
  expect_equal(mutual_information(x, factor(x > 0)), log(2), tolerance = 0.05)
  expect_identical(mutual_information(k = 3)(x, y), mutual_information(x, y, k = 3))
  expect_equal(delta_test(x, y), 0.64, tolerance = 0.1)
  expect_equal(differential_entropy(x), log(2 * pi * exp(1)) / 2, tolerance = 0.05)
  expect_equal(noise_variance(c(0, 1, 3), c(0, 2, 6)), 4)
  expect_equal(adjusted_r2(table[c("dose", "soil")], table$y), summary(lm(y ~ dose + soil, table))$adj.r.squared)
  expect_gt(nonlinear_r2(table$dose, abs(table$dose), ks = 20), 0.9)
  expect_error(germane(y ~ ., table, criterion = mutual_information(k = 0)), "k must", class = "germane_error")
})

test_that("an R function is a criterion", {
  fit <- germane(y ~ ., linear, criterion = r2, search = "forward", stop = "size", max_features = 2)
  expect_identical(fit$features, c("other", "dose"))
  expect_equal(fit$steps$score[2], summary(lm(y ~ other + dose, linear))$adj.r.squared)
  expect_identical(fit$settings$criterion, "R.r2")
  expect_equal(feature_scores(y ~ ., linear, criterion = r2)$table, feature_scores(y ~ ., linear, criterion = adjusted_r2)$table)
  expect_identical(germane(y ~ . - noise, linear, criterion = r2)$features[1], "other")
})

test_that("its own condition comes back, with the finished steps", {
  fails <- function(x, y) if (ncol(x) > 1) stop(errorCondition("Too wide.", class = "mine")) else r2(x, y)
  error <- expect_error(germane(y ~ ., linear, criterion = fails, search = "forward", stop = "rising"), class = "mine")
  expect_identical(error$result[c("features", "complete")], list(features = "other", complete = FALSE))
  expect_error(feature_scores(y ~ ., linear, criterion = function(x, y) "high"), "must return one number")
})

test_that("repeated selections agree on what matters", {
  for (fit in list(ifsmir(y ~ ., table, runs = 3, k = 6), selection_frequencies(table, "y", runs = 3))) {
    expect_true(all(c("dose", "soil") %in% fit$fine))
    expect_setequal(all.vars(formula(fit)), c("y", fit$fine))
    expect_length(fit$runs, 3)
    expect_shows(plot(fit), "dose")
  }
})

test_that("validation gives a function only the training rows", {
  seen <- NULL
  spy <- function(x, y) {
    seen <<- cbind(x, y)
    3
  }
  checked <- validate_subsets(y ~ ., linear, subsets = list(poor = 1, spy = spy, ours = germane), exclude = "dose",
                              model = least_squares)
  expect_identical(nrow(merge(seen, linear)), 180L)
  expect_identical(checked$subsets[1:2], list(poor = "noise", spy = "other"))
  expect_identical(setdiff(checked$subsets$ours, "noise"), "other")
  expect_equal(as.data.frame(checked)$rmse[1:2], c(sd(linear$y), sd(linear$dose)), tolerance = 0.25)
  expect_shows(plot(checked), c("spy", "least_squares"))
})

test_that("an R model takes classes and survival", {
  logistic <- function(x, y) {
    fit <- glm(y ~ ., binomial, data.frame(x))
    function(x) predict(fit, data.frame(x), type = "response")
  }
  cox <- function(x, y) {
    slopes <- coef(survival::coxph(y ~ x))
    function(x) x %*% slopes
  }
  mine <- list(mine = "other")
  expect_gt(validate_subsets(y > 2 ~ noise + other, linear, subsets = mine, model = logistic)$table$score[1], 0.8)
  expect_gt(validate_subsets(Surv(y + 9, noise < 1) ~ dose + other, linear, subsets = mine, model = list(cox = cox))$table$score[1], 0.75)
})

test_that("the reading grid rates an R function", {
  square <- function(x, y) cor(x[, 1], y)^2
  grid <- reading_grid(y ~ ., linear[1:60, ], criteria = list("delta", square), repeats = 2)
  ratings <- as.data.frame(grid)
  expect_named(ratings, c("property", "delta", "square"))
  expect_identical(ratings$square[2], "Poor")
  expect_shows(plot(grid), c("square", "P2 nonlinear", "Poor"))
})
