"""The outcome of one call, how it can fail its case, and the results of a whole suite."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.status import Defect, Status


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    """The result of one call, or why there is none.

    Attributes:
        result: The array that was returned, if `status` is RETURNED.
        message: Otherwise the backend's error or its reason for declining, or else a phrase such as "timed out".
        dtype: The result's dtype, if it is a float narrower than float64.
        modified: The inputs that the call changed, and their new values.
        error_type: The class name of the exception.
        deliberate: Whether the exception came from the backend's own `raise` or `assert`.
        line: The file, number and text of the line that raised or was stopped.
        defect: What is malformed about the returned value. `shape` is its shape if it is too large.
        contained: The plane inside a malformed value that only wraps one. `subscript` extracts it.
        printed: What the call wrote to standard output.
        library: The library's convolution function that it called.
    """

    status: Status
    result: Float64Array | None = None
    message: str = ""
    dtype: str = ""
    modified: str = ""
    error_type: str = ""
    deliberate: bool = False
    line: str = ""
    defect: Defect | None = None
    shape: tuple[int, ...] | None = None
    contained: Float64Array | None = None
    subscript: str = ""
    printed: str = ""
    library: str = ""

    @property
    def was_run(self) -> bool:
        """Whether the backend attempted the call."""
        return self.status not in (Status.UNSUPPORTED, Status.NOT_RUN)

    @property
    def is_fatal(self) -> bool:
        """Whether the backend must be restarted before another call."""
        return self.status in (Status.CRASHED, Status.EXITED, Status.STOPPED)

    @property
    def error(self) -> str:
        """The text of the exception, or "" if none was raised."""
        return self.message if self.status is Status.RAISED else ""


class FailureKind(StrEnum):
    """How an outcome differs from its case."""

    NO_RESULT = auto()
    NO_ERROR = auto()
    SHAPE = auto()
    VALUES = auto()
    MODIFIED_INPUT = auto()


class Failure(NamedTuple):
    """A case that a backend failed. `message` is a phrase such as "returned 3.0 instead of 2.0 at [0][1]"."""

    case: AnyCase
    outcome: Outcome
    kind: FailureKind
    message: str
    tolerance: float | None


@dataclass(frozen=True, eq=False, kw_only=True)
class SuiteResults:
    """The cases of a suite, grouped by their result. It is true if nothing failed."""

    passes: list[AnyCase] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    known_failures: list[Failure] = field(default_factory=list)
    not_run: list[AnyCase] = field(default_factory=list)
    unsupported: dict[str, list[AnyCase]] = field(default_factory=dict)  # Keyed by the backend's reason.
    stale_entries: list[str] = field(default_factory=list)  # The known-failure entries whose cases all pass.

    @property
    def passed(self) -> int:
        """The number of cases that passed."""
        return len(self.passes)

    @property
    def failed(self) -> int:
        """The number of unexpected failures, plus the number of stale known-failure entries."""
        return len(self.failures) + len(self.stale_entries)

    @property
    def ok(self) -> bool:
        """Whether nothing failed."""
        return not self.failed

    def __bool__(self) -> bool:
        return self.ok

    @property
    def run_count(self) -> int:
        return len(self.passes) + len(self.failures) + len(self.known_failures)

    @property
    def has_output(self) -> bool:
        """Whether any call returned an output, correct or not."""
        failures = self.failures + self.known_failures
        return bool(self.passes) or any(failure.outcome.result is not None for failure in failures)


def select_simplest_failure(failures: list[Failure]) -> Failure:
    """Return the failure with the least complex case. Fatal failures take precedence."""
    return min(failures, key=lambda failure: (not failure.outcome.is_fatal, failure.case.complexity))
