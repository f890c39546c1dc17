"""Parsing the planner's notation: layers such as `k7s2p3`, branches in parentheses, and presets."""

import re
from collections.abc import Iterator
from typing import Any

from ringjump_lit.planner.chains import Layer
from ringjump_lit.planner.layers import Branches, Crop, Resize, SpatialOperator, Transposed
from ringjump_lit.reference.borders import BORDERS

_CONV3 = "k3p1 "
# torchvision's architectures, along the main path. LeNet-5 ends where its fully connected layers begin.
PRESETS = {
    "lenet5": "k5 k2s2 k5 k2s2",
    "alexnet": f"k11s4p2 k3s2 k5p2 k3s2 {_CONV3 * 3}k3s2",
    "vgg16": "".join(f"{_CONV3 * conv_count}k2s2 " for conv_count in (2, 2, 3, 3, 3)),
    "resnet18": f"k7s2p3 k3s2p1 {_CONV3 * 4}" + f"k3s2p1 {_CONV3 * 3}" * 3,
    "vit-b16": "k16s16",
    "unet": "".join(f"k3 k3 (crop{edge} | k2s2 " for edge in (88, 40, 16, 4)) + "k3 k3 t2s2) " * 4 + "k3 k3 k1",
}
MAX_NESTING_DEPTH = 100

_PAIR, _AXIS_PADDING, _SCALE = r"\d{1,9}(?:x\d{1,9})?", r"\d{1,9}(?:\+\d{1,9})?", r"\d{1,9}(?:\.\d{1,9})?"
_PADDING = f"{_AXIS_PADDING}(?:x{_AXIS_PADDING})?"
_KERNEL, _STRIDE, _DILATION = f"(?P<kernel>{_PAIR})", f"s(?P<stride>{_PAIR})", f"d(?P<dilation>{_PAIR})"
_NAMED_PADDING, _BORDER = f"p(?P<padding>{_PADDING}|same|valid|full)", f"(?P<border>{'|'.join(BORDERS)})"
# For each layer type: the prefix of its token, then the options that may follow in any order.
_GRAMMAR: dict[type[SpatialOperator], list[str]] = {
    Layer: [f"k{_KERNEL}", _STRIDE, _DILATION, _NAMED_PADDING, "(?P<ceil_mode>ceil)", _BORDER],
    Transposed: [f"t{_KERNEL}", _STRIDE, _DILATION, f"p(?P<padding>{_PADDING})", f"o(?P<output_padding>{_PAIR})"],
    Resize: [f"u(?P<scale>{_SCALE}(?:x{_SCALE})?)", "(?P<mode>nearest|linear|cubic)"],
    Crop: [f"crop(?P<edges>{_PADDING})", _STRIDE],
}


def _parse_axis_value(text: str) -> float | tuple[int, ...]:
    if "+" in text:
        return tuple(map(int, text.split("+")))
    return float(text) if "." in text else int(text)


def _parse_argument(text: str) -> object:
    if text.isalpha():
        return True if text == "ceil" else text
    rows, _, columns = text.partition("x")
    return _parse_axis_value(rows), _parse_axis_value(columns or rows)


def _parse_layer(token: str) -> SpatialOperator:
    for layer_type, (prefix, *options) in _GRAMMAR.items():
        # An option whose group has matched already must not match again.
        unrepeated = (f"(?({group})(?!)|{option})" for group, option in enumerate(options, 2))
        if match := re.fullmatch(f"{prefix}(?:{'|'.join(unrepeated)})*", token):
            arguments: dict[str, Any] = {"stride": (1, 1), "padding": (0, 0)} if layer_type is Layer else {}
            arguments |= {name: _parse_argument(text) for name, text in match.groupdict().items() if text}
            return layer_type(**arguments)
    expected = f"a layer such as k7s2p3 (kernel, stride, padding), a preset ({', '.join(PRESETS)}) or a model file"
    raise ValueError(f"unknown token {token!r}; give {expected}")


def _parse_paths(tokens: Iterator[str], depth: int) -> list[list[SpatialOperator | Branches]]:
    """Consume `tokens` up to the parenthesis that closes `depth`, and return the branches."""
    if depth > MAX_NESTING_DEPTH:
        raise ValueError(f"parentheses are nested more than {MAX_NESTING_DEPTH} levels deep")
    paths: list[list[SpatialOperator | Branches]] = [[]]
    for token in tokens:
        if token in ("|", ")") and not depth:
            raise ValueError(f"{token!r} has no opening parenthesis; write branches as (k3p1 | k1)")
        if token == ")":
            return paths
        if token == "|":
            paths.append([])
        elif token == "(":
            paths[-1].append(Branches(_parse_paths(tokens, depth + 1)))
        else:
            paths[-1] += parse_notation(PRESETS[token]) if token in PRESETS else [_parse_layer(token)]
    if depth:
        raise ValueError("'(' has no closing parenthesis; write branches as (k3p1 | k1)")
    return paths


def parse_notation(text: str) -> list[SpatialOperator | Branches]:
    return _parse_paths(iter(re.findall(r"[(|)]|[^\s,(|)]+", text.lower())), 0)[0]
