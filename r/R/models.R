# R functions as models, and as the subsets of a validation.

# What Python takes for a model, or a list of them, that was `written` so.
model_for <- function(model, written) {
  if (is.list(model) && !is.object(model)) return(lapply(model, model_for, NULL))
  if (!is_r_function(model)) return(model)
  train <- for_python(function(x, y, kind, weights) {
    x <- inputs(x)
    y <- unpacked(y)
    y <- switch(kind, number = y, classes = factor(y), survival = survival::Surv(y[, 1], y[, 2]))
    fitted <- if (is.null(weights)) model(x, y) else model(x, y, weights = unpacked(weights))
    if (!is.function(fitted)) refuse("A model must return the function that predicts from new rows of x.")
    for_python(function(x) writeBin(as.double(predictions(fitted, inputs(x), nlevels(y))), raw()))
  })
  python()$functions$model(train, function_name(written), "weights" %in% names(formals(model)))
}

# Many of R's models need their columns named.
inputs <- function(array) {
  x <- unpacked(array)
  colnames(x) <- paste0("x", seq_len(ncol(x)))
  x
}

predictions <- function(fitted, x, classes) {
  values <- fitted(x)
  if (classes == 2 && is.numeric(values) && NCOL(values) == 1) values <- cbind(1 - values, values)
  if (!is.numeric(values) || NROW(values) != nrow(x) || NCOL(values) != max(classes, 1) || anyNA(values)) {
    refuse("A model must predict ", if (classes) "the probability of each class" else "one number", " for each row.")
  }
  values
}

# The subsets of a validation: columns, results, or functions (x, y) that are given the training rows.
subsets_for <- function(subsets, problem, options) {
  if (!is.list(subsets) || is.object(subsets) || is.null(names(subsets)) || any(names(subsets) == "")) {
    refuse("subsets must be a list with names, as in list(mine = c(\"a\", \"b\"), chosen = germane).")
  }
  features <- function(subset, names) {
    as.list(if (inherits(subset, "germane_result")) subset$features else by_name(subset, names))
  }
  lapply(subsets, function(subset) {
    if (!is.function(subset)) return(features(subset, problem$columns))
    python()$functions$chooser(for_python(function(rows) {
      features(choose_on(subset, on_rows(problem, unpacked(rows)), options), names(problem$cells))
    }))
  })
}

# germane's own functions read the training rows as the validation does. Others get the roles that they name.
choose_on <- function(choose, problem, options) {
  reading <- c("categorical", "coordinates", "exclude", "groups", "missing", "na", "seed", "threads")
  further <- if (identical(environment(choose), topenv())) {
    c(problem$roles, options[names(options) %in% reading])
  } else {
    problem$roles[names(problem$roles) %in% names(formals(choose))]
  }
  data <- c(list(x = list2DF(problem$cells), y = problem$y), further)
  do.call(choose, stats::setNames(lapply(names(data), as.name), c("", "", names(further))), envir = list2env(data))
}
