# From the two ways to call a workflow to one `problem`, a list of:
#
#   cells, terms, groups   the candidates, as columns_of() gives them
#   y, response, scope     the response, the expression for it, and where that is evaluated
#   roles                  the weights, event and rows that were given
#   event                  the expression for the event, if it was given as a role
#   subset                 the rows to use
#   columns                the names of the user's table, which positions count
#
# `given` has the expressions for weights, subset, rows and event, and `value(name)` the value of one.

ROW_KINDS <- c("auto", "independent", "series")

from_formula <- function(formula, data, given, value, caller, options) {
  if (length(formula) != 3) refuse("The formula needs a response, as in y ~ .")
  if (is.null(data) && "." %in% all.names(formula[[3]])) refuse("A formula with '.' needs data.")
  columns <- if (is.environment(data)) as.list(data) else if (!is.null(data)) named_columns(data)
  check_names(columns)
  scope <- scope_of(formula)
  mask <- list2env(as.list(columns), parent = scope)
  evaluate <- function(expr) eval(expr, mask)
  # As in lm(), an argument may name columns. One that names none is left to R, which knows where it was written.
  roles <- roles_of(given, columns, function(name) {
    if (any(all.vars(given[[name]]) %in% names(columns))) eval(given[[name]], columns, caller) else value(name)
  })

  written <- variables_of(formula[[3]], dot = character())
  groupings <- Filter(Negate(is.null), lapply(written, grouping_of))
  if (length(groupings) + ("rows" %in% names(roles$values)) > 1) refuse("The rows can have only one grouping.")
  for (grouping in groupings) {
    roles$values$rows <- evaluate(grouping)
    roles$used <- c(roles$used, all.vars(grouping))
  }
  if (is.name(formula[[2]])) check_known(formula[[2]], names(columns), scope)
  check_known(formula[[3]], names(columns), scope)

  terms <- variables_of(formula[[3]], dot = setdiff(names(columns), c(all.vars(formula[[2]]), roles$used)))
  asked <- intersect(unlist(lapply(options[c("keep", "coordinates")], by_name, names(columns))), names(columns))
  terms <- c(terms, labelled(lapply(setdiff(asked, names(terms)), as.name)))
  terms <- terms[!names(terms) %in% c(names(groupings), label_of(formula[[2]]))]
  c(
    columns_of(lapply(terms, evaluate), terms),
    list(y = response_value(formula[[2]], evaluate), response = formula[[2]], scope = scope),
    list(roles = roles$values, subset = roles$subset, columns = names(columns) %||% names(terms),
         event = roles$sources$event)
  )
}

from_table <- function(x, y, response, given, value, caller) {
  columns <- named_columns(x)
  check_names(columns)
  roles <- roles_of(given, columns, value)
  targets <- targets_named(y, columns)
  if (!is.null(targets)) {
    symbols <- lapply(targets, as.name)
    response <- if (length(targets) > 1) as.call(c(quote(cbind), symbols)) else symbols[[1]]
    y <- response_value(response, function(name) columns[[as.character(name)]])
  }
  written <- response
  response <- if (is.language(written)) without_table(written) else quote(y)
  if (!identical(response, written)) caller <- list2env(stats::setNames(list(y), label_of(response)), parent = caller)
  offered <- columns[!names(columns) %in% c(targets, roles$used)]
  c(
    columns_of(offered, labelled(lapply(names(offered), as.name))),
    list(y = y, response = response, scope = caller),
    list(roles = roles$values, subset = roles$subset, columns = names(columns), event = roles$sources$event)
  )
}

# The columns that `y` names, or NULL if it holds values.
targets_named <- function(y, columns) {
  if (is.numeric(y) && length(y) == 1) return(by_name(y, names(columns)))
  is_short <- is.character(y) && length(columns) > 0 && length(y) < NROW(columns[[1]]) && length(y) <= length(columns)
  if (is_short) vapply(y, column_named, "", names(columns), USE.NAMES = FALSE)
}

# The `values` of the roles, the `subset`, and the columns that are `used` up by them and so are no candidates.
roles_of <- function(given, columns, value) {
  values <- Filter(Negate(is.null), sapply(names(given), value, simplify = FALSE))
  sources <- list()
  for (role in setdiff(names(values), "subset")) {
    cells <- values[[role]]
    if (is.character(cells) && length(cells) == 1) {
      if (role == "rows" && cells %in% ROW_KINDS) next
      sources[[role]] <- as.name(column_named(cells, names(columns)))
      values[[role]] <- columns[[as.character(sources[[role]])]]
    } else if (role == "event" || identical(cells, columns[[name_of(given[[role]])]])) {
      sources[[role]] <- if (role == "event") given[[role]] else without_table(given[[role]])
    }
  }
  used <- unlist(lapply(sources, all.vars))
  list(values = values[names(values) != "subset"], subset = values$subset, used = used, sources = sources)
}

