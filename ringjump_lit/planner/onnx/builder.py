"""The state of one pass over a model: the graph so far, and the tensors at the planned and the exported size."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import prod

from ringjump_lit.core.validation import Shape, parse_padding
from ringjump_lit.planner.chains import Layer
from ringjump_lit.planner.formatting import Pair, format_size
from ringjump_lit.planner.graph import DependencyKind, GlobalDependency, LayerGraph, Node
from ringjump_lit.planner.layers import Resize, SpatialOperator
from ringjump_lit.planner.onnx.layout import SpatialLayout, UnsupportedOperatorError
from ringjump_lit.planner.onnx.spatial_operators import WINDOW_PARSERS
from ringjump_lit.planner.onnx.tensors import Operator, TensorInfo
from ringjump_lit.planner.shape_inference import DIMENSION_NAMES, find_size_error


@dataclass
class GraphBuilder:
    tensors: dict[str, TensorInfo]
    exported_tensors: dict[str, TensorInfo]  # At the model's declared input size; empty if that is the planned size.
    batch_size: int
    graph: LayerGraph = field(default_factory=LayerGraph)

    def add_layers(self, op: Operator, layers: list[SpatialOperator], source: int, size: Pair) -> tuple[int, Pair]:
        """Apply `layers` to the feature map `source`, of `size`, and return the index and the size of their output."""
        for layer in layers:
            rows, columns = axes = [layer.build_axis(direction, size[direction]) for direction in (0, 1)]
            if message := next(filter(None, map(find_size_error, axes, DIMENSION_NAMES)), None):
                raise UnsupportedOperatorError(message)
            source = self.graph.add_node(self._fuse_padding(Node(layer, (source,), op.name)))
            size = rows.output_size, columns.output_size
        if any(tensor.is_size_derived for tensor in op.inputs) or op.get_parameter("auto_pad") == "SAME_LOWER":
            self.graph.is_size_independent = False
        return source, size

    def _fuse_padding(self, node: Node) -> Node:
        """Merge a preceding Pad into the padding of `node`, so that its dropped elements do not count as data."""
        previous = self.graph.nodes[node.sources[0] - 1] if node.sources[0] else None
        match previous and previous.layer, node.layer:
            case Layer(kernel=1, stride=1) as pad, Layer(ceil_mode=False, border="zeros") as layer if previous:
                if layer.padding == "same":
                    return node
                inner, outer = parse_padding(pad.padding), parse_padding(layer.padding)
                if pad.border == "zeros" or not any(map(any, outer)):
                    padding = [tuple(map(sum, zip(*pairs))) for pairs in zip(inner, outer)]
                    return Node(layer._replace(padding=padding, border=pad.border), previous.sources, node.name)
        return node

    def add_global_dependency(self, op: Operator, kind: DependencyKind, tensors: Iterable[TensorInfo]) -> None:
        sources = dict.fromkeys(tensor.layout.source for tensor in tensors if tensor.layout)
        self.graph.global_dependencies += [GlobalDependency(op.name, kind, source) for source in sources]

    def record_nonspatial_operator(self, op: Operator) -> None:
        """Record a window or attention operator whose inputs depend on the image, but have no spatial layout."""
        shape = op.inputs[0].shape
        if op.type in WINDOW_PARSERS and (shape is None or prod(shape[2:]) > 1):
            self.graph.unplanned_operators.append(op.name)
        elif op.type in ("MatMul", "Attention") and all(tensor.is_image_dependent for tensor in op.inputs[:2]):
            self.graph.global_dependencies.append(GlobalDependency(op.name, DependencyKind.ATTENTION, None))

    def rescale_output_shape(self, op: Operator, layout: SpatialLayout) -> Shape | None:
        """Return the output shape that the exporter, which writes sizes as constants, would write for `layout`."""
        exported = self.exported_tensors.get(op.node.output[0])
        if not (exported and exported.layout and exported.shape):
            return None
        shape = list(exported.shape)
        for direction, axis in exported.layout.find_axes(exported.shape).items():
            block_ratio = max(exported.layout.block_size[direction] // layout.block_size[direction], 1)
            shape[axis] = shape[axis] // exported.layout.size[direction] * (layout.size[direction] // block_ratio)
        return tuple(shape)

    def _get_exported_size(self, name: str) -> Pair | None:
        tensor = self.exported_tensors.get(name)
        return tensor.layout.size if tensor and tensor.layout else None

    def retarget_resize(self, op: Operator, layer: SpatialOperator) -> SpatialOperator:
        """If `layer` was exported with the size of an earlier feature map, give it that feature map's planned size."""
        if not (isinstance(layer, Resize) and layer.size and layer.size == self._get_exported_size(op.node.output[0])):
            return layer
        matches = (tensor for name, tensor in self.tensors.items() if self._get_exported_size(name) == layer.size)
        sizes = {tensor.layout.size for tensor in matches if tensor.layout}
        if len(sizes) != 1:
            raise UnsupportedOperatorError(f"the output size is fixed at {format_size(layer.size)}")
        return layer._replace(size=sizes.pop())
