"""Reporting what a worker is running, so that its time is charged to the correct limit and statement."""

import builtins
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from ringjump_lit.spec.backends.protocol import Activity


class ActivityReporter:
    """Sends an `Activity` whenever a top-level statement or an import starts or ends."""

    def __init__(self, send: Callable[[Activity], None]) -> None:
        self._send, self._owner = send, (os.getpid(), threading.get_ident())
        self._activity = Activity(statement_id=None, is_importing=False)
        send(self._activity)

    def track_statement(self, statement_id: str) -> AbstractContextManager[None]:
        return self._track_activity(Activity(statement_id=statement_id, is_importing=False))

    def track_imports(self) -> None:
        """From now on, report each `import` of a module that is not loaded yet, also inside a function."""
        builtin_import = builtins.__import__

        def import_module(name: str, *args: Any, **kwargs: Any) -> Any:
            if not name or name in sys.modules or self._activity["is_importing"]:
                return builtin_import(name, *args, **kwargs)
            with self._track_activity(self._activity | {"is_importing": True}):
                return builtin_import(name, *args, **kwargs)

        builtins.__import__ = import_module

    @contextmanager
    def _track_activity(self, activity: Activity) -> Iterator[None]:
        if (os.getpid(), threading.get_ident()) != self._owner:  # Other threads and forks must not write replies.
            yield
            return
        previous, self._activity = self._activity, activity
        self._send(activity)
        try:
            yield
        finally:
            self._activity = previous
            self._send(previous)
