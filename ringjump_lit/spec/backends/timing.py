"""Time limits that do not depend on the machine's load."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

SAMPLE_SECONDS = 0.05
WINDOW_SECONDS = 0.25  # Many times the resolution of a process's CPU clock.
MIN_CPU_SHARE = 0.05  # Code that uses less of one core during a window counts as blocked.


class Timeout(Enum):
    """How code exhausted its time budget."""

    COMPUTING = auto()  # A less loaded machine would not have helped.
    BLOCKED = auto()  # It slept or waited, or other processes kept it from running at all.


class Lap(NamedTuple):
    """The time that passed between two readings of a `Stopwatch`."""

    wall_seconds: float
    cpu_seconds: float


class Stopwatch:
    """Measures wall-clock and CPU time. `get_cpu_seconds` is called at most once in `SAMPLE_SECONDS`."""

    def __init__(self, get_cpu_seconds: Callable[[], float]) -> None:
        self._get_cpu_seconds, self._cpu_seconds = get_cpu_seconds, get_cpu_seconds()
        self._read_at = self._sampled_at = time.monotonic()

    def read_lap(self) -> Lap:
        """Return the time since the previous reading."""
        now, read_at, cpu_seconds = time.monotonic(), self._read_at, self._cpu_seconds
        if now - self._sampled_at >= SAMPLE_SECONDS:
            self._sampled_at, self._cpu_seconds = now, self._get_cpu_seconds()
        self._read_at = now
        return Lap(now - read_at, max(self._cpu_seconds - cpu_seconds, 0))


class TimeBudget:
    """A limit on the time that code computes or is blocked. Time spent waiting for a core is not charged.

    No more than the wall-clock time is charged, so threads that run in parallel do not shorten the limit.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._computing_seconds = self._blocked_seconds = 0.0
        self._window = Lap(0, 0)

    def charge_lap(self, lap: Lap) -> None:
        wall_seconds = self._window.wall_seconds + lap.wall_seconds
        cpu_seconds = self._window.cpu_seconds + lap.cpu_seconds
        if wall_seconds < WINDOW_SECONDS:
            self._window = Lap(wall_seconds, cpu_seconds)
            return
        self._window = Lap(0, 0)
        if cpu_seconds < MIN_CPU_SHARE * wall_seconds:
            self._blocked_seconds += wall_seconds
        else:
            self._computing_seconds += min(cpu_seconds, wall_seconds)

    @property
    def timeout(self) -> Timeout | None:
        """How the budget was exhausted; None while time remains."""
        if self._computing_seconds + self._blocked_seconds <= self.seconds:
            return None
        return Timeout.BLOCKED if self._blocked_seconds > 0.1 * self.seconds else Timeout.COMPUTING


class SharedLock:
    """A readers-writer lock that is not reentrant. A waiting writer goes before new readers."""

    def __init__(self) -> None:
        self._entry_lock, self._released = threading.Lock(), threading.Condition()
        self._holders: list[threading.Event] = []

    @contextmanager
    def hold_shared(self) -> Iterator[threading.Event]:
        """Hold the lock with others. The event is set as soon as there is another holder."""
        overlapped = threading.Event()
        with self._entry_lock, self._released:
            self._holders.append(overlapped)
            if len(self._holders) > 1:
                for holder in self._holders:
                    holder.set()
        try:
            yield overlapped
        finally:
            with self._released:
                self._holders.remove(overlapped)
                self._released.notify_all()

    @contextmanager
    def hold_exclusive(self) -> Iterator[None]:
        """Wait until the lock has no holder, and hold it exclusively."""
        with self._entry_lock:
            with self._released:
                self._released.wait_for(lambda: not self._holders)
            yield
