table <- farm()
fit <- germane(y ~ ., table, alpha = strict)

test_that("a result holds nothing of Python's, and survives saving", {
  types <- rapply(unclass(fit), typeof)
  expect_identical(intersect(types, c("environment", "externalptr", "closure")), character())
  file <- tempfile()
  saveRDS(fit, file)
  expect_equal(readRDS(file), fit, ignore_formula_env = TRUE)
})

test_that("it prints, and sums up", {
  expect_output(print(fit), "Selected 2 of 4 features for y, from 300 rows.")
  expect_output(print(summary(fit)), "soil: .*highest for 'loam'.*Not selected:.*noise")
  expect_output(print(summary(fit), max = 1), "and 1 more")
})

test_that("its effects are those that made the table", {
  effects <- effects(fit)[match(c("dose", "soil"), effects(fit)$feature), ]
  expect_identical(effects$shape, c("bends", "levels"))
  expect_equal(effects$size, c(3 * 0.9^2, 2), tolerance = 0.15)
  curve <- fit$curves[[match("dose", fit$features)]]$points
  expect_equal(curve$mean, 3 * curve$value^2 + mean(c(0, 2, 1)[table$soil]), tolerance = 0.1)
  expect_setequal(with(candidates(fit), feature[selected]), fit$features)
})

test_that("it plots, and leaves the device as it was", {
  expect_shows(plot(fit), c("dose", "bends", "loam"))
  expect_false("dose" %in% drawn(plot(fit, features = "soil")))
  expect_shows(plot(fit, "candidates", main = "Mine"), c("noise", "Mine"))
  expect_shows(plot(fit, "path"), fit$features)
  drawn({
    before <- par(c("mfrow", "mar", "mgp", "cex"))
    plot(fit)
    expect_identical(par(names(before)), before)
  })
  joint <- germane(I(dose * noise + other / 9) ~ dose + noise, table)
  expect_match(drawn(plot(joint)), "^noise .*[0-9]", all = FALSE)
})

test_that("a leak is a warning in the result", {
  leaky <- germane(y ~ ., transform(table, copy = 2 * y))
  expect_identical(leaky$warnings$columns[[match("leak", leaky$warnings$kind)]], "copy")
  expect_output(print(leaky), "Warning: .*copy")
})

test_that("Python's errors are conditions with the same sentence", {
  error <- expect_error(germane(y ~ ., transform(table, y = 1)), class = "germane_error")
  expect_identical(conditionMessage(error), "The target 'y' is constant, so no column can tell anything of it.")
  expect_identical(error$type, "ValueError")
})

test_that("a saved result gives a report", {
  page <- readLines(write_report(unserialize(serialize(fit, NULL)), tempfile(fileext = ".html")), warn = FALSE)
  expect_match(page, "<html", all = FALSE)
  expect_match(page, "dose", all = FALSE)
})
