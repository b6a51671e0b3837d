# A table in which y depends on dose, through a square, and on soil.
farm <- function(n = 300) {
  set.seed(1)
  table <- data.frame(
    noise = rnorm(n), dose = runif(n, -1, 1), soil = factor(sample(c("clay", "loam", "sand"), n, replace = TRUE)),
    other = runif(n)
  )
  table$y <- 3 * table$dose^2 + c(0, 2, 1)[table$soil] + rnorm(n, sd = 0.3)
  table
}

# So strict that no chance column enters.
strict <- 1e-4

offered <- function(fit) sort(candidates(fit)$feature)

# The text that a picture holds.
drawn <- function(code) {
  file <- tempfile()
  grDevices::pdf(file, compress = FALSE, useKerning = FALSE)
  tryCatch(code, finally = grDevices::dev.off())
  shown <- grep("\\) Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  gsub("\\\\", "", sub("^[^(]*\\((.*)\\) Tj$", "\\1", shown))
}

expect_shows <- function(code, texts) expect_identical(setdiff(texts, drawn(code)), character())
