"""Layers in NumPy: one weight of one input channel at a time, for every filter and every output of a tile."""

from functools import partial
from itertools import product
from math import prod

import numpy as np

from ringjump_lit.core.problem import LayerProblem, group_weights, round_sums
from ringjump_lit.engines import tuning
from ringjump_lit.engines.numpy import gather_tile
from ringjump_lit.engines.plan import EnginePlan, KernelProperties, LayerExecutor
from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.geometry import ConvAxis, ceil_div, split_range
from ringjump_lit.reference.types import Float64Array, NumericArray

type _TapSlices = list[tuple[slice, slice]]  # For each weight: the inputs that it multiplies, and their outputs.


def _compute_gather_slices(axis: ConvAxis) -> _TapSlices:
    extent, starts = (axis.output_size - 1) * axis.stride + 1, range(0, axis.effective_kernel_size, axis.dilation)
    return [(slice(start, start + extent, axis.stride), slice(None)) for start in starts]


def _compute_scatter_slices(axis: TransposedAxis, tile: slice) -> _TapSlices:
    slices = []
    for tap in range(axis.kernel_size):
        start, stop = (
            min(max(ceil_div(edge - axis.get_output_index(0, tap), axis.stride), 0), axis.input_size)
            for edge in (tile.start, tile.stop)
        )
        offset = axis.get_output_index(start, tap) - tile.start if start < stop else 0
        slices.append((slice(start, stop), slice(offset, offset + (stop - start) * axis.stride, axis.stride)))
    return slices


def _compute_tile_shape(layer: LayerProblem) -> tuple[int, int, int]:
    """Return the images, output rows and output columns of a tile."""
    inputs_per_output = 1 if layer.transposed else prod(min(axis.stride, axis.kernel_size) for axis in layer.axes)
    depth = layer.groups * max(layer.group_in_channels * inputs_per_output, layer.group_out_channels)
    output_count = max(8 * tuning.NUMPY_TILE_ELEMENTS // depth, 1)
    width = min(output_count, layer.columns.output_size)
    return max(output_count // (layer.rows.output_size * layer.columns.output_size), 1), output_count // width, width


def _sum_tile(
    layer: LayerProblem, x: NumericArray, filters: Float64Array, tile_y: slice, tile_x: slice
) -> Float64Array:
    """Return a tile's sums without the bias. `filters` comes from `group_weights`."""
    match layer.axes:
        case ConvAxis() as rows, ConvAxis() as columns:
            x, rows, columns = gather_tile(x, rows, columns, (tile_y, tile_x), "zeros")
            slices_y, slices_x = _compute_gather_slices(rows), _compute_gather_slices(columns)
        case TransposedAxis() as axis_y, TransposedAxis() as axis_x:
            slices_y, slices_x = _compute_scatter_slices(axis_y, tile_y), _compute_scatter_slices(axis_x, tile_x)
    total = np.zeros((len(x), *filters.shape[:2], tile_y.stop - tile_y.start, tile_x.stop - tile_x.start))
    for channel, i, j in np.ndindex(filters.shape[2:]):
        (input_y, output_y), (input_x, output_x) = slices_y[i], slices_x[j]
        inputs = x[:, channel :: layer.group_in_channels, None, input_y, input_x]
        total[..., output_y, output_x] += inputs * filters[:, :, channel, i, j, None, None]
    return total.reshape(len(x), -1, *total.shape[3:])


def compute_layer(
    layer: LayerProblem, x: NumericArray, weight: Float64Array, bias: Float64Array, result: Float64Array
) -> None:
    """Fill `result`, one tile at a time."""
    filters = group_weights(weight, layer.groups, layer.transposed)
    sizes = (layer.batch, layer.rows.output_size, layer.columns.output_size)
    with np.errstate(all="ignore"):
        for images, tile_y, tile_x in product(*map(split_range, sizes, _compute_tile_shape(layer))):
            sums = _sum_tile(layer, x[images], filters, tile_y, tile_x) + bias[:, None, None]
            result[images, :, tile_y, tile_x] = round_sums(sums, layer.decimals)


def create_plan(layer: LayerProblem, properties: KernelProperties) -> EnginePlan[LayerExecutor]:
    """Return a plan for any layer."""
    call_count = 2 * layer.group_in_channels * layer.rows.kernel_size * layer.columns.kernel_size + 30
    cost_ns = call_count * tuning.NUMPY_CALL_NS + layer.product_count * tuning.NUMPY_ELEMENT_NS
    return EnginePlan(cost_ns, lambda: partial(compute_layer, layer))
