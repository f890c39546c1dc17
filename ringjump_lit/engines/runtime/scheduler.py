"""Splitting a problem into tiles, which threads claim without leaving compiled code."""

from collections.abc import Callable
from functools import cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numba import types

from ringjump_lit.core.problem import ConvProblem, LayerProblem
from ringjump_lit.engines import tuning
from ringjump_lit.engines.runtime import spin_wait
from ringjump_lit.engines.runtime.packing import KernelArgs, Strip, StripLayout, compute_layout
from ringjump_lit.engines.runtime.scratch import get_scratch
from ringjump_lit.engines.runtime.spin_wait import COORDINATOR
from ringjump_lit.engines.runtime.thread_pool import acquire_team, get_thread_count, raise_if_cancelled
from ringjump_lit.engines.simd import array_types, jit
from ringjump_lit.reference.geometry import ConvAxis, ceil_div, round_up
from ringjump_lit.reference.types import Float64Array, Int64Array, NumericArray

# It computes one strip of the result, or returns False to leave its tile to another engine.
StripFunction = Callable[[KernelArgs, Strip], bool]
# launch(image, kernel, result, engine_args=False) returns the tiles that were left, if there are any.
Launcher = Callable[..., Int64Array | None]

_EMPTY = np.zeros(0, np.int64)


class TaskList(NamedTuple):
    """Tiles of the result, each as the start and stop of its planes, rows and columns, and their total cost."""

    tiles: Int64Array
    cost_ns: float


class CompiledEngine(NamedTuple):
    """An engine's machine code, and the dtype of its scratch memory."""

    run_worker: Callable[..., bool]
    scratch_dtype: str


def split_into_tasks(
    problem: ConvProblem,
    cost_ns: float,
    unit_height: int,
    unit_width: int,
    regions: Int64Array | None = None,
    tasks_per_core: int = tuning.TASKS_PER_CORE,
) -> TaskList:
    """Return tiles of the whole result, or of its `regions`, in multiples of `unit_height` × `unit_width` outputs.

    Long runs of memory are faster, so a tile has whole rows unless that would give too few tasks.
    """
    height, width = problem.rows.output_size, problem.columns.output_size
    task_count = min(cost_ns / tuning.MIN_TASK_NS, tasks_per_core * tuning.CORE_COUNT)
    task_count = max(task_count, cost_ns / tuning.MAX_TASK_NS) if cost_ns > tuning.MIN_PARALLEL_COST_NS else 1
    task_outputs = problem.output_count / problem.channels / task_count
    tile_height = round_up(ceil(task_outputs / width), unit_height)
    tile_width = round_up(ceil(task_outputs / min(unit_height, height)), unit_width)
    tile_depth = max(int(task_outputs / height / width), 1)
    bounds = [[0, problem.planes, 0, height, 0, width]] if regions is None else regions.tolist()
    tiles = [
        (plane, min(plane + tile_depth, end_plane), y, min(y + tile_height, bottom), x, min(x + tile_width, right))
        for first_plane, end_plane, top, bottom, left, right in bounds
        for plane in range(first_plane, end_plane, tile_depth)
        for y in range(top, bottom, tile_height)
        for x in range(left, right, tile_width)
    ]
    return TaskList(np.array(tiles), cost_ns)


@jit.inlined
def _compute_tile(compute_strip: StripFunction, args: KernelArgs, tiles: Int64Array, tile_index: int) -> bool:
    """Compute a tile by dilation phases and strips, or return False at the first strip that is declined."""
    image, result, weights, layout, taps, engine_args, _, line_buffer, scratch = args
    top, right, phase_count = tiles[tile_index, 2], tiles[tile_index, 5], layout.dilation_phase_count
    for index in range(tiles[tile_index, 0], tiles[tile_index, 1]):
        plane, phase = divmod(index, phase_count) if phase_count > 1 else (index, 0)
        rows = result[:, phase::phase_count] if phase_count > 1 else result[:, :]
        input_top, bottom = phase * layout.dilation_phase_step - layout.pad_top, tiles[tile_index, 3]
        bottom = min(bottom, rows.shape[1]) if phase_count > 1 else bottom
        phase_args = KernelArgs(image, rows, weights, layout, taps, engine_args, input_top, line_buffer, scratch)
        for left in range(tiles[tile_index, 4], right if top < bottom else 0, layout.strip_width):
            if not compute_strip(phase_args, Strip(plane, top, bottom, left, min(layout.strip_width, right - left))):
                return False
    return True


