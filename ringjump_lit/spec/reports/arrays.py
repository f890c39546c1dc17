"""The arrays of a failure as aligned text: the inputs, and the expected output beside the actual one."""

from itertools import zip_longest
from math import prod

import numpy as np

from ringjump_lit.core.formatting import align_columns
from ringjump_lit.reference.types import Float64Array
from ringjump_lit.ring import Grid
from ringjump_lit.spec.cases.case import LayerCase
from ringjump_lit.spec.cases.layer import LayerCall
from ringjump_lit.spec.compare import find_mismatches
from ringjump_lit.spec.diagnosis.conv2d.window import MeasuredWindow
from ringjump_lit.spec.results import Failure

MAX_AXIS_ELEMENT_COUNT = 10
MAX_INPUT_PLANE_COUNT = 6
MAX_PRINTED_LINE_COUNT = 10


def _format_elements(grid: Grid, zero: str = "0") -> list[list[str]]:
    """Return each number at full precision, without the .0 of an integer."""
    rows = [[repr(element).removesuffix(".0") for element in row] for row in grid]
    return [[zero if element == "0" else element for element in row] for row in rows]


def _format_block(title: str, rows: list[list[str]], top: int = 0, left: int = 0) -> list[str]:
    """Return aligned `rows` under `title`; of a large array, the part that starts at [top][left]."""
    visible = [row[left : left + MAX_AXIS_ELEMENT_COUNT] for row in rows[top : top + MAX_AXIS_ELEMENT_COUNT]]
    if visible != rows:
        title += f" ({len(rows)}×{len(rows[0])}, from [{top}][{left}])"
    return [title, *(align_columns(visible, " ") if any(visible) else ["(empty)"])]


def _join_blocks(*blocks: list[str]) -> list[str]:
    widths = [max(map(len, block)) for block in blocks]
    return ["  " + "     ".join(map(str.ljust, line, widths)).rstrip() for line in zip_longest(*blocks, fillvalue="")]


def _format_outputs(
    expected: Float64Array | None, actual: Float64Array | None, tolerance: float | None, subscript: str = ""
) -> list[str]:
    """Return two planes side by side, with an asterisk on each mismatch in the part that they have in common."""
    mismatches = []
    if expected is not None and actual is not None:
        overlap = tuple(slice(min(sizes)) for sizes in zip(expected.shape, actual.shape))
        mismatches = np.argwhere(find_mismatches(actual[overlap], expected[overlap], tolerance)).tolist()
    top, left = (index - index % MAX_AXIS_ELEMENT_COUNT for index in (mismatches[0] if mismatches else (0, 0)))
    expected_block, actual_block = ["expected", "an error"], ["actual", "no output"]
    if expected is not None:
        expected_block = _format_block(f"expected{subscript}", _format_elements(expected.tolist()), top, left)
    if actual is not None:
        rows = [[f"{element} " for element in row] for row in _format_elements(actual.tolist())]
        for y, x in mismatches:
            rows[y][x] = rows[y][x].rstrip() + "*"
        actual_block = _format_block(f"actual{subscript}", rows, top, left)
    return _join_blocks(expected_block, actual_block)


def format_layer_call(case: LayerCase) -> str:
    """Return the shapes of a layer's inputs, and the parameters that differ from their defaults."""
    call = case.call
    defaults = LayerCall(call.x, call.weight, output_padding=(0, 0)).keywords
    parts = [f"{name} {'×'.join(map(str, array.shape))}" for name, array in [("x", call.x), ("weight", call.weight)]]
    if call.bias is not None:
        parts.append("a bias")
    return ", ".join(parts + [f"{name}={value}" for name, value in call.keywords.items() if value != defaults[name]])


def _format_layer_arrays(failure: Failure) -> list[str]:
    """Return the inputs if they have few planes, and the first output plane with a mismatch."""
    call, expected, actual = failure.case.call, failure.case.expected, failure.outcome.result
    lines, plane_index = [f"  {format_layer_call(failure.case)}"], [0, 0]
    if prod(call.x.shape[:2]) + prod(call.weight.shape[:2]) <= MAX_INPUT_PLANE_COUNT:
        blocks = [
            _format_block(f"{name}{list(index)}", _format_elements(array[index].tolist()))
            for name, array in [("x", call.x), ("weight", call.weight)]
            for index in np.ndindex(array.shape[:2])
        ]
        if call.bias is not None:
            blocks.append(_format_block("bias", _format_elements([call.bias.tolist()])))
        lines += ["", *_join_blocks(*blocks)]
    if actual is not None and actual.shape == expected.shape:
        mismatches = np.argwhere(find_mismatches(actual, expected, failure.tolerance))
        plane_index = mismatches[0, :2].tolist() if len(mismatches) else plane_index
    actual_plane = actual[*plane_index].round(4) if actual is not None and actual.ndim == 4 else None
    return [*lines, "", *_format_outputs(expected[*plane_index], actual_plane, failure.tolerance, str(plane_index))]


def _format_plane_arrays(failure: Failure) -> list[str]:
    call, expected = failure.case.call, None if failure.case.expects_error else failure.case.expected
    inputs = _join_blocks(
        _format_block("image", _format_elements(call.image)),
        _format_block("kernel", _format_elements(call.kernel)),
        [f"stride {call.stride}", f"padding {call.padding}"],
    )
    return [*inputs, "", *_format_outputs(expected, failure.outcome.result, failure.tolerance)]


def format_arrays(failure: Failure) -> list[str]:
    """Return the inputs, the expected and the actual output, and what the call printed."""
    lines = _format_layer_arrays(failure) if failure.case.is_layer else _format_plane_arrays(failure)
    if printed := failure.outcome.printed.splitlines():
        lines += ["", "It printed:", *(f"  {line}" for line in printed[:MAX_PRINTED_LINE_COUNT])]
    return [*lines, "  …"] if len(printed) > MAX_PRINTED_LINE_COUNT else lines


def format_window_caption(window: MeasuredWindow) -> str:
    y, x = window.output_index
    return f"With a kernel of numbered weights, this is the weight of each input element in output[{y}][{x}]:"


def format_window_grids(window: MeasuredWindow) -> dict[str, list[list[str]]]:
    """Return the three arrays of `window` by title, with a dot for each input element that has no weight."""
    return {
        "kernel": _format_elements(window.kernel),
        "expected weights": _format_elements(window.expected, "."),
        "measured weights": _format_elements(window.actual, "."),
    }


def format_window(window: MeasuredWindow) -> list[str]:
    blocks = [[title, *align_columns(rows, " ")] for title, rows in format_window_grids(window).items()]
    return [format_window_caption(window), *_join_blocks(*blocks)]
