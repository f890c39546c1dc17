"""The direct layer kernel, which takes any layer: pack a band, accumulate it for six filters, and store the sums."""

from functools import cache, partial

import numpy as np

from ringjump_lit.core.problem import LayerProblem, round_sums
from ringjump_lit.engines import tuning
from ringjump_lit.engines.conv2d.microkernel import round_lanes
from ringjump_lit.engines.layer import numpy as numpy_engine, tiling
from ringjump_lit.engines.layer.microkernels import TAG_ELEMENTS, FilterBlock, accumulate_band, get_packed_start
from ringjump_lit.engines.layer.tiling import BandLayout, BandTables
from ringjump_lit.engines.plan import LayerExecutor
from ringjump_lit.engines.runtime.packing import KernelArgs, Strip, find_inside_range
from ringjump_lit.engines.runtime.scheduler import build_layer_launcher, compile_engine
from ringjump_lit.engines.simd import array_types, jit, memory
from ringjump_lit.engines.simd.array_types import INTEGERS, TABLE, WEIGHTS
from ringjump_lit.engines.simd.memory import (
    fill_zeros,
    load_lanes,
    load_partial,
    load_scalar,
    store_lanes,
    store_scalar,
)
from ringjump_lit.engines.simd.pixel_readers import read_pixels
from ringjump_lit.engines.simd.vector import LANES, REGISTER_LANES, splat_lanes
from ringjump_lit.reference.geometry import ConvAxis, ceil_div
from ringjump_lit.reference.types import Float64Array, NumericArray


@jit.inlined
def _pack_band(args: KernelArgs, band: Strip, first_channel: int) -> None:
    """Copy the pixels that `band` reads from a group's channels, with zeros for the padding."""
    image, layout, origins = args.image, args.engine_args.layout, args.engine_args.phase_origins
    stride_y, stride_x, packed = layout.stride_y, layout.stride_x, args.scratch[get_packed_start(layout) :]
    for phase in range(len(origins)):
        y, x = origins[phase, 0] + band.top * stride_y, origins[phase, 1] + band.left * stride_x
        top, bottom = find_inside_range(y, stride_y, band.bottom - band.top + layout.halo_y, image.shape[1])
        left, right = find_inside_range(x, stride_x, band.width + layout.halo_x, image.shape[2])
        reader, step, count = args.layout.reader_address, stride_x * image.strides[2], right - left
        for channel in range(layout.group_in_channels):
            start = channel * layout.channel_length + phase * layout.phase_length
            fill_zeros(packed, start, start + layout.zeroed_length)
            for row in range(top, bottom if count else 0):
                position = (band.plane, y + row * stride_y, x + left * stride_x, first_channel + channel)
                read_pixels(reader, image, position, step, count, packed, start + row * layout.pitch + left, 1)


@jit.inlined
def _store_band(args: KernelArgs, band: Strip, offset: int, plane: int, origin: tuple[int, int]) -> None:
    """Copy one filter's sums from `scratch[offset]` to the result, without the lanes that lie between rows."""
    result, scale, layout = args.result, args.layout.scale, args.engine_args.layout
    stride_y, stride_x = layout.output_stride_y, layout.output_stride_x
    left = band.left * stride_x + origin[1]
    count = min(band.width, ceil_div(result.shape[2] - left, stride_x))
    for index in range(offset, offset + (band.bottom - band.top) * layout.pitch if scale else 0, LANES):
        store_lanes(args.scratch, index, round_lanes(load_lanes(args.scratch, index), scale), LANES)
    for y in range(band.top * stride_y + origin[0], min(band.bottom * stride_y, result.shape[1]), stride_y):
        if stride_x == 1 and count >= REGISTER_LANES:
            for start in range(0, count, REGISTER_LANES):
                x = min(start, count - REGISTER_LANES)  # The last register overlaps the one before.
                store_lanes(result, (plane, y, left + x), load_lanes(args.scratch, offset + x), REGISTER_LANES)
        else:
            for x in range(count):
                store_scalar(result, (plane, y, left + x * stride_x), load_scalar(args.scratch, offset + x))
        offset += layout.pitch


@jit.compiled
def _get_packed_stop(layout: BandLayout) -> int:
    """The scratch memory holds a tag, a block's sums, the packed band, and from this index any packed weights."""
    return get_packed_start(layout) + layout.group_in_channels * layout.channel_length + 2 * LANES


