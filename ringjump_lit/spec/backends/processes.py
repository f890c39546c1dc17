"""Backends that run in a child process: programs, and Python code in a worker."""

import math
import re
import sys
from abc import abstractmethod
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np

from ringjump_lit.spec.backends import protocol, reproduction, worker
from ringjump_lit.spec.backends.base import Backend, BackendError, build_call_request, get_result_limits
from ringjump_lit.spec.backends.child import IMPORT_SECONDS, ChildProcess
from ringjump_lit.spec.backends.conventions import Convention, Signature
from ringjump_lit.spec.backends.decoding import decode_result
from ringjump_lit.spec.backends.importing import find_project_root
from ringjump_lit.spec.backends.names import is_built_in, parse_command, parse_file_name, validate_tier
from ringjump_lit.spec.backends.protocol import CallReply, JsonObject, LoadReply, LoadRequest, ScriptConfig, Skip
from ringjump_lit.spec.backends.reaper import get_scratch_directory
from ringjump_lit.spec.backends.timing import SharedLock, Timeout
from ringjump_lit.spec.backends.working_directory import WorkingCopy, WorkingCopyFactory, create_working_copy
from ringjump_lit.spec.cases.case import AnyCase, PlaneCase
from ringjump_lit.spec.cases.generated import build_plane_case
from ringjump_lit.spec.cases.generated_layers import build_layer_probe
from ringjump_lit.spec.cases.sizes import LayerSizes
from ringjump_lit.spec.options import LAYER_TIERS, Options
from ringjump_lit.spec.status import Status

MAX_SKIP_COUNT = 3  # Each statement that terminates a worker costs a restart.
PROCESS_START_SECONDS = 1  # Added to the default time limit by a call that starts processes, which import again.
# Held while a child runs: shared, or exclusively to retry a timeout that the other children may have caused.
_RUN_LOCK = SharedLock()
_INDEX_ERROR = re.compile(r"(?i)index|bounds|out of range|undefined")


class ChildBackend(Backend):
    """A backend in a child process, which is restarted after a crash."""

    def __init__(self, name: str, options: Options) -> None:
        super().__init__(name, options)
        validate_tier(name, options)
        self.loadable_name = name
        self._child: ChildProcess | None = None
        self._signatures: list[Signature] = []  # Only a worker reports any.

    @abstractmethod
    def _start_child(self) -> ChildProcess:
        """Return a process from `_spawn_process` that is ready for calls."""

    @abstractmethod
    def _run_batch(self, child: ChildProcess, convention: Convention, cases: Sequence[AnyCase]) -> Generator[CallReply]:
        """Send a request for each of `cases`, and yield the replies."""

    def _ensure_child(self) -> ChildProcess:
        try:
            return self._child or self._start_child()
        except OSError as error:
            raise BackendError(f"could not be started: {error.strerror or error}") from error

    def _load_signatures(self) -> list[Signature]:
        self._ensure_child()
        return [] if is_built_in(self.name) else self._signatures

    def _spawn_process(self, command: list[str], reply_keys: Sequence[str], directory: Path | None) -> ChildProcess:
        self._cancel_calls()
        child = self._child = ChildProcess(command, reply_keys, self._options.memory, directory)
        if self._is_interrupted:  # The interrupt came while there was no child to stop.
            self.interrupt_check()
        return child

    def _receive_reply(self, child: ChildProcess) -> JsonObject:
        descendant_count = child.descendant_count
        try:
            return child.receive_reply(self._options.timeout, self._total_budget)
        finally:
            if child.descendant_count > descendant_count and not self._options.time_limit:
                self._total_budget.seconds += PROCESS_START_SECONDS

    def _generate_replies(self, convention: Convention, cases: Sequence[AnyCase]) -> Generator[CallReply]:
        try:
            child, reply_count = self._ensure_child(), 0
            try:
                with _RUN_LOCK.hold_shared() as overlapped:
                    for reply in self._run_batch(child, convention, cases):
                        reply_count += 1
                        yield reply
            except BackendError as error:
                if not (error.timeout is Timeout.BLOCKED and overlapped.is_set()):
                    raise
                self._cancel_calls()
                self._total_budget.seconds += self._options.timeout  # Only the retry counts.
                child = self._ensure_child()
                with _RUN_LOCK.hold_exclusive():
                    (reply,) = self._run_batch(child, convention, [cases[reply_count]])
                yield reply
        except BackendError as error:
            yield CallReply(status=error.status, message=error.message)

    def _cancel_calls(self) -> None:
        if self._child:
            self._child.kill_process_tree()
        self._child = None

    def interrupt_check(self) -> None:
        """Abort the check from another thread, as after Ctrl-C."""
        self._is_interrupted, self.abort_reason = True, "when it was interrupted"
        if child := self._child:
            child.kill_process_tree("was interrupted")


def _parse_program_reply(message: JsonObject, case: AnyCase) -> CallReply:
    if message.get("unsupported") not in (None, False):
        reply = CallReply(status=Status.UNSUPPORTED, message=str(message["unsupported"])[:200])
    elif message.get("error") is not None:
        error = str(message["error"])[:300]
        reply = CallReply(status=Status.RAISED, message=error, deliberate=not _INDEX_ERROR.search(error))
    else:
        reply = decode_result(message.get("result"), *get_result_limits(case))
        if reply["status"] is Status.RETURNED and message.get("modified") is True:
            reply["modified"] = "its input"
    environment = reply["environment"] = {}
    if isinstance(versions := message.get("versions"), dict):
        environment["versions"] = {name[:50]: str(version)[:50] for name, version in list(versions.items())[:20]}
    if type(message.get("threads")) is int:
        environment["threads"] = message["threads"]
    return reply


