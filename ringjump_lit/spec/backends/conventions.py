"""The calling conventions that a function's parameter names suggest."""

import inspect
import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from ringjump_lit.spec.backends.discovery import IMAGE_NAMES, KERNEL_NAMES
from ringjump_lit.spec.backends.protocol import SignatureInfo

GEOMETRY_ROLES = ("stride", "padding")
_CASE_ROLES = ("image", "kernel", *GEOMETRY_ROLES)
_ROLE_PATTERNS = {
    "fill": r"pad.*(val|mode|type|method|with)|(val|mode|type).*pad|padded",
    "stride": r"strid|^(s|st|step|jump)s?(_?(size|len\w*|[hwxy]))?$",
    "padding": r"pad|^(p|ring|border|margin)(_?(size|width|[hwxy]))?$",
    "bias": r"^b$|bias",
    "dilation or groups": r"dilat|^(rate|groups)$",
    "kernel size": r"^(k|f|kernel|filter|window)_?(size|dim|len|[hw]|height|width)$",
    "height": r"^(im\w*_|input_)?(h|height|rows)$",
    "width": r"^(im\w*_|input_)?(w|width|cols|columns)$",
    "mode": r"^(mode|shape|conv_?type)$",
    "settings": r"param|config|setting|option",
}
_IMPLIED_ARGUMENTS = {"bias": "0", "dilation or groups": "1", "kernel size": "len({kernel})"}
_IMPLIED_ARGUMENTS |= {"height": "len({image})", "width": "len({image}[0])"}
# Subscripts that add a channel axis to a plane, first or last, and then a batch axis too; with the resulting rank.
_IMAGE_SUBSCRIPTS = {"[None]": 3, "[:, :, None]": 3, "[None, None]": 4, "[None, :, :, None]": 4}
_KERNEL_SUBSCRIPTS = (*_IMAGE_SUBSCRIPTS, "[:, :, None, None]", "")


class Parameter(NamedTuple):
    name: str
    kind: str  # The name of a kind in `inspect.Parameter`.
    default_type: str  # Empty if it has no default.


class Convention(NamedTuple):
    """How to call a function. `template` is the source of its arguments, with fields such as `{image}`."""

    function: str = "conv2d"
    template: str = "{image}, {kernel}, {stride}, {padding}"
    arrays: bool = False
    subscript: str = ""  # Extracts the output from a return value that wraps it.

    def format_call(self, function: str = "", **sources: str) -> str:
        """Return the source of the call. A field that is not in `sources` becomes a variable of its own name."""
        fields = {name: sources.get(name, name) for name in _CASE_ROLES}
        return f"{function or self.function}({self.template.format(**fields)}){self.subscript}"

    @property
    def missing_parameters(self) -> list[str]:
        """Those of stride and padding that the call cannot pass."""
        return [role for role in GEOMETRY_ROLES if f"{{{role}}}" not in self.template]


class WrappedCall(NamedTuple):
    """A call that only a wrapper should make, and what it assumes that the function requires."""

    convention: Convention
    requirements: list[str]
    image_rank: int = 2


def _infer_role(name: str) -> str | None:
    return next((role for role, pattern in _ROLE_PATTERNS.items() if re.search(pattern, name.lower())), None)


