"""Progress, on standard error or in a notebook."""

import sys
from time import monotonic
from typing import TYPE_CHECKING

from germane.wording import printable

if TYPE_CHECKING:
    import rich.progress
    from IPython.display import DisplayHandle

_QUIET_START = 0.5  # seconds; a run shorter than this shows nothing
_REDRAW = 0.2  # seconds between two drawings in a notebook


class Progress:
    """Shows what a run is doing. This one shows nothing."""

    def say(self, status: str) -> None:
        """Name the stage that the run has reached."""

    def advance(self) -> None:
        """One more batch of work is done."""

    def close(self) -> None:
        """Take the display away."""


class _Shown(Progress):
    def __init__(self, delay: float) -> None:
        self._start = monotonic()
        self._due = self._start + delay
        self._status, self._batches = "Working", 0

    def say(self, status: str) -> None:
        self._status = printable(status)
        self._update()

    def advance(self) -> None:
        self._batches += 1
        self._update()

    def _update(self) -> None:
        if (now := monotonic()) >= self._due:
            self._due = now + _REDRAW
            self._draw(f"{self._status} · {self._batches:,} batches")

    def _draw(self, text: str) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self._due = float("inf")


class _Terminal(_Shown):
    """A moving bar without an end, since a search cannot know how many steps it will take."""

    _display: "rich.progress.Progress | None" = None

    def _draw(self, text: str) -> None:
        from rich import progress
        from rich.console import Console

        if self._display is None:
            self._display = progress.Progress(
                progress.BarColumn(bar_width=20),
                progress.TimeElapsedColumn(),
                progress.TextColumn("{task.description}", markup=False),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._task = self._display.add_task(text, total=None)
            self._display.start()
        self._display.update(self._task, description=text)

    def close(self) -> None:
        super().close()
        if self._display is not None:
            self._display.stop()


class _Notebook(_Shown):
    """One line of output that is rewritten in place. It needs no widgets."""

    _display: "DisplayHandle | None" = None

    def _draw(self, text: str) -> None:
        from IPython.display import display

        line = {"text/plain": f"{text} · {monotonic() - self._start:.0f} s"}
        if self._display is None:
            self._display = display(line, raw=True, display_id=True)
        else:
            self._display.update(line, raw=True)

    def close(self) -> None:
        super().close()
        if self._display is not None:
            self._display.update({"text/plain": ""}, raw=True)


class _Log(Progress):
    """A line for each stage, where standard error is a file or a pipe."""

    def say(self, status: str) -> None:
        print(printable(status), file=sys.stderr, flush=True)


def progress_for(wanted: bool | None) -> Progress:
    """The display that suits where we run. None asks for one only if a person is watching a long run."""
    if wanted not in (None, True, False):
        raise TypeError(f"progress must be True, False or None, not {wanted!r}.")
    if wanted is not None and not wanted:
        return Progress()
    delay = 0 if wanted else _QUIET_START
    if "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return _Notebook(delay)
    if sys.stderr is not None and sys.stderr.isatty():
        return _Terminal(delay)
    return _Log() if wanted else Progress()
