\name{reading_grid}
\alias{reading_grid}
\alias{reading_grid.formula}
\alias{reading_grid.default}
\title{Compare criteria on a table}
\description{
Measures and rates six properties of each criterion: whether it is multivariate, nonlinear, insensitive to its number of
neighbours, fast, robust to few rows, and robust to noise. The outcome is a number, or has two classes.
}
\usage{
reading_grid(x, \dots)

\method{reading_grid}{formula}(formula, data = NULL, weights, subset, \dots, rows, event)

\method{reading_grid}{default}(x, y, weights, subset, \dots, rows, event)
}
\arguments{
\item{formula, data, x, y, weights, subset, rows, event}{As in \code{\link{germane}}.}
\item{\dots}{The options of \code{\link{germane}} on reading the table, and these:
\describe{
\item{\code{criteria}}{A list of \link[=mutual_information]{criteria}, their names or R functions; by default,
  \code{c("mi", "delta", "nlr2")}. If a function has an argument \code{k}, the grid varies it.}
\item{\code{repeats}}{The draws behind each measurement; by default, 10.}
\item{\code{max_features}, \code{max_rows}}{The most of the table to measure on; by default, 6 and 2000.}
}}
}
\value{
A list with the \code{measures} behind the ratings, and the \code{curves} of each property. It has methods for
\code{print}, \code{plot} and \code{as.data.frame}.
}
\references{Degeest, \enc{Frénay}{Frenay} and Verleysen, \dQuote{Reading grid for feature selection relevance criteria in regression}.}
\examples{
grid <- reading_grid(Ozone ~ Temp + Wind, airquality, criteria = c("r2", "delta"), repeats = 2)
grid
plot(grid)
}
