"""What is known of tensors and operators without running the model: shapes, and the values of small constants."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from ringjump_lit.core.validation import Shape
from ringjump_lit.planner.onnx.layout import SpatialLayout, UnsupportedOperatorError
from ringjump_lit.reference.types import NumericArray

STANDARD_DOMAINS = ("", "ai.onnx")
MAX_CONSTANT_ELEMENTS = 64  # Enough for sizes, pads and scales. A larger tensor is a weight, whose values are unused.
# Operators that are random, or whose cost depends on a kernel, a padding or a sampling ratio.
_UNFOLDED_NAME_PARTS = ("Random", "Conv", "Pool", "Col2Im", "RoiAlign")


@dataclass(frozen=True)
class TensorInfo:
    shape: Shape | None = None
    element_type: int = 0
    value: NumericArray | None = None
    is_size_derived: bool = False  # `value` is computed from the size of a feature map.
    layout: SpatialLayout | None = None  # Set for a feature map.
    global_sources: frozenset[int] | None = None  # For a tensor with no layout, the feature maps that it depends on.
    is_untraced: bool = False  # It depends on an unsupported operator.
    has_distinct_channels: bool = False  # Its channels may depend on different pixels.
    is_upper_bound: bool = False  # It may depend on fewer pixels than the feature map in `layout` does.

    @property
    def is_image_dependent(self) -> bool:
        return self.layout is not None or self.global_sources is not None

    @property
    def is_partitioned(self) -> bool:
        return self.layout is not None and self.layout.block_size != (1, 1)

    @property
    def sources(self) -> frozenset[int]:
        """The last feature maps on the paths from the input to this tensor."""
        return frozenset([self.layout.source]) if self.layout else self.global_sources or frozenset()

    def get_shape(self) -> Shape:
        if self.shape is None:
            raise UnsupportedOperatorError("the input shapes are incompatible or unknown")
        return self.shape

    def get_layout(self) -> SpatialLayout:
        if self.layout is None:
            raise UnsupportedOperatorError(f"the data input, of shape {self.shape}, is not a feature map")
        return self.layout

    def has_spatial_axis(self, axes: Iterable[int]) -> bool:
        """Return whether any of `axes` contains this feature map's rows or columns."""
        layout, shape = self.get_layout(), self.get_shape()
        return not {axis % len(shape) for axis in axes}.isdisjoint(layout.find_axes(shape).values())

    def propagate_layout(self, output: TensorInfo, map_axis: Callable[[int], int] | None = None) -> TensorInfo:
        """Return `output` with this feature map's layout. Without `map_axis`, their trailing axes are aligned."""
        layout, shape, new_shape = self.get_layout(), self.get_shape(), output.get_shape()
        map_axis = map_axis or (lambda axis: axis + len(new_shape) - len(shape))
        return replace(output, layout=layout.move_axes(shape, new_shape, map_axis))


def parse_initializer(proto: onnx.TensorProto) -> TensorInfo:
    value = None
    if prod(proto.dims) <= MAX_CONSTANT_ELEMENTS and proto.data_location != proto.EXTERNAL:
        with suppress(ValueError, TypeError, KeyError):  # A corrupt value is an error only if it is used.
            value = numpy_helper.to_array(proto)
    return TensorInfo(tuple(proto.dims), proto.data_type, value)


