"""The engine for sums that are exact in float32. It needs half the registers, and skips zero weights."""

from ringjump_lit.core.problem import ConvProblem
from ringjump_lit.engines import tuning
from ringjump_lit.engines.conv2d import microkernel
from ringjump_lit.engines.conv2d.microkernel import BLOCK_ROWS, Block, BlockExtent, iterate_bands
from ringjump_lit.engines.kernel_analysis import is_exact_in_float32
from ringjump_lit.engines.plan import EnginePlan, Executor, KernelProperties
from ringjump_lit.engines.runtime import packing
from ringjump_lit.engines.runtime.packing import KernelArgs, Strip, pack_row
from ringjump_lit.engines.runtime.scheduler import build_launcher, compile_engine, split_into_tasks
from ringjump_lit.engines.simd import jit
from ringjump_lit.engines.simd.float32 import create_float32_zeros, multiply_add_float32, widen_to_float64
from ringjump_lit.engines.simd.memory import load_scalar
from ringjump_lit.engines.simd.vector import LANES
from ringjump_lit.reference.geometry import ceil_div, round_up
from ringjump_lit.reference.types import Float64Array

BLOCK_ELEMENTS = 4 * LANES


@jit.compiled
def accumulate_block(args: KernelArgs, rows: Float64Array, start: int, pitch: int, x: int) -> Block:
    """Return the sums of `BLOCK_ELEMENTS` adjacent outputs from `x` on, whose windows begin at `rows[start]`."""
    jit.disable_unrolling()
    a = b = c = d = create_float32_zeros()
    for first in range(0, len(args.weights), len(args.taps)):
        for column in range(len(args.taps)):
            weight, offset = load_scalar(args.weights, first + column), start + x + load_scalar(args.taps, column)
            if weight:
                a = multiply_add_float32(a, rows, offset, weight)
                b = multiply_add_float32(b, rows, offset + LANES, weight)
                c = multiply_add_float32(c, rows, offset + 2 * LANES, weight)
                d = multiply_add_float32(d, rows, offset + 3 * LANES, weight)
        start = start + pitch if start + pitch < len(rows) - LANES else 0
    return a, b, c, d


@jit.inlined
def compute_band(
    args: KernelArgs, strip: Strip, band: Strip, rows: Float64Array, start: int, extent: BlockExtent
) -> bool:
    """Compute the outputs of `band` row by row, and return True."""
    left, length = band.left * args.image.shape[3], band.width * args.image.shape[3]
    for y in range(band.top, band.bottom):
        for offset in range(0, length, BLOCK_ELEMENTS):
            a, b, c, d = accumulate_block(args, rows, start, extent.pitch, offset)
            for x in range(offset, min(offset + BLOCK_ELEMENTS, length), LANES):
                microkernel.store_rounded(args, (band.plane, y, left + x), widen_to_float64(a), length - x)
                a, b, c = b, c, d
        start = (start + extent.stride * extent.pitch) % (len(rows) - LANES)
    return True


@jit.inlined
def compute_strip(args: KernelArgs, strip: Strip) -> bool:
    """Write the outputs of `strip` to `args.result`, and return True."""
    return iterate_bands(args, strip, pack_row, compute_band, args.scratch, args.layout.row_length)


def create_plan(problem: ConvProblem, properties: KernelProperties) -> EnginePlan | None:
    """Plan `problem` if its pixels are small integers, and its weights small integers or binary fractions."""
    if not is_exact_in_float32(problem, properties):
        return None
    rows, columns = problem.rows, problem.columns
    _, row_count = microkernel.count_band_rows(rows.kernel_size, rows.stride)
    max_elements = 2 * tuning.STRIP_ELEMENTS // (row_count * min(columns.stride, columns.kernel_size))
    width = packing.select_strip_width(problem, max(max_elements, BLOCK_ELEMENTS))
    layout, taps = packing.compute_layout(problem, width, as_float32=True)
    layout = layout._replace(row_length=layout.row_length + BLOCK_ELEMENTS)
    if (buffer_size := row_count * layout.row_length + LANES) > tuning.MAX_BUFFER_ELEMENTS:
        return None
    packing_ns = min(rows.stride, rows.kernel_size) * packing.estimate_packing_ns(problem, layout) / 2
    output_ns = tuning.FLOAT32_PRODUCT_NS * properties.nonzero_count + tuning.STORE_ELEMENT_NS / 2
    row_ns = packing_ns + output_ns * round_up(width * problem.channels, BLOCK_ELEMENTS)
    cost_ns = problem.planes * rows.output_size * ceil_div(columns.output_size, width) * row_ns

    def build_executor() -> Executor:
        tasks = split_into_tasks(problem, cost_ns, 4 * BLOCK_ROWS, width)
        return build_launcher(compile_engine(compute_strip, dtype="float32"), layout, taps, tasks, buffer_size)

    return EnginePlan(cost_ns, build_executor)
