\name{write_report}
\alias{write_report}
\title{Write a result as a web page}
\description{Writes one self-contained HTML file, for a reader who does not know the method. It needs Python, but not the data.}
\usage{
write_report(x, file)
}
\arguments{
\item{x}{A result of \code{\link{germane}}, \code{\link{selection_frequencies}}, \code{\link{ifsmir}},
  \code{\link{validate_subsets}} or \code{\link{reading_grid}}.}
\item{file}{The file to write.}
}
\value{\code{file}, invisibly.}
\examples{
write_report(germane(Ozone ~ ., airquality), tempfile(fileext = ".html"))
}
