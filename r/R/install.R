# Installing the Python side.

# R runs this line while it installs the package, in the package's folder. So a clone is remembered.
clone <- if (file.exists("../germane/reticulate/calls.py")) normalizePath("..", winslash = "/")

install_germane <- function(source = NULL, python = NULL) {
  source <- source %||% own_source() %||% refuse(
    "This copy of the R package does not know where it came from. Run ", install_command(NULL)
  )
  wanted <- requirement(source)
  python <- python %||% if (nzchar(Sys.getenv("RETICULATE_PYTHON"))) Sys.getenv("RETICULATE_PYTHON")
  if (is.null(python)) {
    python <- own_python()
    if (!is_recent(python)) run_python(recent_python(), "-m", "venv", "--clear", own_environment())
  }
  run_python(path.expand(python), "-m", "pip", "install", wanted)
  message("Installed germane for ", python, ".", if (reticulate::py_available()) " Restart R to use it.")
  invisible(python)
}

# The clone, or the git URL and the commit, that this package was installed from.
own_source <- function(origin = utils::packageDescription("germane")) {
  type <- origin$RemoteType %||% ""
  url <- if (type == "github") paste0("https://github.com/", origin$RemoteUsername, "/", origin$RemoteRepo)
  if (grepl("git", type) && !is.null(url <- url %||% origin$RemoteUrl)) {
    return(paste(c(as_url(url), origin$RemoteSha), collapse = "@"))
  }
  folders <- c(if (type == "local" && !is.null(origin$RemoteUrl)) dirname(origin$RemoteUrl), clone)
  Find(function(folder) file.exists(file.path(folder, "pyproject.toml")), folders)
}

# git also takes a folder, and user@host:path; pip takes only URLs.
as_url <- function(place) {
  if (dir.exists(place)) return(paste0("file://", utils::URLencode(normalizePath(place, winslash = "/"))))
  sub("^([^/:]+@[^/:]+):", "ssh://\\1/", place)
}

requirement <- function(source) {
  extras <- "[sklearn,plot]"  # for goal = "predict", validation and reports
  if (dir.exists(source)) return(paste0(normalizePath(source), extras))
  url <- as_url(sub("^git\\+", "", source))
  if (!grepl("://", url, fixed = TRUE)) refuse("source must be the folder of a clone or a git URL, not '", source, "'.")
  paste0("germane", extras, " @ git+", sub("^file:///", "file://localhost/", url))  # older pips need a host
}

# The call that mends the `running` Python if the user chose it, and otherwise makes one that germane will find.
install_command <- function(running) {
  chosen <- !is.null(running$forced) && !grepl("py_require", running$forced) &&
    !nzchar(Sys.getenv("RETICULATE_PYTHON")) && !grepl("r-germane", running$python, fixed = TRUE)
  arguments <- list(
    source = if (is.null(own_source())) "FOLDER OF A CLONE, OR GIT URL",
    python = if (chosen) running$python
  )
  deparse1(as.call(c(quote(germane::install_germane), Filter(Negate(is.null), arguments))))
}

own_environment <- function() path.expand(file.path(reticulate::virtualenv_root(), "r-germane"))

own_python <- function() {
  file.path(own_environment(), if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python")
}

is_recent <- function(python) {
  test <- shQuote("import sys; sys.exit(sys.version_info < (3, 11))")
  file.exists(python) && system2(python, c("-c", test), stdout = FALSE, stderr = FALSE) == 0
}

recent_python <- function() {
  Find(is_recent, Sys.which(c("python3", "python", paste0("python3.", 11:20)))) %||% refuse(
    "germane needs Python 3.11 or later, and none is on the PATH. Install one, or name it with python =."
  )
}

run_python <- function(python, ...) {
  if (system2(python, shQuote(c(...))) != 0) {
    refuse("This command failed, for the reason above: ", paste(python, ...))
  }
}
