"""Invalid input raises an error that names the parameter, its value and the remedy."""

import pickle

import dask.array as da
import numpy as np
import pytest
from PIL import Image

from ringjump_lit import conv2d, conv_layer, output_shape, pad, thread_limit
from ringjump_lit.core.errors import ArgumentError

INVALID_ARRAYS = [
    ([[1, 2], [3]], ValueError, "ragged: row 1 is 1 long, but row 0 is 2 long"),
    ([[1, 2], 3], ValueError, "row 1 is a single number"),
    ([[1, [2]], [3, 4]], ValueError, "ragged"),
    ([], ValueError, "empty|1-D"),
    ([[]], ValueError, "empty"),
    (np.zeros((0, 3)), ValueError, "empty"),
    ([1, 2], ValueError, "1-D"),
    (np.ones((1, 1, 1, 1)), ValueError, "4-D"),
    (5, TypeError, "is 5"),
    (None, TypeError, "is None"),
    ("12", TypeError, "is '12'"),
    ([[1, "2"]], TypeError, r"\[0\]\[1\] is '2'"),
    (["12", "34"], TypeError, "'12'"),
    ([[1.0, None]], TypeError, "None"),
    ([[1, 2j]], TypeError, "2j"),
    ([[1.0, np.complex128(2)]], TypeError, "not a real number"),
    ([[1.0, np.ma.masked]], (TypeError, ValueError), "masked"),
    ([np.ma.array([1, 2], mask=[0, 1])], ValueError, "masked"),
    ([[np.timedelta64(1, "s")]], TypeError, "real number"),
    (np.ones((2, 2), complex), TypeError, "complex128"),
    (np.array([["1"]]), TypeError, "<U1"),
    (np.array([[1, None]]), TypeError, "None"),
    (np.ma.array([[1, 2]], mask=[[0, 1]]), ValueError, "masked"),
    ([[2**53 + 1]], ValueError, r"2\*\*53"),
    ([[0.5, float("nan"), -(2**53) - 1]], ValueError, r"2\*\*53"),
    ([[10**400]], ValueError, r"2\*\*53"),
    (np.array([[2**53 + 1]]), ValueError, r"2\*\*53"),
    (np.array([[-(2**63)]]), ValueError, r"2\*\*53"),
    (np.array([[2**64 - 1]], np.uint64), ValueError, r"2\*\*53"),
    (Image.new("P", (2, 2)), ValueError, "palette"),
]


@pytest.mark.parametrize("name", ["image", "kernel"])
@pytest.mark.parametrize(("array", "error", "message"), INVALID_ARRAYS)
def test_invalid_image_or_kernel_is_rejected_by_name(name, array, error, message):
    with pytest.raises(error, match=message) as raised:
        conv2d(**{"image": np.ones((4, 4)), "kernel": [[1]], name: array})
    assert name in str(raised.value)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        *[("stride", value, ValueError) for value in (0, -1, (1, 0), (1, 1, 1))],
        *[("stride", value, TypeError) for value in (1.0, True, "1", None, (1, 1.0), np.True_)],
        *[("padding", value, ValueError) for value in (-1, "SAME", (1,), ((0, -1), 0))],
        *[("padding", value, TypeError) for value in (0.0, False, None, ((0, 0), (0, False)))],
        *[("decimals", value, ValueError) for value in (-1, 11)],
        *[("decimals", value, TypeError) for value in (4.0, True)],
        *[("dilation", value, ValueError) for value in (0, (1, 1, 1), 2**31)],
        *[("dilation", value, TypeError) for value in (1.0, True, (1, 1.0))],
        *[("border", value, ValueError) for value in ("mirror", None, ["edge"])],
        ("engine", "gpu", ValueError),
        ("channel_axis", 0, ValueError),
    ],
)
def test_invalid_parameter_is_rejected_by_name(name, value, error):
    # Equal integers come first, so that a cached call cannot let a float or bool through.
    for stride, padding in [(1, 0), ((1, 1), 0), (1, ((0, 0), (0, 0)))]:
        conv2d(np.ones((2, 2)), np.ones((1, 1)), stride, padding)
    with pytest.raises(error, match=f"^{name} is "):
        conv2d(np.ones((2, 2)), np.ones((1, 1)), **{name: value})


