"""Loading ONNX files: weights, dynamic sizes, node names and invalid files."""

import numpy as np
import pytest
from onnx_models import build_model, save_model
from plan_command import run_plan

from ringjump_lit.stacks import plan

pytestmark = pytest.mark.needs("onnx")


def test_embedded_weights_are_not_loaded(tmp_path):
    from ringjump_lit.planner.onnx.loading import load_model

    onnx_model = build_model("p = Pad (x, n) y = Conv (p, w)", w=np.ones((9999, 1, 5, 3)), n=[0, 0, 1, 0] * 2)
    path = save_model(tmp_path, onnx_model)
    assert load_model(path, None).ByteSize() < 1000
    assert plan(path).last.size == (7, 7)


def test_external_weight_files_are_not_required(tmp_path):
    onnx_model = build_model("y = Conv (x, w)", w=np.ones((99, 1, 5, 3)))
    path = save_model(tmp_path, onnx_model, save_as_external_data=True, location="weights")
    (tmp_path / "weights").unlink()
    assert plan(path).last.size == plan(str(path)).last.size == (5, 7)


def test_dynamic_input_requires_size(tmp_path):
    path = save_model(tmp_path, build_model("y = Conv (x, w)", "n,1,h,w"))
    assert "size is required" in run_plan(path).stderr
    assert "18x28" in run_plan(path, "--size", "20x30").stdout


def test_node_names_are_escaped():
    onnx_model = build_model("y = Conv (x, w)")
    onnx_model.graph.node[0].name = "<b>\x1b[2J"
    assert "<b>\\x1b[2J" in repr(plan(onnx_model)) and "<b>" not in plan(onnx_model)._repr_html_()


def test_output_path_cannot_overwrite_the_model(tmp_path):
    path = save_model(tmp_path, build_model("y = Conv (x, w)")).rename(tmp_path / "model.png")
    before = path.read_bytes()
    assert "would replace an input" in run_plan(path, "-o", path).stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (lambda: b"", "is not an ONNX model"),
        (lambda: b"a,b\n1,2\n", "is not an ONNX model"),
        (lambda: build_model("y = Conv (x, w)").SerializeToString()[:-30], "is not an ONNX model"),
        (lambda: build_model("y = Relu (x)").SerializeToString(), "applies no spatial operator"),
        (lambda: build_model("y = Relu (x)", "1,9").SerializeToString(), "no 4-D input"),
        (lambda: build_model("y = Conv (z, w)").SerializeToString(), "z is used before it is defined"),
        (lambda: build_model("y = Conv (x, w)", "1,1,2,2").SerializeToString(), "less than the effective kernel size"),
        (None, "model.onnx: No such file"),
    ],
)
def test_invalid_model_file_gives_a_one_line_error(contents, message, tmp_path):
    if contents:
        (tmp_path / "model.onnx").write_bytes(contents())
    run = run_plan(tmp_path / "model.onnx")
    assert run.exit_code == 1 and message in run.stderr and run.stderr.count("\n") == 1
