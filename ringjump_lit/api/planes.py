"""Reducing a call of `conv2d` to what engines take: a known channel layout, and no window wholly in zero padding."""

import numpy as np

from ringjump_lit.api.call import Call
from ringjump_lit.core.conversion import as_engine_input, can_be_inexact, get_engine_dtype
from ringjump_lit.core.problem import ConvProblem
from ringjump_lit.engines.plan import Executor, view_as_planes
from ringjump_lit.engines.selection import select_engine
from ringjump_lit.reference.geometry import ConvAxis, find_overlapping_outputs, needs_trimming, slice_axis
from ringjump_lit.reference.types import Float64Array, NumericArray


def build_problem(call: Call) -> ConvProblem:
    """Return the problem of `call`. Channels that come last stay interleaved, and other channels become planes."""
    rows, columns = (dimension for dimension in call.dimensions if isinstance(dimension, ConvAxis))
    problem = ConvProblem(rows, columns, get_engine_dtype(call.dtype), call.decimals, border=call.border)
    if len(call.dimensions) == 2:
        return problem
    channel_axis = call.dimensions.index(None)
    channel_count = call.input_shape[channel_axis]
    return problem._replace(channels=channel_count) if channel_axis == 2 else problem._replace(planes=channel_count)


def select_trimmed_engine(problem: ConvProblem, engine: str, call_count: int) -> Executor:
    """Return `select_engine` for the windows that overlap the image, plus a fill of those that cover only zeros."""
    if problem.border != "zeros" or not any(map(needs_trimming, problem.axes)):
        return select_engine(problem, engine, call_count)
    output_rows, output_columns = map(find_overlapping_outputs, problem.axes)
    input_rows, rows = slice_axis(problem.rows, output_rows)
    input_columns, columns = slice_axis(problem.columns, output_columns)
    left, right = output_columns.start * problem.channels, output_columns.stop * problem.channels
    has_overlap = output_rows.start < output_rows.stop and left < right
    execute = select_engine(problem._replace(rows=rows, columns=columns), engine, call_count) if has_overlap else None

    def execute_trimmed_problem(image: NumericArray, kernel: Float64Array, result: Float64Array) -> None:
        image, result = view_as_planes(image, result)
        zero_window_sum = 0.0 if np.isfinite(kernel).all() else np.nan
        result[:, : output_rows.start] = result[:, output_rows.stop :] = zero_window_sum
        result[:, output_rows, :left] = result[:, output_rows, right:] = zero_window_sum
        if execute:
            execute(image[:, input_rows, input_columns], kernel, result[:, output_rows, left:right])

    return execute_trimmed_problem


def adapt_layout(execute: Executor, call: Call) -> Executor:
    """Return `execute` for the caller's own arrays, which may have a channel axis or need a range check."""
    channel_axis = call.dimensions.index(None) if len(call.dimensions) == 3 else None
    if channel_axis is None and call.dtype.itemsize <= 8 and not can_be_inexact(call.dtype):
        return execute

    def execute_adapted_layout(image: NumericArray, kernel: Float64Array, result: Float64Array) -> None:
        image = as_engine_input(image)
        if channel_axis is None:
            execute(image, kernel, result)
        elif channel_axis == 2:
            execute(image[None], kernel, result.reshape(1, len(result), -1))
        else:
            execute(image.swapaxes(0, channel_axis)[..., None], kernel, result.swapaxes(0, channel_axis))

    return execute_adapted_layout
