\name{validate_subsets}
\alias{validate_subsets}
\alias{validate_subsets.formula}
\alias{validate_subsets.default}
\title{How well subsets of columns predict new rows}
\description{
Splits the rows 3:1:1 for training, validation and test, and scores a few models on the test rows, for each subset and
for all columns. Numbers are judged by RMSE, two classes by AUC, more by log loss, and survival by concordance.
}
\usage{
validate_subsets(x, \dots)

\method{validate_subsets}{formula}(formula, data = NULL, weights, subset, \dots, rows, event)

\method{validate_subsets}{default}(x, y, weights, subset, \dots, rows, event)
}
\arguments{
\item{formula, data, x, y, weights, subset, rows, event}{As in \code{\link{germane}}.}
\item{\dots}{The options of \code{\link{germane}} on reading the table, and these:
\describe{
\item{\code{subsets}}{A named list; by default, \code{list(germane = germane)}. Each item is some columns, a result, or a
  function \code{(x, y)} that returns either. Prefer a function, which sees only the training rows: columns that were
  chosen with all rows in view look better than they are.}
\item{\code{model}}{A model of your own, or a named list of them, in place of the built-in ones.}
}}
}
\section{A model of your own}{
A model is a function \code{(x, y)} that fits, and returns the function that predicts from new rows of \code{x}.
\code{x} is a matrix of standardised numbers without \code{NA}. If the rows have weights, it must take \code{weights} too.
\tabular{ll}{
\strong{\code{y} is} \tab \strong{and the prediction} \cr
numbers \tab a number for each row \cr
a factor of codes \tab a column of probabilities for each level; of two levels, that of the second will do \cr
a \code{Surv} object \tab a risk, which is higher for an earlier event
}
}
\value{
A list with the columns of the \code{subsets}, the \code{metric}, and its \code{baseline} without any column. It has
methods for \code{print}, \code{plot} and \code{as.data.frame}.
}
\examples{
checked <- validate_subsets(Ozone ~ ., airquality, subsets = list(chosen = germane, mine = "Temp"))
checked
plot(checked)

least_squares <- function(x, y) {
  fit <- lm(y ~ ., data.frame(x))
  function(x) predict(fit, data.frame(x))
}
validate_subsets(Ozone ~ ., airquality, model = least_squares)
}
