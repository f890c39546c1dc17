"""Thread limits, worker threads for compiled code, and cancellable Python tasks. All are safe across forks."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from queue import SimpleQueue
from typing import Any

from ringjump_lit.core.validation import validate_integer
from ringjump_lit.reference.types import Int64Array

_thread_limit = ContextVar("thread_limit", default=sys.maxsize)
_cancel_event: ContextVar[threading.Event | None] = ContextVar("cancel_event", default=None)


def thread_limit(count: int) -> AbstractContextManager[None]:
    """Inside this `with` block, calls from the current thread use at most `count` threads.

    Args:
        count: An integer, 1 or more.

    Example:
        >>> with thread_limit(1):
        ...     get_thread_count()
        1
    """
    return _apply_thread_limit(validate_integer("thread_limit", count, 1))


@contextmanager
def _apply_thread_limit(count: int) -> Iterator[None]:
    with _thread_limit.set(count):
        yield


def get_thread_count() -> int:
    """Return the number of cores that this process may use, or any lower limit that the user has set."""
    limits = [os.process_cpu_count() or 1, _thread_limit.get()]
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        outermost = os.environ.get(name, "").partition(",")[0].strip()
        if outermost.isdecimal() and int(outermost):
            limits.append(int(outermost))
    numba: Any = sys.modules.get("numba")
    if hasattr(numba, "threading_layer") and hasattr(numba, "get_num_threads"):
        # `get_num_threads` starts Numba's threads. `threading_layer` raises unless they have started.
        with suppress(ValueError):
            numba.threading_layer()
            limits.append(numba.get_num_threads())
    return min(limits)


class _WorkerPool:
    """Daemon threads that start on first use. A `ThreadPoolExecutor` would add 20 µs to each call that wakes them."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._thread_count, self._start_lock = 0, threading.Lock()
        self.teams = threading.local()

    def _serve_queue(self) -> None:
        while True:
            self._queue.get()()

    def submit_work(self, function: Callable[[], None], worker_count: int, active_count: int) -> int:
        """Have `function` run on `worker_count` threads, counting `active_count` that do. Return how many are new."""
        # No thread can start once Python has begun to exit, and the caller then does all the work.
        with self._start_lock, suppress(RuntimeError):
            while self._thread_count < worker_count:
                threading.Thread(target=self._serve_queue, name="ringjump", daemon=True).start()
                self._thread_count += 1
        for _ in range(new_count := min(worker_count, self._thread_count) - active_count):
            self._queue.put(function)
        return new_count


_get_pool = cache(_WorkerPool)

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_get_pool.cache_clear)


class _WorkerTeam:
    """The workers that poll one calling thread's control block, for as long as that thread keeps calling."""

    def __init__(self, control_block: Int64Array, poll: Callable[[Int64Array], None], limit: int) -> None:
        self.control_block, self._poll, self.limit = control_block, poll, limit
        self._call_count = self._active_count = 0
        self._exits: list[None] = []  # One item for each worker that has stopped polling; appending is atomic.

    def _poll_while_busy(self) -> None:
        last_call_count = None
        while last_call_count != (last_call_count := self._call_count):
            self._poll(self.control_block)
        self._exits.append(None)

    def wake_workers(self, worker_count: int) -> None:
        self._call_count += 1
        while self._exits:
            self._exits.pop()
            self._active_count -= 1
        if self._active_count < worker_count:
            self._active_count += _get_pool().submit_work(self._poll_while_busy, worker_count, self._active_count)


def acquire_team(
    task_count: int, create_control_block: Callable[[int], Int64Array], poll: Callable[[Int64Array], None]
) -> tuple[Int64Array, int]:
    """Return the calling thread's control block, and the number of threads that will share `task_count` tasks."""
    teams, limit = _get_pool().teams, get_thread_count()
    team = getattr(teams, "current", None)
    if team is None or team.limit != limit:
        team = teams.current = _WorkerTeam(create_control_block(limit), poll, limit)
    team.wake_workers((thread_count := min(limit, task_count)) - 1)
    return team.control_block, thread_count


def raise_if_cancelled() -> None:
    """In a task of `run_tasks`, raise `CancelledError` if its caller was interrupted or another task has failed."""
    if (event := _cancel_event.get()) and event.is_set():
        raise CancelledError


def run_tasks[Task](function: Callable[[Task], Any], tasks: Iterable[Task], thread_count: int) -> None:
    """Call `function` on each task, on up to `thread_count` threads. An error or Ctrl-C cancels the other tasks."""
    if thread_count == 1:
        for task in tasks:
            function(task)
        return
    event = threading.Event()
    executor = ThreadPoolExecutor(thread_count, initializer=_cancel_event.set, initargs=(event,))
    try:
        list(executor.map(function, tasks))
    finally:
        event.set()
        executor.shutdown(cancel_futures=True)
