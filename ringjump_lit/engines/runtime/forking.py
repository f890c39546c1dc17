"""`os.fork` waits until no other thread is importing an engine or compiling."""

# A child inherits each lock that another thread holds, but not the thread that would release it.

# Numba imports the first two modules below, whose fork handlers must be registered before ours. Handlers
# run in reverse order, so `logging` could otherwise hold a lock that the awaited thread needs. And a
# handler that is registered during our wait would release a lock that it never acquired.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import sys
import threading
from contextlib import ExitStack, suppress
from importlib import import_module
from types import ModuleType

_import_lock = threading.RLock()
_held_locks = ExitStack()


def import_fork_safely(module_name: str) -> ModuleType:
    """`importlib.import_module`, during which no other thread can fork."""
    with _import_lock:
        return import_module(module_name)


def _acquire_locks() -> None:
    _held_locks.enter_context(_import_lock)
    with suppress(KeyError, AttributeError):  # Numba is not loaded.
        _held_locks.enter_context(sys.modules["numba.core.compiler_lock"].global_compiler_lock)
        # The garbage collector takes this one outside any compilation, to free LLVM objects.
        _held_locks.enter_context(sys.modules["llvmlite.binding.ffi"].lib._lock)


def _release_locks() -> None:
    # Detach the stack first: another thread may start its own fork as soon as `_import_lock` is free.
    _held_locks.pop_all().close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_acquire_locks, after_in_parent=_release_locks, after_in_child=_release_locks)