@cache
def compile_engine(
    compute_strip: StripFunction, args_type: Any = types.boolean, dtype: str = "float64"
) -> CompiledEngine:
    """Compile an engine whose `engine_args` have Numba's `args_type`, or load it from disk. It serves all sizes."""

    def run_worker(
        image: NumericArray,
        result: Float64Array,
        weights: Float64Array,
        engine_args: Any,
        memory: Float64Array,
        declined: Int64Array,
        schedule: Any,
        control_block: Int64Array,
        thread_count: int,
        worker_index: int,
    ) -> bool:
        """Each worker claims its own range of tiles, which stay in its cache, and then steals from the others."""
        jit.disable_unrolling()
        if worker_index == COORDINATOR:
            spin_wait.coordinate_call(control_block, thread_count, spin_wait.capture_current_call())
            return True
        layouts, taps, tiles, scratch_size = schedule
        layout, line_buffer = layouts[0], memory[worker_index * scratch_size :]
        scratch = line_buffer[layout.line_length : scratch_size]
        scratch[0] = 0  # An engine may keep a tag here, which must not survive from an earlier call.
        args = KernelArgs(image, result, weights, layout, taps, engine_args, 0, line_buffer, scratch)
        is_serial = len(control_block) == 0
        for turn in range(worker_index, worker_index + thread_count):
            owner = 0 if is_serial else turn % thread_count
            start = 0 if is_serial else owner * len(tiles) // thread_count
            stop = 1 if is_serial else (owner + 1) * len(tiles) // thread_count
            counter_index = spin_wait.get_counter_index(owner)
            for _ in range(start, stop):
                tile_index = 0 if is_serial else start + spin_wait.add_atomically(control_block, counter_index, 1)
                if tile_index >= stop:
                    break
                if not _compute_tile(compute_strip, args, tiles, tile_index):
                    if is_serial:
                        return False
                    declined[tile_index] = declined[-1] = 1
        return True

    integer, integers, layout_type = types.int64, array_types.INTEGERS, array_types.get_record_type(StripLayout)
    schedule_type = types.Tuple((layout_type, integers, array_types.TABLE, integer))
    signature = [array_types.IMAGE, array_types.RESULT, array_types.WEIGHTS, args_type]
    signature += [array_types.get_flat_type(dtype), integers, schedule_type, integers, integer, integer]
    return CompiledEngine(jit.compile_entry_point(compute_strip.__module__, run_worker, *signature), dtype)


def build_launcher(
    engine: CompiledEngine, layout: StripLayout, taps: NumericArray, tasks: TaskList, scratch_size: int
) -> Launcher:
    """Return the function that runs `tasks` with `engine`, on threads that each have `scratch_size` elements."""
    run_worker, dtype, all_tiles = engine.run_worker, engine.scratch_dtype, tasks.tiles
    layout_record, scratch_size = array_types.pack_record(layout), round_up(scratch_size + layout.line_length + 1, 16)
    serial_schedule = (layout_record, taps, all_tiles, scratch_size)

    def launch_serially(
        image: NumericArray, kernel: Float64Array, result: Float64Array, engine_args: Any = False
    ) -> Int64Array | None:
        memory = get_scratch(scratch_size, dtype)
        is_complete = run_worker(image, result, kernel, engine_args, memory, _EMPTY, serial_schedule, _EMPTY, 1, 0)
        return None if is_complete else all_tiles

    def launch_in_parallel(
        image: NumericArray,
        kernel: Float64Array,
        result: Float64Array,
        engine_args: Any = False,
        tiles: Int64Array = all_tiles,
    ) -> Int64Array | None:
        control, threads = acquire_team(len(tiles), spin_wait.create_control_block, spin_wait.compile_worker_loop())
        declined = np.zeros(len(tiles) + 1, np.int64)  # A flag for each tile, and a last one for any tile.
        memory, schedule = get_scratch(scratch_size, dtype, threads), (layout_record, taps, tiles, scratch_size)
        run_worker(image, result, kernel, engine_args, memory, declined, schedule, control, threads, COORDINATOR)
        return tiles[declined[:-1] > 0] if declined[-1] else None

    def launch_in_rounds(
        image: NumericArray, kernel: Float64Array, result: Float64Array, engine_args: Any = False
    ) -> Int64Array | None:
        """Return to Python after each round, so that Ctrl-C and cancellation take effect."""
        thread_count, declined = get_thread_count(), []
        round_size = max(int(thread_count * len(all_tiles) * tuning.MAX_ROUND_NS / tasks.cost_ns), thread_count)
        for tiles in np.array_split(all_tiles, ceil_div(len(all_tiles), round_size)):
            raise_if_cancelled()
            if (remaining := launch_in_parallel(image, kernel, result, engine_args, tiles)) is not None:
                declined.append(remaining)
        return np.concatenate(declined) if declined else None

    if len(all_tiles) == 1:
        return launch_serially
    return launch_in_parallel if tasks.cost_ns <= tuning.MAX_ROUND_NS else launch_in_rounds


def build_layer_launcher(
    engine: CompiledEngine, layer: LayerProblem, item_count: int, cost_ns: float, scratch_size: int
) -> Launcher:
    """Return a launcher for a layer that consists of `item_count` work items. A strip's rows are their indices."""
    problem = ConvProblem(ConvAxis(item_count, 1), ConvAxis(1, 1), layer.dtype, layer.decimals)
    tasks = split_into_tasks(problem, cost_ns, 1, 1, tasks_per_core=tuning.LAYER_TASKS_PER_CORE)
    return build_launcher(engine, *compute_layout(problem, 1), tasks, scratch_size)
