\name{germane}
\alias{germane}
\alias{germane.formula}
\alias{germane.default}
\alias{germane-package}
\title{Find the columns that matter for an outcome}
\description{
Selects the columns that tell something about a number, classes, a survival time or several outcomes, through any
shape of dependence. It says what each does, and how sure that is.
}
\usage{
germane(x, \dots)

\method{germane}{formula}(formula, data = NULL, weights, subset, \dots, rows, event)

\method{germane}{default}(x, y, weights, subset, \dots, rows, event)
}
\arguments{
\item{formula}{The response and the candidates, such as \code{y ~ . - id}. See \sQuote{Formulas}.}
\item{data}{A data frame, tibble, data table, list or matrix.}
\item{x}{The candidates, in any of those forms. A \code{dgCMatrix} stays sparse.
  Columns without names are called \code{V1}, \code{V2} and so on.}
\item{y}{The outcome: numbers, a factor, text, logicals, a \code{\link[survival]{Surv}} object, a matrix or data frame
  of several outcomes, or the names of columns of \code{x}, or the position of one.}
\item{weights}{Sampling weights, or the name of their column, which is then no candidate. They are not counts: their scale
  means nothing, and 0 leaves a row out.}
\item{subset}{The rows to use, as logicals or as numbers.}
\item{\dots}{Any of the \sQuote{Options}, by name.}
\item{rows}{How the rows depend on each other: \code{"auto"} (the default), \code{"independent"}, \code{"series"}, a
  group label for each row, or the column that holds those.}
\item{event}{In place of \code{Surv()}: true where the event was seen at the time \code{y}, and false where the row
  was censored.}
}
\section{Formulas}{
The response may be transformed, as in \code{log(y)} or \code{factor(y)}. \code{Surv(time, status)} is a right-censored
time. \code{cbind(a, b)} gives several outcomes, in which a factor stays a factor. For successes out of trials, give the
proportion as the response and the trials as \code{weights}.

On the right, \code{.} stands for every column that has no other role, and \code{-} removes one. The search finds curves
and interactions itself, so \code{a * b} and \code{a:b} just offer \code{a} and \code{b}. A matrix offers each of its
columns, and those of a basis such as \code{poly(a, 2)} enter together. \code{(1 | id)} and \code{cluster(id)} mean
\code{rows = id}.

With a formula, \code{weights}, \code{subset}, \code{rows} and \code{event} are looked up first in \code{data}.
Rows without a response are left out. An \code{NA} in a candidate costs no row.
}
\section{Options}{
Columns are given by name, or by their position in \code{data} or \code{x}, from 1.
\describe{
\item{\code{goal}}{\code{"needed"} (the default): the columns that tell something which no others do.
  \code{"related"}: every column that tells something, copies included. \code{"predict"}: the fewest columns that
  predict as well as any.}
\item{\code{alpha}}{The accepted chance of selecting any column that tells nothing more; by default, 0.05.}
\item{\code{fdr}}{In place of \code{alpha}: the expected share of false features.}
\item{\code{model}}{For \code{goal = "predict"}: \code{"linear"}, \code{"trees"}, or
  \link[=validate_subsets]{a model of your own}.}
\item{\code{max_features}, \code{min_gain}}{The most features to select, and the least gain in nats for which one enters.}
\item{\code{keep}, \code{exclude}}{Columns that are always selected, and columns to ignore.}
\item{\code{categorical}}{Columns whose numbers are codes without an order.}
\item{\code{groups}}{A list of sets of columns that enter and leave together.}
\item{\code{coordinates}}{Two or three columns that place a row on a map.}
\item{\code{missing}}{For \code{NA} in candidates: \code{"fill"} (the default) keeps their rows, \code{"drop"} leaves
  those out, and \code{"refuse"} stops.}
\item{\code{na}}{Numbers or texts that stand for \code{NA}. Codes such as -999 are found unless \code{"none"} is among them.}
\item{\code{criterion}}{A \link[=mutual_information]{criterion}, its name, or an R function.}
\item{\code{search}}{\code{"stepwise"} (the default), \code{"ranking"}, \code{"forward"}, \code{"backward"},
  \code{"forward-backward"}, \code{"floating-forward"}, \code{"floating-backward"} or \code{"exhaustive"}.}
\item{\code{stop}}{For searches but the default: \code{"size"}, \code{"rising"}, \code{"gain"}, \code{"permutation"},
  \code{"t-test"} or \code{"max-permutation"}.}
\item{\code{method}}{A recipe made in Python, such as \code{reticulate::import("germane")$Stepwise()}. The other
  options take Python's objects too.}
\item{\code{seed}}{Fixes every random draw; by default, 0. \code{set.seed()} plays no part.}
\item{\code{threads}, \code{progress}}{The most threads to use, and whether to show progress.}
\item{\code{checkpoint}}{A file that records the work done, from which the same call resumes.}
}
}
\section{Errors}{
An error of germane has the class \code{germane_error}. If a run fails or is interrupted, the condition's
\code{result} holds the finished steps.
}
\value{
A list of class \code{germane}, with \link[=summary.germane]{methods} that need no Python.
\item{features}{The names of the selected columns, in order of entry.}
\item{indices}{Their positions in \code{data} or \code{x}; \code{NA} for a term that is no column.}
\item{stand_ins}{For each feature that has any, the columns that could take its place.}
\item{warnings}{What may make the answer useless, such as a leak: a data frame of \code{kind}, \code{text} and \code{columns}.}
\item{notes}{What was left out, reinterpreted or decided.}
\item{curves}{For each effect, its \code{points} with a 95\% band, and its \code{interactions}.}
\item{explained}{For each outcome, the \code{share} of its variation that is explained, and the \code{detectable} size
  of a further effect.}
\item{steps}{The moves of the search.}
\item{path}{For \code{goal = "predict"}, the held-out error for each number of features.}
\item{goal, dependence, n_rows, complete, settings, call}{The question, how the rows were taken, how many were used,
  whether the run finished, and what ran.}
}
\seealso{\code{\link{install_germane}}, \code{\link{selection_frequencies}}, \code{\link{validate_subsets}},
\code{\link{write_report}}}
\examples{
fit <- germane(log(Ozone) ~ . - Day, airquality)
fit
lm(formula(fit), airquality)

germane(Species ~ ., iris)$features
germane(Surv(time, status) ~ . - inst, survival::lung)$features
germane(as.matrix(mtcars[-1]), mtcars$mpg)$features
}
