# Results: plain lists, which hold all that their methods need.

result_of <- function(answer, problem, call) {
  content <- jsonlite::parse_json(answer$json)
  frames <- lapply(answer$frames, as_data_frame)
  features <- texts(content$features)
  shared <- list(
    features = features, indices = match(features, problem$columns), table = frames$table,
    target = content$target, n_rows = content$n_rows %||% if (!is.null(content$sizes)) sum(unlist(content$sizes)),
    notes = texts(content$notes), settings = lapply(content$settings, simplified), call = call, text = answer$text
  )
  own <- switch(content$kind,
    select = selection_parts(content, frames),
    consensus = list(
      fine = texts(content$fine), coarse = texts(content$coarse), runs = lapply(content$runs, texts),
      k = content[["k"]], thresholds = c(fine = content$fine_threshold, coarse = content$coarse_threshold)
    ),
    grid = list(measures = frames$measures, curves = frames[grep("^P", names(frames))]),
    validate = list(
      metric = content$metric, baseline = content$baseline,
      subsets = texts_by_name(content$subsets, "features")
    )
  )
  if (content$kind %in% c("select", "consensus")) own$formula <- formula_of(features, problem, content)
  class <- c(select = "germane", consensus = "germane_consensus", grid = "germane_grid",
             validate = "germane_validation", score = "germane_scores")[[content$kind]]
  structure(c(shared, own), class = c(class, "germane_result"), json = answer$json)
}

selection_parts <- function(content, frames) {
  stand_ins <- texts_by_name(content$selected, "stand_ins")
  warnings <- records(content$warnings, kind = "", text = "")
  warnings$columns <- lapply(content$warnings, function(warning) texts(warning$columns))
  list(
    goal = content$goal, dependence = content$dependence, complete = content$complete,
    stand_ins = stand_ins[lengths(stand_ins) > 0], warnings = warnings,
    effects = frames$effects, curves = lapply(content$effects, curve_of), candidates = frames$candidates,
    explained = records(content$explained, target = "", share = 0, detectable = 0),
    steps = records(content$steps, added = "", removed = "", gain = 0, p_value = 0, threshold = 0, score = 0),
    path = frames$path
  )
}

# An effect: its `points` with their band, and the same curve with its partners held at a few values.
curve_of <- function(effect) {
  value <- if (length(effect$labels)) texts(effect$labels) else numbers(effect$values)
  if (is.numeric(value) && effect$axis == "instant") value <- .POSIXct(value, tz = "UTC")
  points <- list2DF(c(list(value = value, mean = numbers(effect$means)), lapply(effect[c("low", "high")], numbers)))
  interactions <- lapply(effect$interactions, function(each) {
    list(partners = texts(each$partners), means = stats::setNames(lapply(each$means, numbers), texts(each$lines)))
  })
  c(
    effect[c("feature", "target", "shape", "clear", "scale", "level", "text", "column", "axis")],
    list(points = points, interactions = interactions)
  )
}

# The response against the features. Codes that were read as categories are so for a model too.
formula_of <- function(features, problem, content) {
  as_read <- function(term) if (label_of(term) %in% content$settings$categorical) call("factor", term) else term
  terms <- lapply(unique(unname(problem$terms[features])), as_read)
  response <- problem$response
  scope <- problem$scope
  if (!is.null(event <- problem$event)) response <- bquote(survival::Surv(.(response), .(event)))
  right <- if (length(terms)) Reduce(function(sum, term) call("+", sum, term), terms) else 1
  structure(call("~", response, right), class = "formula", .Environment = scope)
}

texts <- function(items) as.character(unlist(items))

numbers <- function(items) vapply(items, function(item) item %||% NA_real_, 0)

simplified <- function(item) {
  if (!is.list(item)) item else if (any(vapply(item, is.list, NA))) lapply(item, texts) else texts(item)
}

texts_by_name <- function(items, key) {
  stats::setNames(lapply(items, function(item) texts(item[[key]])), field(items, "name", ""))
}

# One field of each record, of the type of `like`. Several names become one text.
field <- function(items, name, like) {
  cells <- lapply(items, `[[`, name)
  if (is.character(like)) vapply(cells, function(cell) toString(texts(cell)), "") else numbers(cells)
}

records <- function(items, ...) list2DF(Map(function(name, like) field(items, name, like), ...names(), list(...)))

as_data_frame <- function(columns) {
  list2DF(lapply(columns, function(column) {
    as.vector(unlist(replace(column$cells, lengths(column$cells) == 0, NA)), column$type)
  }))
}

format.germane_result <- function(x, ...) strsplit(x$text, "\n", fixed = TRUE)[[1]]

print.germane_result <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

as.data.frame.germane_result <- function(x, row.names = NULL, optional = FALSE, ...) {
  as.data.frame(x$table, row.names = row.names)
}

nobs.germane_result <- function(object, ...) object$n_rows %||% NA_integer_

formula.germane <- function(x, ...) x$formula

formula.germane_consensus <- formula.germane

effects.germane <- function(object, ...) explanation(object, "effects")

candidates <- function(x) {
  if (!inherits(x, "germane")) refuse("candidates() takes a result of germane(), not a ", class(x)[1], ".")
  explanation(x, "candidates")
}

explanation <- function(x, part) x[[part]] %||% refuse("This result holds no ", part, ", since the run did not finish.")

summary.germane_result <- function(object, ...) object$table

summary.germane <- function(object, ...) {
  sentences <- vapply(object$curves, function(curve) paste0(curve$feature, ": ", curve$text), "")
  parts <- object[c("call", "effects", "candidates", "path")]
  structure(c(parts, list(selection = format(object), sentences = sentences)), class = "summary.germane")
}

print.summary.germane <- function(x, max = 20, ...) {
  writeLines(x$selection)
  if (length(x$sentences)) {
    writeLines(c("", "What each feature does:", strwrap(encodeString(x$sentences), indent = 2, exdent = 4)))
  }
  others <- x$candidates[!x$candidates$selected, , drop = FALSE]
  if (NROW(others)) {
    rows <- utils::head(order(others$p_value, others$p_alone), max)
    shown <- others[rows, c("feature", "verdict", "p_value", "p_alone", "explained_by")]
    shown[3:4] <- lapply(shown[3:4], function(p) ifelse(is.na(p), "", formatC(p, digits = 2, width = 1, format = "g")))
    writeLines(c("", "Not selected:"))
    print(Filter(function(cells) any(nzchar(cells)), shown), row.names = FALSE, right = FALSE)
    if (nrow(others) > max) writeLines(paste0(" and ", nrow(others) - max, " more: see candidates()."))
  }
  invisible(x)
}
