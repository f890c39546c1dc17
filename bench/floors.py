"""Lower bounds on a call's time: memory traffic, and peak arithmetic."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
from numba import njit

from bench.timing import time_interleaved
from ringjump_lit.engines.runtime.thread_pool import get_thread_count
from ringjump_lit.engines.simd.memory import load_lanes, store_lanes
from ringjump_lit.engines.simd.vector import LANES, splat_lanes

_EXECUTOR = ThreadPoolExecutor()


def run_on_threads(function, thread_count):
    """Call `function` with each thread index. Index 0 runs on the calling thread."""
    futures = [_EXECUTOR.submit(function, index) for index in range(1, thread_count)]
    function(0)
    for future in futures:
        future.result()


@njit(nogil=True)
def read_and_write(words, result):
    bits = 0
    for i in range(len(words)):
        bits |= words[i]
    for i in range(len(result)):
        result[i] = bits


def build_memory_floor_calls(case, image, result):
    """Return two calls that read the rows under the windows and write a new result: on one core, and on all."""
    words = np.ones(int(image.nbytes * min(case.kernel_size / case.stride, 1)) // 8, np.int64)
    thread_count = get_thread_count()

    def slice_array(array, index):
        return array[len(array) * index // thread_count : len(array) * (index + 1) // thread_count]

    def run_in_parallel():
        output = np.empty(result.size)
        run_on_threads(lambda i: read_and_write(slice_array(words, i), slice_array(output, i)), thread_count)

    return [lambda: read_and_write(words, np.empty(result.size)), run_in_parallel]


@njit(nogil=True)
def multiply_and_add(weights, repeat_count, output):
    a = b = c = d = splat_lanes(0.0)
    first, second = load_lanes(weights, 0), load_lanes(weights, 1)
    for _ in range(repeat_count):
        for i in range(0, len(weights), 2):
            a, b = a + first * weights[i], b + second * weights[i]
            c, d = c + first * weights[i + 1], d + second * weights[i + 1]
    store_lanes(output, 0, a + b + c + d, LANES)


def build_peak_call():
    """Return a call that does unfused multiply-adds in registers on all cores, and how many it does."""
    weights, repeat_count, thread_count = np.linspace(0, 1, 1000), 2000, get_thread_count()

    def run_peak():
        run_on_threads(lambda _: multiply_and_add(weights, repeat_count, np.empty(LANES)), thread_count)

    run_peak()
    return run_peak, thread_count * repeat_count * len(weights) * 2 * LANES


@cache
def measure_multiply_add_rate():
    """Return the most multiply-adds per second that `build_peak_call` reaches."""
    run_peak, product_count = build_peak_call()
    return product_count / time_interleaved([run_peak], 40)[0]
