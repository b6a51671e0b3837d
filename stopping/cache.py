"""Results that are kept only to save time."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Cache(dict[Key, Value]):
    """A dict that threads can share, in order of last use. A pickled copy is empty."""

    def __init__(self) -> None:
        self._lock = Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Cache, ()

    def once(self, key: Key, make: Callable[[], Value]) -> Value:
        """The value of a key, for which other threads wait while it is made."""
        with self._lock:
            self[key] = value = self.pop(key) if key in self else make()
        return value

    def recent(
        self,
        key: Key,
        make: Callable[[], Value],
        room: float,
        size: Callable[[Value], float] = lambda _: 1,
        fewest: int = 1,
    ) -> Value:
        """The value of a key. The oldest are dropped until `room` holds it too, or the `fewest` are left."""
        with self._lock:
            found = [self.pop(key)] if key in self else []
            while len(self) >= fewest and sum(sizes := list(map(size, self.values()))) + max(sizes) > room:
                del self[next(iter(self))]
            if found:
                return self.setdefault(key, *found)
        value = make()
        with self._lock:
            return self.setdefault(key, value) if room else value
