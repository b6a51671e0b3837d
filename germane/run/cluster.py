"""Running tasks on Dask, so that data reaches a worker once.

A task is pickled without its blocks and large arrays. Those are sent to the worker that needs them, and stay
there as long as they live here. Task i of every call goes to the same worker, which so finds its block and
the fits that it has made on it. Several tasks travel as one, since Dask takes milliseconds for each.
"""

import pickle
import sys
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import islice
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np
from attrs import define, frozen

from germane.files.memory import reusing_memory

T = TypeVar("T")

LARGE = 2**16  # bytes of an array that is kept on the workers
BUNDLE = 16  # the most tasks that travel as one
ATTEMPTS = 4  # of a bundle whose workers keep dying, as many as Dask makes
_PATIENCE = 0.5  # seconds of waiting, between looks at whether a worker is still there


def cluster_behind(executor: object) -> "Cluster | None":
    """The cluster of a Dask client or of its executor, unless that may use only some workers."""
    if (distributed := sys.modules.get("distributed")) is None:
        return None
    is_dasks = type(executor).__module__.startswith("distributed.")
    held = [executor, *(vars(executor).values() if is_dasks else ())]  # it does not name its client publicly
    if not isinstance(executor, distributed.Client) and any(
        isinstance(each, dict) and each.keys() & {"workers", "resources"} for each in held
    ):
        return None
    return next((Cluster(each) for each in held if isinstance(each, distributed.Client)), None)


@frozen(eq=False)
class _Parcel:
    """Something on a worker. Dask asks its size, to know when to move it to disk."""

    value: object
    size: int

    def __sizeof__(self) -> int:
        return self.size


class _Packed(NamedTuple):
    """A function and its tasks, pickled; and the things that were left out, in the order of their numbers."""

    data: bytes
    things: list[Any]


@cache
def _pickler() -> type:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):
        """Leaves out large arrays, and the sources of blocks."""

        def __init__(self, file: BytesIO) -> None:
            super().__init__(file)
            self.things: dict[int, Any] = {}

        def reducer_override(self, value: Any) -> Any:
            large = isinstance(value, np.ndarray) and value.nbytes > LARGE
            if large or (hasattr(type(value), "load") and type(value).__module__.startswith(_OURS)):
                self.things[id(value)] = value
                return _thing, (len(self.things) - 1,)
            return super().reducer_override(value)

    return Pickler


_OURS = ("stopping.", "germane.")


def _pack(function: Callable[[Any], T], tasks: list[Any]) -> _Packed:
    pickler = _pickler()(file := BytesIO())
    pickler.dump((function, tasks))
    return _Packed(file.getvalue(), list(pickler.things.values()))


def _thing(number: int) -> object:
    """Stands in a pickle for what was left out of it."""
    raise NotImplementedError


def _run(data: bytes, *parcels: _Parcel) -> list[Any]:
    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if (module, name) == (__name__, _thing.__name__):
                return lambda number: parcels[number].value
            return super().find_class(module, name)

    function, tasks = Unpickler(BytesIO(data)).load()
    with reusing_memory():
        return [function(task) for task in tasks]


@define(eq=False)
class _Bundle:
    """Tasks for one thread of the cluster; and once they are sent, its worker and Dask's future."""

    packed: _Packed
    place: int
    worker: str | None = None
    future: Any = None


