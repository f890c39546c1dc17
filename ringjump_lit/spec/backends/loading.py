"""Loading a Python backend into this process."""

import pkgutil
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

from ringjump_lit.spec.backends import discovery
from ringjump_lit.spec.backends.importing import find_project_root, import_submission
from ringjump_lit.spec.backends.libraries import LIBRARIES
from ringjump_lit.spec.backends.names import ENGINES, SourceFile, parse_file_name
from ringjump_lit.spec.backends.protocol import Function, LoadRequest
from ringjump_lit.spec.backends.script import ScriptRunner


def _load_file(file: SourceFile, request: LoadRequest, runner: ScriptRunner) -> dict[str, Function]:
    root = Path(request["script"]["root"]) if "script" in request else find_project_root(file.path)
    namespace = vars(import_submission(file.path.resolve(), root, runner))
    requested_name, default_name = file.function or request["function"], request["default_function"]
    if default_name != "conv2d" and not requested_name:
        if default_name not in runner.definition_errors:
            return discovery.find_layer_candidates(namespace, default_name)
        requested_name = default_name
    functions = discovery.find_candidates(namespace, requested_name)
    # An earlier version, or a helper, must not be marked instead of a function whose definition failed.
    best_rank = max(map(discovery.rank_name, functions), default=1)
    for name, error in runner.definition_errors.items():
        if name == requested_name or (not requested_name and discovery.rank_name(name) >= best_rank):
            raise LookupError(f"{name} cannot be defined: {error}")
    if not functions:
        error = f"{file.path.name} defines no function {requested_name or 'conv2d'}"
        skipped = [f"skipped {statement}" for statement in runner.skipped_statements[:2]]
        raise LookupError("; ".join(filter(None, [error, discovery.format_discovery_hint(namespace), *skipped])))
    return functions


def load_functions(request: LoadRequest, runner: ScriptRunner) -> dict[str, Function]:
    """Return the functions that may be the convolution of the requested backend. `runner` executes its files."""
    name, default_name = request["backend"], request["default_function"]
    if file := parse_file_name(name):
        return _load_file(file, request, runner)
    if name in ENGINES:
        return {default_name: partial(getattr(import_module("ringjump_lit"), default_name), engine=name)}
    if library := LIBRARIES.get(name):
        return {default_name: library.load_conv2d() if default_name == "conv2d" else library.load_adapter()}
    sys.path.insert(0, str(Path.cwd()))
    if not callable(function := pkgutil.resolve_name(name)):
        raise LookupError(f"{name} is not a function; its type is {type(function).__name__}")
    return {name.rpartition(":")[2]: function}


def load_backend(name: str) -> Function:
    """Load the Python backend `name` into this process, and return its function.

    Args:
        name: A file, `module:function`, or the name of an engine or a library adapter.

    Example:
        >>> load_backend("loop")([[1, 2]], [[3]], 1, 0)
        [[3.0, 6.0]]
    """
    functions = load_functions(LoadRequest(backend=name, function=None, default_function="conv2d"), ScriptRunner())
    if len(functions) > 1:
        raise LookupError(f"{name} has the functions {', '.join(functions)}; select one with {name}:NAME")
    return next(iter(functions.values()))