@jit.compiled
def _trim_padding_taps(args: KernelArgs, band: Strip, start: int, stop: int) -> tuple[int, int]:
    """Return a range of taps without those at either end that read only padding rows in `band`."""
    rows, stride_y = args.engine_args.tap_rows, args.engine_args.layout.stride_y
    if len(rows):
        while start < stop and rows[start] + (band.bottom - 1) * stride_y < 0:
            start += 1
        while start < stop and rows[stop - 1] + band.top * stride_y >= args.image.shape[1]:
            stop -= 1
    return start, stop


@jit.inlined
def _pack_transposed_weights(
    layout: BandLayout, weights: Float64Array, filter_count: int, packed: Float64Array
) -> bool:
    """Gather a block's weights, which are `channel_step` apart, and return whether all are finite."""
    size, zeros = filter_count * layout.filter_step, splat_lanes(0.0)
    for channel in range(layout.group_in_channels):
        memory.prefetch_l2(weights, ((channel + 16) * layout.channel_step,), 0, 8 * size + 56)
        for index in range(0, size, LANES):
            values = load_partial(weights, channel * layout.channel_step + index, size - index)
            store_lanes(packed, channel * layout.packed_channel_step + index, values, size - index)
            zeros += values * 0.0
    return not np.any(zeros != 0.0)


