"""The command line. Nothing heavy is imported until a command runs."""

import gc
import os
import sys
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor

import typer

from germane.cli.commands import app
from germane.extras import require_own_packages
from germane.wording import printable

_BAD_INPUT, _FAILED, _INTERRUPTED = 2, 1, 130
_ALLOCATIONS_PER_COLLECTION = 100_000  # importing pandas and numba makes many objects, and no garbage


def run(arguments: Sequence[str]) -> int:
    """Run a command, and return its exit status."""
    command = typer.main.get_command(app)
    try:
        require_own_packages()
        return command.main(list(arguments) or ["--help"], "germane", standalone_mode=False) or 0
    except typer.Abort:
        return _INTERRUPTED
    except (ValueError, TypeError, ImportError) as error:
        return _refuse(error, _BAD_INPUT)
    except (OSError, BrokenExecutor, MemoryError) as error:
        return _refuse(str(error) or "There is not enough memory.", _FAILED)
    except Exception as error:
        if not hasattr(error, "format_message"):  # typer does not export the class of its usage errors
            raise
        return _refuse(error.format_message(), _BAD_INPUT)


def _refuse(message: object, status: int) -> int:
    print(f"germane: {printable(str(message).strip())}", file=sys.stderr)
    return status


def main() -> None:
    """The `germane` program."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    status = run(sys.argv[1:])
    if status == _INTERRUPTED:  # do not wait for threads that are still in compiled code
        sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # spares a last collection of all that the libraries built
    sys.exit(status)
