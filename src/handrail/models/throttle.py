"""A limit on calls at once that halves when a server asks for less, and then creeps back."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from handrail.models.backend import TransportError


class OverloadedError(TransportError):
    """The server wants fewer calls."""


class Throttle:
    def __init__(self, most: int) -> None:
        self._most = most
        self._limit = float(most)
        self._running = 0
        self._cuts = 0
        self._changed = threading.Condition()

    @property
    def limit(self) -> int:
        return int(self._limit)

    @contextmanager
    def slot(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._running < self.limit)
            self._running += 1
            cuts_at_start = self._cuts
        try:
            yield
        except OverloadedError:
            with self._changed:
                # Calls that were sent together are refused together, which is one signal.
                if self._cuts == cuts_at_start:
                    self._cuts += 1
                    self._limit = max(1, self._limit / 2)
            raise
        else:
            with self._changed:
                self._limit = min(self._most, self._limit + 1 / self.limit)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify(max(0, self.limit - self._running))
