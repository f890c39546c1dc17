"""The FFT engine: overlap-save convolution along the columns of each tile, with certified rounding."""

from functools import partial
from math import fsum, log2
from typing import NamedTuple

import numpy as np

from ringjump_lit.core.problem import ConvProblem
from ringjump_lit.engines import tuning
from ringjump_lit.engines.conv2d import error_bounds, microkernel, transforms
from ringjump_lit.engines.conv2d.error_bounds import MAX_PIXEL, MIN_MAGNITUDE, MIN_PIXEL, ApproxArgs, Approximation
from ringjump_lit.engines.conv2d.transforms import convolve_complex_row, transform_columns
from ringjump_lit.engines.kernel_analysis import compute_l1_norm
from ringjump_lit.engines.plan import EnginePlan, Executor, KernelProperties
from ringjump_lit.engines.runtime import packing, scheduler
from ringjump_lit.engines.runtime.packing import Strip, StripLayout, compute_layout, compute_pitch
from ringjump_lit.engines.simd import jit
from ringjump_lit.engines.simd.memory import load_lanes, load_partial, store_lanes
from ringjump_lit.engines.simd.vector import LANES, REGISTER_LANES, splat_lanes
from ringjump_lit.reference.geometry import ceil_div, round_up
from ringjump_lit.reference.types import Float64Array, Int64Array


class FftShape(NamedTuple):
    """The sizes of a tile of `2 * valid_rows` output rows, for a transform of `length` rows."""

    length: int
    valid_rows: int
    fold_count: int  # The packed rows in one folded row.
    pitch: int  # The real and imaginary elements in a row of the tile's spectrum.
    kernel_pitch: int  # The real and imaginary elements in a row of the kernel's spectrum.


@jit.compiled
def compute_fft_shape(layout: StripLayout, length: int) -> FftShape:
    fold_count = min(layout.stride_y, layout.kernel_height)
    valid_rows = length - ceil_div(layout.kernel_height, fold_count) + 1
    pitch = 2 * compute_pitch(fold_count * layout.row_length)
    return FftShape(length, valid_rows, fold_count, pitch, 2 * compute_pitch(fold_count * layout.kernel_width))


@jit.inlined
def transform_kernel(args: ApproxArgs, shape: FftShape, spectrum: Float64Array) -> None:
    """Write the transform of the folded kernel's columns, divided by its length, to `spectrum`."""
    folded, width, pitch = args.engine_args.coefficients_x, len(args.taps), shape.kernel_pitch
    for x in range(0, width, LANES):
        for row in range(shape.length):
            real = splat_lanes(0.0)
            if row <= shape.length - shape.valid_rows:
                real = load_partial(folded, row * width + x, width - x) * (1 / shape.length)
            store_lanes(spectrum, row * pitch + x, real, LANES)
            store_lanes(spectrum, row * pitch + (pitch >> 1) + x, splat_lanes(0.0), LANES)
        transform_columns(spectrum, x, pitch, args.engine_args.coefficients_y, False, 0.0)


@jit.inlined
def transform_tile(args: ApproxArgs, tile: Strip, shape: FftShape, spectrum: Float64Array) -> float:
    """Pack both halves of `tile` into `spectrum`, transform them minus their midpoint, and return the midpoint."""
    layout, imaginary = args.layout, shape.pitch >> 1
    for half in range(2):
        for row in range(shape.length):
            top = (tile.top + half * shape.valid_rows + row) * layout.stride_y
            for i in range(shape.fold_count):
                offset = row * shape.pitch + half * imaginary + i * layout.row_length
                error_bounds.pack_and_track_row(args, tile, top + i, spectrum, offset)
    midpoint: float = (args.scratch[MIN_PIXEL] + args.scratch[MAX_PIXEL]) / 2
    for start in range(0, shape.fold_count * layout.row_length, layout.phase_length):
        for x in range(start, start + (tile.width + layout.halo) * args.image.shape[3], LANES):
            transform_columns(spectrum, x, shape.pitch, args.engine_args.coefficients_y, False, midpoint)
    return midpoint