@pytest.mark.parametrize(
    ("name", "value", "error"), [("stride", 0, ValueError), ("padding", 1.0, TypeError), ("kernel", [[]], ValueError)]
)
def test_argument_error_has_parameter_field_and_survives_pickling(name, value, error):
    with pytest.raises(ArgumentError) as raised:
        conv2d(**{"image": [[1]], "kernel": [[1]], name: value})
    unpickled = pickle.loads(pickle.dumps(raised.value))
    assert raised.value.parameter == unpickled.parameter == name
    assert isinstance(unpickled, error) and type(unpickled) is type(raised.value)
    assert str(unpickled) == str(raised.value) == f"{name} {unpickled.reason}"


def test_three_dimensional_image_requires_valid_channel_axis():
    with pytest.raises(ValueError, match="channel_axis=-1"):
        conv2d(np.ones((3, 3, 3)), [[1]])
    with pytest.raises(ValueError, match="channel_axis is 3"):
        conv2d(np.ones((3, 3, 3)), [[1]], channel_axis=3)


def test_suggested_padding_is_minimum_that_fits_kernel():
    with pytest.raises(ValueError, match="padding=3 would make it fit"):
        conv2d(np.ones((2, 9)), np.ones((7, 7)), 1, 2)
    assert conv2d(np.ones((2, 9)), np.ones((7, 7)), 1, 3).shape == (2, 9)


def test_oversized_result_is_rejected_before_allocation():
    for image, padding, limit in [
        ([[1]], 2**13, 28),
        ([[0] * 10**5] * 10**5, 0, 28),
        (np.ones((1, 1)), 2**16, 33),
        (np.broadcast_to(1, (10**6, 10**6)), 0, 33),
    ]:
        with pytest.raises(ValueError, match=rf"2\*\*{limit} elements"):
            conv2d(image, [[1]], 1, padding)
    with pytest.raises(ValueError, match=r"2\*\*28 elements"):
        pad([[1]], 10**6)


def test_pad_and_output_shape_reject_invalid_arguments():
    with pytest.raises(ValueError, match="pass kernel_shape"):
        pad([[1]], "same")
    with pytest.raises(TypeError, match=r"image_shape is 2\.5"):
        output_shape((2.5, 4), (1, 1))
    with pytest.raises(ValueError, match="larger than the padded image"):
        output_shape((2, 2), (3, 3))


@pytest.mark.parametrize(
    ("count", "error"), [(0, ValueError), (1.5, TypeError), (2.0, TypeError), (True, TypeError), ("2", TypeError)]
)
def test_thread_limit_validates_its_count_when_called(count, error):
    with pytest.raises(error, match=f"^thread_limit is {count!r}.*give an integer"):
        thread_limit(count)


@pytest.mark.needs("ml_dtypes")
@pytest.mark.parametrize("dtype_name", ["float8_e5m2", "float8_e4m3fn", "bfloat16", "int4"])
def test_extension_dtypes_are_rejected(dtype_name):
    import ml_dtypes

    array = np.ones((2, 2), getattr(ml_dtypes, dtype_name))
    for name, call in [
        ("image", lambda: conv2d(array, [[1]])),
        ("image", lambda: conv2d(da.from_array(array), [[1]])),
        ("image", lambda: pad(array, 1)),
        ("kernel", lambda: conv2d(np.ones((2, 2)), array)),
        ("x", lambda: conv_layer(array[None], [[[[1]]]])),
    ]:
        with pytest.raises(TypeError, match=f"^{name} has dtype {dtype_name}.*astype"):
            call()


@pytest.mark.needs("astropy")
def test_astropy_objects_are_rejected_only_if_elements_are_masked():
    from astropy.nddata import CCDData
    from astropy.utils.masked import Masked

    values = np.array([[1.0, -9999]])
    for create_masked in (Masked, lambda values, mask: CCDData(values, mask=mask, unit="adu")):
        with pytest.raises(ValueError, match="masked elements"):
            conv2d(create_masked(values, mask=values < 0), [[1]])
        assert conv2d(create_masked(values, mask=values > 5), [[1]]).tolist() == [[1, -9999]]
