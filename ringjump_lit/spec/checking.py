"""The entry points that check one backend."""

from contextlib import closing
from reprlib import repr as short_repr
from typing import Any

from ringjump_lit.spec.backends.base import Backend, LocalBackend
from ringjump_lit.spec.backends.names import is_submission_collection, validate_backend_name
from ringjump_lit.spec.backends.processes import create_backend
from ringjump_lit.spec.backends.protocol import Function
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.options import Options, UsageError
from ringjump_lit.spec.pipeline import build_report
from ringjump_lit.spec.reports.report import Report
from ringjump_lit.spec.session import Session


def check_backend(backend: Backend, suite: Suite) -> Report:
    """Return the report for `backend` on `suite`, and close the backend."""
    with closing(backend):
        return build_report(Session(backend, suite))


def check(function: Function | str, **settings: Any) -> Report:
    """Test a conv2d or a layer against the spec cases, and identify its mistakes.

    Args:
        function: A callable, which runs in this process and receives the stride and the padding according to its
            parameter names; or a backend name, which runs in a child process.
        settings: The options of `ringjump check`: `tier`, `precision`, `waive`, `cases`, `lists`, `arrays`, `atol`,
            `fresh`, `seed`, `known_failures`, `timeout`, `time_limit`, `memory`.

    Example:
        >>> check(lambda image, kernel, stride, padding: image).ok
        False
    """
    options = Options(**settings)
    if callable(function):
        return check_backend(LocalBackend(function, options), Suite(options))
    if not isinstance(function, str) or is_submission_collection(function):
        raise UsageError(f"function is {short_repr(function)}; give a callable, not its result, or one backend name")
    validate_backend_name(function)
    return check_backend(create_backend(function, options), Suite(options))
