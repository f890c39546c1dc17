"""The photo view and `show_pictures`, and the fidelity of their bitmaps."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from figure_parsing import extract_texts, find_svg_elements
from PIL import Image

from ringjump_lit import show, show_coverage, show_photo, show_pictures
from ringjump_lit.figures.canvas import MARGIN_PX, PIXEL_RATIO
from ringjump_lit.figures.grids import TITLE_HEIGHT_PX

KERNEL = [[1, 0], [0, 2]]


def test_large_and_color_images_use_photo_view():
    assert "beside its 49 by 49" in repr(show(np.ones((50, 50)), KERNEL))
    assert "beside its 2 by 3" in repr(show_photo(np.ones((3, 3, 4)), KERNEL, channel_axis=0))


def decode_pixels(file_bytes):
    return np.asarray(Image.open(io.BytesIO(file_bytes)).convert("RGB"), int)


def crop_first_panel(file_bytes, size):
    """Return the top-left `size` pixels of a photo view's first panel."""
    left, top = MARGIN_PX * PIXEL_RATIO, (MARGIN_PX + TITLE_HEIGHT_PX) * PIXEL_RATIO
    return decode_pixels(file_bytes)[top : top + size, left : left + size]


# Each of two panels is 680 pixels wide, so this image is not resampled.
GRADIENT = np.tile(np.arange(680) * 256 // 680, (680, 1)).astype(np.uint8)


@pytest.mark.parametrize("output_format", [".png", ".gif", ".html", "notebook"])
def test_photo_view_keeps_all_256_grey_levels(output_format):
    figure = show_photo(GRADIENT, [[1]])
    if output_format == "notebook":
        file_bytes = figure._repr_mimebundle_()[0]["image/png"]
    elif output_format == ".html":
        file_bytes = base64.b64decode(re.search(rb'base64,([^"]+)', figure.as_bytes(".html"))[1])
    else:
        file_bytes = figure.as_bytes(output_format)
    np.testing.assert_array_equal(crop_first_panel(file_bytes, 680), np.dstack([GRADIENT] * 3))


def test_gif_of_more_than_256_colors_has_no_false_contours():
    color_image = np.dstack([GRADIENT, GRADIENT.T, GRADIENT])
    error = crop_first_panel(show_photo(color_image, [[1]], channel_axis=2).as_bytes(".gif"), 680) - color_image
    # A band of one colour has a bias, which dithering averages out.
    assert np.abs(error.reshape(85, 8, 85, 8, 3).mean(axis=(1, 3))).mean() < 1


def test_png_of_a_drawing_is_lossless():
    figure = show_coverage((20, 20), 9)
    np.testing.assert_array_equal(decode_pixels(figure.as_bytes(".png")), figure.still.as_image())


def test_saved_outputs_of_chapter_4_are_not_quantized():
    cells = json.loads((Path(__file__).parents[2] / "nbs/04_photographs.ipynb").read_text("utf-8"))["cells"]
    (cell,) = (cell for cell in cells if "show_photo(photo, blur" in "".join(cell["source"]))
    pixels = crop_first_panel(base64.b64decode("".join(cell["outputs"][0]["data"]["image/png"])), 680)
    assert len(np.unique(pixels)) > 240


@pytest.mark.parametrize(
    ("pictures", "error", "message"),
    [
        ({}, ValueError, "pictures is empty"),
        ([[1, 2]], TypeError, "pictures is .*give a dict"),
        (np.eye(2), TypeError, "pictures is .*give a dict"),
        (None, TypeError, "pictures is None"),
        ({"a": [[1]], "b": [1, 2]}, ValueError, r"pictures\['b'\] has shape \(2,\)"),
        ({"a": [[]]}, ValueError, r"has shape \(1, 0\)"),
        ({"a": np.ones((3, 5, 5))}, ValueError, r"has shape \(3, 5, 5\)"),
        ({"a": np.ones((2, 2, 3, 3))}, ValueError, r"has shape \(2, 2, 3, 3\)"),
        ({"a": [[1, 2], [3]]}, ValueError, r"pictures\['a'\] is ragged"),
        ({"a": "photo.png"}, TypeError, r"pictures\['a'\] is 'photo.png'"),
    ],
)
def test_show_pictures_rejects_invalid_input(pictures, error, message):
    with pytest.raises(error, match=f"(?s){message}"):
        show_pictures(pictures)


def test_show_pictures_accepts_numeric_titles_rgb_and_many_pictures():
    figure = show_pictures({index: np.ones((2, 2, 3)) for index in range(40)})
    assert [image.get("width") for image in find_svg_elements(figure, "image")] == ["64"] * 40
    assert figure.description.endswith("38; 39.")


@pytest.mark.parametrize(("stride", "padding"), [(4, 0), (1, 2)])
def test_image_and_output_panels_have_equal_width(stride, padding):
    figure = show_photo(np.eye(128), [[1]], stride, padding)
    assert [image.get("width") for image in find_svg_elements(figure, "image")] == ["340", "340"]


def test_photo_view_applies_dilation_and_border():
    figure = show_photo(np.ones((9, 9)), np.ones((3, 3)), 1, 1, dilation=3, border="edge")
    assert "5 by 5 output, computed with stride 1, padding 1, dilation 3, border" in repr(figure)
    assert extract_texts(show(np.ones((30, 30)), np.ones((2, 2)), 30, 1, border="edge"))[-1] == "black 0, white 4"


def test_large_and_color_transposed_convolutions_use_photo_view():
    figure = show(np.ones((3, 4, 5), np.uint8), np.ones((2, 2)), 2, transposed=True, channel_axis=0)
    assert "4 by 5 image beside its 8 by 10 output" in repr(figure)
    assert extract_texts(figure)[-1] == "black 0, white 255"
    assert "beside its 26 by 26" in repr(show(np.eye(13), KERNEL, 2, transposed=True))
