"""Colour scales, in the photo view and in the PNG output of `ringjump conv`."""

import numpy as np
import pytest
from click.testing import CliRunner
from figure_parsing import extract_texts
from PIL import Image

from ringjump_lit import kernels, show_photo
from ringjump_lit.cli import main
from ringjump_lit.files.colormap import apply_colormap, compute_full_scale
from ringjump_lit.samples import photograph


def compute_colors(*values):
    row = np.array([values])
    return np.asarray(apply_colormap(row, compute_full_scale(row)))[0].tolist()


def convolve_photograph(directory, *options):
    """Return the pixels of the PNG that `ringjump conv` writes for the sample photograph."""
    Image.fromarray(photograph()).save(directory / "in.png")
    command = ["conv", f"{directory}/in.png", "-p", "same", "-o", f"{directory}/out.png", *options]
    assert CliRunner().invoke(main, command).exit_code == 0
    return np.asarray(Image.open(directory / "out.png"), float)


def test_non_negative_values_are_grey_and_nan_is_magenta():
    assert compute_colors(0, 4, np.nan) == [[0, 0, 0], [255, 255, 255], [255, 0, 255]]


def test_signed_values_use_diverging_palette_without_overflow():
    negative, zero, positive = compute_colors(-1e308, 0, 1e308)
    assert negative[2] > negative[0]
    assert zero == [255, 255, 255]
    assert positive[0] > positive[2]


def test_unit_sum_kernel_keeps_image_scale(tmp_path):
    sharpened = convolve_photograph(tmp_path, "-k", "sharpen")
    assert np.ptp(sharpened, axis=2).max() == 0 and np.abs(sharpened[..., 0] - photograph()).mean() < 20
    assert extract_texts(show_photo(photograph(), kernels.named("sharpen")))[-1] == "black 0, white 255"


def test_default_scale_ignores_outliers_and_scale_option_overrides_it(tmp_path):
    def measure_saturation(*options):
        return np.ptp(convolve_photograph(tmp_path, "-k", "laplace", *options), axis=2).mean()

    assert measure_saturation() > 2 * measure_saturation("--scale", "full")
    assert measure_saturation("--scale", "-9,99") == 0


def test_descending_scale_raises():
    with pytest.raises(ValueError, match="low < high"):
        show_photo([[1]], [[1]], scale=(2, 1))
