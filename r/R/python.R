# Finding the Python side, and calling it.

state <- new.env(parent = emptyenv())

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x

condition <- function(class, message, ...) {
  structure(list(message = message, call = NULL, ...), class = c(class, "condition"))
}

refuse <- function(..., class = NULL) stop(condition(c(class, "germane_error", "error"), paste0(...)))

# The modules of germane.reticulate, and the conversions that it brings. Python starts at the first call.
python <- function() {
  if (is.null(state$python)) state$python <- connect()
  state$python
}

connect <- function() {
  if (!reticulate::py_available() && file.exists(own_python())) {
    reticulate::use_python(own_python(), required = FALSE)  # any choice of the user's comes first
  }
  found <- imported("germane")
  if (!reticulate::py_has_attr(found, "__version__")) mend("is not installed")  # a mere folder of that name
  theirs <- reticulate::py_to_r(found$`__version__`)
  ours <- getNamespaceVersion("germane")[[1]]
  if (theirs != ours) mend(paste0("has version ", theirs, ", but the R package has ", ours))
  calls <- imported("germane.reticulate.calls")
  conversions <- new.env(parent = baseenv())
  sys.source(reticulate::py_to_r(imported("germane.reticulate")$CONVERSIONS), conversions)
  list(calls = calls, functions = imported("germane.reticulate.functions"), convert = conversions$argument_to_python)
}

imported <- function(module) {
  tryCatch(reticulate::import(module, convert = FALSE), error = function(error) {
    cause <- trimws(strsplit(conditionMessage(error), "\n")[[1]][1])
    mend(if (grepl("No module named 'germane'", cause)) "is not installed" else paste0("does not load (", cause, ")"))
  })
}

mend <- function(fault) {
  running <- if (reticulate::py_available()) reticulate::py_config()
  refuse(
    "The Python side of germane ", fault, if (!is.null(running)) paste0(" in ", running$python), ".\n",
    "Run this, and then restart R:\n  ", install_command(running),
    class = "germane_python_error"
  )
}

# Call a function of germane/reticulate/calls.py. `finish` makes an R value of its answer.
call_python <- function(name, arguments, finish = identity) {
  side <- python()
  state$failure <- NULL
  converted <- tryCatch(side$convert(arguments), error = function(error) refuse(conditionMessage(error)))
  answer <- jsonlite::parse_json(reticulate::py_to_r(side$calls$call(name, converted)))
  for (text in unique(answer$warnings)) warning(condition(c("germane_warning", "warning"), text))
  value <- if (!is.null(answer$value)) finish(answer$value)
  if (is.null(answer$error)) value else signal(answer$error, value)
}

# Signal what ended a call, with the `result` that had been finished by then.
signal <- function(error, result) {
  cause <- state$failure  # of an R function that Python called
  state$failure <- NULL
  if (error$type == "KeyboardInterrupt" || inherits(cause, "interrupt")) {
    signalCondition(condition("interrupt", "Interrupted.", result = result))
    invokeRestart("abort")
  }
  cause <- cause %||% condition(c("germane_error", "error"), error$message, type = error$type)
  cause$result <- result
  stop(cause)
}

is_r_function <- function(x) is.function(x) && !inherits(x, "python.builtin.object")

function_name <- function(written) if (is.name(written)) as.character(written) else "function"

# `f` as a Python function that answers NULL if it fails, and leaves the condition for `signal`.
for_python <- function(f) {
  keep <- function(condition) {
    state$failure <- condition
    NULL
  }
  reticulate::r_to_py(function(...) tryCatch(f(...), error = keep, interrupt = keep), convert = TRUE)
}

# An array that germane/reticulate/functions.py has packed.
unpacked <- function(array) {
  shape <- unlist(array$shape)
  cells <- readBin(array$cells, "double", prod(shape))
  if (length(shape) > 1) array(cells, shape) else cells
}
