# germane from R. test_r.py runs this with RETICULATE_PYTHON set.
library(reticulate)
germane <- import("germane")
relevance <- import("relevance")
search <- import("search")
stopping <- import("stopping")

set.seed(1)
n <- 300
table <- data.frame(
  dose = runif(n, -1, 1),
  soil = factor(sample(c("clay", "loam", "sand"), n, replace = TRUE)),
  count = sample(1:9, n, replace = TRUE),
  noise = rnorm(n),
  label = sample(c("u", "v"), n, replace = TRUE),
  flag = runif(n) < 0.5,
  day = as.Date("2024-01-01") + sample(n)
)
y <- 3 * table$dose^2 + c(0, 2, 1)[table$soil] + 0.3 * table$count + rnorm(n, sd = 0.2)
complete <- table
for (column in 1:5) table[column, column] <- NA
y[10] <- NA

result <- germane$select(table, y, seed = 1, max_features = 5)
stopifnot(
  is.character(result$features),
  setequal(result$features, c("dose", "soil", "count")),
  identical(names(table)[result$indices + 1], result$features),
  result$n_rows == n - 1,
  germane$select(table, y, missing = "drop")$n_rows == n - 6
)

frame <- result$to_frame()
stopifnot(is.data.frame(frame), identical(frame$feature, result$features), all(frame$p_value < 0.01))
stopifnot(identical(dim(germane$select(table["noise"], y)$to_frame()), c(0L, 4L)))

# What reticulate would misread: the NA of a logical, a date and a duration, and the bits of an integer64.
as_integer64 <- function(whole) {
  halves <- rbind(replace(whole, is.na(whole), 0L), ifelse(is.na(whole), NA, -(whole < 0)))
  structure(readBin(writeBin(as.integer(halves), raw()), "double", length(whole)), class = "integer64")
}
some <- seq_len(n) %% 10 == 0
signed <- sample(-50:50, n, replace = TRUE)
gapped <- data.frame(
  flag = replace(complete$flag, some, NA),
  day = replace(complete$day, some, NA),
  wait = as.difftime(replace(runif(n), some, NA), units = "mins"),
  grade = addNA(replace(factor(complete$soil, ordered = TRUE), some, NA))
)
gapped$big <- as_integer64(replace(signed, some, NA))
for (X in list(gapped, as.list(gapped))) {
  stopifnot(identical(germane$select(X, signed + rnorm(n))$features, "big"))
  for (name in names(X)) stopifnot(germane$select(X[name], complete$noise, missing = "drop")$n_rows == n - 30)
}
for (target in gapped[c("flag", "day", "wait", "big")]) {
  stopifnot(germane$select(complete["noise"], target)$n_rows == n - 30)
}
stopifnot(germane$select(gapped, "flag")$n_rows == n - 30)
stopifnot(germane$Selector()$fit(gapped["big"], gapped$flag)$result_$n_rows == n - 30)

# A matrix is an array, whose columns count from 0.
cells <- cbind(complete$noise, replace(complete$dose, 1, NA))
stopifnot(identical(germane$select(cells, complete$dose^2 + rnorm(n, sd = 0.1), max_features = 1)$indices, 1L))
stopifnot(germane$select(cells > 0, complete$count, missing = "drop")$n_rows <= n - 1)
stopifnot(identical(result$effects()$feature, result$features), nrow(result$candidates()) == ncol(table))

# Whole numbers arrive as doubles, and a vector of one as a scalar.
papers <- germane$select(
  table, y,
  criterion = relevance$MutualInformation(k = 6), search = "forward", stop = "size",
  max_features = 2, keep = "noise"
)
stopifnot(length(papers$features) == 2, papers$features[1] == "noise")
stopifnot("soil" %in% germane$ifsmir(table, y, runs = 3, k = 6)$fine)

# The three core packages, with an R function as the criterion.
as_r <- function(x) if (inherits(x, "python.builtin.object")) py_to_r(x) else x
adjusted_r2 <- function(X, y) summary(lm(as_r(y) ~ as_r(X)))$adj.r.squared
numbers <- complete[c("noise", "count", "dose")]
target <- numbers$count + 2 * numbers$dose + rnorm(n, sd = 0.1)

score <- relevance$scorer(adjusted_r2, numbers, target)
stopifnot(is.numeric(score(list(), list(list(0L), list(1L)))))
steps <- iterate(search$forward(score, 0:2), simplify = FALSE)
stopifnot(
  identical(unlist(steps[[2]]$subset), c(1L, 2L)),
  isTRUE(all.equal(steps[[2]]$score, summary(lm(target ~ count + dose, numbers))$adj.r.squared)),
  identical(unlist(stopping$consensus(lapply(steps, function(step) step$subset), 0.6)), c(1L, 2L))
)

own <- germane$select(numbers, target, criterion = adjusted_r2, search = "forward", stop = "size", max_features = 2)
stopifnot(identical(own$features, c("count", "dose")))
cat("R: all checks passed\n")
