"""Every engine's result is bit-identical to that of the independent reference loop."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from inputs import KERNELS, LAYOUTS, VALUES, generate_pixels, generators
from reference import assert_same_bits, compute_border_reference, compute_reference

from ringjump_lit import conv2d, output_shape, pad
from ringjump_lit.engines import ENGINES, tuning
from ringjump_lit.reference.borders import BORDERS

FAST_ENGINES = [name for name in ENGINES if name != "loop"]
DTYPES = ["f8", "f4", "f2", "g", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "?", ">f8", ">u2"]
WIDTHS = [1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 97, 131]


@st.composite
def draw_axis(draw, output_sizes):
    """Draw the input size, kernel size, stride and padding of an axis with about one of `output_sizes`."""
    kernel = draw(st.integers(1, 5) | st.sampled_from([8, 9, 13]))
    stride = draw(st.integers(1, 5) | st.sampled_from([8, 9, 17, 50]))
    padding = draw(st.tuples(*[st.integers(0, 3) | st.integers(0, 15)] * 2))
    padded = (draw(output_sizes) - 1) * stride + kernel + draw(st.integers(0, stride - 1))
    return max(padded - sum(padding), 1), kernel, stride, padding


axis_pairs = st.tuples(draw_axis(st.integers(1, 10)), draw_axis(st.sampled_from(WIDTHS)))


@pytest.mark.parametrize("values", VALUES)
@settings(max_examples=60)
@given(axis_pairs, generators, st.sampled_from([4, 4, 4, None, 0, 1, 7, 10]))
def test_engines_match_reference_for_value_distributions(values, axes, rng, decimals):
    shape, kernel_shape, stride, padding = zip(*axes)
    image, kernel = VALUES[values](rng, shape, 2), VALUES[values](rng, kernel_shape, 3)
    expected = compute_reference(image, kernel, stride, padding, decimals)
    for engine in ENGINES:
        actual = conv2d(image, kernel, stride, padding, decimals=decimals, engine=engine)
        assert_same_bits(actual, expected)


@pytest.mark.parametrize("dtype", DTYPES)
@settings(max_examples=20)
@given(axis_pairs, generators, st.sampled_from(list(LAYOUTS)))
def test_engines_match_reference_for_dtypes_and_memory_layouts(dtype, axes, rng, layout):
    shape, kernel_shape, stride, padding = zip(*axes)
    image, kernel = LAYOUTS[layout](generate_pixels(rng, shape, dtype)), rng.normal(size=kernel_shape)
    image.flags.writeable = kernel.flags.writeable = False
    expected = compute_reference(image, kernel, stride, padding)
    for engine in ENGINES:
        assert_same_bits(conv2d(image, kernel, stride, padding, engine=engine), expected)
    # A scalar stride and padding take a different path through the call cache than tuples do.
    step, margin = stride[1], max(kernel_shape) // 2
    expected = compute_reference(image, kernel, (step, step), ((margin, margin), (margin, margin)))
    assert_same_bits(conv2d(image, kernel, step, margin), expected)


@pytest.mark.parametrize("axis", [0, 1, 2, -1, -2, -3])
@settings(max_examples=25)
@given(axis_pairs, generators, st.sampled_from([1, 2, 3, 4, 5, 9]), st.sampled_from(list(LAYOUTS)))
def test_engines_match_reference_for_each_channel_axis(axis, axes, rng, channels, layout):
    shape, kernel_shape, stride, padding = zip(*axes)
    planes = generate_pixels(rng, (channels, *shape), rng.choice(["u1", "f8"]))
    image, kernel = (LAYOUTS[layout](np.moveaxis(planes, 0, axis).copy()), rng.normal(size=kernel_shape))
    expected = [compute_reference(plane, kernel, stride, padding) for plane in np.moveaxis(image, axis, 0)]
    for engine in ENGINES:
        actual = conv2d(image, kernel, stride, padding, channel_axis=axis, engine=engine)
        assert_same_bits(actual, np.stack(expected, axis))


@settings(max_examples=150)
@given(axis_pairs, generators, st.sampled_from([0, 2]), st.sampled_from([1, 3]), st.sampled_from(list(LAYOUTS)))
def test_strip_chunk_and_task_boundaries_match_reference(
    minimal_tile_sizes, monkeypatch, axes, rng, axis, channels, layout
):
    monkeypatch.setattr(tuning, "MAX_BUFFER_ELEMENTS", 1500)
    shape, kernel_shape, stride, padding = zip(*axes)
    planes = rng.normal(size=(channels, *shape)).round(2)
    image = LAYOUTS[layout](np.moveaxis(planes, 0, axis).copy())
    kernel = rng.normal(size=kernel_shape).round(3)
    expected = [compute_reference(plane, kernel, stride, padding) for plane in np.moveaxis(image, axis, 0)]
    for engine in ("numpy", "numba"):
        actual = conv2d(image, kernel, stride, padding, channel_axis=axis, engine=engine)
        assert_same_bits(actual, np.stack(expected, axis))


@pytest.mark.parametrize("kind", KERNELS)
@settings(max_examples=40)
@given(generators, st.sampled_from(BORDERS), st.sampled_from([4, 4, None, 1]), st.sampled_from(list(LAYOUTS)))
def test_engines_match_reference_with_dilation_and_border_modes(
    minimal_tile_sizes, kind, rng, border, decimals, layout
):
    kernel_shape, dilation = rng.choice([1, 2, 3, 3, 4, 7], 2), rng.choice([1, 1, 1, 2, 3, 4, 45], 2)
    stride, padding = rng.choice([1, 1, 1, 2, 2, 3, 6], 2), rng.choice([0, 1, 2, 5, 23], (2, 2))
    shape = rng.choice([1, 2, 9, 20]), rng.choice([1, 2, 9, 40, 150])
    padding[:, 1] += np.maximum((kernel_shape - 1) * dilation + 1 - shape - padding.sum(axis=1), 0)
    dtype, channels = rng.choice(["u1", "i1", "u2", "i8", "f4", "f8"]), rng.choice([1, 1, 2, 3, 5])
    image = generate_pixels(rng, (*shape, channels), dtype)
    if dtype == "f8":
        image = image.round() if rng.random() < 0.6 else VALUES["non-finite"](rng, image.shape, 0)
    image, kernel = LAYOUTS[layout](image), KERNELS[kind](rng, kernel_shape)
    original_bytes = image.tobytes(), kernel.tobytes()

    parameters = (stride, padding, dilation, border, decimals)
    expected = [compute_border_reference(plane, kernel, *parameters) for plane in np.moveaxis(image, 2, 0)]
    options = {"dilation": dilation, "channel_axis": 2}
    for engine in ("auto", *ENGINES):
        result = conv2d(image, kernel, stride, padding, **options, border=border, decimals=decimals, engine=engine)
        assert_same_bits(result, np.stack(expected, 2))
    assert output_shape(image.shape, kernel_shape, stride, padding, **options) == result.shape
    assert (image.tobytes(), kernel.tobytes()) == original_bytes


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("border", "left", "right"), [("zeros", 0, 0), ("edge", 1, 3), ("wrap", 1, 3), ("reflect", 2, 2)]
)
def test_huge_dilation_or_padding_is_not_allocated(engine, border, left, right):
    distance, options = 10**9, {"border": border, "engine": engine}
    dilated = conv2d([[1, 2, 3]], [[100, 10, 1]], 1, "same", dilation=distance, **options)
    strided = conv2d([[1, 2, 3]], [[1]], distance, (0, distance), **options)
    assert dilated[0][1] == 100 * left + 20 + right
    assert len(strided[0]) == 3
    assert strided[0][1] == 1


@pytest.mark.parametrize("border", BORDERS[1:])
def test_full_padding_uses_border_mode_and_effective_kernel_size(border):
    image = np.arange(12).reshape(3, 4)
    padded = pad(image, "full", kernel_shape=(2, 3), dilation=(7, 2), border=border)
    assert_same_bits(padded, np.pad(image, [(7, 7), (4, 4)], border))


@pytest.mark.parametrize(
    ("shape", "kernel_size", "stride"),
    [((401, 523), 2, 1), ((3, 70_001), 3, 1), ((40_003, 3), 2, 1), ((700, 901), 3, 2), ((600, 2100), 300, 300)],
)
def test_multithreaded_results_match_reference(shape, kernel_size, stride):
    rng = np.random.default_rng(0)
    image, kernel = rng.uniform(0, 9, shape).round(2), rng.normal(size=(kernel_size, kernel_size)).round(3)
    expected = compute_reference(image, kernel, (stride, stride), ((1, 1), (1, 1)))
    for engine in FAST_ENGINES if kernel_size < 100 else ["numba"]:
        assert_same_bits(conv2d(image, kernel, stride, 1, engine=engine), expected)


@pytest.mark.parametrize("engine", FAST_ENGINES)
@pytest.mark.parametrize("decimals", range(11))
def test_rounding_near_ties_matches_python_at_every_magnitude(engine, decimals):
    rng = np.random.default_rng(decimals)
    ties = (np.floor(2.0 ** rng.uniform(0, 56, 4000)) + 0.5) / 10**decimals
    near_ties = np.array([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), -ties])
    expected = [[round(x, decimals) + 0.0 for x in row] for row in near_ties.tolist()]
    assert_same_bits(conv2d(near_ties, [[1]], decimals=decimals, engine=engine), expected)


def test_every_float16_value_converts_exactly():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(256, 256)
    with np.errstate(invalid="ignore"):
        expected = halves.astype(np.float64) + 0.0
    assert_same_bits(conv2d(halves, [[1]], decimals=None, engine="numba"), expected)


def test_nonzero_bytes_in_bool_array_read_as_one():
    mask = np.array([[0, 1, 2, 255]], np.uint8).view(bool)
    assert conv2d(mask, [[1]]).tolist() == [[0, 1, 1, 1]]
