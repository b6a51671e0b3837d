"""The one owner of threads, executors, checkpoints and progress. None of them changes a result."""

from germane.run.checkpoint import Checkpoint, digest
from germane.run.interruption import salvaging
from germane.run.runtime import Runtime
from germane.run.threads import is_ours

__all__ = ["Checkpoint", "Runtime", "digest", "is_ours", "salvaging"]
