"""A case as one line that a reader can paste to repeat the call."""

import re
import shlex
import subprocess
import sys

from ringjump_lit.spec.backends.conventions import Convention
from ringjump_lit.spec.backends.names import parse_file_name
from ringjump_lit.spec.backends.protocol import encode_program_message
from ringjump_lit.spec.cases.case import AnyCase, PlaneCase


def encode_program_request(case: AnyCase) -> bytes:
    """Return the line that a `cmd:` backend receives for `case`."""
    request = {"id": case.id} | case.call.serialize_arguments()
    request.pop("kernel_dtype", None)  # The protocol has no such field.
    return encode_program_message(request)


def format_python_call(case: PlaneCase, convention: Convention, function: str = "") -> str:
    """Return the source of the call of `case`. `function` replaces the convention's function name."""
    call, sources = case.call, {}
    for name, rows, dtype in zip(("image", "kernel"), (call.image, call.kernel), call.dtypes):
        source = re.sub(r"nan|inf", r"float('\g<0>')", repr(rows))
        sources[name] = f"np.array({source}, '{dtype}')" if convention.arrays else source
    stride, padding = (repr(value).translate(str.maketrans("[]", "()")) for value in (call.stride, call.padding))
    return convention.format_call(function, **sources, stride=stride, padding=padding)


def _quote_string(text: str) -> str:
    """Return a Python literal with no character that sh, cmd.exe or PowerShell would interpret."""
    return "'" + re.sub(r"[^\w ./:,\[\]{}+-]", lambda match: f"\\U{ord(match[0]):08x}", text) + "'"


def format_shell_command(case: PlaneCase, convention: Convention, backend: str) -> str:
    """Return a command that calls the Python `backend`. Only double quotes work in every shell."""
    if (file := parse_file_name(backend)) and convention.function != "conv2d":
        backend = f"{file.path}:{convention.function}"
    numpy_import = "import numpy as np; " if convention.arrays else ""
    call = format_python_call(case, convention, f"spec.load_backend({_quote_string(backend)})")
    return f'python -c "{numpy_import}from ringjump_lit import spec; print({call})"'


def format_program_command(case: PlaneCase, command: list[str]) -> str:
    """Return a pipeline that sends the request for `case` to `command`."""
    line = encode_program_request(case).decode().strip()
    if sys.platform != "win32":
        return f"echo {shlex.quote(line)} | {shlex.join(command)}"
    return f'python -c "print({_quote_string(line)})" | {subprocess.list2cmdline(command)}'
