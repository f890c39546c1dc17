"""Tracing ONNX operators, against ONNX Runtime's outputs and known values."""

import json
from itertools import product

import numpy as np
import pytest
from onnx_models import assert_matches_onnxruntime, build_model, save_model
from plan_command import run_plan

from ringjump_lit.stacks import plan

pytestmark = pytest.mark.needs("onnx")

ATTENTION = """a = Conv (x, w) t = Reshape (a, tokens) q = Transpose <perm=[0,2,1]> (t)
    s = MatMul (q, t) p = Softmax (s) v = MatMul (p, q) r = Add (v, q)
    u = Transpose <perm=[0,2,1]> (r) m = Reshape (u, plane) y = Conv (m, w)"""


GRIDS = ["half_pixel", "pytorch_half_pixel", "half_pixel_symmetric", "align_corners", "asymmetric"]
INTERPOLATIONS = [f'nearest_mode="{mode}"' for mode in ("floor", "ceil", "round_prefer_ceil")]
INTERPOLATIONS += ['mode="nearest"', 'mode="linear"', 'mode="cubic"', 'mode="linear", antialias=1']


@pytest.mark.needs("onnxruntime")
@pytest.mark.parametrize(("grid", "interpolation"), list(product(GRIDS, INTERPOLATIONS)))
def test_resize_modes_match_onnxruntime(grid, interpolation):
    # The stride after the Resize keeps so few outputs that the taps of each are distinguishable.
    body = f"""r = Resize <{interpolation}, coordinate_transformation_mode="{grid}"> (x, , s)
        y = MaxPool <kernel_shape=[1,1], strides=[2,11]> (r)"""
    assert_matches_onnxruntime(build_model(body, "n,1,17,9", s=[1, 1, 0.25, 2.0]), (17, 9))


@pytest.mark.needs("onnxruntime")
@pytest.mark.parametrize(
    "body",
    [
        'y = Conv <auto_pad="SAME_UPPER", strides=[4,3], dilations=[1,1]> (x, w)',
        'y = Conv <auto_pad="SAME_LOWER", strides=[4,4]> (x, w)',
        'y = Conv <auto_pad="VALID", strides=[4,3]> (x, w)',
        "y = Conv <pads=[2,0,0,1], strides=[2,3], dilations=[2,1]> (x, w)",
        "y = MaxPool <kernel_shape=[2,2], strides=[3,4], dilations=[3,1], ceil_mode=1> (x)",
        *(
            f"""t = ConvTranspose <{attributes}, strides=[2,2]> (x, w)
            y = MaxPool <kernel_shape=[1,1], strides=[5,5]> (t)"""
            for attributes in ('auto_pad="SAME_UPPER"', 'auto_pad="SAME_LOWER"', "output_shape=[20,24]")
        ),
        'p = Pad <mode="wrap"> (x, pads) y = Conv <strides=[5,5]> (p, w)',
        'p = Pad <mode="reflect"> (x, pads) y = Conv <strides=[5,5], pads=[1,1,1,1]> (p, w)',
        "p = Pad (x, negative_pads) y = Conv <strides=[4,4]> (p, w)",
        "y = Slice (x, starts, ends, axes, steps)",
    ],
)
def test_padding_and_cropping_match_onnxruntime(body):
    constants = {"pads": [0, 0, 2, 0, 0, 0, 1, 3], "negative_pads": [0, 0, -1, 2, 0, 0, 1, -3]}
    constants |= {"starts": [-7, 1], "ends": [2**62, -2], "axes": [-1, 2], "steps": [2, 3]}
    assert_matches_onnxruntime(build_model(body, "n,1,10,13", **constants), (10, 13))


def test_pad_is_fused_into_the_next_convolution():
    onnx_model = build_model("p = Pad (x, n) y = Conv <strides=[2,2]> (p, w)", n=[0, 0, 0, 0, 0, 0, 1, 1])
    (layer,) = plan(onnx_model).layers
    assert (layer.layer, layer.dropped_ring, layer.dropped_data) == ("k3s2p0+1", (1, 1), (0, 0))


def test_space_to_depth_and_depth_to_space_scale_the_size():
    body = "a = SpaceToDepth <blocksize=3> (x) y = DepthToSpace <blocksize=3> (a)"
    assert [layer.size for layer in plan(build_model(body)).layers] == [(3, 3), (9, 9)]


