"""Tools for the speed chapters: timing steps that must give identical results, and calling engines directly."""

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ringjump_lit.core.problem import ConvProblem
from ringjump_lit.engines.kernel_analysis import analyze_kernel
from ringjump_lit.engines.plan import EnginePlan, KernelProperties
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array, NumericArray

if TYPE_CHECKING:
    from ringjump_lit.engines.runtime.packing import KernelArgs, Strip


class SpeedComparison:
    """Times several implementations of one convolution against the first."""

    def __init__(self) -> None:
        self._expected: bytes | None = None
        self._baseline_seconds = 0.0

    def time_step(self, name: str, compute: Callable[[], ArrayLike]) -> None:
        """Print the best time of `compute`. Raise AssertionError if its result differs from the first step's."""
        result = np.asarray(compute())
        durations: list[float] = []
        while sum(durations) < 0.1:
            start = perf_counter()
            compute()
            durations.append(perf_counter() - start)
        if self._expected is None:
            self._expected, self._baseline_seconds = result.tobytes(), min(durations)
        if result.tobytes() != self._expected:
            raise AssertionError(f"the result of step {name!r} is not bit-identical to that of the first step")
        output_ns, speedup = min(durations) / result.size * 1e9, self._baseline_seconds / min(durations)
        print(f"{name}: {output_ns:.2f} ns per output, {speedup:.1f}× the first step's speed")


def _build_problem(image: NumericArray, kernel: Float64Array, stride: int = 1, padding: int = 0) -> ConvProblem:
    rows, columns = (ConvAxis(n, k, stride, padding, padding) for n, k in zip(image.shape, kernel.shape))
    return ConvProblem(rows, columns, image.dtype)


def build_engine_runner(
    create_plan: Callable[[ConvProblem, KernelProperties], EnginePlan], image: NumericArray, kernel: Float64Array
) -> Callable[[], Float64Array]:
    """Return a function that convolves a 2-D `image` with `kernel` on the engine of `create_plan`, with no fallback."""
    problem = _build_problem(image, kernel)
    execute = create_plan(problem, analyze_kernel(kernel)).build_executor()

    def run_engine() -> Float64Array:
        result = np.empty((problem.rows.output_size, problem.columns.output_size))
        if (tiles := execute(image, kernel, result)) is not None:
            raise AssertionError(f"the engine abandoned {len(tiles)} tiles with too many uncertain outputs")
        return result

    return run_engine


def build_kernel_args(
    image: ArrayLike, kernel: ArrayLike, stride: int = 1, padding: int = 0
) -> tuple[KernelArgs[bool], Strip]:
    """Return arguments with a zeroed result, and the strip of all outputs, for calling a compiled function alone."""
    from ringjump_lit.engines.runtime.packing import KernelArgs, Strip, compute_layout  # This imports Numba.

    pixels, weights = np.array(image), np.array(kernel, np.float64)
    problem = _build_problem(pixels, weights, stride, padding)
    layout, taps = compute_layout(problem, problem.columns.output_size)
    arrays = pixels[None, :, :, None], np.zeros(problem.result_shape), weights.ravel()
    args = KernelArgs(*arrays, layout, taps, False, -padding, line_buffer=np.zeros(2**10), scratch=np.zeros(2**15))
    return args, Strip(0, 0, problem.rows.output_size, 0, problem.columns.output_size)
