"""Formatting an exception from the code under test, and locating the line that raised it."""

import dis
import linecache
import sysconfig
import traceback
from pathlib import Path

_LIBRARY_PREFIXES = ("<", str(Path(__file__).parents[2]), *map(sysconfig.get_path, ("stdlib", "purelib", "platlib")))


def format_exception(error: BaseException) -> str:
    """Return the type and the message of `error` on one line."""
    if isinstance(error, SystemExit):
        return f"SystemExit: the code called exit({error.code!r})"
    if type(error).__name__ == "BdbQuit":
        return "BdbQuit: the code stopped at a breakpoint()"
    if isinstance(error, EOFError):
        return "EOFError: the code called input(), but standard input is empty during a check"
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {' '.join(message.split())}"[:300].removesuffix(": ")


def format_source_line(file: str, line_number: int, shows_file_name: bool = True) -> str:
    """Return text such as "conv.py, line 3: total += x"."""
    location = f"{Path(file).name}, line {line_number}" if shows_file_name else f"line {line_number}"
    code = linecache.getline(file, line_number).strip()[:200]
    return f"{location}: {code}" if code else location


def format_error_line(error: BaseException, function_file: str | None, shows_file_name: bool) -> str:
    """Return the innermost line of the traceback that is in `function_file` or outside any library."""
    for frame, line_number in reversed(list(traceback.walk_tb(error.__traceback__))):
        if (file := frame.f_code.co_filename) == function_file or not file.startswith(_LIBRARY_PREFIXES):
            return format_source_line(file, line_number, shows_file_name or file != function_file)
    return ""


def is_deliberate(error: BaseException) -> bool:
    """Return whether `error` comes from a `raise` or `assert` outside NumPy."""
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    is_in_numpy = frame.f_globals.get("__name__", "").startswith("numpy.")
    return dis.opname[frame.f_code.co_code[frame.f_lasti]] == "RAISE_VARARGS" and not is_in_numpy
