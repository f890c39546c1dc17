"""The messages between the checker and a backend's process: one JSON object per line."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any, NotRequired, Required, TypedDict

from ringjump_lit.spec.status import Defect, Status

Function = Callable[..., Any]
JsonObject = dict[str, Any]


class CallRequest(TypedDict):
    """One call of a Python function."""

    function: str
    expression: str  # The source of the call, in terms of `f` and the keys of `arguments`.
    arguments: JsonObject
    dtypes: dict[str, str | None]  # For each array argument. None passes it as nested lists.
    result_rank: int | None  # None accepts any rank.
    max_elements: int
    traces_libraries: bool
    reports_environment: bool


class CallReply(TypedDict, total=False):
    """An `Outcome` as plain data, and the `environment` in which the call ran."""

    status: Required[Status]
    result: list[Any]
    message: str
    dtype: str
    modified: str
    error_type: str
    deliberate: bool
    line: str
    defect: Defect
    shape: tuple[int, ...] | None
    contained: list[Any]
    subscript: str
    printed: str
    library: str
    environment: JsonObject


class Skip(TypedDict):
    """Why a statement terminated an earlier worker, and whether only definitions run after it."""

    reason: str
    definitions_only: bool


class ScriptConfig(TypedDict):
    """A submitted file, the root of its imports, and the statements to skip, by id."""

    path: str
    root: str
    skips: dict[str, Skip]
    temporary_directory: str


class LoadRequest(TypedDict):
    """The first request to a worker. `function` is the user's selection, and `default_function` the tier's."""

    backend: str
    function: str | None
    default_function: str
    script: NotRequired[ScriptConfig]
    warm_up: NotRequired[CallRequest]


class SignatureInfo(TypedDict):
    """What a function's calling convention is inferred from."""

    parameters: list[tuple[str, str, str]]  # The fields of `conventions.Parameter`.
    referenced_names: list[str]
    string_constants: list[str]


class LoadReply(TypedDict):
    """A worker's reply to a `LoadRequest` that succeeded."""

    signatures: dict[str, SignatureInfo]
    skipped_statements: list[str]
    missing_module: str | None


class Activity(TypedDict):
    """The top-level statement that a worker is running, and whether it is inside an import."""

    statement_id: str | None
    is_importing: bool


def _map_elements(message: JsonObject, convert: Callable[[Any], Any]) -> JsonObject:
    def map_nested_lists(value: Any) -> Any:
        return [map_nested_lists(item) for item in value] if isinstance(value, list) else convert(value)

    return {key: map_nested_lists(value) if isinstance(value, list) else value for key, value in message.items()}


def encode_program_message(message: JsonObject) -> bytes:
    """Return `message` as a line of strict JSON, with NaN and infinity as strings."""
    try:
        text = json.dumps(message, allow_nan=False)
    except ValueError:
        text = json.dumps(_map_elements(message, lambda x: x if math.isfinite(x) else json.dumps(x)))
    return text.encode() + b"\n"


def encode_worker_message(message: Mapping[str, object]) -> bytes:
    """Return `message` as a line of Python's JSON dialect, which has literals for NaN and infinity."""
    return json.dumps(message).encode() + b"\n"


def decode_message(line: bytes) -> JsonObject | None:
    """Return the JSON object in `line`, or None if it contains anything else."""
    try:
        message = json.loads(line)
    except ValueError, RecursionError:
        return None
    if isinstance(message, dict) and (b'NaN"' in line or b'Infinity"' in line):
        return _map_elements(message, lambda x: float(x) if x in ("NaN", "Infinity", "-Infinity") else x)
    return message if isinstance(message, dict) else None
