"""Interrupting Python code in this process when it exceeds a limit on time or memory."""

import ctypes
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from ringjump_lit.spec.backends.invocation import CallInterrupt
from ringjump_lit.spec.backends.protocol import CallReply
from ringjump_lit.spec.backends.timing import Stopwatch, TimeBudget
from ringjump_lit.spec.status import Status


def format_timeout_error(seconds: float) -> str:
    return f"timed out: no result in {seconds:g} s; check for an infinite loop"


def format_memory_error(gigabytes: float) -> str:
    return f"used more than {gigabytes:g} GB of memory"


class Watchdog:
    """Raises `CallInterrupt` in the call that it runs. It cannot interrupt a loop in compiled code."""

    def __init__(self, gigabytes: float) -> None:
        self._gigabytes, self._process = gigabytes, psutil.Process()
        self._max_bytes = self._process.memory_info().rss + gigabytes * 1e9
        self._active_call: tuple[int, TimeBudget, Stopwatch] | None = None
        self._closed, self._interrupt_lock = threading.Event(), threading.Lock()
        self._stop_reason: str | None = None
        threading.Thread(target=self._enforce_limits, daemon=True).start()

    def run_call(self, call: Callable[[], CallReply], seconds: float) -> CallReply:
        """Return the reply of `call`, or a STOPPED reply if it exceeded `seconds` or the memory limit."""
        reply, self._stop_reason = CallReply(status=Status.STOPPED), None
        with suppress(CallInterrupt):
            try:
                self._active_call = threading.get_ident(), TimeBudget(seconds), Stopwatch(time.process_time)
                reply = call()
            finally:
                self._active_call = None
                with self._interrupt_lock:  # A pending `CallInterrupt` must be raised here, and not in the caller.
                    time.monotonic()
        if self._stop_reason:
            return CallReply(status=Status.STOPPED, message=self._stop_reason, line=reply.get("line", ""))
        return reply

    def close(self) -> None:
        self._closed.set()

    def _enforce_limits(self) -> None:
        while not self._closed.wait(0.2 if self._stop_reason else 0.01):
            resident_bytes = self._process.memory_info().rss
            with self._interrupt_lock:
                if active_call := self._active_call:
                    thread_id, budget, stopwatch = active_call
                    budget.charge_lap(stopwatch.read_lap())
                    if resident_bytes > self._max_bytes:
                        self._stop_reason = self._stop_reason or format_memory_error(self._gigabytes)
                    elif budget.timeout:
                        self._stop_reason = self._stop_reason or format_timeout_error(budget.seconds)
                    # It is raised at every poll, since a bare `except` may catch it. A signal would reach only the
                    # main thread, and Windows has no SIGALRM.
                    if self._stop_reason:
                        exception = ctypes.py_object(CallInterrupt)
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), exception)
