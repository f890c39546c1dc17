"""Stopping an infinite loop without threads, signals or subprocesses, which Pyodide does not have."""

import sys
from collections.abc import Callable
from itertools import takewhile
from threading import get_ident
from traceback import walk_stack
from types import CodeType

_EVENTS = sys.monitoring.events
# JUMP catches a loop on one line, and PY_START a recursion on one line.
_STEP_EVENTS = (_EVENTS.LINE, _EVENTS.JUMP, _EVENTS.PY_START)
_TOOL_IDS = (4, 3, 5, 2, 1, 0)  # The first two are not reserved for a debugger, a profiler or the like.
_IMPORT_CHECK_INTERVAL = 1000


class StepLimitExceeded(BaseException):
    """Not an `Exception`, so that `except Exception` in the stopped code does not catch it."""


def call_with_step_limit[Result](function: Callable[[], Result], max_steps: int) -> Result:
    """Return `function()`, or raise `StepLimitExceeded` after `max_steps` lines, jumps and calls.

    Steps do not depend on the machine's load. Imports and other threads are not counted, and a single
    call of compiled code, such as `sum(itertools.count())`, is not interrupted.
    """
    thread_id, limiter_code, step_count = get_ident(), sys._getframe().f_code, 0

    def is_importing() -> bool:
        stack = (frame for frame, _ in walk_stack(sys._getframe()))
        frames = takewhile(lambda frame: frame.f_code is not limiter_code, stack)
        return any(frame.f_globals.get("__name__") == "importlib._bootstrap" for frame in frames)

    def count_step(code: CodeType, *_: int) -> None:
        nonlocal step_count
        if code is limiter_code or get_ident() != thread_id:
            return
        step_count += 1
        if step_count % _IMPORT_CHECK_INTERVAL == 0 and is_importing():
            step_count -= _IMPORT_CHECK_INTERVAL
        # Unlike a `sys.settrace` function, a callback survives its exception, so it also ends a bare `except`.
        if step_count > max_steps:
            raise StepLimitExceeded(f"the function took more than {max_steps=} steps")

    tool_id = next(tool_id for tool_id in _TOOL_IDS if sys.monitoring.get_tool(tool_id) is None)
    sys.monitoring.use_tool_id(tool_id, __name__)
    try:
        for event in _STEP_EVENTS:
            sys.monitoring.register_callback(tool_id, event, count_step)
        sys.monitoring.set_events(tool_id, sum(_STEP_EVENTS))
        return function()
    finally:
        sys.monitoring.free_tool_id(tool_id)
