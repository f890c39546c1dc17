"""Formatting of numbers, sums, parameters and size formulas. player/captions.js uses the same wording."""

from collections.abc import Iterable
from itertools import batched

from ringjump_lit.core.formatting import format_remainder
from ringjump_lit.core.problem import SpatialAxis
from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array
from ringjump_lit.sweep import textbook_conv2d

MAX_TERM_COUNT = 25


def _round_for_display(number: float) -> float:
    """Return `number` if it has at most 4 decimals, as an output does; otherwise its 4 significant digits."""
    return number if round(number, 4) == number else float(f"{number:.4g}")


def format_number(number: float) -> str:
    return repr(_round_for_display(number) + 0.0).removesuffix(".0").replace("-", "−")


def format_labels(grid: Float64Array) -> list[list[str]]:
    return [list(map(format_number, row)) for row in grid.tolist()]


def format_shape(sizes: Iterable[object]) -> str:
    return " by ".join(map(str, sizes))


def format_sum(pixels: list[float], weights: list[float], total: float, terms_per_line: int) -> list[str]:
    """Return the lines of a sum of products. It ends in ≈ if the displayed factors do not give `total`."""
    if len(weights) > MAX_TERM_COUNT:
        return [f"{len(weights)} products add up to {format_number(total)}"]
    factors = [[f"({format_number(n)})" if n < 0 else format_number(n) for n in pair] for pair in zip(pixels, weights)]
    batches = batched(map("×".join, factors), terms_per_line if len(weights) > 4 else 4, strict=False)
    displayed_pixels, displayed_weights = ([list(map(_round_for_display, values))] for values in (pixels, weights))
    relation = "=" if repr(textbook_conv2d(displayed_pixels, displayed_weights)[0][0]) == repr(total) else "≈"
    terms = "\n+ ".join(map(" + ".join, batches))
    return f"{terms} {relation} {format_number(total)}".splitlines()


def format_size_formula(axis: SpatialAxis) -> str:
    """Return the formula for `axis.output_size`, such as "(4 + 2×1 − 3) // 2 + 1 = 2, and 1 left over"."""
    span = axis.effective_kernel_size
    prefix = f"span ({axis.kernel_size} − 1)×{axis.dilation} + 1 = {span}; " if span > axis.kernel_size else ""
    before, after = axis.pad_before, axis.pad_after
    pads = [f"2×{before}"] if before == after else [str(before), str(after)]
    if isinstance(axis, TransposedAxis):
        full_size = f"({axis.input_size} − 1)×{axis.stride} + {span}"
        return f"{prefix}{full_size} − {' − '.join(pads)} + {axis.output_padding} = {axis.output_size}"
    formula = f"{prefix}({axis.input_size} + {' + '.join(pads)} − {span}) // {axis.stride} + 1 = {axis.output_size}"
    return f"{formula}, and {axis.remainder} left over" if axis.remainder else formula


def format_parameters(axes: tuple[SpatialAxis, SpatialAxis], border: str = "zeros") -> str:
    """Return text such as "stride 2, padding 1", followed by the other parameters that differ from their defaults."""
    parameters: dict[str, list[object]] = {
        "stride": [axis.stride for axis in axes],
        "padding": [a.pad_before if a.pad_before == a.pad_after else f"{a.pad_before}+{a.pad_after}" for a in axes],
    }
    if any(axis.dilation > 1 for axis in axes):
        parameters["dilation"] = [axis.dilation for axis in axes]
    if border != "zeros":
        parameters["border"] = [border]
    if any(output_pads := [axis.output_padding for axis in axes if isinstance(axis, TransposedAxis)]):
        parameters["output padding"] = [*output_pads]
    return ", ".join(f"{name} {format_shape(dict.fromkeys(values))}" for name, values in parameters.items())


def describe_remainder(rows: ConvAxis, columns: ConvAxis) -> str:
    """Return a sentence on the rows and columns that follow the last window, for the figure's alt text."""
    remainder = format_remainder(rows, columns)
    return f"The last window does not reach {remainder}." if remainder else "The windows reach every edge."
