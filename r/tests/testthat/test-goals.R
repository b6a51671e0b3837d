table <- farm()
table$gauge <- table$dose + rnorm(300, sd = 0.1)

test_that("a copy is related, but not needed", {
  expect_setequal(germane(y ~ ., table, fdr = strict)$features, c("dose", "soil"))
  fit <- germane(y ~ ., table, goal = "related", alpha = strict)
  expect_identical(fit$goal, "related")
  expect_setequal(fit$features, c("dose", "soil", "gauge"))
  expect_identical(with(as.data.frame(fit), goes_with[feature == "gauge"]), "dose")
  expect_shows(plot(fit), fit$features)
})

test_that("the fewest columns that predict come with their path", {
  fit <- germane(y ~ . - gauge, table, goal = "predict")
  expect_setequal(fit$features, c("dose", "soil"))
  expect_identical(with(fit$path, size[chosen]), 2L)
  expect_shows(plot(fit, "path"), "features (filled: chosen)")
  expect_output(print(summary(fit)), "What each feature does")
})

test_that("an R model judges them", {
  straight <- function(x, y, weights) {
    fit <- lm(y ~ ., data.frame(x), weights = weights)
    function(x) suppressWarnings(predict(fit, data.frame(x)))
  }
  fit <- germane(y ~ . - gauge, table, weights = 1 + other, goal = "predict", model = straight)
  expect_identical(fit$features, "soil")
  expect_identical(fit$settings$model, "R.straight")
})
