"""conv2d against its peers, one case at a time."""

from functools import partial
from statistics import geometric_mean
from time import perf_counter
from typing import NamedTuple

import numpy as np

from bench.cases import GROUPS, PlaneBenchmark
from bench.floors import build_memory_floor_calls, measure_multiply_add_rate
from bench.peers import build_filter2d_call, build_peer_calls
from bench.timing import format_duration, format_speedup, time_call, time_interleaved
from ringjump_lit import conv2d


class PlaneTiming(NamedTuple):
    case: PlaneBenchmark
    seconds: float
    peer_name: str
    peer_seconds: float
    memory_floor_seconds: float
    opencv_float32_seconds: float
    arithmetic_floor_seconds: float

    @property
    def speedup(self):
        return self.peer_seconds / self.seconds


def select_fast_peers(case, image, kernel, expected):
    """Verify each peer's result, and return (name, call) for those that may be the fastest."""
    trials = []
    for name, call in build_peer_calls(case, image, kernel, expected.size):
        start = perf_counter()
        actual = call()
        first_seconds = perf_counter() - start
        # Peers add in another order, so a sum near a tie may round the other way.
        if actual.shape != expected.shape or np.abs(actual - expected).max() > 1.01e-4:
            raise AssertionError(f"{case}: the result of {name} differs from conv2d's")
        del actual
        best_seconds = min((seconds for seconds, _, _ in trials), default=first_seconds)
        is_too_slow = name != "JAX" and first_seconds > max(10 * best_seconds, 0.05)  # JAX's first call compiles.
        trials.append((first_seconds if is_too_slow else min(time_call(call), time_call(call)), name, call))
    best_seconds = min(seconds for seconds, _, _ in trials)
    return [(name, call) for seconds, name, call in trials if seconds < 4 * best_seconds + 2e-4]


def measure_case(case):
    image, kernel = case.generate_inputs()
    convolve = partial(conv2d, image, kernel, case.stride, case.padding, channel_axis=case.channel_axis)
    result = convolve()
    if not np.array_equal(result, convolve(engine="numpy" if result.size * kernel.size < 1e8 else "numba")):
        raise AssertionError(f"{case}: the results of conv2d's engines differ")
    peer_names, peer_calls = zip(*select_fast_peers(case, image, kernel, result))
    baselines = [build_filter2d_call(case, image, kernel, np.float32), *build_memory_floor_calls(case, image, result)]
    seconds, float32_seconds, serial_floor, parallel_floor, *peer_seconds = time_interleaved(
        [convolve, *baselines, *peer_calls]
    )
    fastest_peer = peer_names[np.argmin(peer_seconds)], min(peer_seconds)
    arithmetic_floor = result.size * kernel.size / measure_multiply_add_rate()
    return PlaneTiming(
        case, seconds, *fastest_peer, min(serial_floor, parallel_floor), float32_seconds, arithmetic_floor
    )


def measure_cases(cases, timings):
    """Yield a header and a table row for each case, and append each measurement to `timings`."""
    yield "Case", "conv2d", "Fastest peer", "Ratio", "Memory floor", "Multiply-add floor", "OpenCV float32"
    for case in cases:
        timings.append(timing := measure_case(case))
        peer = f"{timing.peer_name}, {format_duration(timing.peer_seconds)}"
        baselines = timing.memory_floor_seconds, timing.arithmetic_floor_seconds, timing.opencv_float32_seconds
        comparison = format_duration(timing.seconds), peer, format_speedup(timing.speedup)
        yield str(case), *comparison, *map(format_duration, baselines)


def summarize_timings(timings):
    yield "Cases", "Count", "Geometric mean", "Worst", "Under 1.5×, and not at the memory floor"
    for group in GROUPS:
        if members := [timing for timing in timings if timing.case.group == group]:
            speedups = [timing.speedup for timing in members]
            slow_count = sum(t.speedup < 1.5 and t.seconds >= 1.3 * t.memory_floor_seconds for t in members)
            mean, worst = map(format_speedup, (geometric_mean(speedups), min(speedups)))
            yield group, str(len(members)), mean, worst, str(slow_count)