class Operator:
    """An ONNX node with its inputs. `declared_shape` is that of its first output, if the model records one."""

    def __init__(self, node: onnx.NodeProto, inputs: list[TensorInfo], opset: int, declared_shape: Shape) -> None:
        self.node, self.inputs, self.opset, self.declared_shape = node, inputs, opset, declared_shape
        self.type = str(node.op_type) if node.domain in STANDARD_DOMAINS else f"{node.domain}.{node.op_type}"
        self._inputs_by_name = {name: tensor for name, tensor in zip(node.input, inputs) if name}
        self.data_inputs = inputs[:1] if self.type == "CastLike" else inputs

    @cached_property
    def attributes(self) -> dict[str, Any]:
        """The node's attributes by name. Like `outputs`, this is lazy, so that its errors can name the operator."""
        return {item.name: helper.get_attribute_value(item) for item in self.node.attribute if not item.ref_attr_name}

    @property
    def name(self) -> str:
        """The path of the PyTorch module that it came from, if the exporter recorded one; else the node's name."""
        weight_name = str(self.node.input[1]) if "Conv" in self.type and self.node.input[1:] else ""
        if weight_name.endswith(".weight"):
            return weight_name.removesuffix(".weight")
        for entry in self.node.metadata_props:
            if entry.key == "pkg.torch.onnx.name_scopes":
                scopes = str(entry.value).strip("[]").replace("'", "").split(", ")
                return str(next(filter(None, scopes[-2::-1]), scopes[-1]))
        name = str(self.node.name or next(iter(self.node.output), ""))
        if not name.startswith("/"):
            return name
        *modules, leaf = name[1:].split("/")
        # A container's name is repeated in those of its members.
        kept = [parent for parent, child in zip(modules, [*modules[1:], ""]) if not child.startswith(f"{parent}.")]
        return ".".join(kept) or leaf

    def get_parameter(self, name: str, input_index: int | None = None, default: Any = None) -> Any:
        """Return the attribute `name`, or else the constant at `input_index` that replaces it in later opsets."""
        if name in self.attributes:
            value = self.attributes[name]
            return value.decode(errors="replace") if isinstance(value, bytes) else value
        if input_index is None or not any(self.node.input[input_index : input_index + 1]):
            return default
        if (value := self.inputs[input_index].value) is None:
            raise UnsupportedOperatorError(f"input {name!r} is data-dependent, or is stored outside this file")
        return value.tolist()

    def index_by_axis[Value](self, values: Iterable[Value], axes_index: int | None = None) -> dict[int, Value]:
        """Return `values` keyed by the operator's `axes`, which default to all axes of its first input."""
        rank = len(self.inputs[0].shape or ())
        return dict(zip((axis % rank for axis in self.get_parameter("axes", axes_index) or range(rank)), values))

    def _infer_outputs(self) -> list[TensorInfo]:
        inputs = self._inputs_by_name.items()
        types = {name: helper.make_tensor_type_proto(tensor.element_type, tensor.shape) for name, tensor in inputs}
        values = {name: numpy_helper.from_array(tensor.value) for name, tensor in inputs if tensor.value is not None}
        schema, opsets = onnx.defs.get_schema(self.type, self.opset), [helper.make_opsetid("", self.opset)]
        inferred = onnx.shape_inference.infer_node_outputs(schema, self.node, types, values, None, opsets)
        outputs = []
        for name in self.node.output:
            proto = inferred.get(name, onnx.TypeProto()).tensor_type
            is_known = proto.HasField("shape") and all(dim.HasField("dim_value") for dim in proto.shape.dim)
            shape = tuple(dim.dim_value for dim in proto.shape.dim) if is_known else None
            outputs.append(TensorInfo(shape, proto.elem_type))
        return outputs

    def _is_foldable(self, outputs: list[TensorInfo]) -> bool:
        """Return whether the operator is deterministic, and costs no more than its small constants and `outputs`."""
        return (
            all(output.shape is not None and prod(output.shape) <= MAX_CONSTANT_ELEMENTS for output in outputs)
            and all(tensor.value is not None for tensor in self._inputs_by_name.values())
            and not any(attribute.HasField("g") for attribute in self.node.attribute)
            and not any(part in self.type for part in _UNFOLDED_NAME_PARTS)
        )

    def _fold_constants(self) -> list[TensorInfo]:
        from onnx.reference import ReferenceEvaluator  # Slow to import, and many models do not need it.

        values = {name: tensor.value for name, tensor in self._inputs_by_name.items()}
        with np.errstate(all="ignore"):
            results = ReferenceEvaluator(self.node, {"": self.opset}).run(None, values)
        return [self._build_constant(np.asarray(result)) for result in results]

    def _build_constant(self, value: NumericArray, is_size_derived: bool = False) -> TensorInfo:
        is_size_derived = is_size_derived or any(tensor.is_size_derived for tensor in self.inputs)
        return TensorInfo(value.shape, helper.np_dtype_to_tensor_dtype(value.dtype), value, is_size_derived)

    @cached_property
    def outputs(self) -> list[TensorInfo]:
        """Each output's shape and value, where they can be inferred."""
        if self.type == "Constant" and isinstance(self.attributes.get("value"), onnx.TensorProto):
            return [parse_initializer(self.attributes["value"])]
        if self.type == "Identity":
            return self.inputs[:1]
        if self.type in ("Shape", "Size") and (shape := self.inputs[0].shape) is not None:
            sizes = shape[self.get_parameter("start") : self.get_parameter("end")]
            value = np.array(sizes if self.type == "Shape" else prod(shape), np.int64)
            return [self._build_constant(value, self.inputs[0].is_image_dependent)]
        try:
            outputs = self._infer_outputs()
            return self._fold_constants() if self._is_foldable(outputs) else outputs
        except Exception:  # onnx raises many exception types, and each means only that the shapes are unknown.
            return [TensorInfo()] * len(self.node.output)
