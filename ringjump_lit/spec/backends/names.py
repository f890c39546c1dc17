"""Parsing and validating backend names. No backend's code is run here."""

import re
import shlex
import shutil
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ringjump_lit import engines
from ringjump_lit.spec.backends.libraries import LIBRARIES
from ringjump_lit.spec.options import Options, UsageError

ENGINES = ("auto", *engines.ENGINES)
_FILE_NAME = re.compile(r"(.+\.(?:py|ipynb))(?::([\w.]+))?", re.IGNORECASE | re.DOTALL)
_MODULE_NAME = re.compile(r"(\w+(?:\.\w+)*):(\w+(?:\.\w+)*)")
_PACKAGE_BY_MODULE = {"cv2": "opencv-python-headless"}


class SourceFile(NamedTuple):
    """A script or a notebook, and the function in it if one was named."""

    path: Path
    function: str | None


def is_built_in(name: str) -> bool:
    return name in ENGINES or name in LIBRARIES


def parse_command(name: str) -> list[str] | None:
    """Return the argument list of a `cmd:` backend; None for a Python backend."""
    if not name.startswith("cmd:"):
        return None
    lexer = shlex.shlex(name.removeprefix("cmd:"), posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # A backslash is part of a path.
    return list(lexer)


def parse_file_name(name: str) -> SourceFile | None:
    """Return the file of a script or notebook backend; None for any other backend."""
    match = None if name.startswith("cmd:") else _FILE_NAME.fullmatch(name)
    return SourceFile(Path(match[1]), match[2]) if match else None


def is_submission_collection(name: str) -> bool:
    """Return whether `name` is a directory or a zip archive of submissions."""
    if is_built_in(name) or name.startswith("cmd:"):
        return False
    return Path(name).is_dir() or (name.lower().endswith(".zip") and Path(name).is_file())


def list_input_paths(name: str) -> list[Path]:
    """Return the paths that the backend `name` is known to read."""
    if file := parse_file_name(name):
        return [file.path]
    if match := _MODULE_NAME.fullmatch(name):
        return [Path(*match[1].split(".")).with_suffix(".py")]
    return list(map(Path, parse_command(name) or [name]))


def _find_name_error(name: str) -> str | None:
    if is_built_in(name):
        modules = LIBRARIES[name].required_modules if name in LIBRARIES else ()
        missing = [_PACKAGE_BY_MODULE.get(module, module) for module in modules if not find_spec(module)]
        return f"is not installed; run `pip install {' '.join(missing)}`" if missing else None
    if name.startswith("cmd:"):
        try:
            program = (parse_command(name) or [""])[0]
        except ValueError as error:
            return f"cannot be split into arguments: {error}"
        return None if shutil.which(program) else f"starts with {program!r}, which is not an executable"
    if file := parse_file_name(name):
        return None if file.path.is_file() else "is not a file"
    if match := _MODULE_NAME.fullmatch(name):
        package = match[1].partition(".")[0]
        spec = find_spec(package) or PathFinder.find_spec(package, [str(Path.cwd())])
        return None if spec else f"requires the module {package!r}, which cannot be found"
    return (
        f"is unknown; give one of {', '.join([*ENGINES, *LIBRARIES])}, a directory, a zip archive, "
        "file.py[:function], notebook.ipynb[:function], package.module:function or cmd:COMMAND"
    )


def validate_backend_name(name: str) -> None:
    """Raise UsageError unless `name` is a single backend that is available."""
    if error := _find_name_error(name):
        raise UsageError(f"backend {name} {error}")


def validate_tier(name: str, options: Options) -> None:
    """Raise UsageError for a layer tier and a built-in backend that has no layers."""
    is_plane_engine = name in engines.ENGINES and name not in engines.LAYER_ENGINES
    if options.is_layer_tier and (is_plane_engine or (name in LIBRARIES and not LIBRARIES[name].has_layers)):
        raise UsageError(f"backend {name} takes single planes only, and not the {options.tier} tier")
