# R's data as Python's, for the R package and for reticulate::import("germane").
#
# reticulate turns a logical NA into TRUE, fails on the NA of a date, and hands over the bits of an integer64 as
# a double; its older releases cannot use NumPy 2, and do not know the frames of pandas 3. So a vector crosses as
# plain bytes, which every release can convert, and columns.py unpacks it.

register <- function(generic, class, method) registerS3method(generic, class, method, asNamespace("reticulate"))
unpack <- function(what, ...) reticulate::import("germane.reticulate.columns", convert = FALSE)[[what]](...)

# The NA of a double is a signalling NaN, of which numpy warns at every use.
with_quiet_nan <- function(x) if (is.double(x) && anyNA(x)) replace(x, is.na(x), NaN) else x

packed <- function(kind, cells, labels = character()) {
  list(kind = kind, cells = writeBin(cells, raw()), labels = enc2utf8(labels))
}

pack <- function(x, name = "A column") {
  if (inherits(x, "germane_sparse")) {
    return(c(packed("sparse", with_quiet_nan(x$values)), list(rows = writeBin(x$rows, raw()), size = x$size)))
  }
  if (inherits(x, "integer64")) return(packed("integer64", as.vector(unclass(x))))
  if (inherits(x, c("Date", "POSIXt"))) return(packed("instant", with_quiet_nan(as.numeric(as.POSIXct(x)))))
  if (inherits(x, "difftime")) return(packed("duration", with_quiet_nan(as.numeric(x, units = "secs"))))
  if (is.factor(x)) {
    x <- factor(x)  # without NA as a level
    return(packed(if (is.ordered(x)) "ordered" else "factor", as.integer(x), levels(x)))
  }
  if (!typeof(x) %in% c("double", "integer", "logical", "character")) {
    stop(name, " is of type ", typeof(x), ", but must hold numbers, text, logicals or times.", call. = FALSE)
  }
  cells <- as.vector(unclass(x))
  if (is.object(x)) cells[is.na(x)] <- NA  # a class may declare other values missing, as haven's do
  if (!is.character(cells)) return(packed(typeof(cells), with_quiet_nan(cells)))
  labels <- unique(cells[!is.na(cells)])
  packed("character", match(cells, labels), labels)
}

frame_to_python <- function(x, convert = FALSE) {
  columns <- Map(function(column, name) {
    name <- paste0("Column '", name, "'")
    if (NCOL(column) > 1) stop(name, " is a matrix: give each of its columns a name of its own.", call. = FALSE)
    pack(column, name)
  }, as.list(x), names(x))
  frame <- unpack("frame", as.list(enc2utf8(names(x))), unname(columns))
  assign("convert", convert, envir = as.environment(frame))
  frame
}

argument_to_python <- function(x) {
  if (is.data.frame(x)) return(frame_to_python(x))
  if (is.list(x) && !is.object(x)) return(lapply(x, argument_to_python))
  if (is.matrix(x) && is.atomic(x)) return(unpack("matrix", pack(x), dim(x)))
  has_gaps <- is.atomic(x) && !is.double(x) && anyNA(x)
  is_special <- has_gaps || inherits(x, c("Date", "POSIXt", "difftime", "integer64", "factor"))
  if (is_special && length(x) > 1 && is.null(dim(x))) return(unpack("column", pack(x)))
  if (is.object(x)) x else with_quiet_nan(x)
}

# `x` is the R function that reticulate has made of a Python function, method or class.
converting_arguments <- function(x) {
  callable <- attr(x, "py_object")
  home <- if (is.function(x) && !is.null(callable)) reticulate::py_get_attr(callable, "__module__", silent = TRUE)
  if (is.null(home) || !grepl("^germane($|\\.(?!reticulate))", reticulate::py_str(home), perl = TRUE)) return(x)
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
  if (any(vapply(cells, function(cell) is.list(cell) || (is.atomic(cell) && length(cell) > 1), NA))) return(cells)
  is_gap <- function(cell) is.null(cell) || is.environment(cell) || identical(cell, NaN)
  if (length(cells) == 0) logical() else unlist(lapply(cells, function(cell) if (is_gap(cell)) NA else cell))
}

frame_to_r <- function(x) {
  list2DF(lapply(call_method(x, "to_dict", "list"), as_vector))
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

# The arguments of germane's own functions are always converted here. For other calls, these conversions serve
# only where reticulate's would fail.
lend_conversions <- function() {
  for (kind in c("function", "method", "type")) {
    register("py_to_r_wrapper", paste0("python.builtin.", kind), converting_arguments)
  }
  if (!reticulate::py_numpy_available()) {
    register("r_to_py", "data.frame", frame_to_python)
    convert_with("pandas.core.frame.DataFrame", frame_to_r)
    convert_with("numpy.ndarray", array_to_r)
  }
  if (!exists("py_to_r.pandas.DataFrame", asNamespace("reticulate"))) convert_with("pandas.DataFrame", frame_to_r)
}
