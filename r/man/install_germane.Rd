\name{install_germane}
\alias{install_germane}
\title{Install the Python side}
\description{Installs the Python package that does germane's statistics. Run it once, and again after upgrading the R package.}
\usage{
install_germane(source = NULL, python = NULL)
}
\arguments{
\item{source}{The folder of a clone of germane, or its git URL. By default, where the R package was installed from.}
\item{python}{The Python to install into. By default the one that \env{RETICULATE_PYTHON} names, or else a virtual
  environment \file{r-germane} under \code{reticulate::virtualenv_root()}, made with a Python 3.11 or later from the
  \env{PATH}.}
}
\details{
germane uses \file{r-germane} unless reticulate has been pointed to another Python, or has started one already.
}
\value{The path of that Python, invisibly.}
\examples{
\dontrun{
install_germane()
}
}
