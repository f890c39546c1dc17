"""Executing one `CallRequest` on a Python function."""

import re
import reprlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from types import FrameType
from typing import Any, cast

import numpy as np

from ringjump_lit.spec.backends.decoding import add_contained_plane, decode_result
from ringjump_lit.spec.backends.environment import get_python_environment
from ringjump_lit.spec.backends.errors import format_error_line, format_exception, is_deliberate
from ringjump_lit.spec.backends.protocol import CallReply, CallRequest, Function
from ringjump_lit.spec.backends.streams import capture_streams
from ringjump_lit.spec.status import Status

_TRACED_LIBRARIES = {"ringjump_lit", "numpy", "scipy", "cv2", "torch", "jax", "tensorflow", "keras"}
_TRACED_LIBRARIES |= {"skimage", "astropy", "cupy", "cupyx", "PIL"}
_CONVOLUTION_NAME = re.compile(r"convol|conv(\dd|_|$)|correlate|[fF]ilter2D")
_NARROW_FLOAT_DTYPE = re.compile("b?float(16|32)")


class CallInterrupt(BaseException):
    """Raised asynchronously inside the code under test, to terminate it."""


@contextmanager
def _trace_library_calls(is_enabled: bool) -> Iterator[list[str]]:
    """Yield a list that receives the name of each library convolution that is called."""
    calls: list[str] = []

    def record_call(frame: FrameType, event: str, callee: Any) -> None:
        if event == "call":
            module, name = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        elif event == "c_call":
            module, name = callee.__module__ or "cv2", callee.__name__  # OpenCV's functions have no `__module__`.
        else:
            return
        if (library := str(module).partition(".")[0]) in _TRACED_LIBRARIES and _CONVOLUTION_NAME.search(name):
            calls.append(f"{library}'s {name.strip('_').removesuffix('_dispatcher')}")

    if is_enabled := is_enabled and not sys.getprofile():  # A thread can have only one profile function.
        sys.setprofile(record_call)
    try:
        yield calls
    finally:
        if is_enabled:
            sys.setprofile(None)


@lru_cache
def _compile_call(expression: str, *argument_names: str) -> Function:
    return cast(Function, eval(f"lambda f, {', '.join(argument_names)}: {expression}", {"np": np}))


def _copy_array(values: list[Any], dtype: str | None) -> Any:
    if dtype:
        with suppress(ValueError):  # Ragged rows are passed as lists.
            return np.array(values, dtype)
    return [list(row) for row in values]


def _snapshot_array(array: Any) -> Any:
    return (array.shape, array.tobytes()) if hasattr(array, "tobytes") else repr(array)


def _convert_to_tuples(value: Any) -> Any:
    return tuple(map(_convert_to_tuples, value)) if isinstance(value, list) else value


def _call_function(function: Function, request: CallRequest, shows_file_name: bool) -> CallReply:
    arguments = request["arguments"]
    arrays = {name: _copy_array(arguments[name], dtype) for name, dtype in request["dtypes"].items()}
    snapshots = {name: _snapshot_array(array) for name, array in arrays.items()}
    values = [arrays[name] if name in arrays else _convert_to_tuples(value) for name, value in arguments.items()]
    call = _compile_call(request["expression"], *arguments)
    try:
        result = call(function, *values)
    except NotImplementedError as error:
        return CallReply(status=Status.UNSUPPORTED, message=" ".join(str(error).split())[:200])
    except (Exception, SystemExit, CallInterrupt) as error:
        function_file = getattr(getattr(function, "__code__", None), "co_filename", None)
        line = format_error_line(error, function_file, shows_file_name)
        reply = CallReply(status=Status.STOPPED, message=format_exception(error), line=line)
        if not isinstance(error, MemoryError | SystemExit | EOFError | CallInterrupt):
            reply |= {"status": Status.RAISED, "error_type": type(error).__name__, "deliberate": is_deliberate(error)}
        return reply
    reply = decode_result(result, request["result_rank"], request["max_elements"])
    if reply["status"] is Status.RETURNED:
        modified_names = [name for name, array in arrays.items() if _snapshot_array(array) != snapshots[name]]
        reply["modified"] = " and ".join(f"its {name} to {reprlib.repr(arrays[name])}" for name in modified_names)
        reply["dtype"] = match[0] if (match := _NARROW_FLOAT_DTYPE.search(str(getattr(result, "dtype", "")))) else ""
    elif request["result_rank"] == 2:
        add_contained_plane(reply, result, request["max_elements"])
    return reply


def execute_request(function: Function, request: CallRequest, shows_file_name: bool = True) -> CallReply:
    """Call `function` on copies of the arrays in `request`, with the standard streams captured."""
    with capture_streams() as output, _trace_library_calls(request["traces_libraries"]) as library_calls:
        reply = _call_function(function, request, shows_file_name)
    reply["library"], reply["printed"] = next(iter(library_calls), ""), output.prefix.decode(errors="replace")
    if request["reports_environment"]:
        reply["environment"] = get_python_environment(str(getattr(function, "__module__", "")))
    return reply
