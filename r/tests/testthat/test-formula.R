table <- farm()

test_that("every way to call gives one selection", {
  fit <- germane(y ~ ., table, alpha = strict)
  expect_setequal(fit$features, c("dose", "soil"))
  expect_identical(names(table)[fit$indices], fit$features)
  others <- list(
    germane(table[1:4], table$y, alpha = strict), germane(table, "y", alpha = strict),
    germane(data = table, formula = y ~ ., alpha = strict), table |> germane(y ~ ., alpha = strict),
    with(table, germane(y ~ noise + dose + soil + other, alpha = strict)), eval(fit$call),
    germane("y ~ .", table, alpha = strict), germane(table, 5, alpha = strict)
  )
  for (other in others) {
    expect_identical(as.data.frame(other), as.data.frame(fit))
    expect_identical(deparse(formula(other)), deparse(formula(fit)))
  }
})

test_that("the candidates are the variables that terms() finds", {
  for (formula in list(y ~ . - noise, y ~ . - (noise + other) + other - 1, y ~ dose * soil, y ~ (dose + noise)^2,
                       log(y + 9) ~ ., y ~ 0 + dose + log(other) + I(noise^2), y ~ .^2 - dose:soil)) {
    used <- attr(terms(formula, data = table), "factors")
    expect_identical(offered(germane(formula, table)), sort(rownames(used)[rowSums(used) > 0]))
  }
})

test_that("formula() fits with lm, whatever the names and terms", {
  odd <- stats::setNames(table, c("noise", "dose (mg)", "if", "other", "crop yield"))
  fit <- germane(`crop yield` ~ ., odd, alpha = strict)
  expect_setequal(fit$features, c("dose (mg)", "if"))
  expect_equal(fitted(lm(formula(fit), odd)), fitted(lm(y ~ dose + soil, table)))

  fit <- germane(exp(y / 9) ~ poly(dose, 2) + as.integer(soil) + noise, table, alpha = strict)
  expect_equal(fitted(lm(formula(fit), table)), fitted(lm(exp(y / 9) ~ poly(dose, 2) + as.integer(soil), table)))

  y <- rev(table$y)
  fit <- germane(table[1:4], table$y, alpha = strict)
  expect_equal(fitted(lm(formula(fit), table[1:4])), fitted(lm(y ~ dose + soil, table)))

  coded <- transform(table, soil = as.integer(soil))
  fit <- germane(y ~ ., coded, categorical = 3, alpha = strict)
  expect_equal(fitted(lm(formula(fit), coded)), fitted(lm(y ~ dose + soil, table)))
})

test_that("an empty selection is an empty vector, and a model of the mean", {
  fit <- germane(y ~ noise + other, table, alpha = strict)
  expect_identical(fit$features, character())
  expect_identical(fit$indices, integer())
  expect_identical(vapply(as.data.frame(fit), class, "")[1:3], c(feature = "character", gain = "numeric", p_value = "numeric"))
  expect_equal(unname(coef(lm(formula(fit), table))), mean(table$y))
  expect_shows(plot(fit), "Nothing was selected.")
})

test_that("positions count from 1 in the user's table", {
  moved <- table[c(5, 1:4)]
  fit <- germane(y ~ . - other, moved, keep = 2, exclude = c(4, 5), alpha = strict)
  expect_identical(fit$features, c("noise", "dose"))
  expect_identical(fit$indices, 2:3)
  expect_identical(germane(y ~ dose, moved, keep = "other", alpha = strict)$features, c("other", "dose"))
  expect_setequal(germane(y ~ ., moved, groups = list(both = 2:3), alpha = strict)$features, c("noise", "dose", "soil"))
  expect_error(germane(y ~ ., moved, keep = 0), "positions run from 1 to 5")
})