@jit.inlined
def _compute_block(args: KernelArgs, band: Strip, group: int, block_index: int) -> bool:
    """Compute a packed band for one block of a group's filters. Blocks are balanced, as one of two filters is slow."""
    layout, phases, result = args.engine_args.layout, args.engine_args.output_phases, args.result
    pair_count = ceil_div(layout.group_out_channels, 2)
    first_filter = block_index * pair_count // layout.block_count * 2
    stop_filter = min((block_index + 1) * pair_count // layout.block_count * 2, layout.group_out_channels)
    filter_count = stop_filter - first_filter
    weights = args.weights[group * layout.group_step + first_filter * layout.filter_step :]
    if layout.transposed:
        packed = args.scratch[_get_packed_stop(layout) :]
        # The reference loop has no padding here, so ours must not be multiplied by an infinite weight.
        if not _pack_transposed_weights(layout, weights, filter_count, packed) and layout.zeroed_length:
            return False
        weights = packed
    channel = group * layout.group_out_channels + first_filter
    element_count = (band.bottom - band.top - 1) * layout.pitch + band.width
    plane, bias = band.plane * len(args.engine_args.bias) + channel, args.engine_args.bias[channel:]
    # A band with no lanes between its rows is contiguous in the result, so its sums can be stored there at once.
    is_contiguous = band.bottom - band.top == 1 or layout.pitch == band.width == result.shape[2]
    in_place = is_contiguous and element_count >= LANES and layout.output_stride_y * layout.output_stride_x == 1
    in_place = in_place and not args.layout.scale
    sums, sums_step = args.scratch[TAG_ELEMENTS:], layout.sums_length
    if in_place:
        sums_step = result.shape[1] * result.shape[2]
        sums = array_types.flatten_array(result)[plane * sums_step + band.top * result.shape[2] + band.left :]
    for phase in range(len(phases)):
        tap_start, tap_stop = _trim_padding_taps(args, band, phases[phase, 2], phases[phase, 3])
        block = FilterBlock(weights, bias, filter_count, tap_start, tap_stop, sums, sums_step)
        accumulate_band(args, block, element_count, in_place)
        for index in range(0 if in_place else filter_count):
            origin = phases[phase, 0], phases[phase, 1]
            _store_band(args, band, TAG_ELEMENTS + index * sums_step, plane + index, origin)
    return True


@jit.inlined
def _compute_items(args: KernelArgs, strip: Strip) -> bool:
    """A work item is one block of filters, for one band of one group of one image."""
    layout = args.engine_args.layout
    for item in range(strip.top, strip.bottom):
        band_index, block_index = divmod(item, layout.block_count)
        quotient, column = divmod(band_index, ceil_div(layout.window_count_x, layout.width))
        quotient, row = divmod(quotient, ceil_div(layout.window_count_y, layout.height))
        image, group = divmod(quotient, layout.groups)
        top, left = row * layout.height, column * layout.width
        bottom = min(top + layout.height, layout.window_count_y)
        band = Strip(image, top, bottom, left, min(layout.width, layout.window_count_x - left))
        if args.scratch[0] != band_index + 1:  # The tag identifies the band that is packed.
            args.scratch[0] = band_index + 1
            _pack_band(args, band, group * layout.group_in_channels)
        if not _compute_block(args, band, group, block_index):
            return False
    return True


def _is_pointwise(layer: LayerProblem) -> bool:
    return all(axis == ConvAxis(axis.input_size, 1) for axis in layer.axes)


def estimate_cost_ns(layer: LayerProblem) -> float:
    """Return the cost of the products, the stored outputs and the copied rows."""
    height = 1 if _is_pointwise(layer) else layer.rows.output_size
    row_count = layer.batch * layer.groups * (layer.group_in_channels + layer.group_out_channels) * height
    is_shared = layer.group_out_channels > 2
    product_ns = tuning.PRODUCT_NS * tuning.BAND_OVERHEAD_FACTOR if is_shared else tuning.UNSHARED_PRODUCT_NS
    compute_ns = product_ns * layer.product_count + tuning.STORE_ELEMENT_NS * layer.output_count
    return compute_ns + tuning.RUN_START_NS * row_count


def _build_banded_executor(layer: LayerProblem) -> LayerExecutor:
    """Return the executor for `layer`. A call that the kernel declines goes to the NumPy engine."""
    taps_y, taps_x = map(tiling.build_axis_taps, layer.axes)
    tables = tiling.build_band_tables(layer, taps_y, taps_x, tiling.select_band_shape(layer, taps_y, taps_x))
    layout = tables.layout
    band_count = ceil_div(taps_y.window_count, layout.height) * ceil_div(taps_x.window_count, layout.width)
    item_count = layer.batch * layer.groups * band_count * layout.block_count
    weights_size = layer.group_in_channels * layout.packed_channel_step if layer.transposed else 0
    scratch_size = _get_packed_stop(layout) + weights_size
    args_type = array_types.get_args_type(BandTables, BandLayout, TABLE, TABLE, INTEGERS, INTEGERS, WEIGHTS)
    engine = compile_engine(_compute_items, args_type)
    launch = build_layer_launcher(engine, layer, item_count, estimate_cost_ns(layer), scratch_size)
    fixed = (array_types.pack_record(layout)[0], tables.phase_origins, tables.output_phases, tables.taps)
    can_skip, no_tap_rows = tiling.can_skip_padding(layer, taps_y), tables.tap_rows[:0]
    has_empty_phases = len(tables.output_phases) < taps_y.output_stride * taps_x.output_stride

    def execute_layer(x: NumericArray, weight: Float64Array, bias: Float64Array, result: Float64Array) -> None:
        if has_empty_phases:  # Outputs with no products are the bias alone.
            with np.errstate(all="ignore"):
                result[:] = round_sums(bias + 0.0, layer.decimals)[:, None, None]
        tap_rows = tables.tap_rows if can_skip and np.isfinite(weight).all() else no_tap_rows
        planes = result.reshape(-1, *result.shape[2:])
        if launch(x.transpose(0, 2, 3, 1), weight, planes, BandTables(*fixed, tap_rows, bias)) is not None:
            numpy_engine.compute_layer(layer, x, weight, bias, result)

    return execute_layer


def build_executor(layer: LayerProblem) -> LayerExecutor:
    """Return the executor for `layer`. It treats each contiguous plane of a pointwise layer as a single row."""
    get_banded = cache(partial(_build_banded_executor, layer))
    if not _is_pointwise(layer):
        return get_banded()
    plane_size = layer.rows.input_size * layer.columns.input_size
    execute_row = _build_banded_executor(layer._replace(rows=ConvAxis(1, 1), columns=ConvAxis(plane_size, 1)))

    def execute_pointwise(x: NumericArray, weight: Float64Array, bias: Float64Array, result: Float64Array) -> None:
        if x.strides[2] != x.shape[3] * x.strides[3]:
            return get_banded()(x, weight, bias, result)
        x, result = (array.reshape(*array.shape[:2], 1, -1) for array in (x, result))
        return execute_row(x, weight, bias, result)

    return execute_pointwise
