# The functions that take a formula and data, or x and y. They differ only in what they call.

ROLES <- c("weights", "subset", "rows", "event")

# The roles that the method which runs in `frame` was given, and a function that evaluates one.
roles_given <- function(frame) {
  given <- Filter(function(name) !eval(call("missing", as.name(name)), frame), ROLES)
  sapply(given, function(name) eval(call("substitute", as.name(name)), frame), simplify = FALSE)
}

formula_method <- function(generic, workflow) {
  function(formula, data = NULL, weights, subset, ..., rows, event) {
    frame <- environment()
    if (missing(formula) || !is_formula(formula)) refuse("data goes with a formula, as in y ~ .")
    formula <- stats::as.formula(formula, parent.frame())
    value <- function(name) get(name, frame)
    problem <- from_formula(formula, data, roles_given(frame), value, parent.frame(), list(...))
    run(workflow, problem, list(...), generic, match.call(), substitute(list(...)))
  }
}

default_method <- function(generic, workflow) {
  function(x, y, weights, subset, ..., rows, event) {
    frame <- environment()
    # germane(data = d, formula = f) and d |> germane(f) arrive here, since their first argument is no formula.
    x_is_data <- "formula" %in% ...names() || (!missing(y) && is_formula(y))
    if (x_is_data || "data" %in% ...names() || (!missing(x) && is_formula(x))) {
      call <- as_formula_call(match.call(), x_is_data)
      call[[1]] <- formula_method(generic, workflow)
      return(eval(call, parent.frame()))
    }
    if (missing(y)) refuse("Give a formula and data, as in ", generic, "(y ~ ., data), or x and y.")
    problem <- from_table(x, y, substitute(y), roles_given(frame), function(name) get(name, frame), parent.frame())
    run(workflow, problem, list(...), generic, match.call(), substitute(list(...)))
  }
}

is_formula <- function(x) inherits(x, "formula") || (is.character(x) && length(x) == 1 && grepl("~", x, fixed = TRUE))

as_formula_call <- function(call, x_is_data) {
  parts <- as.list(call)[-1]
  renamed <- if (x_is_data) c(x = "data", y = "formula") else c(x = "formula", y = "data")
  names(parts) <- ifelse(names(parts) %in% names(renamed), renamed[names(parts)], names(parts))
  as.call(c(call[[1]], parts))
}

# `written` is the call list(...) of the options, from which R functions take their names.
run <- function(workflow, problem, options, generic, call, written) {
  problem <- settled(problem)
  call[[1]] <- as.name(generic)
  arguments <- arguments_for(problem, options)
  if (workflow == "scores") arguments$criterion <- arguments$criterion %||% "mi"
  if (workflow == "validate") {
    arguments$subsets <- subsets_for(arguments$subsets %||% list(germane = germane), problem, arguments)
  }
  if (!is.null(arguments[["criterion"]])) arguments$criterion <- criterion_for(arguments$criterion, written$criterion)
  if (!is.null(arguments[["criteria"]])) arguments$criteria <- criteria_for(arguments$criteria, written$criteria)
  if (!is.null(arguments[["model"]])) arguments$model <- model_for(arguments$model, written$model)
  call_python(workflow, arguments, function(answer) result_of(answer, problem, call))
}

germane <- function(x, ...) UseMethod("germane")
germane.formula <- formula_method("germane", "select")
germane.default <- default_method("germane", "select")

ifsmir <- function(x, ...) UseMethod("ifsmir")
ifsmir.formula <- formula_method("ifsmir", "ifsmir")
ifsmir.default <- default_method("ifsmir", "ifsmir")

selection_frequencies <- function(x, ...) UseMethod("selection_frequencies")
selection_frequencies.formula <- formula_method("selection_frequencies", "frequencies")
selection_frequencies.default <- default_method("selection_frequencies", "frequencies")

reading_grid <- function(x, ...) UseMethod("reading_grid")
reading_grid.formula <- formula_method("reading_grid", "reading_grid")
reading_grid.default <- default_method("reading_grid", "reading_grid")

validate_subsets <- function(x, ...) UseMethod("validate_subsets")
validate_subsets.formula <- formula_method("validate_subsets", "validate")
validate_subsets.default <- default_method("validate_subsets", "validate")

feature_scores <- function(x, ...) UseMethod("feature_scores")
feature_scores.formula <- formula_method("feature_scores", "scores")
feature_scores.default <- default_method("feature_scores", "scores")

write_report <- function(x, file) {
  if (!inherits(x, "germane_result") || inherits(x, "germane_scores")) {
    refuse("There is no report for a ", class(x)[1], ".")
  }
  call_python("report", list(text = attr(x, "json"), path = path.expand(file)))
  invisible(file)
}