column_named <- function(name, names) {
  if (name %in% names) return(name)
  nearest <- if (length(names)) names[which.min(utils::adist(name, names, ignore.case = TRUE))]
  refuse("There is no column '", name, "'", if (length(nearest)) paste0("; the nearest is '", nearest, "'"), ".")
}

# A misspelt `- id` would leave the column in, so even a variable that is only removed must exist.
check_known <- function(side, names, scope) {
  mentioned <- Filter(is.name, variables_of(side, dot = character(), removing = FALSE))
  for (name in setdiff(names(mentioned), names)) {
    found <- get0(name, scope)
    if (is.null(found) || is.function(found)) column_named(name, names)
  }
}

check_names <- function(columns) {
  for (name in names(columns)[duplicated(names(columns))]) {
    refuse(sum(names(columns) == name), " columns are named '", name, "': give each a name of its own.")
  }
}

# Columns as names, whether they were given by name, by position from 1, or as a mask.
by_name <- function(which, names) {
  if (is.list(which)) return(lapply(which, by_name, names))
  if (is.null(which) || is.character(which) || is.factor(which)) return(as.character(which))
  if (is.logical(which) && length(which) != length(names)) {
    refuse("A mask of columns needs ", length(names), " values, not ", length(which), ".")
  }
  for (wrong in which[is.na(which) | (is.numeric(which) & !abs(which) %in% seq_along(names))]) {
    refuse("There is no column ", wrong, ": positions run from 1 to ", length(names), ".")
  }
  names[which]
}

# The problem on some of its rows, given as in lm().
on_rows <- function(problem, rows) {
  n <- NROW(problem$y)
  if (is.logical(rows) && length(rows) != n) refuse("The table has ", n, " rows, but 'subset' has ", length(rows), ".")
  if (!is.logical(rows) && !(is.numeric(rows) && all(abs(rows) <= n, na.rm = TRUE))) {
    refuse("subset must be true or false for each row, or numbers of rows up to ", n, ".")
  }
  rows <- if (is.logical(rows)) which(rows) else rows[!is.na(rows)]
  take <- function(x) if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]
  problem$cells <- lapply(problem$cells, take)
  problem$roles <- lapply(problem$roles, function(role) if (length(role) == n) take(role) else role)
  problem$y <- take(problem$y)
  problem
}

# The problem with its lengths checked, on the rows of its subset.
settled <- function(problem) {
  if (length(problem$cells) == 0) refuse("There are no columns to choose from.")
  if (is.list(problem$y) && !is.object(problem$y)) problem$y <- list2DF(named_columns(problem$y, "y"))
  roles <- Filter(function(role) !(is.character(role) && length(role) == 1), problem$roles)
  targets <- outcome_of(problem$y, problem$response)$targets
  check_lengths(c(problem$cells, targets, roles), length(problem$cells[[1]]))
  if (is.null(problem$subset)) problem else on_rows(problem, problem$subset)
}

# The arguments of a Python workflow.
arguments_for <- function(problem, options) {
  if (length(options) && (is.null(names(options)) || any(names(options) == ""))) {
    refuse("Name each further argument, as in alpha = 0.01.")
  }
  if ("na.action" %in% names(options)) refuse("There is no na.action: see missing = in ?germane.")
  outcome <- outcome_of(problem$y, problem$response)
  if (!is.null(outcome$event) && !is.null(problem$roles$event)) refuse("Surv() holds the events: leave event out.")
  absent <- setdiff(problem$columns, names(problem$cells))
  for (name in intersect(names(options), c("keep", "exclude", "categorical", "coordinates", "groups"))) {
    options[[name]] <- by_name(options[[name]], problem$columns)
  }
  for (name in intersect(options$categorical, names(outcome$targets))) {
    outcome$targets[[name]] <- factor(outcome$targets[[name]])
  }
  for (name in intersect(names(options), c("exclude", "categorical"))) {
    options[[name]] <- setdiff(options[[name]], absent)
  }
  if (length(problem$groups)) options$groups <- c(named_groups(options$groups), problem$groups)
  if (!is.null(options$checkpoint)) options$checkpoint <- path.expand(options$checkpoint)
  problem$roles$event <- outcome$event %||% problem$roles$event
  roles <- lapply(problem$roles, function(role) if (length(role) > 1) list2DF(list(role = role)) else role)
  c(list(X = list2DF(problem$cells), y = list2DF(outcome$targets)), roles, options)
}

named_groups <- function(groups) {
  stats::setNames(as.list(groups), names(groups) %||% vapply(groups, paste, "", collapse = "+"))
}
