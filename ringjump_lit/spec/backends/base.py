"""The interface of an implementation under test, and the backend for a function in this process."""

import time
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ringjump_lit.spec.backends.call_strategy import CallStrategy, build_layer_strategy, select_strategy
from ringjump_lit.spec.backends.conventions import Convention, Signature
from ringjump_lit.spec.backends.discovery import inspect_signature
from ringjump_lit.spec.backends.environment import get_machine_environment
from ringjump_lit.spec.backends.invocation import execute_request
from ringjump_lit.spec.backends.protocol import CallReply, CallRequest, Function, JsonObject
from ringjump_lit.spec.backends.reproduction import format_python_call
from ringjump_lit.spec.backends.timing import Stopwatch, TimeBudget, Timeout
from ringjump_lit.spec.backends.watchdog import Watchdog
from ringjump_lit.spec.cases.case import AnyCase, PlaneCase
from ringjump_lit.spec.options import LAYER_TIERS, Options
from ringjump_lit.spec.results import Outcome
from ringjump_lit.spec.status import Defect, Status

MAX_PLANE_CRASH_COUNT, MAX_LAYER_CRASH_COUNT, MAX_CONSECUTIVE_CRASH_COUNT = 5, 200, 20
BATCH_SIZE = 64  # The number of cases that are sent together, and sent again after a crash.
NOT_RUN = Outcome(Status.NOT_RUN, message="was not run")
_UNCONVERTED_FIELDS = CallReply.__optional_keys__ - {"result", "contained", "defect", "shape", "environment"}


@dataclass(eq=False)
class BackendError(Exception):
    """A backend could not be loaded, or its process terminated while running the statement `statement_id`, if any."""

    message: str
    status: Status = Status.STOPPED
    timeout: Timeout | None = None
    statement_id: str | None = None


class FatalCall(NamedTuple):
    """A call after which the backend had to be restarted."""

    case: AnyCase
    outcome: Outcome
    convention: Convention


def get_result_limits(case: AnyCase) -> tuple[int | None, int]:
    """Return the rank that a result must have, if any, and an element count that no known mistake exceeds."""
    return None if case.is_layer else 2, 8 * case.complexity + 64


def build_call_request(case: AnyCase, convention: Convention, reports_environment: bool = False) -> CallRequest:
    """Return the request that calls a Python function with the arguments of `case`."""
    arguments = case.call.serialize_arguments()
    dtypes: dict[str, str | None]
    if case.is_layer:
        expression = f"f(x, weight, bias, {', '.join(f'{name}={name}' for name in case.call.keywords)})"
        dtypes = {name: "float64" for name in ("x", "weight", "bias") if arguments[name] is not None}
    else:
        expression = convention.format_call("f")
        dtypes = dict(zip(("image", "kernel"), case.call.dtypes if convention.arrays else (None, None)))
    result_rank, max_elements = get_result_limits(case)
    return CallRequest(
        function=convention.function,
        expression=expression,
        arguments=arguments,
        dtypes=dtypes,
        result_rank=result_rank,
        max_elements=max_elements,
        traces_libraries=case.id.startswith("generated/probe/trial"),
        reports_environment=reports_environment,
    )


def _build_outcome(reply: CallReply, case: AnyCase) -> Outcome:
    status, message = Status(reply["status"]), reply.get("message", "")
    if status is Status.UNSUPPORTED and case.expects_error:
        return Outcome(Status.RAISED, message=f"NotImplementedError: {message}", deliberate=True)
    if status is Status.UNSUPPORTED:
        return Outcome(status, message=message or "no reason given")
    fields: JsonObject = {name: value for name, value in reply.items() if name in _UNCONVERTED_FIELDS}
    if (result := reply.get("result")) is not None:
        fields["result"] = np.array(result, np.float64) if result else np.empty((0, 0))
    if contained := reply.get("contained"):
        fields["contained"] = np.array(contained, np.float64)
    defect = Defect(reply["defect"]) if "defect" in reply else None
    return Outcome(status, defect=defect, shape=tuple(shape) if (shape := reply.get("shape")) else None, **fields)


