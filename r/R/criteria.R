# The criteria: as numbers, as values that hold their settings, and R functions in their place.

mutual_information <- function(x, y, k = 6, variant = 1, scale = "ranks") {
  score_or_criterion("MutualInformation", list(k = k, variant = variant, scale = scale), x, y)
}

delta_test <- function(x, y, scale = "standard") score_or_criterion("DeltaTest", list(scale = scale), x, y)

adjusted_r2 <- function(x, y) score_or_criterion("AdjustedR2", list(), x, y)

nonlinear_r2 <- function(x, y, ks = NULL, scale = "standard") {
  score_or_criterion("NonlinearR2", list(ks = ks, scale = scale), x, y)
}

differential_entropy <- function(x, k = 6) call_python("entropy", list(X = as_frame(x), k = k), as.numeric)

noise_variance <- function(x, y, scale = "standard") {
  call_python("noise_variance", list(X = as_frame(x), y = as_frame(y), scale = scale), as.numeric)
}

as_frame <- function(x, prefix = "V") {
  columns <- named_columns(x, prefix)
  check_lengths(columns, length(columns[[1]]))
  list2DF(columns)
}

score_or_criterion <- function(name, settings, x, y) {
  if (missing(x) && missing(y)) return(new_criterion(name, settings))
  call_python("score", list(name = name, settings = settings, X = as_frame(x), y = as_frame(y, "y")), as.numeric)
}

new_criterion <- function(name, settings) {
  score <- function(x, y) score_or_criterion(name, settings, x, y)
  structure(score, class = c("germane_criterion", "function"), name = name, settings = settings)
}

print.germane_criterion <- function(x, ...) {
  cat("The criterion ", deparse1(as.call(c(as.name(attr(x, "name")), attr(x, "settings")))), "\n", sep = "")
  invisible(x)
}

# What Python takes for a criterion that was `written` so.
criterion_for <- function(criterion, written) {
  if (!is_r_function(criterion)) return(criterion)
  built_in <- list(mutual_information, delta_test, adjusted_r2, nonlinear_r2)
  if (any(vapply(built_in, identical, NA, criterion))) criterion <- criterion()
  if (inherits(criterion, "germane_criterion")) {
    spec <- attributes(criterion)[c("name", "settings")]
    call_python("score", spec)  # so that a wrong setting is an error like any other
    return(python()$calls$criterion(spec$name, spec$settings))
  }
  score <- for_python(function(x, y, k) {
    x <- unpacked(x)
    y <- unpacked(y)
    value <- if (is.null(k)) criterion(x, y) else criterion(x, y, k = k)
    if (!is.numeric(value) || length(value) != 1) refuse("A criterion must return one number.")
    as.double(value)
  })
  python()$functions$criterion(score, function_name(written), "k" %in% names(formals(criterion)))
}

criteria_for <- function(criteria, written) {
  if (is.function(criteria)) return(list(criterion_for(criteria, written)))
  written <- if (is_call_to(written, c("list", "c"))) as.list(written)[-1]
  if (length(written) != length(criteria)) written <- vector("list", length(criteria))
  converted <- Map(criterion_for, unname(as.list(criteria)), written)
  if (is.null(names(criteria))) return(converted)
  own <- function(criterion, expr) if (is.character(criterion)) criterion else label_of(expr)
  stats::setNames(converted, ifelse(names(criteria) == "", mapply(own, criteria, written), names(criteria)))
}
