"""A standalone script that repeats a failure, for a bug report."""

import re
from textwrap import fill
from typing import Any

import numpy as np

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.spec.backends.conventions import Convention
from ringjump_lit.spec.backends.libraries import LIBRARIES
from ringjump_lit.spec.backends.names import ENGINES, parse_command, parse_file_name
from ringjump_lit.spec.backends.reproduction import format_python_call
from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.cases.layer import convert_to_lists

_LINE_WIDTH = 96
_PROGRAM_TEMPLATE = """import json, re, shutil, subprocess


def f(*arguments, **keywords):
    request = dict(zip({names!r}, arguments), id="finding", **keywords)
    line = json.dumps(request, default=np.ndarray.tolist) + "\\n"
    line = re.sub("NaN|-?Infinity", r'"\\g<0>"', line)
    command = {command!r}
    command[0] = shutil.which(command[0]) or command[0]
    output = subprocess.check_output(command, input=line, text=True, timeout=60)
    reply = json.loads(re.findall(r'(?m)^\\s*{{.*"(?:result|error)".*', output)[0])
    assert reply.get("error") is None, reply["error"]
    return np.array(reply["result"], float)
"""


def _wrap_line(line: str) -> str:
    return fill(line, _LINE_WIDTH, subsequent_indent="    ", break_on_hyphens=False, break_long_words=False)


def _format_assignment(name: str, array: Any) -> str:
    if array is None:
        return f"{name} = None"
    elements = re.sub(r"nan|inf", r"np.\g<0>", repr(convert_to_lists(np.array(array, float).ravel())))
    return _wrap_line(f"{name} = np.array({elements}, float).reshape({','.join(map(str, np.shape(array)))})")


def _format_keywords(keywords: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in keywords.items())


def _format_definition(backend: str, function: str, argument_names: tuple[str, ...]) -> str:
    """Return code that binds `f` to a backend that is not a library adapter."""
    if backend in ENGINES:
        imports = f"from functools import partial\nfrom ringjump_lit import {function}"
        return f"{imports}\nf = partial({function}, engine={backend!r})"
    if command := parse_command(backend):
        return _PROGRAM_TEMPLATE.format(names=argument_names, command=command)
    if (file := parse_file_name(backend)) and file.path.suffix.lower() == ".py":
        (name, dot, attributes), path = function.partition("."), file.path.resolve()
        lookup = f"runpy.run_path({str(path)!r})[{name!r}]{dot}{attributes}"
        return f"import runpy, sys\n\nsys.path.insert(0, {str(path.parent)!r})\nf = {lookup}"
    if backend and not file:
        return f"import pkgutil\n\nf = pkgutil.resolve_name({backend!r})"
    return f"f = {function}  # Define or import it above this line."


def _format_call(case: AnyCase, backend: str, convention: Convention) -> tuple[tuple[str, ...], str]:
    """Return the names of the arrays that the call reads from variables, and its source."""
    library, call = LIBRARIES.get(backend), case.call
    function, constants = ("conv", dict(library.keywords)) if library else ("f", {})
    if case.is_layer:
        return ("x", "weight", "bias"), f"{function}(x, weight, bias, {_format_keywords(call.keywords | constants)})"
    if not library:
        return (), format_python_call(case, convention, function)
    keywords = _format_keywords(library.build_keywords(call.image, call.kernel, call.stride, call.padding) | constants)
    if library.has_layers:
        return ("image", "kernel"), f"conv(image[None, None], kernel[None, None], None, {keywords})[0, 0]"
    return ("image", "kernel"), f"conv(image, kernel, {keywords})"


def format_reproducer_script(
    case: AnyCase, tolerance: float | None, backend: str | None, convention: Convention, notes: list[str]
) -> str:
    """Return a script that asserts the result of `case`, or "" if that expects an error. `backend` is None if local."""
    if case.expects_error:
        return ""
    array_names, call = _format_call(case, backend := backend or "", convention)
    if backend in LIBRARIES:
        code = LIBRARIES[backend].read_source()
    else:
        code = _format_definition(backend, convention.function, array_names or ("image", "kernel", "stride", "padding"))
    # The docstring keeps the notes off the first two lines, where "encoding: x" would declare an encoding.
    lines, comments = ['"""Reproduce one failing call."""', ""], map(escape_unprintable, notes)
    lines += [fill(note, _LINE_WIDTH, initial_indent="# ", subsequent_indent="# ") for note in comments]
    lines += [code.strip() if "import numpy as np" in code else f"import numpy as np\n{code.strip()}", "\n"]
    lines += [_format_assignment(name, getattr(case.call, name)) for name in array_names]
    lines += [_format_assignment("expected", case.expected), _wrap_line(f"result = {call}")]
    return "\n".join([*lines, f"np.testing.assert_allclose(result, expected, rtol=0, atol={tolerance or 0:.3g})\n"])
