"""Tracing an image through an ONNX graph, one operator at a time."""

from collections.abc import Iterator
from dataclasses import replace

import onnx

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.planner.formatting import Pair
from ringjump_lit.planner.graph import LayerGraph
from ringjump_lit.planner.onnx.builder import GraphBuilder
from ringjump_lit.planner.onnx.channels import has_distinct_channels, is_channel_selection
from ringjump_lit.planner.onnx.layout import SpatialLayout, UnsupportedOperatorError
from ringjump_lit.planner.onnx.loading import ImageInputs, find_image_inputs, get_declared_shape, load_model
from ringjump_lit.planner.onnx.operator_types import RESHAPING
from ringjump_lit.planner.onnx.rules import RULES
from ringjump_lit.planner.onnx.tensors import STANDARD_DOMAINS, Operator, TensorInfo, parse_initializer


def _find_captured_names(node: onnx.NodeProto) -> Iterator[str]:
    """Yield the tensor names that the subgraphs of an If or a Loop use."""
    for subgraph in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
        yield from (value.name for value in subgraph.output)
        for inner_node in subgraph.node:
            yield from (*inner_node.input, *_find_captured_names(inner_node))


def _find_live_nodes(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """Return the nodes on which an output of `graph` depends."""
    live_names, nodes = {value.name for value in graph.output}, []
    for node in reversed(graph.node):
        if live_names.intersection(filter(None, node.output)):
            live_names.update(node.input, _find_captured_names(node))
            nodes.append(node)
    return nodes[::-1]


def _build_input_tensors(graph: onnx.GraphProto, image: ImageInputs, size: Pair) -> dict[str, TensorInfo]:
    tensors = {}
    for value in graph.input:
        spatial_sizes = dict(zip(image.axes, size)) if value.name in image.names else {}
        shape = tuple(spatial_sizes.get(axis, length or 1) for axis, length in enumerate(get_declared_shape(value)))
        layout = SpatialLayout.from_axes(0, shape, image.axes) if spatial_sizes else None
        tensors[value.name] = TensorInfo(shape, value.type.tensor_type.elem_type, layout=layout)
    tensors |= {proto.name: parse_initializer(proto) for proto in graph.initializer}
    for proto in graph.sparse_initializer:
        tensors[proto.values.name] = TensorInfo(tuple(proto.dims), proto.values.data_type)
    return tensors


def _get_tensor(builder: GraphBuilder, name: str) -> TensorInfo:
    if name not in builder.tensors:
        raise ValueError(f"invalid model: tensor {escape_unprintable(str(name))} is used before it is defined")
    return builder.tensors[name]


def _apply_rule(builder: GraphBuilder, op: Operator, sources: frozenset[int]) -> list[TensorInfo]:
    if op.type in ("Shape", "Size") or not any(tensor.is_image_dependent for tensor in op.data_inputs):
        return op.outputs
    nonspatial = [replace(tensor, global_sources=sources) for tensor in op.outputs]
    if not any(tensor.layout for tensor in op.data_inputs):
        builder.record_nonspatial_operator(op)
        return nonspatial
    block_sizes = [tensor.get_layout().block_size for tensor in op.data_inputs if tensor.is_partitioned]
    if block_sizes and op.type not in {*RESHAPING, "Transpose"}:
        raise UnsupportedOperatorError(f"the input feature map is partitioned into blocks of size {block_sizes[0]}")
    if op.type == "Split":
        return [op.inputs[0].propagate_layout(output) for output in op.outputs]
    if op.type not in RULES:
        raise UnsupportedOperatorError(f"the planner has no rule for operator type {op.type!r}")
    return [RULES[op.type](builder, op) or nonspatial[0], *nonspatial[1:]]


def _track_channels(builder: GraphBuilder, op: Operator, output: TensorInfo, first_new_index: int) -> TensorInfo:
    """Return `output` with its channel flags, and flag the nodes of `op`, which start at `first_new_index`."""
    if not output.layout:
        return output
    nodes, is_selection = builder.graph.nodes, is_channel_selection(op, output)
    if is_selection and op.name not in builder.graph.channel_selections[-1:]:
        builder.graph.channel_selections.append(op.name)
    is_upper_bound = is_selection or any(tensor.is_upper_bound for tensor in op.inputs)
    nodes[first_new_index:] = [node._replace(is_upper_bound=is_upper_bound) for node in nodes[first_new_index:]]
    is_distinct = has_distinct_channels(op, output, builder.batch_size)
    return replace(output, has_distinct_channels=is_distinct, is_upper_bound=is_upper_bound)


def _trace_operator(builder: GraphBuilder, op: Operator) -> list[TensorInfo]:
    """Return the outputs of `op`. If it is unsupported, record the reason, and end the graph at its inputs."""
    sources = frozenset[int]().union(*(tensor.sources for tensor in op.inputs))
    if not any(tensor.is_untraced for tensor in op.inputs):
        node_count = len(builder.graph.nodes)
        try:
            return [_track_channels(builder, op, output, node_count) for output in _apply_rule(builder, op, sources)]
        except UnsupportedOperatorError as error:
            reason = str(error)
        except ValueError, TypeError, LookupError, AttributeError, ArithmeticError:
            reason = "the attributes or inputs are not valid ONNX"
        builder.graph.unsupported_operators.append(f"{op.type} at {op.name}: {reason}")
    builder.graph.outputs += sources
    return [TensorInfo(is_untraced=True)] * len(op.node.output)


def _trace_model(model: onnx.ModelProto, image: ImageInputs, size: Pair, exported: GraphBuilder | None) -> GraphBuilder:
    """Trace `model` at `size`. `exported` is a trace at its declared input size, if that differs."""
    opset = max((entry.version for entry in model.opset_import if entry.domain in STANDARD_DOMAINS), default=1)
    tensors = _build_input_tensors(model.graph, image, size)
    builder = GraphBuilder(tensors, exported.tensors if exported else {}, tensors[image.names[0]].get_shape()[0])
    tensors[""] = TensorInfo()  # An omitted optional input.
    # The shapes that a model declares are valid only at its declared input size.
    declared = [*model.graph.value_info, *model.graph.output] if size == image.size else []
    declared_shapes = {value.name: get_declared_shape(value) for value in declared}
    for node in _find_live_nodes(model.graph):
        names = [*node.input, *(name for name in _find_captured_names(node) if name in tensors)]
        inputs = [_get_tensor(builder, name) for name in names]
        outputs = _trace_operator(builder, Operator(node, inputs, opset, declared_shapes.get(node.output[0], ())))
        tensors.update({name: tensor for name, tensor in zip(node.output, outputs) if name})
    for value in model.graph.output:
        output = _get_tensor(builder, value.name)
        builder.graph.outputs += output.sources
        if output.is_partitioned:
            builder.graph.unsupported_operators.append(f"output {value.name}: the tensor is partitioned into blocks")
    builder.graph.prune_nodes()
    return builder


def read_model(source: object, size: Pair | None, example_input: object) -> tuple[LayerGraph, Pair]:
    """Return the graph of the model `source`, and the size of its input."""
    model = load_model(source, size, example_input)
    image = find_image_inputs(model.graph)
    if (size := size or image.size) is None:
        raise ValueError("size is required for a model with a dynamic input size; give one, such as --size 224")
    exported = _trace_model(model, image, image.size, None) if image.size and image.size != size else None
    graph = _trace_model(model, image, size, exported).graph
    graph.exported_size = image.size if exported else None
    if not any(graph.outputs):
        cause = f" before unsupported operator {graph.unsupported_operators[0]}" if graph.unsupported_operators else ""
        raise ValueError(f"the model applies no spatial operator to its image{escape_unprintable(cause)}")
    return graph, size
