"""A checkpoint: the answers that a run has computed so far, one JSON line each.

A run is deterministic, so to resume is to start again and take from here what is already known.
"""

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

Entry = dict[str, Any]  # one line

# Raise this whenever a criterion, a test or the reading of a table changes what it answers. Answers that
# were recorded under another number are computed again. A file without one is from germane 0.1.0.
ALGORITHM = 3

_FORMAT = {"format": "germane checkpoint", "version": 1}
_LONGEST_HEADER = 2**26
# What every version records alike. The rest, such as the digest of the data as read, is each version's own.
_LASTING = ("seed", "rows", "missing", "categorical", "groups", "exclude", "keep", "max_features")


def digest(*parts: object) -> str:
    """A fingerprint of arrays, and of nested indices, numbers and text."""
    hasher = sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(part.tobytes(order="F"))
        else:
            hasher.update(json.dumps(part, default=_listed).encode())
    return hasher.hexdigest()[:32]


def _listed(value: Iterable[object]) -> object:
    return value.tolist() if hasattr(value, "tolist") else list(value)


@frozen
class OnePerRun:
    """In place of a checkpoint's path: each run takes a file of its own, whose name starts as `path` does."""

    path: str | os.PathLike[str]

    def __fspath__(self) -> str:
        return os.fspath(self.path)


class Checkpoint:
    """The checkpoint at `path`, started if there is none. `identity` says which run it belongs to.

    Lines are only ever added. A version of the algorithm that finds the work of another writes a header of
    its own below it, and the last header counts.
    """

    def __init__(self, path: str | os.PathLike[str], identity: Mapping[str, object]) -> None:
        self._path = Path(path).expanduser().absolute()
        if isinstance(path, OnePerRun):
            self._path = self._path.with_stem(f"{self._path.stem}-{digest(identity)[:12]}")
        self._answers: dict[str, tuple[np.ndarray, ...]] = {}
        self._lock = Lock()
        try:
            begun = self._path.exists() and self._path.stat().st_size > 0
            if not (begun and self._resume(identity)):
                self._answers.clear()
                self._append({**_FORMAT, "algorithm": ALGORITHM, "run": identity})
        except OSError as error:
            raise ValueError(f"Cannot use {str(path)!r} as a checkpoint: {error.strerror}.") from None

    def answer(self, key: str, compute: Callable[[], Sequence[ArrayLike]]) -> Sequence[ArrayLike]:
        """The arrays recorded under `key`; failing that, those that `compute` gives, which are recorded."""
        key = digest(ALGORITHM, key)  # a version that reads only the first header must not find them either
        if key in self._answers:
            return tuple(array.copy() for array in self._answers[key])
        arrays = compute()
        encoded = [_encoded(np.asarray(array)) for array in arrays]
        self._append({"key": key, "arrays": encoded, "checksum": digest(key, encoded)})
        return arrays

    def _append(self, entry: Entry) -> None:
        with self._lock, self._path.open("ab") as file:
            file.write(json.dumps(entry).encode() + b"\n")

    def _resume(self, identity: Mapping[str, object]) -> bool:
        """Learn the sound answers in the file, and say whether they are of this algorithm."""
        with self._path.open("r+b") as file:
            line = file.readline(_LONGEST_HEADER)
            header, whole_lines = self._first_header(_parsed(line)), len(line)
            for line in file:
                if not line.endswith(b"\n"):  # a kill has cut it short
                    break
                whole_lines += len(line)
                if _is_header(entry := _parsed(line)):
                    header, self._answers = entry, {}
                else:
                    self._learn(entry)
            current = header.get("algorithm") == ALGORITHM
            self._require_same(header["run"], identity, [*identity, *header["run"]] if current else _LASTING)
            file.truncate(whole_lines)
            file.seek(whole_lines - 1)
            if file.read(1) != b"\n":  # the kill came just before the end of the first line
                file.write(b"\n")
        return current

    def _first_header(self, entry: Entry) -> Entry:
        name = repr(self._path.name)
        if not _is_header(entry):
            raise ValueError(f"{name} is not a checkpoint, and was left as it is: name another file.")
        if entry.get("version") != _FORMAT["version"]:
            raise ValueError(f"The checkpoint {name} has a format that this version of germane cannot read.")
        return entry

    def _require_same(self, run: Entry, identity: Mapping[str, object], keys: Iterable[str]) -> None:
        if different := [key for key in dict.fromkeys(keys) if run.get(key) != identity.get(key)]:
            raise ValueError(
                f"The checkpoint {self._path.name!r} is from other data or settings "
                f"(it differs in {', '.join(different)}): delete it, or name another file."
            )

    def _learn(self, entry: Entry) -> None:
        """A damaged answer is passed over, and so computed again."""
        with suppress(KeyError, TypeError, ValueError):
            if entry["checksum"] == digest(entry["key"], entry["arrays"]):
                self._answers[entry["key"]] = tuple(map(_decoded, entry["arrays"]))


def _parsed(line: bytes) -> Entry:
    try:
        entry = json.loads(line)
    except ValueError:
        return {}
    return entry if isinstance(entry, dict) else {}


def _is_header(entry: Entry) -> bool:
    return entry.get("format") == _FORMAT["format"] and isinstance(entry.get("run"), dict)


def _encoded(array: np.ndarray) -> Entry:
    return {"dtype": array.dtype.str, "shape": array.shape, "base64": b64encode(array.tobytes()).decode()}


def _decoded(entry: Entry) -> np.ndarray:
    return np.frombuffer(b64decode(entry["base64"]), dtype=entry["dtype"]).reshape(entry["shape"])
