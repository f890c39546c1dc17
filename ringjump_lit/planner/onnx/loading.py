"""Loading an ONNX model from a file or from PyTorch, and finding its image inputs."""

import os
import sys
from mmap import ACCESS_READ, mmap
from typing import NamedTuple

import onnx
from google.protobuf.message import DecodeError

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.core.validation import Shape
from ringjump_lit.planner.formatting import Pair
from ringjump_lit.planner.onnx.inlining import inline_functions
from ringjump_lit.planner.onnx.protobuf import strip_weights
from ringjump_lit.planner.onnx.spatial_operators import WINDOW_PARSERS

MAX_FILE_BYTES = 2**31  # Protobuf's limit.


def _load_file(path: str) -> onnx.ModelProto:
    cause = "no graph output or no opset"
    try:
        with open(path, "rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
            model = onnx.load_from_string(strip_weights(data, 0, min(len(data), MAX_FILE_BYTES)))
        if model.graph.output and model.opset_import:
            return model
    except OSError as error:
        raise type(error)(f"cannot read {escape_unprintable(path)}: {error.strerror}") from None
    except (DecodeError, ValueError) as error:
        cause = str(error)
    is_checkpoint = path.lower().endswith((".pt", ".pth", ".ckpt", ".safetensors", ".bin"))
    advice = "export the module with torch.onnx.export" if is_checkpoint else "give a complete .onnx file"
    raise ValueError(f"{escape_unprintable(path)} is not an ONNX model ({cause}); {advice}")


def load_model(source: object, size: Pair | None, example_input: object = None) -> onnx.ModelProto:
    """Return the model of `source`: a path, an ONNX model or a PyTorch module. External weights are not read."""
    if isinstance(source, str | os.PathLike):
        model = _load_file(os.fspath(source))
    elif not isinstance(model := getattr(source, "model_proto", source), onnx.ModelProto):
        if not ((torch := sys.modules.get("torch")) and isinstance(source, torch.nn.Module)):
            raise TypeError(f"layers is a {type(source).__name__}; give a PyTorch module or an ONNX model")
        from ringjump_lit.planner.onnx.torch_export import export_module

        model = export_module(source, size, example_input)
    return inline_functions(model) if model.functions else model


def get_declared_shape(value: onnx.ValueInfoProto) -> Shape:
    """Return the shape of `value`, with 0 for each dynamic axis."""
    return tuple(max(dim.dim_value, 0) for dim in value.type.tensor_type.shape.dim)


class ImageInputs(NamedTuple):
    """The model's inputs that share one pixel grid, such as a photograph and its mask."""

    names: list[str]
    axes: Pair
    size: Pair | None  # None if a spatial axis is dynamic.


def find_image_inputs(graph: onnx.GraphProto) -> ImageInputs:
    """Return the first 4-D input and those of the same size. Its first window operator determines the spatial axes."""
    weight_names = {tensor.name for tensor in graph.initializer}
    inputs = {value.name: get_declared_shape(value) for value in graph.input if value.name not in weight_names}
    shapes = {name: shape for name, shape in inputs.items() if len(shape) == 4}
    if not shapes:
        ranks = [f"{escape_unprintable(str(name))} is {len(shape)}-D" for name, shape in inputs.items()]
        raise ValueError(f"the model has no 4-D input for a batch of images; {', '.join(ranks[:3])}")
    name, shape = next(iter(shapes.items()))
    permutations = {name: [0, 1, 2, 3]}
    axes = (1, 2) if 0 < shape[3] <= 4 and not 0 < shape[1] <= 4 else (2, 3)
    for node in graph.node:
        if permutation := next((permutations[name] for name in node.input if name in permutations), None):
            if node.op_type in WINDOW_PARSERS:
                axes = permutation[2], permutation[3]
                break
            if node.op_type == "Transpose":
                order = next((list(item.ints) for item in node.attribute if item.name == "perm"), [3, 2, 1, 0])
                permutation = [permutation[axis] for axis in order] if sorted(order) == [0, 1, 2, 3] else permutation
            permutations |= dict.fromkeys(node.output if node.op_type != "Shape" else [], permutation)
    axis_y, axis_x = sorted(axes)
    size = shape[axis_y], shape[axis_x]
    names = [name for name, other in shapes.items() if (other[axis_y], other[axis_x]) == size]
    return ImageInputs(names, (axis_y, axis_x), size if all(size) else None)
