"""The kernel for deep layers: a panel of filters is packed into the lanes, and the input is read in place."""

from collections.abc import Callable, Iterator
from itertools import product
from math import inf
from typing import NamedTuple

import numpy as np

from ringjump_lit.core.problem import LayerProblem
from ringjump_lit.engines import tuning
from ringjump_lit.engines.conv2d.microkernel import round_lanes
from ringjump_lit.engines.layer import microkernels
from ringjump_lit.engines.layer.microkernels import BLOCK_OUTPUTS, TAG_ELEMENTS, OutputBlock, accumulate_outputs
from ringjump_lit.engines.plan import LayerExecutor
from ringjump_lit.engines.runtime.packing import KernelArgs, Strip
from ringjump_lit.engines.runtime.scheduler import build_layer_launcher, compile_engine
from ringjump_lit.engines.simd import array_types, jit
from ringjump_lit.engines.simd.array_types import INTEGERS, TABLE, WEIGHTS
from ringjump_lit.engines.simd.memory import deinterleave_phases, fill_zeros, load_lanes, prefetch_l2, store_lanes
from ringjump_lit.engines.simd.vector import LANES, REGISTER_LANES, splat_lanes
from ringjump_lit.reference.geometry import ceil_div, round_up, split_range
from ringjump_lit.reference.types import Float64Array, Int64Array, NumericArray

type _Region = tuple[range, range, range, range]


class PanelLayout(NamedTuple):
    """How the work is split, for compiled code. A band is some output rows of `band_images` images."""

    group_in_channels: int
    group_out_channels: int
    kernel_size: int  # Its height times its width.
    run_count: int  # The input channels are accumulated in this many runs.
    plane_step: int  # This and `image_step` are distances in the input, in elements.
    image_step: int
    band_images: int
    band_count: int  # In one image.
    batch_count: int  # The batch divided by `band_images`.
    sums_length: int
    prefetch_distance: int


class PanelTables(NamedTuple):
    """This kernel's `engine_args`."""

    layout: PanelLayout
    band_starts: Int64Array  # The index of each band's first block.
    blocks: Int64Array  # For each: its first tap, its taps per channel, its output count, and their origins and slots.
    taps: Int64Array  # For each: its offset in the input, and its offset in the panel.
    x: Float64Array
    bias: Float64Array


@jit.inlined
def _pack_panel(weights: Float64Array, filter_step: int, count: int, panel: Float64Array) -> bool:
    """Interleave `count` weights of each of `LANES` filters, and return whether all are finite."""
    for lane in range(0, LANES, REGISTER_LANES):
        for start in range(0, count, REGISTER_LANES):
            first = min(start, count - REGISTER_LANES)  # The last register overlaps the one before.
            for index in range(lane, lane + REGISTER_LANES):
                prefetch_l2(weights, (index * filter_step + first + tuning.WEIGHT_PREFETCH_ELEMENTS,), 0, 8)
            source = weights[lane * filter_step + first :]
            deinterleave_phases(source, filter_step, panel, first * LANES + lane, LANES, REGISTER_LANES)
    zeros = splat_lanes(0.0)
    for offset in range(0, count * LANES, LANES):
        zeros += load_lanes(panel, offset) * 0.0
    return not np.any(zeros != 0.0)


@jit.inlined
def _store_outputs(args: KernelArgs, sums: Float64Array, count: int, result_offset: int, channel: int) -> None:
    """Add the bias to `count` outputs, and deinterleave their lanes into the planes from `result_offset` on."""
    result, scale, bias = args.result, args.layout.scale, load_lanes(args.engine_args.bias, channel)
    for offset in range(0, count * LANES, LANES):
        total = load_lanes(sums, offset) + bias
        store_lanes(sums, offset, round_lanes(total, scale) if scale else total, LANES)
    target, plane_size = array_types.flatten_array(result), result.shape[1] * result.shape[2]
    for lane in range(0, LANES, REGISTER_LANES):
        for start in range(0, count, REGISTER_LANES):
            first = min(start, count - REGISTER_LANES)
            position = result_offset + lane * plane_size + first
            deinterleave_phases(sums[first * LANES + lane :], LANES, target, position, plane_size, REGISTER_LANES)


@jit.inlined
def _accumulate_channels(args: KernelArgs, band: int, channel_count: int, x: Float64Array, panel: Float64Array) -> None:
    tables, sums = args.engine_args, args.scratch[TAG_ELEMENTS:]
    blocks = tables.blocks
    for index in range(tables.band_starts[band], tables.band_starts[band + 1]):
        taps = tables.taps[2 * blocks[index, 0] : 2 * (blocks[index, 0] + blocks[index, 1] * channel_count)]
        block = OutputBlock(blocks[index, 3:9], blocks[index, 9:], taps, tables.layout.prefetch_distance)
        if blocks[index, 2] > 4:
            accumulate_outputs(x, panel, block, sums, 6)
        elif blocks[index, 2] > 2:
            accumulate_outputs(x, panel, block, sums, 4)
        else:
            accumulate_outputs(x, panel, block, sums, 2)


