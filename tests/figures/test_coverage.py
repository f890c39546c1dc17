"""The counts that `show_coverage` draws."""

import numpy as np
import pytest
from figure_parsing import extract_texts
from reference import compute_transposed_reference

from ringjump_lit import show_coverage


def test_coverage_counts_reads_per_pixel():
    assert extract_texts(show_coverage((1, 8), (1, 3), 2))[1:9] == list("11212110")
    assert extract_texts(show_coverage((1, 7), (1, 2), 2, dilation=3))[1:8] == list("1011010")


def test_large_coverage_excerpt_has_exact_counts_and_dropped_column():
    assert "".join(extract_texts(show_coverage((1, 512), (1, 3), 2))[1:15]) == "1121…2121…2110"


def test_large_coverage_description_has_count_range():
    assert "1 to 49 times" in repr(show_coverage((300, 500), 7))
    assert "1 to 4 products" in repr(show_coverage((300, 500), 3, 2, transposed=True))


@pytest.mark.parametrize(
    ("stride", "padding", "output_padding", "dilation"),
    [(2, ((1, 0), (0, 2)), 1, 1), (3, ((0, 0), (1, 1)), 2, 2), (1, ((2, 1), (0, 0)), 2, 3)],
)
def test_transposed_product_counts_match_reference(stride, padding, output_padding, dilation):
    figure = show_coverage(
        (3, 4), 3, stride, padding, dilation=dilation, transposed=True, output_padding=output_padding
    )
    x, weight = np.ones((1, 1, 3, 4)), np.ones((1, 1, 3, 3))
    expected = compute_transposed_reference(
        x, weight, None, [stride] * 2, padding, [output_padding] * 2, [dilation] * 2, 1
    )
    assert [int(text) for text in extract_texts(figure) if text.isdecimal()] == expected.ravel().tolist()
