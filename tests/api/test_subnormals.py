"""Results do not depend on whether the calling thread flushes subnormal numbers to zero."""

import ctypes
import os
import platform
import sys
from contextlib import contextmanager
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from reference import assert_same_bits, compute_reference

from ringjump_lit import conv2d, conv_layer, conv_transpose_layer, pad
from ringjump_lit.engines import ENGINES, LAYER_ENGINES

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="sets MXCSR through Linux's fenv_t"
)

FTZ, DAZ = 0x8000, 0x0040
MXCSR_INDEX = 7


def get_environment():
    environment = (ctypes.c_uint32 * 8)()
    ctypes.CDLL(None).fegetenv(environment)
    return environment


@contextmanager
def enable_flushing(flags=FTZ | DAZ):
    """Set MXCSR flags as `torch.set_flush_denormal(True)` does, and assert that they are still set on exit."""
    original, flushing = get_environment(), get_environment()
    flushing[MXCSR_INDEX] |= flags
    ctypes.CDLL(None).fesetenv(flushing)
    try:
        yield
        assert get_environment()[MXCSR_INDEX] & (FTZ | DAZ) == flags
    finally:
        ctypes.CDLL(None).fesetenv(original)


def build_subnormals(dtype, shape=(6, 20)):
    return np.random.default_rng(0).integers(1, 500, shape).astype(dtype) * np.finfo(dtype).smallest_subnormal


def compute_expected(image, kernel):
    return compute_reference(image, kernel, (1, 1), ((0, 0), (0, 0)), None)


@pytest.mark.parametrize("flags", [FTZ, DAZ, FTZ | DAZ])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_conv2d_preserves_subnormals(dtype, flags):
    image, kernel = build_subnormals(dtype), np.ones((2, 2))
    with enable_flushing(flags):
        results = [conv2d(image, kernel, decimals=None, engine=engine) for engine in ("auto", *ENGINES)]
    for result in results:
        assert_same_bits(result, compute_expected(image, kernel))


def test_kernels_lists_dask_and_pad_preserve_subnormals():
    subnormals, ones = build_subnormals("f4"), np.ones((6, 20))
    doubles, expected = subnormals.astype(np.float64), compute_expected(subnormals, ones)
    with enable_flushing():
        results = [
            conv2d(ones, subnormals, decimals=None),
            conv2d(list(subnormals), ones, decimals=None),
            conv2d(da.from_array(subnormals, 4), ones, decimals=None).compute(scheduler="sync"),
        ]
        padded = pad(subnormals, 1)
    for result in results:
        assert_same_bits(np.array(result), expected)
    assert_same_bits(padded, np.pad(doubles, 1))


@pytest.mark.parametrize("layer", [conv_layer, conv_transpose_layer])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_layers_preserve_subnormals(layer, dtype):
    x, bias = build_subnormals(dtype, (1, 6, 20)), build_subnormals(dtype, 1)
    with enable_flushing():
        results = [layer(x, [[[[3]]]], bias, engine=engine) for engine in LAYER_ENGINES]
    for result in results:
        assert_same_bits(result, 3 * x.astype(np.float64) + bias.astype(np.float64))


def test_flush_mode_is_restored_after_error():
    with enable_flushing(), pytest.raises(ValueError, match="stride is 0"):
        conv2d(np.ones((2, 2)), [[1]], stride=0)


@pytest.mark.slow
def test_workers_started_by_a_flushing_thread_preserve_subnormals(python):
    script = """
        from test_subnormals import *
        image = build_subnormals("f2", (1500, 1500))
        expected = image.astype(np.float64)
        with enable_flushing():
            results = [conv2d(image, [[1]], decimals=None) for _ in range(3)]
        results += [conv2d(image, [[1]], decimals=None) for _ in range(3)]
        print(all(np.array_equal(result, expected) for result in results))
    """
    directory = Path(__file__).parent
    assert python(script, PYTHONPATH=f"{directory}{os.pathsep}{directory.parent / 'support'}") == "True"
