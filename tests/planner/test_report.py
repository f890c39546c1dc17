"""A plan's table, JSON and figure."""

import json

import numpy as np
import pytest
from PIL import Image, ImageColor
from plan_command import run_plan

from ringjump_lit.figures.colors import DROPPED_WINDOW
from ringjump_lit.figures.plans import FIELD_FILL
from ringjump_lit.stacks import plan


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("resnet18", "Stride dominates: 32x32 becomes 1x1, at a total stride of 32."),
        ("k3pfull", "Padding dominates: 32x32 becomes 34x34"),
        ("k3p1", "Padding keeps the size"),
        ("k2s2 u2", "Upsampling cancels the stride:"),
        ("k3", "There is no net stride"),
        ("t2s2", "Upsampling dominates"),
        ("k3s2x1p1x2", "In height, stride dominates; in width, padding dominates"),
    ],
)
def test_report_ends_with_the_cause_of_the_size_change(text, summary):
    assert run_plan(text, "--size", 32).stdout.splitlines()[-1].startswith(summary)


def test_table_separates_dropped_data_from_dropped_padding():
    assert "  1 row of data; 1 column of padding\n" in repr(plan("k3s2p0x1", 8))


def test_json_keeps_its_keys_and_their_order():
    data = json.loads(run_plan("(k3s2p1 k3p1 | k1s2)", "--size", 8, "--json").stdout)
    assert {"layers", "unseen", "unseen_rows", "unseen_columns", "clean_sizes"} < set(data)
    assert [layer["inputs"] for layer in data["layers"]] == [[0], [1], [0], [2, 3]]
    released_keys = ["layer", "size", "total_stride", "receptive_field", "dropped_ring", "dropped_data"]
    assert list(data["layers"][0])[:6] == released_keys
    assert data["clean_sizes"] == {"rows": [7, 9], "columns": [7, 9]}


def test_figure_draws_receptive_field_and_unseen_pixels_to_scale(tmp_path):
    assert run_plan("k8s8", "--size", 20, "-o", tmp_path / "a.png").exit_code == 0
    pixels = np.array(Image.open(tmp_path / "a.png").convert("RGB")).astype(int)
    field, unseen = ((abs(pixels - ImageColor.getrgb(c)).sum(2) < 9).sum() for c in (FIELD_FILL, DROPPED_WINDOW))
    assert field / unseen == pytest.approx(8 * 8 / (20 * 20 - 16 * 16), rel=0.06)


@pytest.mark.parametrize(("text", "size"), [("t1s3", 2), ("k1s9p5", 1), ("k3", (3, 10**6)), ("k99p49 " * 300, 5)])
def test_figure_size_is_bounded_for_extreme_networks(text, size):
    result = plan(text, size)
    assert max(result.figure.still.size) < 800
    assert "<img" in result._repr_html_()
