# Conversions that reticulate lacks. They are registered when germane is imported from R, and only where
# reticulate's own would fail: older releases cannot use NumPy 2, and do not know the frames of pandas 3.
# Values cross as plain lists, which every release can convert.

reticulate <- asNamespace("reticulate")
register <- function(generic, class, method) registerS3method(generic, class, method, envir = reticulate)
pandas <- function() reticulate::import("pandas", convert = FALSE)

column_to_python <- function(column) {
  if (inherits(column, c("Date", "POSIXt"))) {
    return(pandas()$to_datetime(as.list(as.numeric(as.POSIXct(column))), unit = "s"))
  }
  if (!is.null(dim(column))) stop("A data frame with a matrix as a column cannot be passed to Python.")
  cells <- as.list(as.vector(column))
  cells[is.na(column)] <- list(NULL)
  if (is.factor(column)) pandas()$Categorical(cells) else cells
}

frame_to_python <- function(x, convert = FALSE) {
  columns <- reticulate::py_dict(as.list(seq_along(x)), unname(lapply(x, column_to_python)))
  frame <- pandas()$DataFrame(columns)$set_axis(as.list(names(x)), axis = 1L)
  assign("convert", convert, envir = as.environment(frame))
  frame
}

# The result of a method as plain R values, whether or not `x` converts its results.
call_method <- function(x, name, ...) {
  result <- reticulate::py_call(reticulate::py_get_attr(x, name), ...)
  reticulate::py_to_r(result)
}

as_vector <- function(cells) {
  if (!is.list(cells)) return(cells)
  is_gap <- function(cell) is.null(cell) || is.environment(cell) || identical(cell, NaN)
  if (length(cells) == 0) logical() else unlist(lapply(cells, function(cell) if (is_gap(cell)) NA else cell))
}

frame_to_r <- function(x) {
  columns <- lapply(call_method(x, "to_dict", "list"), as_vector)
  data.frame(columns, check.names = FALSE, stringsAsFactors = FALSE)
}

array_to_r <- function(x) {
  shape <- unlist(reticulate::py_to_r(reticulate::py_get_attr(x, "shape")))
  cells <- as_vector(call_method(reticulate::py_call(reticulate::py_get_attr(x, "ravel"), "F"), "tolist"))
  if (length(shape) > 1) array(cells, shape) else cells
}

# Convert Python objects of `class` with `method`. A class put in front wins over reticulate's own methods.
convert_with <- function(class, method) {
  ours <- paste0("germane.", class)
  register("py_to_r", ours, method)
  reticulate::register_class_filter(function(classes) if (class %in% classes) c(ours, classes) else classes)
}

if (!reticulate::py_numpy_available()) {
  register("r_to_py", "data.frame", frame_to_python)
  convert_with("pandas.core.frame.DataFrame", frame_to_r)
  convert_with("numpy.ndarray", array_to_r)
}
if (!exists("py_to_r.pandas.DataFrame", envir = reticulate)) convert_with("pandas.DataFrame", frame_to_r)
