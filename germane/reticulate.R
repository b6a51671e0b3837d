# Conversions that reticulate lacks, registered when germane is imported from R.
#
# reticulate turns a logical NA into TRUE, fails on the NA of a date, and hands over the bits of an integer64 as
# a double. So the arguments of germane's own functions are converted here. For other calls, these conversions
# serve only where reticulate's would fail: older releases cannot use NumPy 2, and do not know the frames of
# pandas 3. Values cross as plain lists, which every release can convert.

reticulate <- asNamespace("reticulate")
register <- function(generic, class, method) registerS3method(generic, class, method, envir = reticulate)
pandas <- function() reticulate::import("pandas", convert = FALSE)

# The NA of a double is a signalling NaN, of which numpy warns at every use.
with_quiet_nan <- function(x) if (is.double(x) && anyNA(x)) replace(x, is.na(x), NaN) else x

# A vector as a Python list, even if it has one element.
cells_to_python <- function(cells) {
  cells <- with_quiet_nan(as.vector(unclass(cells)))
  if (length(cells) > 1 && (is.double(cells) || !anyNA(cells))) return(reticulate::r_to_py(cells))
  reticulate::r_to_py(replace(as.list(cells), is.na(cells), list(NULL)))
}

integer64_to_python <- function(column) {
  numpy <- reticulate::import("numpy", convert = FALSE)
  values <- numpy$frombuffer(writeBin(as.vector(unclass(column)), raw()), "int64")
  pandas()$arrays$IntegerArray(values, numpy$equal(values, numpy$iinfo("int64")$min))
}

factor_to_python <- function(column) {
  column <- factor(column)  # without NA as a level
  codes <- replace(as.integer(column) - 1L, is.na(column), -1L)
  pandas()$Categorical$from_codes(cells_to_python(codes), cells_to_python(levels(column)), is.ordered(column))
}

column_to_python <- function(column) {
  if (NCOL(column) > 1) stop("A data frame with a matrix as a column cannot be passed to Python.")
  if (inherits(column, c("Date", "POSIXt"))) {
    seconds <- cells_to_python(as.numeric(as.POSIXct(column)))
    return(pandas()$to_datetime(pandas()$Series(seconds, dtype = "float64"), unit = "s"))
  }
  if (inherits(column, "difftime")) {
    seconds <- cells_to_python(as.numeric(column, units = "secs"))
    return(pandas()$to_timedelta(pandas()$Series(seconds, dtype = "float64"), unit = "s"))
  }
  if (inherits(column, "integer64")) return(integer64_to_python(column))
  if (is.factor(column)) factor_to_python(column) else cells_to_python(column)
}

frame_to_python <- function(x, convert = FALSE) {
  columns <- reticulate::py_dict(as.list(seq_along(x)), unname(lapply(x, column_to_python)))
  frame <- pandas()$DataFrame(columns)$set_axis(as.list(names(x)), axis = 1L)
  assign("convert", convert, envir = as.environment(frame))
  frame
}

argument_to_python <- function(x) {
  if (is.data.frame(x)) return(frame_to_python(x))
  if (is.list(x) && !is.object(x)) return(lapply(x, argument_to_python))
  if (is.logical(x) && anyNA(x) && is.matrix(x)) return(with_quiet_nan(x + 0))
  is_special <- inherits(x, c("Date", "POSIXt", "difftime", "integer64", "factor")) || (is.logical(x) && anyNA(x))
  if (is_special && length(x) > 1 && is.null(dim(x))) return(column_to_python(x))
  if (is.object(x)) x else with_quiet_nan(x)
}

# `x` is the R function that reticulate has made of a Python function, method or class.
converting_arguments <- function(x) {
  callable <- attr(x, "py_object")
  home <- if (is.function(x) && !is.null(callable)) reticulate::py_get_attr(callable, "__module__", silent = TRUE)
  if (is.null(home) || !grepl("^germane(\\.|$)", reticulate::py_str(home))) return(x)
  wrapped <- function(...) do.call(x, lapply(list(...), argument_to_python), quote = TRUE)
  attributes(wrapped) <- attributes(x)
  wrapped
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

for (kind in c("function", "method", "type")) {
  register("py_to_r_wrapper", paste0("python.builtin.", kind), converting_arguments)
}
if (!reticulate::py_numpy_available()) {
  register("r_to_py", "data.frame", frame_to_python)
  convert_with("pandas.core.frame.DataFrame", frame_to_r)
  convert_with("numpy.ndarray", array_to_r)
}
if (!exists("py_to_r.pandas.DataFrame", envir = reticulate)) convert_with("pandas.DataFrame", frame_to_r)
