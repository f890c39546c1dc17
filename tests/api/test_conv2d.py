"""The input types, paddings and results of `conv2d`, `output_shape` and `pad`."""

import copy
import cProfile
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image
from reference import assert_same_bits, compute_reference

from ringjump_lit import conv2d, output_shape, pad
from ringjump_lit.engines import ENGINES
from ringjump_lit.sweep import convolve_unpadded

IMAGE = [[1, 2, 3, 4, 5], [6, 7, 8, 9, 0], [2, 4, 6, 8, 1]]
KERNEL = [[1, 0], [0, 2]]
EXPECTED = [[15.0, 18.0, 21.0, 4.0], [14.0, 19.0, 24.0, 11.0]]


@pytest.mark.parametrize("element_type", [int, float, np.uint8, np.float32, np.int64, Fraction, Decimal])
@pytest.mark.parametrize("sequence_type", [list, tuple])
def test_list_input_returns_lists_of_python_floats(sequence_type, element_type):
    result = conv2d(sequence_type(sequence_type(map(element_type, row)) for row in IMAGE), KERNEL)
    assert repr(result) == repr(EXPECTED)


def test_list_of_arrays_or_ranges_returns_lists():
    assert conv2d(list(np.array(IMAGE)), KERNEL) == EXPECTED
    assert conv2d([range(3), range(3, 6)], KERNEL) == [[8, 11]]


def test_array_like_input_returns_ndarray(tmp_path):
    array = np.array(IMAGE, np.uint8)
    np.save(tmp_path / "image.npy", array)
    mapped = np.load(tmp_path / "image.npy", mmap_mode="r")
    for image in (Image.fromarray(array), mapped, np.ma.array(array), memoryview(array), array.astype(object)):
        result = conv2d(image, KERNEL)
        assert type(result) is np.ndarray
        assert_same_bits(result, EXPECTED)


def test_three_dimensional_list_is_convolved_per_channel():
    assert conv2d([IMAGE, IMAGE], KERNEL, channel_axis=0) == [EXPECTED, EXPECTED]


@pytest.mark.parametrize("engine", ENGINES)
def test_inputs_are_not_modified(engine):
    image, kernel = copy.deepcopy((IMAGE, KERNEL))
    conv2d(image, kernel, 2, 1, engine=engine)
    assert (image, kernel) == (IMAGE, KERNEL)


@pytest.mark.parametrize(
    ("padding", "stride", "pad_widths"),
    [
        ("valid", 1, ((0, 0), (0, 0))),
        ("full", 1, ((1, 1), (3, 3))),
        ("same", 1, ((0, 1), (1, 2))),
        ("same", 2, ((0, 1), (1, 2))),
        ("same", 3, ((0, 0), (1, 1))),
        ((1, 2), 1, ((1, 1), (2, 2))),
        ([1, (0, 2)], 2, ((1, 1), (0, 2))),
        (np.array([[1, 0], [2, 3]]), np.uint8(2), ((1, 0), (2, 3))),
    ],
)
def test_padding_forms_resolve_to_expected_widths(padding, stride, pad_widths):
    kernel = [[1, 2, 3, 4], [5, 6, 7, 8]]
    expected = compute_reference(IMAGE, kernel, (int(stride),) * 2, pad_widths)
    assert_same_bits(conv2d(IMAGE, kernel, stride, padding), expected)
    assert output_shape((3, 5), (2, 4), stride, padding) == expected.shape
    assert pad(IMAGE, padding, kernel_shape=(2, 4), stride=stride) == np.pad(IMAGE, pad_widths).tolist()


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_pad_and_output_shape_preserve_channel_axis(axis):
    image = np.arange(24).reshape(2, 3, 4)
    pad_widths = [(1, 1)] * 3
    pad_widths[axis] = (0, 0)
    assert_same_bits(pad(image, 1, channel_axis=axis), np.pad(image, pad_widths))
    assert output_shape(image.shape, 1, 1, 1, channel_axis=axis) == np.pad(image, pad_widths).shape


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("size", [10**6, 10**30])
def test_huge_zero_padding_is_not_allocated(engine, size):
    assert conv2d([[5]], [[1]], size, size, engine=engine) == [[0, 0, 0], [0, 5, 0], [0, 0, 0]]
    assert conv2d([[5]], [[1]], size + 1, size, engine=engine) == [[0, 0], [0, 0]]
    assert conv2d(IMAGE, KERNEL, size, engine=engine) == [[15]]


def test_infinite_weight_over_zero_padding_gives_nan():
    assert_same_bits(conv2d([[1]], [[np.inf]], 1, (0, 1)), [[np.nan, np.inf, np.nan]])


def test_largest_exact_integers_and_larger_floats_are_accepted():
    assert conv2d([[2**53, -(2**53), 1e300]], [[1]]) == [[2.0**53, -(2.0**53), 1e300]]


@pytest.mark.parametrize(("engine", "expected_call_count"), [("loop", 1), ("numpy", 0)])
@pytest.mark.parametrize("image", [IMAGE, np.array(IMAGE)], ids=["list", "array"])
def test_only_loop_engine_calls_convolve_unpadded_of_chapter_3(image, engine, expected_call_count):
    with cProfile.Profile() as profile:
        result = conv2d(image, KERNEL, engine=engine)
    call_count = sum(entry.callcount for entry in profile.getstats() if entry.code is convolve_unpadded.__code__)
    assert call_count == expected_call_count
    assert_same_bits(result, EXPECTED)
