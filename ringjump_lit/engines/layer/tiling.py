"""Splitting a layer into bands, and building the offset tables that the direct kernel follows."""

from itertools import product
from math import ceil, log
from typing import NamedTuple

import numpy as np

from ringjump_lit.core.problem import LayerProblem, SpatialAxis
from ringjump_lit.engines import tuning
from ringjump_lit.engines.runtime.packing import PhaseTable, assign_phases, compute_pitch
from ringjump_lit.engines.simd.vector import LANES, REGISTER_LANES
from ringjump_lit.reference.geometry import ConvAxis, ceil_div, round_up
from ringjump_lit.reference.types import Float64Array, Int64Array

BLOCK_FILTERS = 6  # Their sums take three quarters of the registers.


class AxisTaps(NamedTuple):
    """The taps of one axis of either layer, as a plain convolution with `window_count` window positions.

    At position `m`, weight `j` multiplies input `m * stride + offsets[j]` and adds to output
    `m * output_stride + output_phases[j]`.
    """

    input_size: int
    window_count: int
    stride: int
    offsets: Int64Array
    output_phases: Int64Array
    output_stride: int


def build_axis_taps(axis: SpatialAxis) -> AxisTaps:
    """Return the taps of `axis`. A transposed axis is one convolution at stride 1 for each phase of its output."""
    offsets = np.arange(axis.kernel_size) * axis.dilation - axis.pad_before
    if isinstance(axis, ConvAxis):
        return AxisTaps(axis.input_size, axis.output_size, axis.stride, offsets, np.zeros_like(offsets), 1)
    shifts, phases = np.divmod(offsets, axis.stride)
    return AxisTaps(axis.input_size, ceil_div(axis.output_size, axis.stride), 1, -shifts, phases, axis.stride)


class BandShape(NamedTuple):
    """The window positions in a band. With `separate_phases`, each kernel column is packed as a phase of its own."""

    height: int
    width: int
    separate_phases: bool


def _assign_axis_phases(taps: AxisTaps, window_count: int, separate: bool = False) -> PhaseTable:
    return assign_phases(tuple(taps.offsets.tolist()), taps.stride, 0 if separate else window_count)


