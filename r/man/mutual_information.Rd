\name{mutual_information}
\alias{mutual_information}
\alias{delta_test}
\alias{adjusted_r2}
\alias{nonlinear_r2}
\alias{noise_variance}
\alias{differential_entropy}
\title{How much columns tell about an outcome}
\description{
Four criteria, for which higher is better, and two estimators beside them.
\tabular{lll}{
\strong{Function} \tab \strong{Name} \tab \strong{Gives} \cr
\code{mutual_information} \tab \code{"mi"} \tab nats, estimated from nearest neighbours \cr
\code{delta_test} \tab \code{"delta"} \tab the share of the variance of \code{y} that is not noise \cr
\code{adjusted_r2} \tab \code{"r2"} \tab that of least squares \cr
\code{nonlinear_r2} \tab \code{"nlr2"} \tab its mean over linear fits among each row's neighbours \cr
\code{noise_variance} \tab \tab half the mean squared difference in \code{y} between nearest neighbours \cr
\code{differential_entropy} \tab \tab the joint entropy of \code{x}, in nats
}
}
\usage{
mutual_information(x, y, k = 6, variant = 1, scale = "ranks")
delta_test(x, y, scale = "standard")
adjusted_r2(x, y)
nonlinear_r2(x, y, ks = NULL, scale = "standard")
noise_variance(x, y, scale = "standard")
differential_entropy(x, k = 6)
}
\arguments{
\item{x}{A vector, matrix or data frame without \code{NA}, whose columns count together. The criteria take factors too.}
\item{y}{The outcome.}
\item{k}{The number of neighbours. More give less variance and more bias.}
\item{variant}{1 counts within one radius; 2 within one for \code{x} and one for \code{y}.}
\item{scale}{\code{"ranks"}, \code{"standard"}, or \code{NULL} for the columns as given.}
\item{ks}{The numbers of neighbours to try; by default 20, 40 and so on, up to half the rows.}
}
\section{A criterion of your own}{
Any function \code{(x, y)} that returns one number, higher for better columns, can be the \code{criterion} of
\code{\link{germane}}. \code{x} is a matrix of numbers without \code{NA}; categories and classes arrive as codes from 0.
}
\value{A number. Without \code{x} and \code{y}, a criterion returns itself with the settings given, to pass as
\code{criterion}.}
\examples{
mutual_information(iris[3:4], iris$Species)
delta_test(cars$speed, cars$dist)

feature_scores(mpg ~ ., mtcars, criterion = mutual_information(k = 3))

minus_bic <- function(x, y) -BIC(lm(y ~ x))
germane(mpg ~ ., mtcars, criterion = minus_bic, search = "forward", stop = "size", max_features = 2)$features
}