class Cluster:
    """The workers of a Dask client, and what each has been sent. Threads may share it."""

    def __init__(self, client: Any) -> None:
        self._client, self._lock, self._closed = client, Lock(), False
        self._threads: list[str] = []  # the worker of each
        self._sent: dict[int, dict[str, Any]] = {}  # by the id of a thing, its future on each worker

    def map(self, function: Callable[[Any], T], tasks: Iterator[Any]) -> Iterator[T]:
        """`function` of each task, in order. The next round is sent before the last is awaited."""
        width, rounds = len(self._threads or self._look()), deque[list[_Bundle]]()
        while (drawn := list(islice(tasks, width * BUNDLE))) or rounds:
            if drawn:
                places = range(min(width, len(drawn)))
                rounds.append([self._send(_Bundle(_pack(function, drawn[i::width]), i)) for i in places])
            if len(rounds) > 1 or not drawn:
                answers = [self._awaited(bundle) for bundle in rounds.popleft()]
                yield from (answers[i % width][i // width] for i in range(sum(map(len, answers))))

    def close(self) -> None:
        """Let the workers forget all that they were sent."""
        self._closed = True
        for key in list(self._sent):
            for future in list(self._sent.pop(key, {}).values()):
                future.release()

    def _look(self) -> list[str]:
        """Find out which workers there are now, waiting for one if need be."""
        while not (workers := self._client.nthreads()):
            self._require_open()
            with suppress(TimeoutError):
                self._client.wait_for_workers(1, timeout=_PATIENCE)
        known = list(dict.fromkeys(self._threads))
        new = iter(sorted(workers.keys() - set(known)))  # these take the places of those that have gone
        order = [*filter(None, (each if each in workers else next(new, None) for each in known)), *new]
        turns = range(max(workers.values()))
        self._threads = [worker for turn in turns for worker in order if turn < workers[worker]]
        return self._threads

    def _require_open(self) -> None:
        if self._closed:
            raise CancelledError

    def _send(self, bundle: _Bundle) -> _Bundle:
        """A worker that cannot be reached leaves the bundle without a future."""
        self._require_open()
        threads = self._threads
        bundle.worker, bundle.future = threads[bundle.place % len(threads)], None
        with suppress(OSError, TimeoutError, CancelledError):
            parcels = [self._on(bundle.worker, thing) for thing in bundle.packed.things]
            data = bundle.packed.data
            if len(data) > 16 * LARGE:
                data = self._scatter(data, bundle.worker)
            bundle.future = self._client.submit(_run, data, *parcels, workers=[bundle.worker], pure=False)
        return bundle

    def _on(self, worker: str, thing: Any) -> Any:
        """The future of a thing on a worker."""
        with self._lock:
            self._require_open()
            if id(thing) not in self._sent:
                weakref.finalize(thing, self._sent.pop, id(thing), None)
            copies = self._sent.setdefault(id(thing), {})
            if worker not in copies or copies[worker].status != "finished":
                value = thing.load() if hasattr(thing, "load") else thing
                buffers: list[pickle.PickleBuffer] = []
                size = len(pickle.dumps(value, 5, buffer_callback=buffers.append))
                parcel = _Parcel(value, size + sum(each.raw().nbytes for each in buffers))
                copies[worker] = self._scatter(parcel, worker)
            return copies[worker]

    def _scatter(self, value: object, worker: str) -> Any:
        """A local worker needs no relay by the scheduler; for others, the client's setting holds."""
        direct = hasattr(self._client.cluster, "processes") or None  # a LocalCluster
        return self._client.scatter(value, workers=[worker], direct=direct, hash=False, timeout=_PATIENCE)

    def _awaited(self, bundle: _Bundle) -> list[Any]:
        """Its answers. If its worker or its data is lost, it is sent again."""
        for attempt in range(ATTEMPTS):
            if attempt:
                self._look()
                self._send(bundle)
            if bundle.future is not None and (answers := self._answers(bundle)) is not None:
                return answers
        raise BrokenExecutor(f"A task lost its Dask worker {ATTEMPTS} times; the workers may lack memory.")

    def _answers(self, bundle: _Bundle) -> list[Any] | None:
        from distributed import KilledWorker

        try:
            while True:
                with suppress(TimeoutError):
                    return bundle.future.result(_PATIENCE)
                if bundle.future.status == "error":  # the task itself timed out
                    raise bundle.future.exception()
                self._require_open()
                if bundle.worker not in self._look():
                    return None
        except (CancelledError, KilledWorker):
            return None
        finally:
            bundle.future.release()  # a traceback may hold it for long
