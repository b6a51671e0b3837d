\name{feature_scores}
\alias{feature_scores}
\alias{feature_scores.formula}
\alias{feature_scores.default}
\title{Score each column on its own}
\description{Ranks the columns by a criterion. Unlike \code{\link{germane}}, it tests nothing and adjusts for nothing.}
\usage{
feature_scores(x, \dots)

\method{feature_scores}{formula}(formula, data = NULL, weights, subset, \dots, rows, event)

\method{feature_scores}{default}(x, y, weights, subset, \dots, rows, event)
}
\arguments{
\item{formula, data, x, y, weights, subset, rows, event}{As in \code{\link{germane}}.}
\item{\dots}{The options of \code{\link{germane}} on reading the table, and a \link[=mutual_information]{criterion};
  by default, \code{criterion = "mi"}.}
}
\value{A list whose \code{features} run from the highest score to the lowest. It has methods for \code{print},
\code{plot} and \code{as.data.frame}.}
\examples{
feature_scores(Species ~ ., iris)
}
