# Pictures in base graphics, from the result alone.

INK <- "#1f6fb2"
BAND <- "#cfe1f1"
ACCENT <- "#d9722b"
MOST_PANELS <- 12
MOST_DOTS <- 30
FEW_VALUES <- 5  # a column with no more is drawn as these points, not as a line

plot.germane <- function(x, which = c("effects", "candidates", "path"), features = NULL, ...) {
  switch(match.arg(which),
    effects = plot_effects(x, features, ...),
    candidates = plot_candidates(candidates(x), ...),
    path = if (is.null(x$path)) plot_steps(x$steps, ...) else plot_sizes(x$path, ...)
  )
  invisible(x)
}

# Call a plotting function with our defaults, or the user's own in their place.
draw <- function(plotter, defaults, ...) do.call(plotter, utils::modifyList(defaults, list(...)), quote = TRUE)

blank <- function(text) {
  graphics::plot.new()
  graphics::text(0.5, 0.5, text)
}

shorten <- function(text, most = 30) ifelse(nchar(text) > most, paste0(substr(text, 1, most - 3), "..."), text)

plot_effects <- function(x, features, ...) {
  explanation(x, "effects")
  names <- vapply(x$curves, `[[`, "", "feature")
  for (name in setdiff(features, names)) refuse("'", name, "' is not among the selected features.")
  curves <- if (is.null(features)) x$curves else x$curves[order(match(names, features), na.last = NA)]
  if (length(curves) == 0) return(blank("Nothing was selected."))
  if (is.null(features) && length(curves) > MOST_PANELS) {
    message("Showing ", MOST_PANELS, " of ", length(curves), " effects. Name others in features =.")
    curves <- curves[seq_len(MOST_PANELS)]
  }
  if (length(curves) > 1) {
    layout <- rev(grDevices::n2mfrow(min(length(curves), MOST_PANELS)))
    before <- graphics::par(c("cex", "mar", "mgp", "mfrow"))
    on.exit(graphics::par(before[c("mfrow", "cex", "mar", "mgp")]))
    graphics::par(mfrow = layout, mar = c(3.5, 3.5, 2, 1), mgp = c(2.2, 0.7, 0))
  }
  # Effects on one quantity share an axis, so that their sizes compare.
  quantities <- vapply(curves, quantity, "")
  reach <- lapply(curves, reach_of)
  limits <- lapply(split(reach, quantities), range, na.rm = TRUE)
  has_legend <- any(lengths(lapply(curves, lines_of)) > 0)
  if (has_legend) limits <- lapply(limits, function(own) own + c(0, diff(own) / 6))
  for (j in seq_along(curves)) plot_curve(curves[[j]], limits[[quantities[j]]], ...)
}

quantity <- function(curve) {
  switch(curve$scale,
    mean = curve$target,
    probability = paste0("P(", curve$target, " = ", curve$level, ")"),
    "standard deviation" = paste("SD of", curve$target),
    curve$scale
  )
}

# The values that the axis must show. The band of a few missing cells would dwarf the rest.
reach_of <- function(curve) {
  seen <- !is.na(curve$points$value)
  c(curve$points$mean, curve$points$low[seen], curve$points$high[seen], unlist(lines_of(curve)))
}

lines_of <- function(curve) if (length(curve$interactions)) curve$interactions[[1]]$means

plot_curve <- function(curve, limits, ...) {
  points <- curve$points
  axis <- axis_of(curve)
  at <- axis$at
  draw(graphics::plot, list(
    x = at, y = points$mean, type = "n", xaxt = "n", xlim = axis$limits, ylim = limits, font.main = 1,
    xlab = paste0(shorten(curve$column), axis$unit), ylab = shorten(quantity(curve), 40),
    main = if (curve$clear) curve$shape else "unclear"
  ), ...)
  axis$draw()
  on <- !axis$apart
  graphics::polygon(c(at[on], rev(at[on])), c(points$low[on], rev(points$high[on])), col = BAND, border = NA)
  graphics::lines(at[on], points$mean[on], col = INK, lwd = 2)
  graphics::segments(at[!on], points$low[!on], at[!on], points$high[!on], col = INK)
  graphics::points(at[!on], points$mean[!on], col = INK, pch = 19)
  if (length(lines <- lines_of(curve))) {
    styles <- seq_along(lines) + 1
    for (j in seq_along(lines)) {
      graphics::lines(at[on], lines[[j]][on], col = ACCENT, lty = styles[j])
      graphics::points(at[!on], lines[[j]][!on], col = ACCENT, pch = styles[j])
    }
    graphics::legend("top", legend = shorten(names(lines), 40), col = ACCENT, bty = "n", cex = 0.8,
                     lty = if (any(on)) styles, pch = if (!any(on)) styles else NA)
  }
}

