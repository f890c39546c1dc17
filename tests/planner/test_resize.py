"""Resizing in the planner, against PyTorch, ONNX's shape inference and ONNX Runtime."""

from itertools import product

import numpy as np
import pytest
from onnx_models import build_model, run_onnxruntime

from ringjump_lit.stacks import Resize, plan

SCALES = [*(n / 20 for n in range(3, 60, 2)), 0.3, 0.5, 0.6, 0.7, 0.9, 1.1, 2.3, 1 / 3, 2 / 3, 0.33333, 0.99999]
SIZES = [9, 10, 20, 33, 60, 90, 100, 170]


def infer_output_size(onnx_model):
    import onnx

    output = onnx.shape_inference.infer_shapes(onnx_model).graph.output[0]
    return tuple(dim.dim_value for dim in output.type.tensor_type.shape.dim[2:])


@pytest.mark.needs("torch")
def test_notation_output_sizes_match_pytorch():
    import torch

    for scale, size in product(SCALES, SIZES):
        image = torch.empty(1, 1, size, 10)
        assert plan(Resize(scale), (size, 10)).last.size == torch.nn.Upsample(None, scale)(image).shape[2:], scale
    assert plan("u0.7", 90).last.size == (62, 62)


@pytest.mark.slow
@pytest.mark.needs("torch", "onnxscript")
@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
def test_module_output_sizes_match_pytorch(mode):
    import torch

    class Pyramid(torch.nn.Module):
        def forward(self, x):
            # The pool shows that the size holds inside the graph, and not only for an output.
            resized = [torch.nn.functional.interpolate(x, None, scale, mode) for scale in SCALES]
            return [torch.nn.functional.max_pool2d(level, 2, 1) for level in resized]

    result = plan(Pyramid(), (90, 100))
    expected = [level.shape[2:] for level in Pyramid()(torch.empty(1, 1, 90, 100))]
    assert [result.layers[index - 1].size for index in result.graph.outputs] == expected


@pytest.mark.needs("onnx")
@pytest.mark.parametrize(("opset", "inputs"), [(10, "x, s"), (19, "x, , s")])
def test_file_output_sizes_match_shape_inference(opset, inputs):
    for scale, size in product(SCALES, SIZES):
        resize = build_model(f'y = Resize <mode="linear"> ({inputs})', f"1,1,{size},10", opset, s=[1, 1, scale, scale])
        assert plan(resize).last.size == infer_output_size(resize), (scale, size)


@pytest.mark.needs("onnx")
def test_declared_size_applies_only_within_rounding_and_at_the_exported_size():
    resize = build_model("y = Resize (x, , s)", "1,1,10,10", s=[1, 1, 0.7, 0.7])
    for length in (1, 1, 7, 7):
        resize.graph.output[0].type.tensor_type.shape.dim.add(dim_value=length)
    assert plan(resize).last.size == infer_output_size(resize) == (7, 7)
    undeclared = infer_output_size(build_model("y = Resize (x, , s)", "1,1,10,20", s=[1, 1, 0.7, 0.7]))
    assert plan(resize, (10, 20)).last.size == undeclared
    resize.graph.output[0].type.tensor_type.shape.dim[2].dim_value = 9
    assert plan(resize).last.size[0] == undeclared[0]


@pytest.mark.needs("onnx", "onnxruntime")
def test_opset_10_nearest_downsampling_matches_onnxruntime_or_is_unsupported():
    compared = set()
    for scale, size, scale_x in product([scale for scale in SCALES if scale < 1], SIZES, (0.75, 1.5)):
        # The pool after the Resize makes the rounding visible on an upsampled axis too.
        body = "a = Conv (x, one) r = Resize (a, s) y = MaxPool <kernel_shape=[1,1], strides=[1,4]> (r)"
        resize = build_model(body, f"1,1,{size},8", 10, s=[1, 1, scale, scale_x], one=np.ones((1, 1, 1, 1)))
        result = plan(resize)
        if result.unfollowed:
            assert "opset 10 is unsupported" in result.unfollowed[0]
            continue
        indices = np.arange(size * 8, dtype=np.float32).reshape(1, 1, size, 8)
        selected = run_onnxruntime(resize, indices)[0, 0]
        assert result.last.size == selected.shape
        assert np.array_equal(result.unseen_mask(), ~np.isin(indices[0, 0], selected)), (scale, size)
        compared.add((scale, size))
    assert set(product((0.25, 0.5, 0.75), SIZES)) < compared


@pytest.mark.needs("onnx")
@pytest.mark.parametrize(
    "resize",
    [
        "y = Resize {} (a, roi, , same)",
        "y = Resize {} (a, roi, ones)",
        "y = Resize {} (a, roi, , larger)",
        "t = Reshape (a, tokens) y = Resize {} (t, roi, , tokens)",
    ],
)
def test_tf_crop_and_resize_is_reported_as_unsupported(resize):
    constants = {"roi": [0, 0, 0, 0, 1, 1, 0.5, 0.5], "ones": [1.0] * 4, "tokens": [1, 1, 1, 49]}
    constants |= {"same": [1, 1, 7, 7], "larger": [1, 1, 9, 9]}
    body = "a = Conv (x, w) " + resize.format('<coordinate_transformation_mode="tf_crop_and_resize">')
    (reason,) = plan(build_model(body, **constants)).unfollowed
    assert "'tf_crop_and_resize' is unsupported" in reason
