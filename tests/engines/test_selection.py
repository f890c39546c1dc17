"""`engine="auto"` selects the engine that is specialized for the problem."""

from importlib import import_module

import numpy as np
import pytest
from caches import clear_plan_caches

from ringjump_lit import conv2d, kernels
from ringjump_lit.engines import COMPILED_ENGINES, ENGINES

FULL_HD = (1080, 1920)


def build_dense_kernel(size):
    return np.random.default_rng(0).normal(size=(size, size))


def build_radial_gaussian(size, sigma):
    """Return a Gaussian computed from the distance to the centre, not as a product of two factors."""
    y, x = np.mgrid[:size, :size] - size // 2
    weights = np.exp(-(x**2 + y**2) / (2 * sigma**2))
    return weights / weights.sum()


@pytest.fixture
def selected_engines(monkeypatch):
    """The names of the engines whose executors are built, in order. The executors compute nothing."""
    names = []
    for name in COMPILED_ENGINES:
        module = import_module(f"ringjump_lit.engines.{ENGINES[name].conv2d_module}")

        def create_recording_plan(problem, properties, name=name, create_plan=module.create_plan):
            plan = create_plan(problem, properties)
            return plan and plan._replace(build_executor=lambda: names.append(name) or (lambda *_: None))

        monkeypatch.setattr(module, "create_plan", create_recording_plan)
    clear_plan_caches()
    yield names
    clear_plan_caches()


@pytest.mark.parametrize(
    ("shape", "dtype", "kernel", "options", "engine"),
    [
        (FULL_HD, "u1", kernels.named("sobel-x"), {}, "exact"),
        (FULL_HD, "u2", kernels.named("laplace"), {"stride": 2}, "exact"),
        (FULL_HD, "u1", [[3, 0, -3], [10, 0, -10], [3, 0, -3]], {"border": "edge"}, "exact"),
        (FULL_HD, "u1", kernels.named("sharpen"), {"dilation": 4}, "exact"),
        (FULL_HD, "f8", kernels.named("sharpen"), {}, "numba"),
        (FULL_HD, "f8", kernels.gaussian(2), {}, "separable"),
        (FULL_HD, "u1", kernels.gaussian(5), {"stride": 2, "border": "reflect"}, "separable"),
        (FULL_HD, "f4", build_radial_gaussian(21, 3), {"dilation": 3}, "separable"),
        (FULL_HD, "f8", kernels.gaussian(2), {"decimals": None}, "numba"),
        (FULL_HD, "u1", kernels.box(15), {}, "box"),
        (FULL_HD, "f8", np.ones((9, 64)), {"decimals": None, "dilation": 2}, "box"),
        ((2100, 2100), "u1", kernels.box(2001), {}, "box"),
        (FULL_HD, "f8", build_dense_kernel(3), {}, "numba"),
        (FULL_HD, "f8", build_dense_kernel(16), {"stride": 16}, "numba"),
        (FULL_HD, "f8", build_dense_kernel(31), {}, "fft"),
        (FULL_HD, "u1", build_dense_kernel(63), {"stride": 4}, "fft"),
        (FULL_HD, "f8", build_dense_kernel(31), {"decimals": None}, "numba"),
        ((28, 28), "u1", kernels.named("sobel-x"), {}, "numba"),
    ],
)
def test_auto_selects_expected_engine(selected_engines, shape, dtype, kernel, options, engine):
    conv2d(np.zeros(shape, dtype), kernel, **options)
    assert selected_engines == [engine]


def test_kernel_mutated_in_place_is_analyzed_again():
    image, kernel = np.random.default_rng(0).integers(0, 256, (300, 400), np.uint8), np.ones((9, 9))
    for weight in (1.0, 2.0, 0.1):
        kernel[4, 4] = weight
        assert np.array_equal(conv2d(image, kernel), conv2d(image, kernel, engine="numpy"))
