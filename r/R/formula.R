# What a formula says. stats::terms() builds a table of variables by terms, which thousands of columns overflow.

is_call_to <- function(expr, names) is.call(expr) && sub("^.*::", "", label_of(expr[[1]])) %in% names

label_of <- function(expr) if (is.name(expr)) as.character(expr) else deparse1(expr)

labelled <- function(exprs) stats::setNames(exprs, vapply(exprs, label_of, ""))

# The variables on the right of a formula, as expressions by label. The search finds interactions itself, so
# a:b, a*b and (a + b)^2 each offer a and b. `dot` has the names that "." stands for.
variables_of <- function(expr, dot, removing = TRUE) {
  later <- list()
  while (is_call_to(expr, c("+", "-")) && length(expr) == 3) {  # a loop, since a long sum nests deeply
    later[[length(later) + 1]] <- list(adds = !removing || is_call_to(expr, "+"), term = expr[[3]])
    expr <- expr[[2]]
  }
  found <- variables_of_term(expr, dot)
  for (each in rev(later)) {
    if (each$adds) {
      found <- c(found, variables_of_term(each$term, dot))
    } else if (!is_call_to(each$term, c(":", "%in%"))) {
      removed <- names(variables_of_term(each$term, dot))
      found <- found[!names(found) %in% removed]
    }
  }
  found[!duplicated(names(found))]
}

variables_of_term <- function(term, dot) {
  if (identical(term, quote(.))) return(stats::setNames(lapply(dot, as.name), dot))
  if (is.numeric(term) || is_call_to(term, "-")) return(list())  # the intercept, or its removal
  if (is_call_to(term, c("(", "^", "+"))) return(variables_of(term[[2]], dot))
  if (is_call_to(term, c(":", "*", "/", "%in%"))) return(c(variables_of(term[[2]], dot), variables_of(term[[3]], dot)))
  if (is_call_to(term, c("offset", "strata"))) {
    refuse("A formula cannot hold ", label_of(term), ". To adjust for a column, name it in keep =.")
  }
  if (is_call_to(term, c("|", "||")) && !identical(term[[2]], 1)) {
    refuse("A formula cannot hold ", label_of(term), ". For groups of rows, write (1 | id) or rows = id.")
  }
  labelled(list(term))
}

# Of cluster(id) and (1 | id), the id; otherwise NULL.
grouping_of <- function(expr) {
  if (is_call_to(expr, c("cluster", "|", "||"))) expr[[length(expr)]]
}

# A formula's environment, in which Surv() is known even if survival is not attached.
scope_of <- function(formula) {
  scope <- environment(formula) %||% globalenv()
  if (!"Surv" %in% all.names(formula[[2]]) || exists("Surv", scope, mode = "function")) return(scope)
  list2env(list(Surv = survival::Surv), parent = scope)
}

# The columns that the variables give: `cells` and the `terms` that a model would name them by. A matrix gives
# one for each of its own. Those of a basis such as poly(x, 2) are in one of the `groups`.
columns_of <- function(values, terms) {
  wide <- vapply(values, function(value) !is.null(dim(value)), NA)
  if (!any(wide)) return(list(cells = values, terms = terms, groups = list()))
  parts <- Map(spread, values, terms, names(values))
  joined <- function(field) do.call(c, unname(lapply(parts, `[[`, field)))
  list(cells = joined("cells"), terms = joined("terms"), groups = joined("groups"))
}

spread <- function(value, term, label) {
  named <- function(items, names) stats::setNames(items, names)
  if (NCOL(value) == 1) {
    return(list(cells = named(list(if (is.null(dim(value))) value else split_up(value)[[1]]), label),
                terms = named(list(term), label)))
  }
  places <- as.numeric(seq_len(ncol(value)))
  names <- paste(label, colnames(value) %||% places, sep = ".")
  is_basis <- inherits(value, c("poly", "basis"))
  terms <- lapply(places, function(j) if (is_basis) term else bquote(.(term)[, .(j)]))
  list(cells = named(split_up(value), names), terms = named(terms, names),
       groups = if (is_basis) named(list(names), label))
}

# The columns of a data frame, a list, a matrix or a vector, as a list.
split_up <- function(x) {
  if (is.data.frame(x) || (is.list(x) && !is.object(x))) return(as.list(x))
  if (length(dim(x)) < 2) return(list(x))
  if (length(dim(x)) > 2) refuse("An array of ", length(dim(x)), " dimensions is not a table.")
  if (inherits(x, "dgCMatrix")) return(sparse_columns(x))
  if (isS4(x) || inherits(x, "Surv")) x <- unclass(as.matrix(x))
  stats::setNames(lapply(seq_len(ncol(x)), function(j) x[, j]), colnames(x))
}

# The same with names, as as.data.frame() would give them.
named_columns <- function(x, prefix = "V") {
  columns <- split_up(x)
  names <- names(columns) %||% character(length(columns))
  unnamed <- is.na(names) | names == ""
  stats::setNames(columns, replace(names, unnamed, paste0(prefix, which(unnamed))))
}

# The `targets` of a response by name, and for survival its `event`. `expr` is what gave the value.
outcome_of <- function(value, expr) {
  if (inherits(value, "Surv")) {
    if (attr(value, "type") != "right") {
      refuse("Only right-censored times, as in Surv(time, status), are taken: not '", attr(value, "type"), "' ones.")
    }
    time <- if (is_call_to(expr, "Surv")) match.call(survival::Surv, expr)$time else expr
    parts <- split_up(value)
    return(list(targets = stats::setNames(parts[1], name_of(time)), event = parts[[2]]))
  }
  targets <- named_columns(value, "y")
  if (length(targets) == 1 && !is.data.frame(value)) names(targets) <- name_of(expr)
  list(targets = targets)
}

# What to call a target: "Ozone" for air$Ozone, and "y" for what is too long to read.
name_of <- function(expr) {
  expr <- without_table(expr)
  if (is.language(expr) && nchar(label <- label_of(expr)) <= 60) label else "y"
}

# Of table$name, table[["name"]] and table[, "name"], the name.
without_table <- function(expr) {
  if (!is_call_to(expr, c("$", "[[", "["))) return(expr)
  last <- as.list(expr)[length(expr)]
  if (is_call_to(expr, "$") || (is.character(last[[1]]) && length(last[[1]]) == 1)) as.name(last[[1]]) else expr
}

# The value of a response. cbind() would turn a factor into its codes, so its parts stay apart.
response_value <- function(expr, evaluate) {
  if (!is_call_to(expr, "cbind")) return(evaluate(expr))
  parts <- as.list(expr)[-1]
  given <- names(parts) %||% character(length(parts))
  parts <- stats::setNames(parts, ifelse(given == "", vapply(parts, name_of, ""), given))
  values <- lapply(parts, evaluate)
  if (any(vapply(values, inherits, NA, "Surv"))) refuse("A Surv() cannot be one of several targets.")
  cells <- columns_of(values, parts)$cells
  check_lengths(cells, length(cells[[1]]))
  list2DF(cells)
}

check_lengths <- function(columns, n) {
  sizes <- vapply(columns, length, 0L)
  for (j in which(sizes != n)) {
    refuse("The table has ", n, " rows, but '", names(columns)[j], "' has ", sizes[j], ".")
  }
}