def _compute_band_pitch(taps: AxisTaps, width: int, phases: PhaseTable) -> int:
    """Return the elements in a packed row. In a full-width band, the zeros between two rows are stored only once."""
    if width != taps.window_count:
        return width + phases.halo
    leading = -(phases.starts // taps.stride)
    trailing = width + phases.halo + (phases.starts - taps.input_size) // taps.stride
    return width + phases.halo - max(int(min(leading.min(), trailing.min(), phases.halo)), 0)


def _list_candidate_sizes(window_count: int, unit: int) -> set[int]:
    """Return the sizes of ever more equal parts of `window_count`, in multiples of `unit`."""
    part_counts = (ceil(1.3**power) for power in range(int(log(window_count, 1.3)) + 2))
    return {min(round_up(ceil_div(window_count, count), unit), window_count) for count in part_counts}


def _estimate_bands_ns(layer: LayerProblem, band_count: float, shape: BandShape, packed_rows: int, pitch: int) -> float:
    """Return roughly one core's time for `band_count` bands, each with `packed_rows` rows over all its channels."""
    core_count, filter_count = min(tuning.CORE_COUNT, 8), layer.group_out_channels
    element_count = (shape.height - 1) * pitch + shape.width
    weight_count = layer.group_in_channels * layer.rows.kernel_size * layer.columns.kernel_size * filter_count
    # A transposed layer's weights are far apart, and are packed for each band.
    fetch_factor = 4 if layer.transposed else 1 if weight_count > tuning.BAND_ELEMENTS else 1 / 4
    lane_count = round_up(element_count, REGISTER_LANES) + tuning.WEIGHT_FETCH_PRODUCTS * fetch_factor
    compute_ns = tuning.PRODUCT_NS * weight_count * lane_count
    if shape.height > 1 and pitch != layer.columns.output_size:  # The sums must be copied to the result.
        if min(filter_count, BLOCK_FILTERS) * element_count > tuning.L1_SUM_ELEMENTS:
            compute_ns += filter_count * element_count * tuning.PACK_ELEMENT_NS
        compute_ns += filter_count * shape.height * tuning.BAND_ROW_NS
    compute_ns += ceil_div(filter_count, BLOCK_FILTERS) * tuning.BLOCK_START_NS
    pack_ns = packed_rows * (tuning.BAND_ROW_NS + pitch * tuning.BAND_PACK_ELEMENT_NS)
    spill: float = max(packed_rows * pitch / tuning.BAND_ELEMENTS, 1) ** tuning.BAND_SPILL_EXPONENT
    # Cores that share a band each pack it.
    return spill * (compute_ns * band_count / core_count + pack_ns * (band_count / core_count + 1))


def select_band_shape(layer: LayerProblem, taps_y: AxisTaps, taps_x: AxisTaps) -> BandShape:
    """Return the cheapest shape: tall bands pack fewer rows twice, and small ones stay in the cache."""
    candidates = []
    heights = {size: _assign_axis_phases(taps_y, size) for size in _list_candidate_sizes(taps_y.window_count, 1)}
    for width, separate in product(_list_candidate_sizes(taps_x.window_count, LANES), (False, True)):
        columns = _assign_axis_phases(taps_x, width, separate)
        pitch = _compute_band_pitch(taps_x, width, columns)
        for height, rows in heights.items():
            shape = BandShape(height, width, separate)
            packed_rows = layer.group_in_channels * len(rows.starts) * len(columns.starts) * (height + rows.halo)
            excess = max(packed_rows * pitch - tuning.MAX_BUFFER_ELEMENTS, 0)
            fractional_count = taps_y.window_count / height * taps_x.window_count / width
            rounded_count = ceil_div(taps_y.window_count, height) * ceil_div(taps_x.window_count, width)
            band_count = layer.batch * layer.groups * (3 * fractional_count + rounded_count) / 4
            candidates.append((excess, _estimate_bands_ns(layer, band_count, shape, packed_rows, pitch), shape))
    _, _, shape = min(candidates)
    return shape


def _has_padding_taps(taps: AxisTaps) -> bool:
    last_index = (taps.window_count - 1) * taps.stride + taps.offsets.max()
    return bool(taps.offsets.min() < 0 or last_index >= taps.input_size)


def can_skip_padding(layer: LayerProblem, taps_y: AxisTaps) -> bool:
    """Return whether to omit products of padding and finite weights. The test pays only under thick padding."""
    return layer.rows.dilation > 2 and not layer.transposed and _has_padding_taps(taps_y)


class BandLayout(NamedTuple):
    """How a layer's bands are packed, for compiled code. Lengths and steps count elements."""

    transposed: int
    groups: int
    group_in_channels: int
    group_out_channels: int
    run_channels: int  # The input channels in one inner loop over taps.
    run_count: int
    block_count: int  # The blocks of filters in a group.
    group_step: int  # This and the next two are distances in the weights.
    filter_step: int
    channel_step: int
    packed_channel_step: int  # `channel_step` after a transposed layer's block has been packed.
    height: int  # This and `width` count a band's window positions.
    width: int
    window_count_y: int
    window_count_x: int
    stride_y: int
    stride_x: int
    halo_y: int
    halo_x: int
    pitch: int
    phase_length: int
    channel_length: int
    zeroed_length: int  # `phase_length`, or 0 if no tap reads padding.
    sums_length: int  # For one filter.
    output_stride_y: int
    output_stride_x: int


class BandTables(NamedTuple):
    """The direct kernel's `engine_args`."""

    layout: BandLayout
    phase_origins: Int64Array  # The first input row and column of each packed phase.
    output_phases: Int64Array  # For each phase of the output: its first row and column, and its range of taps.
    taps: Int64Array  # For each tap: the offset of its inputs, the index of its weight, and the offset to prefetch.
    tap_rows: Int64Array  # Each tap's row offset. It is empty if taps in the padding must not be skipped.
    bias: Float64Array


def _build_band_layout(
    layer: LayerProblem, shape: BandShape, taps_y: AxisTaps, taps_x: AxisTaps, rows: PhaseTable, columns: PhaseTable
) -> BandLayout:
    line, kernel_size = tuning.CACHE_LINE_ELEMENTS, layer.rows.kernel_size * layer.columns.kernel_size
    in_channels, out_channels = layer.group_in_channels, layer.group_out_channels
    pitch = _compute_band_pitch(taps_x, shape.width, columns)
    phase_length = round_up((shape.height + rows.halo) * pitch + columns.halo + line, line)
    # One long run of taps is faster than many short ones, but only short ones can skip the padding.
    max_channels = 1 if can_skip_padding(layer, taps_y) else max(tuning.BAND_RUN_TAPS // kernel_size, 1)
    run_channels = next(count for count in range(min(max_channels, in_channels), 0, -1) if in_channels % count == 0)
    return BandLayout(
        transposed=layer.transposed,
        groups=layer.groups,
        group_in_channels=in_channels,
        group_out_channels=out_channels,
        run_channels=run_channels,
        run_count=in_channels // run_channels,
        block_count=ceil_div(out_channels, BLOCK_FILTERS),
        group_step=kernel_size * in_channels * out_channels,
        filter_step=kernel_size * (1 if layer.transposed else in_channels),
        channel_step=kernel_size * (out_channels if layer.transposed else 1),
        packed_channel_step=kernel_size * (BLOCK_FILTERS if layer.transposed else 1),
        height=shape.height,
        width=shape.width,
        window_count_y=taps_y.window_count,
        window_count_x=taps_x.window_count,
        stride_y=taps_y.stride,
        stride_x=taps_x.stride,
        halo_y=rows.halo,
        halo_x=columns.halo,
        pitch=pitch,
        phase_length=phase_length,
        channel_length=(len(rows.starts) * len(columns.starts) * phase_length // line | 1) * line,
        zeroed_length=phase_length if _has_padding_taps(taps_y) or _has_padding_taps(taps_x) else 0,
        sums_length=compute_pitch(shape.height * pitch + LANES),
        output_stride_y=taps_y.output_stride,
        output_stride_x=taps_x.output_stride,
    )


def _build_tap_run(layout: BandLayout, offsets: Int64Array, weight_indices: Int64Array) -> Int64Array:
    """Return the rows of `BandTables.taps` for one output phase, given its taps in the first channel."""
    channels = np.arange(layout.run_channels)[:, None]
    input_offsets = (channels * layout.channel_length + offsets).ravel()
    runs_ahead, later_taps = np.divmod(np.arange(len(input_offsets)) + tuning.PREFETCH_TAPS, len(input_offsets))
    prefetched = input_offsets[later_taps] + runs_ahead * layout.run_channels * layout.channel_length
    weight_offsets = (channels * layout.packed_channel_step + weight_indices).ravel()
    return np.column_stack([input_offsets, weight_offsets, prefetched])


def build_band_tables(layer: LayerProblem, taps_y: AxisTaps, taps_x: AxisTaps, shape: BandShape) -> BandTables:
    """Return the tables with an empty bias. The taps of each output phase keep the loop's order."""
    rows = _assign_axis_phases(taps_y, shape.height)
    columns = _assign_axis_phases(taps_x, shape.width, shape.separate_phases)
    layout = _build_band_layout(layer, shape, taps_y, taps_x, rows, columns)
    offsets = np.add.outer(
        rows.tap_phases * len(columns.starts) * layout.phase_length + rows.tap_offsets * layout.pitch,
        columns.tap_phases * layout.phase_length + columns.tap_offsets,
    ).ravel()
    tap_outputs = np.array(list(product(taps_y.output_phases, taps_x.output_phases)))
    origins, phase_indices, tap_counts = np.unique(tap_outputs, axis=0, return_inverse=True, return_counts=True)
    order, stops = phase_indices.ravel().argsort(kind="stable"), tap_counts.cumsum()
    runs = [_build_tap_run(layout, offsets[taps], taps) for taps in np.split(order, stops[:-1])]
    tap_ranges = np.column_stack([stops - tap_counts, stops]) * layout.run_channels
    return BandTables(
        layout=layout,
        phase_origins=np.array(list(product(rows.starts, columns.starts))),
        output_phases=np.column_stack([origins, tap_ranges]),
        taps=np.concatenate(runs).ravel(),
        tap_rows=np.repeat(taps_y.offsets, len(taps_x.offsets))[order],
        bias=np.zeros(0),
    )