class Signature:
    """A function's parameters, each with its inferred role."""

    def __init__(self, function: str, info: SignatureInfo) -> None:
        self.function, self.referenced_names = function, info["referenced_names"]
        self._string_constants = info["string_constants"]
        self._declared_parameters = [Parameter(*fields) for fields in info["parameters"]]
        self._parameters = [p for p in self._declared_parameters if not p.kind.startswith("VAR")]
        if any(p.kind == "VAR_POSITIONAL" for p in self._declared_parameters):
            count = sum(p.kind != "KEYWORD_ONLY" for p in self._parameters)
            self._parameters[count:count] = [Parameter(f"_{index}", "POSITIONAL_ONLY", "") for index in range(count, 4)]
        self._roles = {p.name: _infer_role(p.name) for p in self._parameters}
        if len(self._get_default_types("padding")) > 1:  # Beside a padding size, `border` is the fill mode.
            self._roles |= {name: "fill" for name in self._roles if name.lower() == "border"}
        self._assign_array_roles()
        self._assign_geometry_roles()
        self.has_bias = "bias" in self._roles.values()
        self.takes_settings_dict = "" in self._get_default_types("settings")
        self.is_layer = {"dilation", "groups"} <= {p.name for p in self._parameters if not p.default_type}

    def _get_default_types(self, role: str) -> list[str]:
        return [p.default_type for p in self._parameters if self._roles[p.name] == role]

    def _assign_array_roles(self) -> None:
        """The image and the kernel are the first two parameters, unless a name of 3 or more letters says otherwise."""
        scalar_roles = (*GEOMETRY_ROLES, "kernel size", "bias")
        names = [name for name, role in self._roles.items() if len(name) < 3 or role not in scalar_roles][:2]
        if [bool(KERNEL_NAMES.search(name)) for name in names] == [True, False] and not IMAGE_NAMES.search(names[0]):
            names.reverse()
        self._roles |= dict(zip(names, ("image", "kernel")))

    def _assign_geometry_roles(self) -> None:
        """Assign stride and padding by position; to an optional parameter only among the standard four."""
        third_and_fourth = [p for p in self._parameters if p.kind != "KEYWORD_ONLY"][2:4]
        is_standard = len(third_and_fourth) == 2 and all(
            self._roles[p.name] in (None, *GEOMETRY_ROLES) and p.default_type in ("", "int") for p in third_and_fourth
        )
        names = [p.name for p in third_and_fourth if not self._roles[p.name] and (is_standard or not p.default_type)]
        self._roles |= dict(zip(names, [role for role in GEOMETRY_ROLES if role not in self._roles.values()]))

    def find_binding_error(self) -> str | None:
        """Return why no call can be made, or None."""
        if missing := [role for role in ("image", "kernel") if role not in self._roles.values()]:
            return f"has no parameter for the {missing[0]}"
        known_roles = {*_CASE_ROLES, *_IMPLIED_ARGUMENTS, "settings", "mode"}
        unbound = [p.name for p in self._parameters if not p.default_type and self._roles[p.name] not in known_roles]
        return f"requires a value for {', '.join(unbound)}" if unbound else None

    def validate_call(self, positional_count: int, keywords: Iterable[str]) -> None:
        """Raise TypeError unless the function accepts `positional_count` arguments followed by `keywords`."""
        empty = inspect.Parameter.empty
        parameters = [
            inspect.Parameter(p.name, getattr(inspect.Parameter, p.kind), default=p.default_type or empty)
            for p in self._declared_parameters
        ]
        inspect.Signature(parameters).bind(*range(positional_count), **dict.fromkeys(keywords))

    def _format_no_padding(self) -> str | None:
        """Return the source of the argument that disables padding, if the padding may be a mode name or a flag."""
        if "bool" in self._get_default_types("padding"):
            return "False"
        modes = {text.lower(): text for text in self._string_constants}
        return repr(modes.get("valid", "valid")) if modes.keys() & {"same", "valid"} else None

    def build_convention(self, **overrides: str | None) -> Convention:
        """Return the direct call. `overrides` maps a role to the source of its argument."""
        sources = {role: f"{{{role}}}" for role in _CASE_ROLES} | {"mode": self._format_no_padding(), **overrides}
        roles = [self._roles[p.name] or "" for p in self._parameters]
        is_standard_order, uses_keywords = roles[2:4] == list(GEOMETRY_ROLES), False
        arguments: list[str] = []
        for parameter, role in zip(self._parameters, roles):
            source = sources.get(role) or (None if parameter.default_type else _IMPLIED_ARGUMENTS.get(role, "..."))
            uses_keywords |= not source or parameter.kind == "KEYWORD_ONLY"
            uses_keywords |= len(arguments) > 1 and not is_standard_order and parameter.kind != "POSITIONAL_ONLY"
            if source:
                arguments.append(f"{parameter.name}={source}" if uses_keywords else source)
        return Convention(self.function, ", ".join(arguments))

    def build_unpadded_convention(self) -> Convention | None:
        """Return the call that disables padding, if the padding may be only a mode name or a flag."""
        default_types, source = self._get_default_types("padding"), self._format_no_padding()
        return self.build_convention(padding=source) if "str" in default_types or (default_types and source) else None

    def _generate_geometry_overrides(self) -> Iterator[tuple[list[str], dict[str, str]]]:
        if self.takes_settings_dict:
            keys = {_infer_role(text): text for text in self._string_constants}
            entries = ", ".join(f'"{keys.get(role, role)}": {{{role}}}' for role in GEOMETRY_ROLES)
            yield ["a dict of settings"], {"settings": "{{" + entries + "}}"}
            return
        yield [], {}
        for roles in (["stride"], ["padding"], GEOMETRY_ROLES):
            if set(roles) <= set(self._roles.values()):
                overrides = {role: f"({{{role}}}, {{{role}}})" for role in roles}
                yield [f"pairs for the {' and the '.join(roles)}"], overrides

    def generate_wrapped_calls(self, adds_axes: bool) -> Iterator[WrappedCall]:
        """Yield calls that pass pairs or a dict; with `adds_axes`, in each layout of a 3-D or 4-D input."""
        subscripts = product(_IMAGE_SUBSCRIPTS, _KERNEL_SUBSCRIPTS) if adds_axes else [("", "")]
        biases = [None, "np.zeros(1)", "np.zeros((1, 1, 1, 1))"] if adds_axes and self.has_bias else [None]
        geometries = self._generate_geometry_overrides()
        for (image, kernel), (requirements, overrides), bias in product(subscripts, geometries, biases):
            call = self.build_convention(image="{image}" + image, kernel="{kernel}" + kernel, bias=bias, **overrides)
            rank = _IMAGE_SUBSCRIPTS.get(image, 2)
            requirements = [f"a {rank}-D image", *requirements] if adds_axes else requirements
            yield WrappedCall(call._replace(arrays=True), requirements, rank)