@jit.inlined
def convolve_spectra(args: ApproxArgs, tile: Strip, shape: FftShape, kernel: Float64Array, data: Float64Array) -> None:
    """Convolve each frequency of `data` with `kernel`, and transform back. The sums overwrite the first phase."""
    left, length = tile.left * args.image.shape[3], tile.width * args.image.shape[3]
    for row in range(shape.length):
        weights = kernel[row * shape.kernel_pitch : (row + 1) * shape.kernel_pitch]
        y = tile.bottom + 2 * min(row, shape.valid_rows) - 4  # Each row prefetches two rows of the next tile.
        for x in range(0, length, LANES):
            microkernel.prefetch_next_band(args, Strip(tile.plane, y, y + 2, tile.left, tile.width), left + x)
            offset = row * shape.pitch + x
            real, imaginary = convolve_complex_row(data, offset, shape.pitch, weights, args.taps)
            store_lanes(data, offset, real, LANES)
            store_lanes(data, offset + (shape.pitch >> 1), imaginary, LANES)
    for x in range(0, length, LANES):
        transform_columns(data, x, shape.pitch, args.engine_args.coefficients_y, True, 0.0)


@jit.inlined
def store_tile(args: ApproxArgs, strip: Strip, tile: Strip, shape: FftShape, sums: Float64Array, bias: float) -> bool:
    """Certify and store `sums + bias`, or return False. The lower half of `tile` is in the imaginary parts."""
    left, length = tile.left * args.image.shape[3], tile.width * args.image.shape[3]
    error = error_bounds.compute_strip_error(args)
    for y in range(tile.top, tile.bottom):
        half, row = divmod(y - tile.top, shape.valid_rows)
        start = row * shape.pitch + half * (shape.pitch >> 1)
        for x in range(0, length, LANES):
            index = tile.plane, y, left + x
            error_bounds.store_certified(args, index, load_lanes(sums, start + x) + bias, length - x, error)
        if not error_bounds.resolve_pending(args, strip, Strip(tile.plane, y, y + 1, tile.left, tile.width), error):
            return False
    return True


@jit.inlined
def compute_strip(args: ApproxArgs, strip: Strip) -> bool:
    """Compute `strip` or return False, before convolving if the bound alone leaves too many outputs uncertain."""
    shape = compute_fft_shape(args.layout, len(args.engine_args.coefficients_y))
    kernel_spectrum = args.scratch[error_bounds.begin_strip(args, strip) :]
    spectrum, weight_sum = kernel_spectrum[shape.length * shape.kernel_pitch :], args.engine_args.coefficients_x[-1]
    transform_kernel(args, shape, kernel_spectrum)
    for top in range(strip.top, strip.bottom, 2 * shape.valid_rows):
        tile = Strip(strip.plane, top, min(top + 2 * shape.valid_rows, strip.bottom), strip.left, strip.width)
        midpoint = transform_tile(args, tile, shape, spectrum)
        if not error_bounds.compute_strip_error(args) * args.layout.scale < args.engine_args.bound.recompute_fraction:
            return False
        convolve_spectra(args, tile, shape, kernel_spectrum, spectrum)
        if not store_tile(args, strip, tile, shape, spectrum, midpoint * weight_sum):
            return False
    return True


def approximate_kernel(shape: FftShape, tap_order: Int64Array, kernel: Float64Array) -> Approximation:
    """Return the folded `kernel` in `tap_order` followed by its sum, the twiddle factors, and the error bound."""
    folded = transforms.fold_kernel(kernel, shape.fold_count).take(tap_order, axis=1)
    weight_sum = fsum(kernel.sum(axis=1).tolist()) if compute_l1_norm(kernel) < 1 / MIN_MAGNITUDE else 0.0
    error = transforms.compute_transform_error(kernel, folded, shape.length)
    return Approximation(np.append(folded, weight_sum), transforms.compute_twiddles(shape.length), per_radius=error)