@jit.inlined
def _compute_items(args: KernelArgs, strip: Strip) -> bool:
    """A work item is one band, for one panel of one group."""
    layout, scratch, out_channels = args.engine_args.layout, args.scratch, len(args.engine_args.bias)
    sums, panel = scratch[TAG_ELEMENTS:], scratch[TAG_ELEMENTS + layout.sums_length :]
    in_channels, (_, height, width) = layout.group_in_channels, args.result.shape
    filter_step, is_reused = in_channels * layout.kernel_size, layout.band_count * layout.batch_count > 1
    for item in range(strip.top, strip.bottom):
        quotient, band = divmod(item, layout.band_count)
        panel_index, batch = divmod(quotient, layout.batch_count)
        group, group_panel = divmod(panel_index, ceil_div(layout.group_out_channels, LANES))
        channel = group * layout.group_out_channels + min(group_panel * LANES, layout.group_out_channels - LANES)
        is_packed, scratch[0] = scratch[0] == panel_index + 1, 0  # The tag identifies the panel that is packed.
        image, top = batch * layout.band_images, band * height // layout.band_count
        output_count = ((band + 1) * height // layout.band_count - top) * width
        fill_zeros(sums, 0, layout.band_images * output_count * LANES)
        # A few channels at a time, so that their part of the panel stays in the cache.
        for run in range(layout.run_count):
            start, stop = run * in_channels // layout.run_count, (run + 1) * in_channels // layout.run_count
            run_panel = panel[start * layout.kernel_size * LANES * is_reused :]
            weights = args.weights[channel * filter_step + start * layout.kernel_size :]
            if not is_packed and not _pack_panel(weights, filter_step, (stop - start) * layout.kernel_size, run_panel):
                return False
            x = args.engine_args.x[image * layout.image_step + (group * in_channels + start) * layout.plane_step :]
            _accumulate_channels(args, band, stop - start, x, run_panel)
        scratch[0] = panel_index + 1
        for index in range(layout.band_images):
            result_offset = (((image + index) * out_channels + channel) * height + top) * width
            _store_outputs(args, sums[index * output_count * LANES :], output_count, result_offset, channel)
    return True


def _build_panel_layout(layer: LayerProblem) -> PanelLayout:
    """Return bands of about `PANEL_OUTPUTS` outputs."""
    rows, columns = layer.axes
    output_count, plane_size = rows.output_size * columns.output_size, rows.input_size * columns.input_size
    band_images = next(n for n in range(max(tuning.PANEL_OUTPUTS // output_count, 1), 0, -1) if layer.batch % n == 0)
    band_count = min(ceil_div(output_count, tuning.PANEL_OUTPUTS), rows.output_size)
    band_height, kernel_size = ceil_div(rows.output_size, band_count), rows.kernel_size * columns.kernel_size
    return PanelLayout(
        group_in_channels=layer.group_in_channels,
        group_out_channels=layer.group_out_channels,
        kernel_size=kernel_size,
        run_count=ceil_div(layer.group_in_channels, max(tuning.PANEL_RUN_TAPS // kernel_size, 2 * REGISTER_LANES)),
        plane_step=plane_size,
        image_step=layer.groups * layer.group_in_channels * plane_size,
        band_images=band_images,
        band_count=band_count,
        batch_count=layer.batch // band_images,
        sums_length=(band_images * band_height * columns.output_size + 1) * LANES,
        prefetch_distance=ceil_div(2 * tuning.PREFETCH_TAPS, kernel_size) * plane_size,
    )


def _list_band_regions(layer: LayerProblem, layout: PanelLayout) -> Iterator[tuple[range, list[_Region]]]:
    """Yield each band's rows, and its rectangles of outputs with the kernel rows and columns that overlap the image."""
    row_groups, column_groups = map(microkernels.group_outputs_by_taps, layer.axes)
    for band in range(layout.band_count):
        top, bottom = (index * layer.rows.output_size // layout.band_count for index in (band, band + 1))
        clipped = [(range(max(ys.start, top), min(ys.stop, bottom)), taps_y) for ys, taps_y in row_groups.items()]
        regions = [(ys, xs, taps_y, taps_x) for ys, taps_y in clipped if ys for xs, taps_x in column_groups.items()]
        yield range(top, bottom), regions


def _build_offset_tables(layer: LayerProblem, layout: PanelLayout) -> tuple[Int64Array, Int64Array, Int64Array]:
    """Return the `band_starts`, `blocks` and `taps` of `PanelTables`."""
    rows, columns = layer.axes
    channels = np.arange(ceil_div(layout.group_in_channels, layout.run_count))[:, None]
    band_starts, blocks, tap_starts = [0], [], {}
    taps: list[Int64Array] = []
    unused_slot = layout.sums_length - LANES  # It receives the surplus sums of a partial block.
    for band, regions in _list_band_regions(layer, layout):
        for ys, xs, taps_y, taps_x in regions:
            if (taps_y, taps_x) not in tap_starts:
                tap_starts[taps_y, taps_x] = sum(map(len, taps)) // 2
                i, j = np.array(list(product(taps_y, taps_x)), np.int64).reshape(-1, 2).T
                window_offsets = i * rows.dilation * columns.input_size + j * columns.dilation
                input_offsets = channels * layout.plane_step + window_offsets
                panel_offsets = (channels * layout.kernel_size + i * columns.kernel_size + j) * LANES
                taps.append(np.stack([input_offsets, panel_offsets], -1).ravel())
            image, y, x = (grid.ravel() for grid in np.meshgrid(range(layout.band_images), ys, xs, indexing="ij"))
            origins = image * layout.image_step + (y * rows.stride - rows.pad_before) * columns.input_size
            origins += x * columns.stride - columns.pad_before
            slots = ((image * len(band) + y - band.start) * columns.output_size + x) * LANES
            surplus = (0, -len(origins) % BLOCK_OUTPUTS)
            counts = [block.stop - block.start for block in split_range(len(origins), BLOCK_OUTPUTS)]
            headers = [(tap_starts[taps_y, taps_x], len(taps_y) * len(taps_x), count) for count in counts]
            padded = np.pad(origins, surplus, "edge"), np.pad(slots, surplus, constant_values=unused_slot)
            blocks.append(np.hstack([headers, *(table.reshape(-1, BLOCK_OUTPUTS) for table in padded)]))
        band_starts.append(sum(map(len, blocks)))
    return np.array(band_starts), np.concatenate(blocks), np.concatenate(taps)


def estimate_cost_ns(layer: LayerProblem) -> float:
    """Return the cost on one core, or infinity for a layer that this kernel cannot take or gains little on."""
    rows, columns = layer.axes
    depth = layer.group_in_channels * rows.kernel_size * columns.kernel_size
    output_count = rows.output_size * columns.output_size
    if not (
        not layer.transposed
        and layer.dtype == np.float64
        and layer.group_out_channels >= LANES
        and max(tuning.MIN_PANEL_DEPTH, REGISTER_LANES) <= depth <= tuning.MAX_BUFFER_ELEMENTS // LANES
        and 2 * REGISTER_LANES <= output_count <= tuning.MAX_PANEL_PLANE_OUTPUTS
        and max(rows.kernel_size, columns.kernel_size) <= 7
        and layer.product_count * tuning.PRODUCT_NS > tuning.MIN_SPECIALIZED_COST_NS
    ):
        return inf
    layout = _build_panel_layout(layer)
    if rows.output_size // layout.band_count * columns.output_size < REGISTER_LANES:
        return inf
    tap_count = sum(
        round_up(layout.band_images * len(ys) * len(xs), 2) * len(taps_y) * len(taps_x)
        for _, regions in _list_band_regions(layer, layout)
        for ys, xs, taps_y, taps_x in regions
    )
    lane_count = round_up(layer.group_out_channels, LANES)
    item_count = layer.groups * lane_count // LANES * layout.batch_count * layout.band_count
    lane_ns = tuning.PRODUCT_NS * tap_count * layer.group_in_channels * layout.batch_count
    lane_ns += tuning.PANEL_WEIGHT_NS * depth
    lane_ns += tuning.PANEL_STORE_NS * layer.batch * output_count
    return layer.groups * lane_count * lane_ns * round_up(item_count, min(tuning.CORE_COUNT, 8)) / item_count


def build_executor(layer: LayerProblem, get_fallback: Callable[[], LayerExecutor]) -> LayerExecutor:
    """Return the executor for `layer`. It skips the padding, so non-finite weights go to `get_fallback()`."""
    layout = _build_panel_layout(layer)
    fixed = (array_types.pack_record(layout)[0], *_build_offset_tables(layer, layout))
    item_count = layer.groups * ceil_div(layer.group_out_channels, LANES) * layout.batch_count * layout.band_count
    scratch_size = TAG_ELEMENTS + layout.sums_length + layer.group_in_channels * layout.kernel_size * LANES
    args_type = array_types.get_args_type(PanelTables, PanelLayout, INTEGERS, TABLE, INTEGERS, WEIGHTS, WEIGHTS)
    engine = compile_engine(_compute_items, args_type)
    launch = build_layer_launcher(engine, layer, item_count, tuning.PRODUCT_NS * layer.product_count, scratch_size)

    def execute_layer(x: NumericArray, weight: Float64Array, bias: Float64Array, result: Float64Array) -> None:
        planes = result.reshape(-1, *result.shape[2:])
        is_readable = x.flags.c_contiguous and x.flags.aligned
        if not is_readable or launch(x, weight, planes, PanelTables(*fixed, x, bias)) is not None:
            get_fallback()(x, weight, bias, result)

    return execute_layer
