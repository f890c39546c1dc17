"""The still image, the animation and the notebook output of `show`, and the lessons' diagrams."""

import html
import io
import json
import re

import numpy as np
import pytest
from figure_parsing import extract_texts, find_svg_elements, open_gif
from PIL import Image
from reference import compute_transposed_reference

from ringjump_lit import show
from ringjump_lit.figures.colors import DROPPED_WINDOW, WINDOW_TINT
from ringjump_lit.figures.diagrams import show_row
from ringjump_lit.figures.padded_grid import build_input_grid
from ringjump_lit.reference.geometry import ConvAxis

IMAGE, KERNEL = [[1, 2, 3, 4, 99], [5, 6, 7, 8, 99]], [[1, 0], [0, 2]]


def test_static_frame_shows_values_sum_formula_and_dropped_window():
    figure = show(IMAGE, KERNEL, 2)
    texts = extract_texts(figure)
    assert " ".join(texts).startswith("image, stride 2, padding 0 1 2 3 4 99 5 6 7 8 99")
    assert texts[-3:] == ["13", "19", "1×1 + 2×0 + 5×0 + 6×2 = 13"]
    assert "Output columns: (5 + 2×0 − 2) // 2 + 1 = 2, and 1 left over" in texts
    assert DROPPED_WINDOW.encode() in figure.as_bytes(".svg")
    assert DROPPED_WINDOW.encode() not in show(IMAGE, KERNEL, 3).as_bytes(".svg")


def test_notebook_output_has_alt_text_and_no_external_resources():
    bundle, _ = show(IMAGE, KERNEL, 2, 1)._repr_mimebundle_()
    assert re.search('<img src="data:image/png;base64,[^"]+" alt="A 2 by 2 window', bundle["text/html"])
    assert "http" not in re.sub('base64,[^"]+', "", bundle["text/html"])
    assert Image.open(io.BytesIO(bundle["image/png"])).format == "PNG"


def test_player_json_has_the_keys_that_the_script_reads():
    page = show([[1, np.nan]], [[2]], (2, 3), ((0, 0), (1, 2)), transposed=True, output_padding=(1, 0)).as_html()
    keys = "inputSize", "kernelSize", "stride", "padBefore", "padAfter", "dilation", "outputPadding"
    assert json.loads(html.unescape(re.search('data-ringjump="([^"]+)"', page)[1])) == {
        "image": [["1.0", "NaN"]],
        "kernel": [["2.0"]],
        "rows": dict(zip(keys, [1, 1, 2, 0, 0, 1, 1])),
        "columns": dict(zip(keys, [2, 1, 3, 1, 2, 1, 0])),
        "border": "zeros",
        "paddingName": None,
        "transposed": True,
    }
    script = page.partition("<script>")[2]
    assert [key for key in keys if f"axis.{key}" not in script] == []


def test_gif_has_one_frame_per_output():
    assert open_gif(show(IMAGE, KERNEL, 2, 1)).n_frames == 2 * 3


def test_long_gif_accumulates_outputs_and_reports_skipped_steps():
    figure = show(np.full((24, 24), 8), np.ones((3, 3)))
    gif, dark_pixel_counts = open_gif(figure), []
    for frame_index in (0, 30, gif.n_frames - 1):
        gif.seek(frame_index)
        dark_pixel_counts.append((np.asarray(gif.convert("L"))[:, -600:] < 100).sum())
    assert dark_pixel_counts[0] < dark_pixel_counts[1] / 10 < dark_pixel_counts[2] / 20
    assert figure.skipped_steps_note == "The animation shows 48 of the 484 steps."


def test_save_rejects_unknown_suffix_and_writes_nothing(tmp_path):
    with pytest.raises(ValueError, match=r"use one of \.html"):
        show(IMAGE, KERNEL).save(tmp_path / "a.pdf")
    assert not list(tmp_path.iterdir())


def test_sum_parenthesizes_negative_factors_and_marks_rounded_terms():
    assert extract_texts(show([[-2, 3]], [[1, -4]]))[-1] == "(−2)×1 + 3×(−4) = −14"
    assert extract_texts(show([[200]], [[1 / 9]]))[-1] == "200×0.1111 ≈ 22.2222"


@pytest.mark.parametrize("stride", range(2, 12))
def test_dropped_window_is_drawn_only_with_a_remainder(stride):
    figure, has_remainder = show([[1] * 7], [[1]], stride), 6 % stride > 0
    assert ("dropped window" in extract_texts(figure)) == has_remainder
    assert (figure.as_bytes(".svg").count(DROPPED_WINDOW.encode()) > 12) == has_remainder


def test_dilated_still_shows_border_values_span_and_only_tap_terms():
    texts = extract_texts(show([[1, 2, 3, 4]], [[1, 10]], (1, 2), (0, 1), dilation=2, border="reflect"))
    assert texts[0].endswith("dilation 1 by 2, border reflect")
    assert texts[1:7] == list("212343")
    assert texts[-4] == "Output columns: span (2 − 1)×2 + 1 = 3; (4 + 2×1 − 3) // 2 + 1 = 2, and 1 left over"
    assert texts[-3:] == ["22", "42", "2×1 + 2×10 = 22"]


def test_pixel_counts_as_read_if_its_border_copy_is_read():
    axes = ConvAxis(1, 1), ConvAxis(4, 2, 4, 1, 1, 2)
    assert build_input_grid(*axes).used.tolist() == [[1, 0, 1, 0, 0, 0]]
    assert build_input_grid(*axes, "wrap").used.tolist() == [[1, 0, 1, 0, 1, 0]]


def test_show_row_highlights_only_dilated_taps():
    rectangles = find_svg_elements(show_row(7, 2, 2, dilation=3), "rect")
    *taps, _legend_swatch = (rectangle for rectangle in rectangles if rectangle.get("fill") == WINDOW_TINT)
    assert [float(tap.get("x")) / float(tap.get("width")) for tap in taps] == [0, 3, 2, 5]


def test_transposed_still_matches_reference_and_gif_has_one_frame_per_input_pixel():
    figure = show(IMAGE, KERNEL, (1, 2), transposed=True, output_padding=(0, 1), dilation=(1, 2))
    x, weight = np.array([[IMAGE]]), np.array([[KERNEL]])
    expected = (
        compute_transposed_reference(x, weight, None, (1, 2), ((0, 0), (0, 0)), (0, 1), (1, 2), 1).ravel().tolist()
    )
    formula, *outputs, sum_line = extract_texts(figure)[-len(expected) - 2 :]
    assert formula == "Output columns: span (2 − 1)×2 + 1 = 3; (5 − 1)×2 + 3 − 2×0 + 1 = 12"
    assert list(map(float, outputs)) == expected
    assert sum_line == "6×1 + 5×0 + 2×0 + 1×2 = 8"
    assert open_gif(figure).n_frames == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transposed": True, "border": "edge"}, "border is 'edge', but a transposed convolution's padding crops"),
        ({"transposed": True, "padding": "same"}, "numbers only"),
        ({"transposed": True, "padding": 2}, "crops all"),
        ({"transposed": True, "output_padding": 1}, "less than the stride"),
        ({"stride": 2, "output_padding": (0, 1)}, "only a transposed convolution"),
        ({"border": "mirror"}, "as in numpy.pad"),
    ],
)
def test_invalid_option_combinations_raise(options, message):
    with pytest.raises(ValueError, match=message):
        show(IMAGE, KERNEL, **options)
