"""ONNX models for the planner's tests, and ONNX Runtime as their reference."""

import io
import warnings

import numpy as np

from ringjump_lit.stacks import plan


def build_model(body, shape="1,1,9,9", opset=19, **constants):
    """Parse `body`, in ONNX's text format, as a graph from `x` to `y`. `w` is a 3×3 kernel."""
    import onnx.parser

    header = f'<ir_version: 10, opset_import: ["" : {opset}, "mine" : 1]>'
    model = onnx.parser.parse_model(f"{header} g (float[{shape}] x) => (float[] y) {{ {body} }}")
    for name, value in ({"w": np.ones((1, 1, 3, 3))} | constants).items():
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


def save_model(directory, model, **options):
    import onnx

    onnx.save(model, directory / "model.onnx", **options)
    return directory / "model.onnx"


def run_onnxruntime(model, images):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": images})[0]


def assert_matches_onnxruntime(model, size):
    """Compare the plan with the impulse response of each pixel, run as one batch."""
    outputs = run_onnxruntime(model, np.eye(size[0] * size[1], dtype=np.float32).reshape(-1, 1, *size))
    result, seen = plan(model, size), (abs(outputs) > 1e-5).any(axis=(1, 2, 3)).reshape(size)
    assert result.last.size == outputs.shape[2:]
    assert np.array_equal(result.unseen_mask(), ~seen)


def export_module(module, size, channels=1, **options):
    """Export `module` with PyTorch's TorchScript exporter, which is much faster than the default."""
    import onnx
    import torch

    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        image = torch.ones(1, channels, *size)
        torch.onnx.export(module, (image,), file, dynamo=False, input_names=["x"], **options)
    return onnx.load_from_string(file.getvalue())
