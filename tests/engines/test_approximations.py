"""The engines that approximate stay within their error bounds, and match the loop on ill-conditioned inputs."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from inputs import KERNELS, generators
from reference import assert_same_bits, compute_reference

from ringjump_lit import conv2d, kernels
from ringjump_lit.core.problem import ConvProblem
from ringjump_lit.engines.conv2d import box, error_bounds, fft, separable
from ringjump_lit.engines.conv2d.transforms import compute_twiddles
from ringjump_lit.engines.kernel_analysis import analyze_kernel
from ringjump_lit.reference.geometry import ConvAxis

ENGINE_MODULES = {"fft": fft, "separable": separable, "box": box}
KERNEL_GENERATORS = {"fft": KERNELS["dense"], "separable": KERNELS["separable"], "box": KERNELS["box"]}
parametrize_engine = pytest.mark.parametrize("engine", ENGINE_MODULES)


def build_pixel_setter(value):
    def modify_inputs(rng, image, kernel):
        image[rng.integers(len(image)), rng.integers(image.shape[1])] = value
        return image, kernel

    return modify_inputs


def round_to_three_decimals(rng, image, kernel):
    """The sums get six decimals, so 1% of them are ties, which is within the recompute budget."""
    return image.round(3), kernel.round(3)


INPUT_MODIFIERS = {
    "ordinary": lambda rng, image, kernel: (image, kernel),
    "rare ties": round_to_three_decimals,
    "frequent ties": lambda rng, image, kernel: (image.round(2), kernel.round(3)),
    "only ties": lambda rng, image, kernel: (np.full_like(image, 0.00005), np.ones_like(kernel)),
    "offset": lambda rng, image, kernel: (image + 10.0 ** rng.uniform(3, 12), kernel),
    "cancellation": lambda rng, image, kernel: (image + 1e4, kernel - kernel.mean()),
    "positive": lambda rng, image, kernel: (image.round(3), np.abs(kernel).round(3)),
    "outlier": build_pixel_setter(1e13),
    "small outlier": build_pixel_setter(-3e4),
    "nan": build_pixel_setter(np.nan),
    "infinity": build_pixel_setter(-np.inf),
    "infinite weight": lambda rng, image, kernel: build_pixel_setter(np.inf)(rng, kernel, image)[::-1],
    "underflow": lambda rng, image, kernel: (image * 1e305, kernel * 1e-310),
    "overflow": lambda rng, image, kernel: (image * 1e305, kernel),
}


@parametrize_engine
@pytest.mark.parametrize("modifier", INPUT_MODIFIERS)
@settings(max_examples=6)
@given(generators, st.sampled_from([4, 4, 0, 6, 10]))
def test_uncertain_outputs_match_reference(engine, modifier, rng, decimals):
    weights = KERNEL_GENERATORS[engine](rng, rng.integers(6, 30, 2))
    image, kernel = INPUT_MODIFIERS[modifier](rng, rng.uniform(0, 255, rng.integers(40, 200, 2)), weights)
    args = (image, kernel, rng.choice([1, 1, 2, 3], 2), rng.integers(0, 20, (2, 2)))
    # test_conv2d_engines.py compares the NumPy engine with the reference loop, which is too slow for these sizes.
    expected = conv2d(*args, decimals=decimals, engine="numpy")
    assert_same_bits(conv2d(*args, decimals=decimals, engine=engine), expected)


def run_without_fallback(engine, image, kernel, decimals):
    """Return the result of `engine` with no fallback to the direct engine, or None if it abandons a tile."""
    problem = ConvProblem(*map(ConvAxis, image.shape, kernel.shape), image.dtype, decimals)
    result = np.empty((problem.rows.output_size, problem.columns.output_size))
    execute = ENGINE_MODULES[engine].create_plan(problem, analyze_kernel(kernel)).build_executor()
    return result if execute(image, kernel, result) is None else None


def compute_raw_sums(monkeypatch, engine, image, kernel):
    """Return the sums of `engine` before rounding and recomputing, and its `Approximation`."""
    approximations, build_bound = [], error_bounds.build_bound

    def build_zero_bound(problem, kernel, approximation):
        approximations.append(approximation)
        return build_bound(problem, kernel, approximation)._replace(both_exact_below=np.inf)

    with monkeypatch.context() as patch:
        patch.setattr(error_bounds, "build_bound", build_zero_bound)
        patch.setattr(ConvProblem, "scale", 0.0)
        return run_without_fallback(engine, image, kernel, 4), approximations[0]


def compute_exact_sums(image, kernel):
    pixels, weights = (np.vectorize(Fraction)(grid.astype(object)) for grid in (image, kernel))
    windows = np.lib.stride_tricks.sliding_window_view(pixels, kernel.shape)
    return (windows * weights).sum(axis=(2, 3))


def generate_worst_cases(rng):
    """Yield an engine, an image, a kernel, and the fraction of the bound that the error must exceed.

    The pixels are integers, and so large that every operation rounds.
    """

    def draw_huge_pixels(*shape):
        return rng.uniform(0.9, 1, shape) * 2.0**70

    nearly_separable = np.outer(*rng.uniform(1, 2, (2, 3)))
    nearly_separable[0, 0] *= 1 + 2.0**-41
    signs = rng.choice([-1, 1], (100, 40))
    yield "separable", draw_huge_pixels(9, 40), nearly_separable, 1 / 2  # The residual is all of the error.
    yield "separable", draw_huge_pixels(20, 60), np.outer([1.0, 2], [3.0, 5]), 1 / 10
    yield "box", draw_huge_pixels(40, 300), np.ones((2, 2)), 1 / 100
    # Under one weight, the transforms cause nearly all of the error.
    yield "fft", draw_huge_pixels(100, 40) * signs, np.eye(17, 1, -5), 1 / 200


WORST_CASES = list(generate_worst_cases(np.random.default_rng(0)))


@pytest.mark.parametrize(("engine", "image", "kernel", "min_fraction"), WORST_CASES)
def test_engine_error_bound_holds_and_is_tight(monkeypatch, engine, image, kernel, min_fraction):
    sums, approximation = compute_raw_sums(monkeypatch, engine, image, kernel)
    error = np.abs(np.vectorize(Fraction)(sums.astype(object)) - compute_exact_sums(image, kernel)).max()
    radius = (max(image.max(), 0) - min(image.min(), 0)) / 2
    bound = approximation.per_magnitude * np.abs(image).max() + approximation.per_radius * radius
    assert min_fraction * bound < error < bound


def test_loop_error_bound_holds_and_is_tight():
    # After the first product, each is just under half an ulp of the sum, and is rounded away.
    kernel = np.full((20, 20), 0.999 * 2.0**-53)
    kernel[0, 0], image = 1.0, np.ones((20, 20))
    total = compute_reference(image, kernel, decimals=None).item()
    error = compute_exact_sums(image, kernel).item() - Fraction(total)
    per_midpoint, per_radius, per_sum = error_bounds.compute_loop_error(kernel)
    assert 0.9 < error / (per_midpoint / 2 + per_radius / 2 + per_sum * total) < 1


def test_loop_error_bound_is_tight_under_cancellation():
    kernel = np.full((20, 20), 0.999 * 2.0**-53)
    kernel[0, 0], kernel[-1, -1], image = 1.0, -1.0, np.ones((20, 20))
    assert compute_reference(image, kernel, decimals=None).item() == 0
    error = compute_exact_sums(image, kernel).item()
    per_midpoint, per_radius, _ = error_bounds.compute_loop_error(kernel)
    # The pixels have radius 0 about the midpoint 1, and radius 1 about the midpoint 0.
    assert 0.9 < error / per_midpoint < 1
    assert 0.9 < error / per_radius < 1


@parametrize_engine
def test_rare_ties_are_recomputed_without_fallback(monkeypatch, engine):
    rng = np.random.default_rng(0)
    image = rng.uniform(0, 255, (250, 250)).round(3)
    kernel = {
        "fft": rng.normal(size=(25, 25)).round(4),
        "separable": np.outer(*rng.normal(size=(2, 25)).round(2)),
        "box": np.full((25, 25), 0.0123),
    }[engine]
    expected = conv2d(image, kernel, engine="numpy")
    assert_same_bits(run_without_fallback(engine, image, kernel, 4), expected)

    # With no output marked uncertain the result differs, so the inputs do exercise the recomputation.
    zero_error = dict.fromkeys(["per_midpoint", "per_radius", "per_magnitude"], 0.0) | {"per_sum": -1.0}
    build_bound = error_bounds.build_bound
    monkeypatch.setattr(error_bounds, "build_bound", lambda *args: build_bound(*args)._replace(**zero_error))
    assert (run_without_fallback(engine, image, kernel, 4) != expected).any()


@pytest.mark.parametrize("dtype", ["u1", "u2", "i8", "f4", "f8"])
@pytest.mark.parametrize("decimals", [4, None])
@pytest.mark.parametrize("engine", ["separable", "box"])
def test_exact_sums_with_ties_need_no_fallback(engine, decimals, dtype):
    image = np.random.default_rng(0).integers(0, 256, (40, 70)).astype(dtype)
    expected = compute_reference(image, kernels.box(8), decimals=decimals)
    assert_same_bits(run_without_fallback(engine, image, kernels.box(8), decimals), expected)


@parametrize_engine
def test_frequent_ties_exceed_recompute_budget(engine):
    image = np.random.default_rng(0).integers(0, 256, (100, 200), np.uint8)
    assert run_without_fallback(engine, image, kernels.box(40), 4) is None


@parametrize_engine
def test_fallback_for_one_tile_of_multichannel_image_matches_direct_engine(engine):
    rng = np.random.default_rng(0)
    image, kernel = rng.uniform(0, 255, (700, 450, 3)), KERNEL_GENERATORS[engine](rng, (17, 14))
    image[400, 100, 1] = np.inf
    for view, axis in [(image, -1), (image.transpose(2, 0, 1), 0)]:
        expected = conv2d(view, kernel, 1, 5, channel_axis=axis, engine="numba")
        assert_same_bits(conv2d(view, kernel, 1, 5, channel_axis=axis, engine=engine), expected)


def test_exact_engine_is_correct_at_float32_precision_limit():
    image = np.full((3, 300), 65535, np.uint16)
    for weight in (255, 256, 257, 259):
        assert_same_bits(conv2d(image, [[weight - 2, 2]], engine="exact"), np.full((3, 299), 65535 * weight))


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="needs a long double that is wider than float64")
def test_twiddle_error_is_within_assumed_bound():
    angles = -np.arctan(np.longdouble(1)) * 8 * np.arange(256) / 512
    expected = np.stack([np.cos(angles), np.sin(angles)], axis=1).ravel()
    assert np.abs(compute_twiddles(512) - expected).max() < 0.51 * 2.0**-53