@pytest.mark.parametrize(("size", "output_size"), [(None, (3, 2)), ((12, 20), (6, 5))])
def test_patchifying_reshape_becomes_a_strided_layer(size, output_size):
    body = """r = Reshape (x, blocks) t = Transpose <perm=[0,2,4,3,5,1]> (r)
        p = Reshape (t, tokens) y = MatMul (p, m)"""
    constants = {"blocks": [1, 3, 3, 2, 2, 4], "tokens": [1, 6, 24], "m": np.ones((24, 5))}
    result = plan(build_model(body, "1,3,6,8", **constants), size)
    assert [(layer.layer, layer.size) for layer in result.layers] == [("k2x4s2x4p0", output_size)]
    assert not (result.mixing or result.unfollowed)


def test_constant_resize_targets_are_rescaled_with_their_feature_maps():
    body = """a = Conv <strides=[2,2]> (x, w) g = GlobalAveragePool (a) e = Resize (g, , , small)
        c = Concat <axis=1> (a, e) y = Resize (c, , , large)"""
    result = plan(build_model(body, small=[1, 1, 4, 4], large=[1, 2, 9, 9]), (21, 31))
    assert [layer.size for layer in result.layers] == [(10, 15), (21, 31)]
    assert "exported for 9x9" in repr(result) and "assumed to match" in repr(result)
    fixed = plan(build_model(body, small=[1, 1, 4, 4], large=[1, 2, 7, 7]), (21, 31))
    assert fixed.unfollowed == ["Resize at y: the output size is fixed at 7x7"]


def test_corrupt_model_gives_a_plan_or_a_one_line_error(tmp_path):
    original = build_model(ATTENTION, tokens=[1, 1, 49], plane=[1, 1, 7, 7]).SerializeToString()
    generator, exit_codes = np.random.default_rng(0), set()
    for _ in range(200):
        corrupt = bytearray(original)
        corrupt[generator.integers(len(original))] = generator.choice([0, 1, 2, 7, 200])
        (tmp_path / "model.onnx").write_bytes(corrupt)
        run = run_plan(tmp_path / "model.onnx")
        assert run.stderr.count("\n") == run.exit_code, run.exception
        exit_codes.add(run.exit_code)
    assert exit_codes == {0, 1}


def test_channels_last_input_is_detected():
    body = """a = Transpose <perm=[0,3,1,2]> (x) b = Conv (a, w)
        c = Transpose <perm=[0,2,3,1]> (b) d = Pad (c, pads) e = MatMul (d, m) y = Softmax (e)"""
    result = plan(build_model(body, "n,3,20,1", pads=[0, 1, 0, 0, 0, 1, 0, 0], m=np.ones((1, 5))))
    assert (result.size, result.last.size, result.mixing) == ((3, 20), (3, 18), [])


SQUEEZE_AND_EXCITATION = """a = Conv <strides=[2,2]> (x, w) g = GlobalAveragePool (a) s = Sigmoid (g)
    e = Mul (a, s) y = Conv <strides=[2,2]> (e, w)"""


def test_tracing_continues_after_squeeze_and_excitation():
    result = plan(build_model(SQUEEZE_AND_EXCITATION))
    assert [layer.receptive_field for layer in result.layers] == [(3, 3), (7, 7)]
    assert (result.unseen_pixels, result.unseen_pixels_with_mixing) == (9 * 9 - 7 * 7, 0)
    assert "Global dependency through global pooling, at node g" in repr(result)


@pytest.mark.parametrize(("size", "output_size"), [(None, (5, 5)), ((12, 20), (8, 16))])
def test_tracing_continues_after_attention_at_any_input_size(size, output_size):
    result = plan(build_model(ATTENTION, tokens=[1, 1, 49], plane=[1, 1, 7, 7]), size)
    assert (result.last.size, result.last.receptive_field) == (output_size, (5, 5))
    assert {dependency.kind for dependency in result.mixing} == {"attention"}