# Where the points of a curve lie, which of them stand `apart` from its line, and how to draw its axis.
axis_of <- function(curve) {
  value <- curve$points$value
  if (is.character(value)) {
    at <- seq_along(value)
    size <- if (length(at) > 4) 0.7 else 1
    draw <- function() graphics::axis(1, at, shorten(value, 14), gap.axis = 0.1, cex.axis = size)
    return(list(at = at, apart = at > 0, limits = range(at) + c(-0.5, 0.5), draw = draw))
  }
  gap <- is.na(value)
  at <- as.numeric(value)
  seconds <- c(days = 86400, hours = 3600, minutes = 60, seconds = 1)
  unit <- switch(curve$axis,
    "time of day" = seconds["hours"],
    duration = seconds[c(which(diff(range(at[!gap])) > 2 * seconds), 4)[1]]
  )
  at <- at / (unit %||% 1)
  seen <- range(at[!gap])
  at[gap] <- seen[2] + (if (diff(seen) > 0) diff(seen) else 1) / 5
  few <- sum(!gap) <= FEW_VALUES
  draw <- function() {
    ticks <- if (curve$axis == "instant") pretty(range(value[!gap])) else if (few) at[!gap] else pretty(seen)
    shown <- as.numeric(ticks) <= seen[2] | !any(gap)
    labels <- attr(ticks, "labels") %||% format(ticks, trim = TRUE, digits = 4)
    graphics::axis(1, as.numeric(ticks)[shown], labels[shown])
    if (any(gap)) graphics::axis(1, at[gap], "NA")
  }
  list(at = at, apart = gap | few, limits = grDevices::extendrange(at, f = few / 8), draw = draw,
       unit = if (!is.null(unit)) paste0(" (", names(unit), ")"))
}

# The first values, from the top down.
plot_dots <- function(values, labels, filled, defaults, ...) {
  if (length(values) == 0) return(blank("There is nothing to show."))
  rows <- rev(utils::head(seq_along(values), MOST_DOTS))
  dots <- list(x = values[rows], labels = shorten(labels[rows]), pch = ifelse(filled, 19, 1)[rows])
  draw(graphics::dotchart, c(dots, defaults), ...)
}

plot_candidates <- function(candidates, ...) {
  tested <- candidates[!is.na(candidates$gain), ]
  tested <- tested[order(!tested$selected, -tested$gain), ]
  plot_dots(tested$gain, tested$feature, tested$selected,
            list(xlab = "gain, given the selection (filled: selected)"), ...)
}

plot_steps <- function(steps, ...) {
  labels <- trimws(paste(steps$added, ifelse(steps$removed == "", "", paste("-", steps$removed))))
  scored <- !anyNA(steps$score)
  values <- if (scored) steps$score else steps$gain
  plot_dots(values, labels, steps$added != "",
            list(xlab = if (scored) "score after the step" else "gain of the step"), ...)
}

plot_sizes <- function(path, ...) {
  low <- path$error - path$standard_error
  high <- path$error + path$standard_error
  at <- seq_along(path$size)
  draw(graphics::plot, list(
    x = at, y = path$error, type = "b", xaxt = "n", ylim = range(low, high), col = INK,
    pch = ifelse(path$chosen, 19, 1), xlab = "features (filled: chosen)",
    ylab = "held-out error, as a share of that with none"
  ), ...)
  graphics::axis(1, at, path$size)
  graphics::segments(at, low, at, high, col = INK)
}

plot.germane_consensus <- function(x, ...) {
  plot_dots(x$table$frequency, x$table$feature, x$table$fine,
            list(xlim = c(0, 1), xlab = "share of runs (filled: fine)"), ...)
  graphics::abline(v = x$thresholds, lty = c(1, 2), col = ACCENT)
  invisible(x)
}

plot.germane_scores <- function(x, ...) {
  plot_dots(x$table$score, x$table$feature, rep(TRUE, nrow(x$table)), list(xlab = "score alone"), ...)
  invisible(x)
}

plot.germane_validation <- function(x, ...) {
  rows <- x$table[rev(seq_len(nrow(x$table))), ]
  scores <- rows[["score"]] %||% rows$rmse
  draw(graphics::dotchart, list(
    x = scores, labels = rows$model, groups = factor(rows$subset, unique(x$table$subset)), pch = 19,
    xlim = range(scores, x$baseline, finite = TRUE), xlab = paste("test", x$metric, "(dashed: without any column)")
  ), ...)
  graphics::abline(v = x$baseline, lty = 2, col = ACCENT)
  invisible(x)
}

plot.germane_grid <- function(x, ...) {
  ratings <- t(as.matrix(x$table[rev(seq_len(nrow(x$table))), -1, drop = FALSE]))
  ranks <- array(match(ratings, c("Excellent", "Good", "Fair", "Poor")), dim(ratings))
  before <- graphics::par(mar = c(3, 10, 2, 1))
  on.exit(graphics::par(before))
  draw(graphics::image, list(
    x = 0:nrow(ranks) + 0.5, y = 0:ncol(ranks) + 0.5, z = ranks, zlim = c(1, 4), axes = FALSE, xlab = "", ylab = "",
    col = c("#7db3dd", BAND, "#f8dfc9", "#eba878")
  ), ...)
  graphics::text(row(ranks), col(ranks), ratings)
  graphics::axis(1, seq_len(nrow(ranks)), shorten(rownames(ratings)), tick = FALSE)
  graphics::axis(2, seq_len(ncol(ranks)), rev(x$table[[1]]), tick = FALSE, las = 1)
  invisible(x)
}