def compute_scratch_size(shape: FftShape) -> int:
    """Return the number of elements in both spectra."""
    return shape.length * (shape.pitch + shape.kernel_pitch) + LANES


def estimate_cost_ns(problem: ConvProblem, layout: StripLayout, shape: FftShape) -> float:
    """Estimate the time of the butterflies and the products, for an even tile count so that two cores can share it."""
    phase_length = round_up((layout.strip_width + layout.halo) * problem.channels, LANES)
    input_columns = shape.fold_count * layout.phase_count * phase_length
    output_columns = round_up(layout.strip_width * problem.channels, LANES)
    element_ns = tuning.BUTTERFLY_NS * log2(shape.length) + tuning.PACK_ELEMENT_NS
    transform_ns = element_ns * (input_columns + output_columns + shape.kernel_pitch / 4)
    transform_ns += shape.fold_count * packing.estimate_packing_ns(problem, layout)
    spill: float = max(compute_scratch_size(shape) / tuning.SPECTRUM_ELEMENTS, 1) ** tuning.SPECTRUM_SPILL_EXPONENT
    products_ns = 2 * tuning.PRODUCT_NS * shape.fold_count * layout.kernel_width * output_columns
    tile_ns = 2 * shape.length * (spill * transform_ns + products_ns + 8 * tuning.RUN_START_NS)
    strip_count = problem.planes * ceil_div(problem.columns.output_size, layout.strip_width)
    tile_count = strip_count * ceil_div(problem.rows.output_size, 2 * shape.valid_rows)
    return round_up(tile_count, 2) * tile_ns + problem.output_count * tuning.STORE_ELEMENT_NS


def build_executor(problem: ConvProblem, cost_ns: float, strip_width: int, length: int) -> Executor:
    """Return the executor for strips of `strip_width` outputs, and transforms of `length` rows."""
    layout, taps = compute_layout(problem, strip_width)
    shape = compute_fft_shape(layout, length)
    taps = np.add.outer(np.arange(shape.fold_count) * layout.row_length, taps).ravel()
    tap_order = np.lexsort((taps, taps % REGISTER_LANES))  # In this order `convolve_complex_row` reuses its loads.
    approximate = partial(approximate_kernel, shape, tap_order)
    tasks = scheduler.split_into_tasks(problem, cost_ns, 2 * shape.valid_rows, strip_width)
    taps, scratch_size = taps[tap_order], compute_scratch_size(shape)
    return error_bounds.build_certified_executor(problem, compute_strip, approximate, layout, taps, tasks, scratch_size)


def create_plan(problem: ConvProblem, properties: KernelProperties) -> EnginePlan | None:
    """Plan a rounded `problem`. Longer transforms and wider strips waste less on overlap, but take more memory."""
    if not error_bounds.is_certifiable(problem, KernelProperties()):
        return None
    row_limits = (problem.columns.output_size * problem.channels // 2 + LANES, 32, 128, 256, 512, 1024)
    widths = {packing.select_strip_width(problem, max_elements) for max_elements in row_limits}
    min_stages = max(ceil_div(problem.rows.kernel_size, problem.rows.stride).bit_length(), 4)
    candidates = [
        (estimate_cost_ns(problem, layout, shape), layout.strip_width, shape.length)
        for layout, _ in (compute_layout(problem, width) for width in widths)
        for shape in (compute_fft_shape(layout, 2**stages) for stages in range(min_stages, min_stages + 4))
        if compute_scratch_size(shape) <= tuning.MAX_BUFFER_ELEMENTS
    ]
    if not candidates:
        return None
    cost_ns, strip_width, length = min(candidates)
    return EnginePlan(cost_ns + tuning.BOUND_LOOKUP_NS, partial(build_executor, problem, cost_ns, strip_width, length))
