# A column of a dgCMatrix: its non-zero `values`, their `rows` from 1, and its `size`.

sparse_column <- function(values, rows, size) {
  structure(list(values = values, rows = rows, size = size), class = "germane_sparse")
}

sparse_columns <- function(x) {
  rows <- x@i + 1L
  columns <- lapply(seq_len(ncol(x)), function(j) {
    entries <- seq.int(x@p[j] + 1L, length.out = x@p[j + 1] - x@p[j])
    sparse_column(x@x[entries], rows[entries], x@Dim[1])
  })
  stats::setNames(columns, colnames(x))
}

length.germane_sparse <- function(x) x$size

`[.germane_sparse` <- function(x, i) {
  cells <- replace(numeric(x$size), x$rows, x$values)[i]
  rows <- which(is.na(cells) | cells != 0)
  sparse_column(cells[rows], rows, length(cells))
}
