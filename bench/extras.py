"""Lists, start-up, compilation, memory, borders, and inputs with many uncertain outputs."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np

from bench.timing import format_duration, time_call, time_interleaved
from ringjump_lit import conv2d, kernels
from ringjump_lit.reference.borders import BORDERS


def convolve_with_loop(image, kernel, stride):
    """The fastest plain Python loop: it has no padding, and no function calls in the inner loops."""
    k, result = len(kernel), []
    for top in range(0, len(image) - k + 1, stride):
        output_row = []
        for left in range(0, len(image[0]) - k + 1, stride):
            total = 0.0
            for i in range(k):
                row, weights = image[top + i], kernel[i]
                for j in range(k):
                    total += row[left + j] * weights[j]
            output_row.append(round(total, 4))
        result.append(output_row)
    return result


def benchmark_lists():
    yield "Lists in and out", "conv2d", "Plain loop", "Ratio", "`np.array` and `tolist` alone"
    rng = np.random.default_rng(0)
    for size, k, stride, element_type in [
        (4, 2, 1, float),
        (64, 3, 1, float),
        (64, 3, 1, int),
        (64, 5, 1, float),
        (300, 3, 1, float),
        (1000, 3, 1, int),
        (300, 3, 2, float),
        (300, 1, 1, float),
    ]:
        image = rng.uniform(0, 256, (size, size)).astype(element_type).tolist()
        arguments = (image, rng.normal(size=(k, k)).tolist(), stride)
        result = np.array(conv2d(*arguments))
        assert result.tolist() == convolve_with_loop(*arguments)
        convert = partial(lambda image, result: (np.array(image, float), result.tolist()), image, result)
        calls = [partial(conv2d, *arguments), partial(convolve_with_loop, *arguments), convert]
        seconds, loop_seconds, _ = times = time_interleaved(calls, 3)
        conv2d_time, loop_time, conversion_time = map(format_duration, times)
        name = f"{size}×{size} {element_type.__name__} k{k} s{stride}"
        yield name, conv2d_time, loop_time, f"{loop_seconds / seconds:.1f}×", conversion_time


def build_python_call(script, **environment):
    return partial(subprocess.check_output, [sys.executable, "-c", script], env=os.environ | environment)


def benchmark_startup():
    yield "A fresh process", "Time"
    array_call = "import numpy, ringjump_lit; ringjump_lit.conv2d(numpy.ones((9, 9)), [[1]])"
    scripts = {
        "imports NumPy": "import numpy",
        "convolves a 4×4 list": "from ringjump_lit import conv2d; conv2d([[1] * 4] * 4, [[1]], 2)",
        "convolves an array": array_call,
    }
    for name, seconds in zip(scripts, time_interleaved([build_python_call(script) for script in scripts.values()], 7)):
        yield name, format_duration(seconds)
    photograph = "numpy.random.default_rng(0).integers(0, 256, (1080, 1920), 'u1')"
    for name, call in {
        "a small array": "conv2d(numpy.ones((9, 9)), [[1]])",
        "Sobel on a photograph": f"conv2d({photograph}, kernels.named('sobel-x'))",
        "a Gaussian": f"conv2d({photograph}, kernels.gaussian(2))",
        "a dense 31×31": f"conv2d({photograph}, numpy.eye(31) / 7)",
        "`box:40`, which uses two engines": f"conv2d({photograph}, kernels.box(40))",
        "a layer": "conv_layer(numpy.ones((64, 56, 56)), numpy.ones((64, 64, 3, 3)))",
    }.items():
        script = f"import numpy; from ringjump_lit import conv2d, conv_layer, kernels; {call}"
        times = []
        for _ in range(2):
            with tempfile.TemporaryDirectory() as cache_directory:
                times.append(time_call(build_python_call(script, NUMBA_CACHE_DIR=cache_directory)))
        yield f"compiles the engine for {name}", format_duration(min(times))


PEAK_MEMORY_SCRIPT = """
import numpy as np
from ringjump_lit import *
from ringjump_lit import kernels
get_peak_bytes = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
x, k = {image}, {kernel}
call = lambda x: {call}
call(x[..., :2100, :2100] if x.ndim == 2 else x[:1])
from ringjump_lit.engines.runtime import scratch
scratch.release_scratch()  # So that the measured call allocates it again.
open("/proc/self/clear_refs", "w").write("5")  # Reset the peak, which includes compilation.
before = get_peak_bytes()
result = call(x)
print(get_peak_bytes() - before - result.nbytes)
"""


def benchmark_memory():
    yield "Workload", "Peak memory beyond input and result"
    large, same = "np.ones((8192, 8192), 'u1')", "conv2d(x, k, 1, 'same')"
    for name, image, kernel, call in [
        ("8192² float64, dense 3×3", "np.ones((8192, 8192))", "np.eye(3) / 7", same),
        ("8192² uint8, dense 63×63", large, "np.eye(63) / 7", same),
        ("8192² uint8, `gaussian:15`", large, "kernels.gaussian(15)", same),
        ("8192² uint8, `box:2001`", large, "kernels.box(2001)", same),
        ("8192² uint8, dense 512×512 at stride 512", large, "np.eye(512) / 7", "conv2d(x, k, 512)"),
        (
            "8192² byte-swapped and transposed, 31×31, reflected",
            "np.ones((8192, 8192), '>u2').T",
            "np.eye(31) / 7",
            "conv2d(x, k, 2, 15, border='reflect')",
        ),
        ("16×224² 64→64 k3", "np.ones((16, 64, 224, 224))", "np.ones((64, 64, 3, 3))", "conv_layer(x, k, padding=1)"),
        (
            "16×33² 2048→256 k3 d12",
            "np.ones((16, 2048, 33, 33))",
            "np.ones((256, 2048, 3, 3))",
            "conv_layer(x, k, padding=12, dilation=12)",
        ),
        (
            "16×32² 1024→512 k2 s2 transposed",
            "np.ones((16, 1024, 32, 32))",
            "np.ones((1024, 512, 2, 2))",
            "conv_transpose_layer(x, k, stride=2)",
        ),
    ]:
        script = PEAK_MEMORY_SCRIPT.format(image=image, kernel=kernel, call=call)
        extra_bytes = int(build_python_call(script, MALLOC_MMAP_THRESHOLD_="65536")())
        yield name, f"{max(extra_bytes, 0) / 1e6:.1f} MB"


def benchmark_borders():
    yield "1080×1920 uint8", "Zeros", *BORDERS[1:], "Zeros, at dilation 4"
    rng = np.random.default_rng(0)
    image = rng.integers(0, 256, (1080, 1920), np.uint8)
    named = {name: kernels.named(name) for name in ("sobel-x", "gaussian:2", "box:51")}
    for name, kernel in (named | {f"dense k{k}": rng.normal(size=(k, k)) for k in (5, 31)}).items():
        same = partial(conv2d, image, kernel, 1, "same")
        calls = [*(partial(same, border=border) for border in BORDERS), partial(same, dilation=4)]
        zeros_seconds, *other_seconds = time_interleaved(calls, 9)
        yield name, format_duration(zeros_seconds), *(f"{seconds / zeros_seconds:.2f}×" for seconds in other_seconds)


def benchmark_uncertain_outputs():
    yield "1080×1920, dense k31 unless named", '`"auto"`', 'Direct (`"numba"`)'
    rng = np.random.default_rng(0)
    noise, kernel = rng.uniform(0, 255, (1080, 1920)), rng.normal(size=(31, 31))

    def insert_outlier(value):
        image = noise.copy()
        image[500, 900] = value
        return image

    for name, image, weights in [
        ("ordinary", noise, kernel),
        ("ordinary, with weights that sum to 1", noise, np.abs(kernel) / np.abs(kernel).sum()),
        ("full of ties", noise.round(2), kernel.round(3)),
        ("offset by 1e9, with sums that cancel", noise + 1e9, kernel - kernel.mean()),
        ("one outlier of 1e15", insert_outlier(1e15), kernel),
        ("`box:24` on integers", noise.astype(np.uint8), kernels.box(24)),
        ("`box:40` on integers", noise.astype(np.uint8), kernels.box(40)),
        ("one NaN", insert_outlier(np.nan), kernel),
        ("one infinity", insert_outlier(np.inf), kernel),
        ("NaN in 1% of pixels", np.where(rng.random(noise.shape) < 0.01, np.nan, noise), kernel),
    ]:
        calls = [partial(conv2d, image, weights, engine=engine) for engine in ("auto", "numba")]
        assert np.array_equal(calls[0](), calls[1](), equal_nan=True)
        yield name, *map(format_duration, time_interleaved(calls, 7))