@pytest.mark.parametrize(
    ("tail", "kind"),
    [
        ("f = Flatten (a) y = Gemm (f, m)", "a flatten"),
        ("f = Flatten (a) y = Concat <axis=1> (f, row)", "a flatten"),
        ("y = ReduceMean (a, axes)", "a global pool"),
        ("y = AveragePool <kernel_shape=[99,99], strides=[99,99], ceil_mode=1> (a)", "a global pool"),
        ("y = InstanceNormalization (a, one, one)", "a normalisation"),
        ("y = Softmax (a)", "a normalisation"),
        ("y = Softmax <axis=1> (a)", None),
        ("y = ArgMax <axis=1, keepdims=0> (a)", None),
    ],
)
def test_global_dependency_is_reported_and_leaves_unseen_rows_unchanged(tail, kind):
    constants = {"m": np.ones((4, 3)), "row": [[1.0]], "axes": [2, 3], "one": [1.0]}
    result = plan(build_model(f"a = Conv <strides=[4,4]> (x, w) {tail}", **constants))
    assert [dependency.kind for dependency in result.mixing] == ([kind] if kind else [])
    assert (result.unseen_rows, result.unfollowed) == ([3, 7, 8], [])


def test_convolution_after_flatten_is_reported_as_unplanned():
    body = "a = Conv (x, w) f = Flatten (a) g = Gemm (f, m) r = Reshape (g, s) y = Conv (r, w)"
    result = plan(build_model(body, m=np.ones((49, 16)), s=[1, 1, 4, 4]))
    assert len(result.layers) == 1 and "Not planned, as the input has no spatial layout: y" in repr(result)


def test_resize_is_retargeted_when_exported_target_equals_planned_input_size():
    body = "a = Conv <strides=[2,2], pads=[1,1,1,1]> (x, w) y = Resize (a, , , to)"
    assert plan(build_model(body, "1,1,8,8", to=[1, 1, 8, 8]), 16).last.size == (16, 16)


def test_unseen_rows_account_for_every_model_output():
    onnx_model = build_model("y = Conv <strides=[4,4]> (x, w) z = Conv <strides=[6,6]> (x, w) d = Conv (x, w)")
    onnx_model.graph.output.add(name="z")
    assert (len(plan(onnx_model).layers), plan(onnx_model).unseen_rows) == (2, [3])


@pytest.mark.parametrize(
    ("operators", "message"),
    [
        ("b = mine.Relu (a)", "mine.Relu at b"),
        ("b = GridSample (a, a)", "GridSample at b"),
        ("b = Concat <axis=2> (a, a)", "Concat at b"),
        ("b = Gather <axis=3> (a, two)", "Gather at b"),
        ("t = Transpose <perm=[0,1,3,2]> (a) b = Add (a, t)", "Add at b"),
        ("r = Reshape (a, blocks) b = Softmax (r)", "Softmax at b: the input feature map is partitioned"),
        (
            "s = Split <num_outputs=1> (a) b = Add (s, x)",
            "Add at b: the inputs have different spatial sizes, 10x10 and 8x8",
        ),
        ("b = ConvTranspose <output_padding=[5,5]> (a, w)", "ConvTranspose at b"),
        ("b = Slice (a, last, first, width, last)", "Slice at b: a negative step"),
        (
            "t = Reshape (a, tokens) f = Slice (t, last, first, last, last) b = Reshape (f, plane)",
            "Slice at f: a negative step",
        ),
        ("b = Conv <strides=[0,0]> (a, w)", "Conv at b"),
        (
            "b = If (yes) <then_branch = t () => (float[] r) {r = Relu (a)}, "
            "else_branch = e () => (float[] n) {n = Neg (a)}>",
            "If at b",
        ),
    ],
)
def test_unsupported_operator_is_reported_by_name(operators, message, tmp_path):
    constants = {"two": [0, 1], "blocks": [1, 2, 4, 2, 4], "yes": True}
    constants |= {"tokens": [1, 1, 64], "plane": [1, 1, 8, 8], "last": [-1], "first": [-999], "width": [3]}
    onnx_model = build_model(f"a = Conv (x, w) {operators} y = Conv (b, w)", "1,1,10,10", **constants)
    run = run_plan(save_model(tmp_path, onnx_model), "--json")
    assert run.exit_code == 1 and f"unsupported operator {message}" in run.stderr
    data = json.loads(run.stdout)
    assert len(data["layers"]) == len(data["unfollowed"]) == 1
