\name{summary.germane}
\alias{summary.germane}
\alias{print.summary.germane}
\alias{plot.germane}
\alias{formula.germane}
\alias{effects.germane}
\alias{candidates}
\alias{as.data.frame.germane_result}
\alias{print.germane_result}
\title{Read a selection}
\description{What each selected column does, and why the others were left out. None of these needs Python.}
\usage{
\method{print}{germane_result}(x, \dots)

\method{summary}{germane}(object, \dots)

\method{print}{summary.germane}(x, max = 20, \dots)

\method{plot}{germane}(x, which = c("effects", "candidates", "path"), features = NULL, \dots)

\method{as.data.frame}{germane_result}(x, row.names = NULL, optional = FALSE, \dots)

\method{effects}{germane}(object, \dots)

candidates(x)

\method{formula}{germane}(x, \dots)
}
\arguments{
\item{x, object}{A result of \code{\link{germane}}, or its summary.}
\item{max}{The most columns to list as not selected.}
\item{which}{\code{"effects"}: each feature's effect, adjusted for the others, with a 95\% band. \code{"candidates"}:
  the 30 largest gains. \code{"path"}: the steps of the search, or for \code{goal = "predict"} the error at each size.}
\item{features}{The features whose effects to draw; by default, the first twelve.}
\item{row.names, optional}{As in \code{\link{as.data.frame}}.}
\item{\dots}{For \code{plot}, graphical arguments such as \code{main} or \code{ylim}.}
}
\value{
\code{as.data.frame} gives a row for each selected feature: its \code{gain} in nats, its \code{p_value} and its
\code{stand_ins}. The p-values come after selection, so they overstate the evidence, as do those of a model that is then
fitted to the same rows.

\code{effects} gives each feature's \code{shape} (rises, falls, bends, levels, spread, or joint if it acts only with
others), the \code{size} of its effect over the central 90\% of the column, and what it \code{interacts_with}.

\code{candidates} gives a row for every column: whether it was \code{selected}, its \code{gain} and \code{p_value} given
the selection, \code{p_alone}, and the features that it is \code{explained_by}.

\code{formula} gives the response against the sum of the selected terms, or against 1 if there are none. It adds no
curves or interactions.
}
\examples{
fit <- germane(Ozone ~ ., airquality)
summary(fit)
plot(fit)
effects(fit)
candidates(fit)
formula(fit)
}
