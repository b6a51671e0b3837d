"""A checkpoint: the answers that a run has computed so far, one JSON line each.

A run is deterministic, so to resume is to start again and take from here what is already known.
"""

import json
import os
from base64 import b64decode, b64encode
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = tuple[NDArray[Any], ...]

_FORMAT = {"format": "germane checkpoint", "version": 1}
_LONGEST_HEADER = 2**26


def digest(*parts: Any) -> str:
    """A fingerprint of arrays, and of nested indices, numbers and text."""
    hasher = sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(part.tobytes(order="F"))
        else:
            hasher.update(json.dumps(part, default=_listed).encode())
    return hasher.hexdigest()[:32]


def _listed(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else list(value)


class Journal:
    """The checkpoint at `path`, started if there is none. `identity` says which run it belongs to."""

    def __init__(self, path: str | os.PathLike[str], identity: Mapping[str, Any]) -> None:
        self._path = Path(path).expanduser().absolute()
        self._answers: dict[str, Arrays] = {}
        self._lock = Lock()
        try:
            if self._path.exists() and self._path.stat().st_size:
                self._load(identity)
            else:
                self._append({**_FORMAT, "run": identity})
        except OSError as error:
            raise ValueError(f"Cannot use {str(path)!r} as a checkpoint: {error.strerror}.") from None

    def __len__(self) -> int:
        return len(self._answers)

    def answer(self, key: str, compute: Callable[[], Sequence[Any]]) -> Any:
        """The arrays recorded under `key`; failing that, those that `compute` gives, which are recorded."""
        if key in self._answers:
            return tuple(array.copy() for array in self._answers[key])
        arrays = compute()
        self._append({"key": key, "arrays": [_encoded(np.asarray(array)) for array in arrays]})
        return arrays

    def _append(self, entry: Mapping[str, Any]) -> None:
        with self._lock, self._path.open("ab") as file:
            file.write(json.dumps(entry).encode() + b"\n")

    def _load(self, identity: Mapping[str, Any]) -> None:
        with self._path.open("r+b") as file:
            self._check(file.readline(_LONGEST_HEADER), identity)
            sound = file.tell()
            for line in file:
                if not self._take(line):
                    break
                sound += len(line)
            file.truncate(sound)  # a kill may have cut the last line short

    def _check(self, line: bytes, identity: Mapping[str, Any]) -> None:
        name = repr(self._path.name)
        try:
            header = json.loads(line)
            known, run = header["format"] == _FORMAT["format"], dict(header["run"])
        except (ValueError, KeyError, TypeError):
            known = False
        if not known:
            raise ValueError(f"{name} is not a checkpoint, and was left as it is: name another file.")
        if header.get("version") != _FORMAT["version"]:
            raise ValueError(f"The checkpoint {name} has a format that this version of germane cannot read.")
        if different := [key for key in identity if run.get(key) != identity[key]]:
            raise ValueError(
                f"The checkpoint {name} is from other data or settings "
                f"(it differs in {', '.join(different)}): delete it, or name another file."
            )

    def _take(self, line: bytes) -> bool:
        """Learn the answer on a line, if the line is whole."""
        try:
            entry = json.loads(line)
            self._answers[entry["key"]] = tuple(map(_decoded, entry["arrays"]))
        except (ValueError, KeyError, TypeError):
            return False
        return line.endswith(b"\n")


def _encoded(array: NDArray[Any]) -> dict[str, Any]:
    return {"dtype": array.dtype.str, "shape": array.shape, "base64": b64encode(array.tobytes()).decode()}


def _decoded(entry: Mapping[str, Any]) -> NDArray[Any]:
    return np.frombuffer(b64decode(entry["base64"]), dtype=entry["dtype"]).reshape(entry["shape"])
