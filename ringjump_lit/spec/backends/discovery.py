"""Ranking a module's functions, by their names and parameters, as candidates for its convolution."""

import inspect
import re
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from ringjump_lit.spec.backends.protocol import Function, SignatureInfo

LAYER_ADVICE = "check it with --tier layers, as conv_layer(x, weight, bias, stride, padding, dilation, groups)"
IMAGE_NAMES = re.compile(r"(?i)im(a?g|$|_|\d)|input|pic|photo|^(x|data|signal|src)$")
KERNEL_NAMES = re.compile(r"(?i)kern|filt|weight|mask|^(k|w|f|ker|krn)$")
_NAMES_BY_RANK = (r"(?i)filter|kernel|mask", r"(?i)corr(?!ec|up|es)", r"(?i)conv(?!er|ex|ey|en)", "^conv2d$")
_EXCLUDED_NAMES = re.compile(
    r"(?i)back|grad|[13]_?d|transp|(?<!stri)deconv|test|check|verify|plot|show|draw|visual|demo|bench"
    r"|size|shape|dims$|(single|one)_?step|pool|^(main|get|make|create|generate|print|load|read|save)"
)
_TEST_OR_REFERENCE = re.compile(
    r"(?i)(.*[_ -])?(tests?|ref|references?|(auto)?grader|instructor|teacher)"
    r"|(tests?|ref|reference|instructor|teacher)[_ -].*"
    r"|conftest|testing|unittests?|(auto)?grading|solutions|(model|sample|official)[_ -]?(solution|answer)s?"
)
_LIBRARIES_WITH_CONV2D = ("ringjump_lit", "torch", "tensorflow", "keras", "jax", "mlx")


def is_test_or_reference(names: Iterable[str]) -> bool:
    """Return whether any of a module's directory, package or module `names` marks it as a test or a reference."""
    return any(map(_TEST_OR_REFERENCE.fullmatch, names))


def rank_name(name: str) -> int:
    """Return 4 for conv2d; 3, 2 and 1 for names such as convolve, correlate and apply_filter; otherwise 0."""
    ranks = (rank for rank, pattern in enumerate(_NAMES_BY_RANK, 1) if re.search(pattern, name))
    return 0 if _EXCLUDED_NAMES.search(name) else max(ranks, default=0)


def rank_function(name: str, parameter_names: Sequence[str]) -> int:
    """Return how likely a function is to be the convolution, from 0 to 4."""
    has_image_and_kernel = all(any(map(kind.search, parameter_names[:2])) for kind in (IMAGE_NAMES, KERNEL_NAMES))
    name_rank = rank_name(name.rpartition(".")[2])
    return name_rank if name_rank > 1 else int(has_image_and_kernel and not _EXCLUDED_NAMES.search(name))


def _get_parameters(function: Function) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except TypeError, ValueError:  # A compiled function may have no signature.
        return _get_parameters(lambda *args, **kwargs: None)


def _get_definitions(namespace: dict[str, Any]) -> dict[str, Any]:
    """Return the callables that the module defines itself."""
    module, items = namespace["__name__"], namespace.items()
    return {name: value for name, value in items if callable(value) and getattr(value, "__module__", None) == module}


def _find_functions(namespace: dict[str, Any]) -> dict[str, Function]:
    """Return the functions, static methods and class methods that the module defines."""
    functions: dict[str, Function] = {}
    for name, value in _get_definitions(namespace).items():
        if inspect.isclass(value):
            methods = [key for key, member in vars(value).items() if isinstance(member, staticmethod | classmethod)]
            functions |= {f"{name}.{method}": getattr(value, method) for method in methods}
        else:
            functions[name] = value
    return functions


def _find_likeliest_functions(namespace: dict[str, Any]) -> dict[str, Function]:
    functions, ranks = _find_functions(namespace), {}
    for name, function in functions.items():
        parameters = _get_parameters(function)
        # A module's only function needs no descriptive name, if it has the standard four parameters.
        if len(functions) == 1 and len(parameters) == 4 and not _EXCLUDED_NAMES.search(name):
            return functions
        if len(parameters) > 1 or any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
            ranks[name] = rank_function(name, [parameter.name for parameter in parameters])
    return {name: functions[name] for name, rank in ranks.items() if rank == max(1, *ranks.values())}


def find_candidates(namespace: dict[str, Any], requested_name: str | None) -> dict[str, Function]:
    """Return the function `requested_name`; if that is None, conv2d or else the functions of the highest rank.

    A function imported for comparison is not the file's convolution: one from a test or reference module is never
    a candidate, and a library's conv2d only if the file defines none.
    """
    first, *attributes = (requested_name or "conv2d").split(".")
    function: Any = reduce(lambda owner, name: getattr(owner, name, None), attributes, namespace.get(first))
    module_name = str(getattr(function, "__module__", ""))
    is_from_library = module_name.partition(".")[0] in _LIBRARIES_WITH_CONV2D
    is_from_helper = module_name != namespace["__name__"] and not is_from_library
    is_usable = callable(function) and not (is_from_helper and is_test_or_reference(module_name.split(".")))
    if requested_name:
        return {requested_name: function} if is_usable else {}
    defined_functions = _find_likeliest_functions(namespace)
    if is_usable and not inspect.isclass(function) and not (is_from_library and defined_functions):
        return {"conv2d": function}
    return defined_functions


def find_layer_candidates(namespace: dict[str, Any], default_name: str) -> dict[str, Function]:
    """Return the function `default_name`, or else the only one that has the parameters of that layer."""
    if callable(namespace.get(default_name)):
        return {default_name: namespace[default_name]}
    functions, candidates = _find_functions(namespace), {}
    for name, function in functions.items():
        parameter_names = {parameter.name for parameter in _get_parameters(function)}
        if "groups" in parameter_names and ("output_padding" in parameter_names) == ("transpose" in default_name):
            candidates[name] = function
    if len(candidates) != 1:
        listing = f"; it has {', '.join(candidates or functions)}" if functions else ""
        raise LookupError(f"it defines no function {default_name}{listing}; name the layer with --function")
    return candidates


def format_discovery_hint(namespace: dict[str, Any]) -> str:
    """Return the remedy for a module in which no convolution was found."""
    for name, value in _get_definitions(namespace).items():
        if inspect.isclass(value) and rank_name(name):
            return f"{name} is a class, which cannot be called; if it is a layer, {LAYER_ADVICE}"
    names = ", ".join(_find_functions(namespace))
    return f"it has {names}; name the convolution conv2d, or select it with --function" if names else ""


def inspect_signature(function: Function) -> SignatureInfo:
    code, parameters = getattr(function, "__code__", None), _get_parameters(function)
    constants = []
    for constant in getattr(code, "co_consts", ()):
        constants += list(constant) if isinstance(constant, tuple | frozenset) else [constant]
    constants += [parameter.default for parameter in parameters]
    fields = [(p.name, p.kind.name, "" if p.default is p.empty else type(p.default).__name__) for p in parameters]
    identifiers = [text for text in constants if isinstance(text, str) and text.isidentifier()]
    referenced_names = list(getattr(code, "co_names", ()))
    return SignatureInfo(parameters=fields, referenced_names=referenced_names, string_constants=identifiers)
