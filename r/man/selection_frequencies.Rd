\name{selection_frequencies}
\alias{selection_frequencies}
\alias{selection_frequencies.formula}
\alias{selection_frequencies.default}
\alias{ifsmir}
\alias{ifsmir.formula}
\alias{ifsmir.default}
\title{Repeat a selection on subsamples}
\description{
\code{selection_frequencies} counts how often \code{\link{germane}} selects each column. \code{ifsmir} does so with the
method of Sulaiman and Labadin: a forward search on mutual information, stopped by a t-test.
}
\usage{
selection_frequencies(x, \dots)

\method{selection_frequencies}{formula}(formula, data = NULL, weights, subset, \dots, rows, event)

\method{selection_frequencies}{default}(x, y, weights, subset, \dots, rows, event)

ifsmir(x, \dots)

\method{ifsmir}{formula}(formula, data = NULL, weights, subset, \dots, rows, event)

\method{ifsmir}{default}(x, y, weights, subset, \dots, rows, event)
}
\arguments{
\item{formula, data, x, y, weights, subset, rows, event}{As in \code{\link{germane}}.}
\item{\dots}{The options of \code{\link{germane}}, and these:
\describe{
\item{\code{runs}}{How many selections to make; by default, 10.}
\item{\code{share}}{The share of the rows in each run; by default 0.8, and 0.6 for \code{ifsmir}.}
\item{\code{fine}, \code{coarse}}{The share of the runs that must select a column for it to be in each set; by default,
  0.8 and 0.6.}
\item{\code{k}}{For \code{ifsmir}, the number of neighbours; by default, chosen from the data.}
}}
}
\value{
A list with the sets \code{fine} (also as \code{features}) and \code{coarse}, the selection of each of the \code{runs},
and \code{k}. It has methods for \code{print}, \code{plot}, \code{as.data.frame} and \code{formula}.
}
\references{Sulaiman and Labadin, \dQuote{Improved Feature Selection Based on Mutual Information for Regression Tasks}.}
\examples{
often <- selection_frequencies(Ozone ~ ., airquality, runs = 5)
often
plot(often)

ifsmir(Ozone ~ ., airquality, runs = 5)$fine
}
