test_that("the Python side comes from where the package came from", {
  wanted <- function(...) requirement(own_source(list(...)))
  expect_identical(
    wanted(RemoteType = "xgit", RemoteUrl = "https://example.org/germane.git", RemoteSha = "abc"),
    "germane[sklearn,plot] @ git+https://example.org/germane.git@abc"
  )
  expect_match(wanted(RemoteType = "git2r", RemoteUrl = "git@example.org:a/b.git"), "git+ssh://git@example.org/a/b.git", fixed = TRUE)
  expect_match(wanted(RemoteType = "xgit", RemoteUrl = "file:///srv/a.git"), "git+file://localhost/srv/a.git", fixed = TRUE)

  folder <- tempfile("a clone")
  dir.create(folder)
  file.create(file.path(folder, "pyproject.toml"))
  expect_identical(wanted(RemoteType = "local", RemoteUrl = file.path(folder, "r")), paste0(normalizePath(folder), "[sklearn,plot]"))
  expect_error(install_germane("nowhere", python = "none"), "folder of a clone or a git URL")
})