test_that("subset and weights are looked up in the data first", {
  expected <- as.data.frame(germane(y ~ ., table[table$other > 0.3, ]))
  limit <- 0.3
  wrapper <- function(...) germane(y ~ ., table, ...)
  expect_identical(as.data.frame(germane(y ~ ., table, subset = other > limit)), expected)
  expect_identical(as.data.frame(local({
    rows <- -which(table$other <= 0.3)
    wrapper(subset = rows)
  })), expected)
  expect_identical(nobs(germane(y ~ ., table, subset = c(NA, rep(TRUE, 299)))), 299L)

  table$w <- rep(0:2, 100)
  fit <- germane(y ~ ., table, weights = w)
  expect_identical(nobs(fit), 200L)
  expect_false("w" %in% offered(fit))
  expect_identical(as.data.frame(germane(table, "y", weights = "w")), as.data.frame(fit))
  expect_identical(as.data.frame(germane(table[-5], table$y, weights = table$w)), as.data.frame(fit))
  expect_true("dose" %in% germane(y ~ ., table, weights = 2 + dose)$features)
})

test_that("groups of rows are named in three ways", {
  table$id <- rep(1:60, each = 5)
  fits <- list(germane(y ~ ., table, rows = id), germane(y ~ . + (1 | id), table), germane(y ~ . + cluster(id), table))
  for (fit in fits) {
    expect_identical(fit$dependence, "grouped")
    expect_identical(offered(fit), sort(names(table)[1:4]))
  }
  expect_identical(germane(y ~ . - id, table, rows = "series")$dependence, "series")
})

test_that("classes, survival and several targets", {
  expect_match(germane(Species ~ ., iris)$features[1], "^Petal")
  expect_match(germane(cut(y, 3, ordered_result = TRUE) ~ ., table)$notes[1], "3 ordered classes")

  death <- rexp(300, exp(2 * table$dose))
  trial <- data.frame(table[1:4], time = pmin(death, 2), status = 1 + (death < 2))
  fit <- germane(Surv(time, status) ~ ., trial, alpha = strict)
  expect_identical(fit$features, "dose")
  expect_match(fit$notes[1], paste(sum(death < 2), "events"))
  expect_identical(offered(fit), sort(names(table)[1:4]))
  others <- list(
    germane(trial[1:4], survival::Surv(trial$time, trial$status), alpha = strict),
    germane(time ~ ., trial, event = status == 2, alpha = strict),
    germane(trial, "time", event = trial$status == 2, alpha = strict)
  )
  for (other in others) {
    expect_identical(as.data.frame(other), as.data.frame(fit))
    expect_equal(coef(survival::coxph(formula(other), trial)), coef(survival::coxph(formula(fit), trial)))
  }

  fit <- germane(cbind(y, kind = factor(other > 0.5, labels = c("low", "high"))) ~ dose + soil + other, table, alpha = strict)
  expect_match(fit$notes[1], "'kind' as 2 classes: .*'high'")
  expect_identical(with(as.data.frame(fit), targets[feature == "other"]), "kind")
})

test_that("thousands of columns do not overflow a formula", {
  wide <- as.data.frame(matrix(rnorm(40 * 3000), 40))
  wide$y <- wide$V2999 + rnorm(40, sd = 0.05)
  for (formula in list(y ~ . - V1, reformulate(names(wide)[2:3000], "y"))) {
    scores <- feature_scores(formula, wide, criterion = "r2")
    expect_identical(c(scores$indices[1], length(scores$features)), c(2999L, 2999L))
  }
})

test_that("mistakes are named", {
  expect_error(germane(y ~ . - noize, table), "no column 'noize'; the nearest is 'noise'", class = "germane_error")
  expect_error(germane(Y ~ ., table), "no column 'Y'; the nearest is 'y'")
  expect_error(germane("y", data = table), "goes with a formula")
  expect_error(germane(~dose, table), "needs a response")
  expect_error(germane(y ~ 1, table), "no columns to choose from")
  expect_error(germane(y ~ dose + offset(other), table), "cannot hold offset")
  expect_error(germane(Surv(other, other + 1, y > 1) ~ dose, table), "Only right-censored")
  expect_error(germane(table[1:4], table$y[-1]), "300 rows, but .* has 299")
  expect_error(germane(y ~ ., table, subset = TRUE), "'subset' has 1")
  expect_error(germane(y ~ ., cbind(table, table["dose"])), "2 columns are named 'dose'")
  expect_error(germane(y ~ ., table, alpah = 0.1), "the nearest is 'alpha'")
})