class ProgramBackend(ChildBackend):
    """A program in any language. It receives one request at a time."""

    def _start_child(self) -> ChildProcess:
        return self._spawn_process(parse_command(self.name) or [], ("result", "error", "unsupported"), None)

    def _run_batch(self, child: ChildProcess, convention: Convention, cases: Sequence[AnyCase]) -> Generator[CallReply]:
        for case in cases:
            child.send_requests([reproduction.encode_program_request(case)])
            try:
                yield _parse_program_reply(self._receive_reply(child), case)
            except BackendError as error:
                if error.timeout:
                    error.message += '. Each reply must be a flushed line {"result": ...}.'
                    error.message += child.format_last_output()
                raise

    def format_reproduction(self, case: PlaneCase, convention: Convention) -> str:
        return reproduction.format_program_command(case, parse_command(self.name) or [])


def _build_warm_up_case(options: Options) -> AnyCase:
    if options.is_layer_tier:
        return build_layer_probe(LayerSizes(options.tier == "transposed"))
    return build_plane_case("probe", "warm-up", np.ones((1, 1)), np.ones((1, 1)), 1, 0)


def _find_import_root(path: Path) -> Path:
    """A student's imports resolve up to the root of their working copy, and never to another student's files."""
    scratch_directory = Path(get_scratch_directory()).resolve()
    copies = (directory for directory in path.parents if directory.parent == scratch_directory)
    return next(copies, None) or find_project_root(path)


class WorkerBackend(ChildBackend):
    """Python code in a worker process. A submission in a class supplies `create_copy`, and has no loadable name."""

    def __init__(self, name: str, options: Options, create_copy: WorkingCopyFactory | None = None) -> None:
        super().__init__(name, options)
        self.loadable_name = None if create_copy else name
        self._create_copy, self._resources = create_copy or partial(create_working_copy, name), ExitStack()
        self._working_copy: WorkingCopy | None = None
        self._skips: dict[str, Skip] = {}
        if is_built_in(name) and not options.time_limit:
            self._total_budget.seconds = math.inf

    def _start_child(self) -> ChildProcess:
        try:
            copy = self._working_copy = self._working_copy or self._resources.enter_context(self._create_copy())
        except ValueError as error:
            raise BackendError(f"was not checked: {error}") from error
        while True:
            try:
                return self._start_worker_with_retry(copy)
            except BackendError as error:
                self._cancel_calls()
                if not error.statement_id or len(self._skips) == MAX_SKIP_COUNT or self._is_interrupted:
                    raise BackendError(f"could not be loaded: {error.message}") from error
                self._skips[error.statement_id] = Skip(
                    reason="loading timed out" if error.timeout else error.message,
                    definitions_only=bool(error.timeout) or len(self._skips) + 1 == MAX_SKIP_COUNT,
                )

    def _start_worker_with_retry(self, copy: WorkingCopy) -> ChildProcess:
        try:
            with _RUN_LOCK.hold_shared() as overlapped:
                return self._start_worker(copy)
        except BackendError as error:
            if not (error.timeout is Timeout.BLOCKED and overlapped.is_set()):
                raise
        with _RUN_LOCK.hold_exclusive():
            return self._start_worker(copy)

    def _start_worker(self, copy: WorkingCopy) -> ChildProcess:
        options, default_function = self._options, LAYER_TIERS.get(self._options.tier, "conv2d")
        request = LoadRequest(backend=copy.backend, function=options.function, default_function=default_function)
        # After a skip, the statements before it run again, and must not time out by a narrow margin.
        seconds = 2 * options.timeout if self._skips else options.timeout
        if is_built_in(copy.backend):  # Compilation is not charged to a call.
            request["warm_up"] = build_call_request(_build_warm_up_case(options), Convention(default_function))
            seconds = IMPORT_SECONDS
        elif file := parse_file_name(copy.backend):
            root, scratch_directory = _find_import_root(path := file.path.resolve()), get_scratch_directory()
            request["script"] = ScriptConfig(
                path=str(path), root=str(root), skips=self._skips, temporary_directory=scratch_directory
            )
        command = [sys.executable, "-P", "-B", worker.__file__]
        child = self._spawn_process(command, ("activity", "load_error", "signatures", "status"), copy.directory)
        child.send_requests([protocol.encode_worker_message(request)])
        if "load_error" in (message := child.receive_reply(seconds)):
            raise BackendError(message["load_error"])
        reply = cast(LoadReply, message)
        self._signatures = [Signature(name, info) for name, info in reply["signatures"].items()]
        self.skipped_statements, self.missing_module = reply["skipped_statements"], reply["missing_module"]
        return child

    def _run_batch(self, child: ChildProcess, convention: Convention, cases: Sequence[AnyCase]) -> Generator[CallReply]:
        requests = [build_call_request(case, convention) for case in cases]
        requests[0]["reports_environment"] = not self._has_reported_environment
        child.send_requests(list(map(protocol.encode_worker_message, requests)))
        yield from (cast(CallReply, self._receive_reply(child)) for _ in cases)

    def format_reproduction(self, case: PlaneCase, convention: Convention) -> str:
        if self.loadable_name:
            return reproduction.format_shell_command(case, convention, self.loadable_name)
        return super().format_reproduction(case, convention)

    def close(self) -> None:
        super().close()
        self._resources.close()
        self._working_copy = None


def create_backend(name: str, options: Options) -> ChildBackend:
    return ProgramBackend(name, options) if parse_command(name) else WorkerBackend(name, options)