class Backend(ABC):
    """An implementation under test. After a fault that would be slow to repeat, the remaining cases are not run."""

    def __init__(self, name: str, options: Options) -> None:
        self.name, self._options = name, options
        self.loadable_name: str | None = None  # The name by which a reader of the report can load it.
        self.skipped_statements: list[str] = []
        self.missing_module: str | None = None  # The first module that a top-level statement could not import.
        self.has_functions = False  # Whether its calling convention had to be inferred.
        self.abort_reason: str | None = None
        self.last_fault: FatalCall | None = None
        self.environment = get_machine_environment()
        self._strategy: CallStrategy | None = None
        self._has_reported_environment = self._is_interrupted = False
        self.call_count = self._crash_count = self._consecutive_crash_count = 0
        self._total_budget = TimeBudget(options.time_limit_seconds)

    def load_strategy(self) -> CallStrategy:
        """Return how the backend is called. The first call loads it, which may start a process and make trial calls."""
        self._strategy = self._strategy or self._infer_strategy()
        return self._strategy

    def _infer_strategy(self) -> CallStrategy:
        try:
            signatures, options = self._load_signatures(), self._options
        except BackendError as error:
            return CallStrategy(call_error=error.message)
        if not signatures:
            function = LAYER_TIERS.get(options.tier, "conv2d")
            return CallStrategy(Convention(function, arrays=options.arrays or options.is_layer_tier))
        if options.is_layer_tier:
            return build_layer_strategy(signatures[0], options)
        self.has_functions = True
        return select_strategy(signatures, self._run_with_convention, options)

    def run_cases(self, cases: Sequence[AnyCase]) -> list[Outcome]:
        strategy = self.load_strategy()
        return [NOT_RUN] * len(cases) if strategy.call_error else self._run_with_convention(strategy.convention, cases)

    def _run_with_convention(self, convention: Convention, cases: Sequence[AnyCase]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        while len(outcomes) < len(cases) and not self.abort_reason:
            batch = cases[len(outcomes) : len(outcomes) + BATCH_SIZE]
            with closing(self._generate_replies(convention, batch)) as replies:
                for case, reply in zip(batch, replies):
                    outcomes.append(outcome := self._record_reply(reply, case))
                    if outcome.is_fatal:
                        self._record_fault(FatalCall(case, outcome, convention))
                        break
        return outcomes + [NOT_RUN] * (len(cases) - len(outcomes))

    def _record_reply(self, reply: CallReply, case: AnyCase) -> Outcome:
        if reported := reply.get("environment"):
            versions: JsonObject = reported.get("versions", {}) | self.environment["versions"]
            self.environment = self.environment | reported | {"versions": versions}
            self._has_reported_environment = True
        outcome = _build_outcome(reply, case)
        self.call_count += 1
        self._consecutive_crash_count = self._consecutive_crash_count + 1 if outcome.is_fatal else 0
        if self._total_budget.timeout and not outcome.is_fatal:
            limit = f"the time limit of {self._options.time_limit_seconds:g} s"
            return Outcome(Status.STOPPED, message=f"is too slow: its first {self.call_count} calls exceeded {limit}")
        return outcome

    def _record_fault(self, fault: FatalCall) -> None:
        self.last_fault = fault
        self._cancel_calls()
        self._crash_count += 1
        # A crash may be specific to one input, and is quick. Other faults are slow to repeat.
        if fault.outcome.status is not Status.CRASHED:
            self.abort_reason = "after that"
        elif self._crash_count == (MAX_LAYER_CRASH_COUNT if self._options.is_layer_tier else MAX_PLANE_CRASH_COUNT):
            self.abort_reason = f"after {self._crash_count} crashes"
        elif self._consecutive_crash_count == MAX_CONSECUTIVE_CRASH_COUNT:
            self.abort_reason = f"after {self._consecutive_crash_count} crashes in a row"

    def restart_process(self) -> None:
        """Use a new process for the following calls, and reset the crash counts."""
        self._cancel_calls()
        self._crash_count = self._consecutive_crash_count = 0
        if not self._is_interrupted and not self._total_budget.timeout:
            self.abort_reason = None

    def format_reproduction(self, case: PlaneCase, convention: Convention) -> str:
        """Return a line that repeats the call of `case`."""
        return format_python_call(case, convention)

    def close(self) -> None:
        self._cancel_calls()

    @abstractmethod
    def _load_signatures(self) -> list[Signature]:
        """Load the backend, and return its candidate functions; none if it is known to accept the standard call."""

    @abstractmethod
    def _generate_replies(self, convention: Convention, cases: Sequence[AnyCase]) -> Generator[CallReply]:
        """Yield replies to a non-empty prefix of `cases`, and charge the total budget. None is read after a fault."""

    @abstractmethod
    def _cancel_calls(self) -> None:
        """Discard pending calls, and release the process or thread that runs them."""


class LocalBackend(Backend):
    """A function in this process."""

    def __init__(self, function: Function, options: Options) -> None:
        super().__init__(getattr(function, "__name__", getattr(function, "id", "function")), options)
        self._function = function
        self._watchdog: Watchdog | None = None

    def _load_signatures(self) -> list[Signature]:
        return [Signature(self.name if self.name.isidentifier() else "conv2d", inspect_signature(self._function))]

    def _generate_replies(self, convention: Convention, cases: Sequence[AnyCase]) -> Generator[CallReply]:
        watchdog = self._watchdog = self._watchdog or Watchdog(self._options.memory)
        stopwatch = Stopwatch(time.process_time)
        for case in cases:
            request = build_call_request(case, convention, not self._has_reported_environment)
            call = partial(execute_request, self._function, request, shows_file_name=False)
            reply = watchdog.run_call(call, self._options.timeout)
            self._total_budget.charge_lap(stopwatch.read_lap())
            yield reply

    def _cancel_calls(self) -> None:
        if self._watchdog:
            self._watchdog.close()
        self._watchdog = None
