"""A plan says that its receptive field is an upper bound wherever ONNX Runtime shows a smaller one."""

import numpy as np
import pytest
from onnx_models import build_model, run_onnxruntime

from ringjump_lit.stacks import plan

pytestmark = pytest.mark.needs("onnx", "onnxruntime")

SIZE = 24
# Channel 0 has a receptive field of 3, and channel 1 of 9.
CONCAT = "a = Conv <pads=[1,1,1,1]> (x, w) b = Conv <pads=[4,4,4,4]> (x, w9) c = Concat <axis=1> (a, b) "
SPLIT = "p, q = Split <axis=1, num_outputs=2> ({}) y = Conv (p, w5)"
CHANNELS_LAST = "t = Transpose <perm=[0,2,3,1]> (c) m = MatMul (t, matrix) d = Transpose <perm=[0,3,1,2]> (m) "
CONSTANTS = {
    "w5": np.ones((1, 1, 5, 5)),
    "w9": np.ones((1, 1, 9, 9)),
    "dense": np.ones((2, 2, 1, 1)),
    "depthwise": np.ones((2, 1, 1, 1)),
    "matrix": np.ones((2, 2)),
    "zero": [0],
    "one": [1],
    "two": [2],
    "end": [SIZE],
}


def measure_field_height(onnx_model):
    """Return the longest range of input rows on which one output row depends."""
    images = np.eye(SIZE, dtype=np.float32).repeat(SIZE, axis=1).reshape(SIZE, 1, 1, SIZE, SIZE)
    dependencies = np.array([run_onnxruntime(onnx_model, image).any(axis=(0, 1, 3)) for image in images])
    return max(np.ptp(np.flatnonzero(rows)) + 1 for rows in dependencies.T)


@pytest.mark.parametrize(
    ("body", "is_upper_bound"),
    [
        (CONCAT + SPLIT.format("c"), True),
        (CONCAT + "p = Slice (c, zero, one, one) y = Conv (p, w5)", True),
        (CONCAT + "r = Relu (c) p = Gather <axis=1> (r, zero) y = Conv (p, w5)", True),
        (CONCAT + "d = Conv <group=2> (c, depthwise) " + SPLIT.format("d"), True),
        (CONCAT + "d = ConvTranspose <group=2> (c, depthwise) " + SPLIT.format("d"), True),
        (CONCAT.replace("axis=1", "axis=0") + "d = Conv (c, w) p = Slice (d, zero, one, zero) y = Conv (p, w)", True),
        ("s = SpaceToDepth <blocksize=2> (x) p = Slice (s, zero, one, one) y = Conv (p, w)", True),
        ("s = SpaceToDepth <blocksize=2> (x) y = DepthToSpace <blocksize=2> (s)", True),
        (CONCAT + "y = Conv (c, dense)", False),
        (CONCAT + "d = Conv (c, dense) " + SPLIT.format("d"), False),
        (CONCAT + "d = ConvTranspose (c, dense) " + SPLIT.format("d"), False),
        (CONCAT + CHANNELS_LAST + SPLIT.format("d"), False),
        (CONCAT + "p = Slice (c, one, end, two) y = Conv (p, dense)", False),
        ("a = Conv (x, w) c = Concat <axis=1> (a, a) " + SPLIT.format("c"), False),
    ],
)
def test_receptive_field_is_exact_or_flagged_as_an_upper_bound(body, is_upper_bound):
    onnx_model = build_model(body, f"1,1,{SIZE},{SIZE}", **CONSTANTS)
    result, measured = plan(onnx_model), measure_field_height(onnx_model)
    planned = result.last.receptive_field[0]
    assert not result.unfollowed
    assert planned > measured if is_upper_bound else planned == measured
    assert result.last.receptive_field_is_upper_bound == is_upper_bound
    assert ("upper bound" in repr(result)) == ("upper bound" in result.figure.as_html()) == is_upper_bound


def test_only_layers_after_the_split_are_flagged(tmp_path):
    result = plan(build_model(CONCAT + SPLIT.format("c"), f"1,1,{SIZE},{SIZE}", **CONSTANTS))
    data = result.as_json()
    assert [layer["receptive_field_is_upper_bound"] for layer in data["layers"]] == [False, False, False, True]
    assert data["channel_selections"] == ["p"]
    assert repr(result).count("at most") == 1 and "at most 13x13" in repr(result)
    result.figure.save(tmp_path / "plan.svg")
    assert "centre output, at most</text>" in (tmp_path / "plan.svg").read_text("utf-8")
