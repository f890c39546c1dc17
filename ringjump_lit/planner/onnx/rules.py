"""One rule for each kind of operator. A rule returns the first output, or None if that has no spatial layout."""

from collections.abc import Callable
from dataclasses import replace
from math import prod

from ringjump_lit.planner.chains import Layer
from ringjump_lit.planner.formatting import format_size
from ringjump_lit.planner.graph import DependencyKind
from ringjump_lit.planner.layers import Resize
from ringjump_lit.planner.onnx import operator_types, spatial_operators
from ringjump_lit.planner.onnx.builder import GraphBuilder
from ringjump_lit.planner.onnx.layout import SpatialLayout, UnsupportedOperatorError, compute_pitch
from ringjump_lit.planner.onnx.spatial_operators import GEOMETRY_PARSERS, WEIGHT_INPUT_INDEX, WINDOW_PARSERS
from ringjump_lit.planner.onnx.tensors import Operator, TensorInfo


def _trace_window(builder: GraphBuilder, op: Operator) -> TensorInfo | None:
    if op.type in WEIGHT_INPUT_INDEX and op.inputs[WEIGHT_INPUT_INDEX[op.type]].layout:
        raise UnsupportedOperatorError(f"weight input {op.node.input[WEIGHT_INPUT_INDEX[op.type]]!r} is a feature map")
    layout, shape = op.inputs[0].get_layout(), op.inputs[0].get_shape()
    if layout.size == (1, 1) and prod(shape[2:]) > 1:  # A decoder's latent vector, reshaped to a feature map.
        builder.add_global_dependency(op, DependencyKind.FLATTEN, op.inputs)
        builder.record_nonspatial_operator(op)
        return None
    if len(shape) != 4 or layout.find_exclusive_axes(shape) != (2, 3):
        raise UnsupportedOperatorError(f"input shape {shape} is not 4-D with the image's rows and columns last")
    layer = WINDOW_PARSERS[op.type](op, layout.size)
    if op.type.endswith("Pool") and spatial_operators.is_global_pool(layer, layout.size):
        builder.add_global_dependency(op, DependencyKind.GLOBAL_POOL, op.inputs)
        return None
    source, size = builder.add_layers(op, [layer], layout.source, layout.size)
    shape = (shape[0], spatial_operators.count_output_channels(op, shape[1]), *size)
    element_type = op.outputs[0].element_type or op.inputs[0].element_type
    return TensorInfo(shape, element_type, layout=SpatialLayout.from_axes(source, shape))


def _trace_geometry(builder: GraphBuilder, op: Operator) -> TensorInfo:
    layout, shape = op.inputs[0].get_layout(), op.inputs[0].get_shape()
    # These two move pixels even if they keep the shape, so they precede the tests for an identity.
    if op.get_parameter("coordinate_transformation_mode") == "tf_crop_and_resize":
        raise UnsupportedOperatorError("coordinate_transformation_mode='tf_crop_and_resize' is unsupported")
    slices = spatial_operators.parse_slice_bounds(op) if op.type == "Slice" else {}
    negative_steps = {axis: bounds.step for axis, bounds in slices.items() if bounds.step < 0}
    if op.inputs[0].has_spatial_axis(negative_steps):
        raise UnsupportedOperatorError(f"a negative step along a spatial axis is unsupported: {negative_steps} by axis")
    if not (axes := layout.find_exclusive_axes(shape)):
        if op.type == "Slice":
            return op.inputs[0].propagate_layout(op.outputs[0])
        if op.outputs[0].get_shape() == shape and op.type != "Pad":
            return replace(op.outputs[0], layout=layout)
        raise UnsupportedOperatorError(f"the spatial axes are flattened in input shape {shape}")
    layers = [builder.retarget_resize(op, layer) for layer in GEOMETRY_PARSERS[op.type](op, shape, axes)]
    if any(isinstance(layer, Resize) and layer.size for layer in layers):
        builder.graph.is_size_independent = False
    layers = [layer for layer in layers if not (isinstance(layer, Resize) and layer.size == layout.size)]
    source, size = builder.add_layers(op, layers, layout.source, layout.size)
    spatial_sizes = dict(zip(axes, size))
    shape = tuple(spatial_sizes.get(axis, length) for axis, length in enumerate(op.outputs[0].get_shape()))
    return replace(op.outputs[0], shape=shape, layout=SpatialLayout.from_axes(source, shape, axes))


def _trace_elementwise(builder: GraphBuilder, op: Operator) -> TensorInfo:
    inputs, output = [tensor for tensor in op.data_inputs if tensor.layout], op.outputs[0]
    largest = max((tensor.get_layout() for tensor in inputs), key=lambda layout: prod(layout.size))
    full_size = [tensor for tensor in inputs if tensor.get_layout().size == largest.size]
    broadcast = [tensor for tensor in inputs if tensor.get_layout().size != largest.size]
    if mismatched := {tensor.get_layout().size for tensor in broadcast} - {(1, 1)}:
        sizes = " and ".join(map(format_size, [largest.size, *sorted(mismatched)]))
        raise UnsupportedOperatorError(f"the inputs have different spatial sizes, {sizes}")
    if output.shape is None:  # Another input may still have the exported size.
        output = TensorInfo(builder.rescale_output_shape(op, largest), inputs[0].element_type)
    layouts = [tensor.propagate_layout(output).get_layout() for tensor in full_size]
    if len(pitches := sorted({layout.pitches for layout in layouts})) > 1:
        raise UnsupportedOperatorError(f"the inputs have different spatial layouts, with element strides {pitches}")
    builder.add_global_dependency(op, DependencyKind.BROADCAST, broadcast)
    source = builder.graph.add_join([layout.source for layout in layouts], op.name)
    return replace(output, layout=layouts[0]._replace(source=source))


def _trace_concat(builder: GraphBuilder, op: Operator) -> TensorInfo | None:
    spatial = [tensor for tensor in op.inputs if tensor.layout and tensor.has_spatial_axis([op.get_parameter("axis")])]
    if not spatial:
        return _trace_elementwise(builder, op)
    if any(tensor.get_layout().find_exclusive_axes(tensor.get_shape()) for tensor in spatial):
        raise UnsupportedOperatorError(f"axis={op.get_parameter('axis')} is a spatial axis")
    builder.add_global_dependency(op, DependencyKind.FLATTEN, op.inputs)
    return None


def _trace_normalisation(builder: GraphBuilder, op: Operator) -> TensorInfo:
    if op.inputs[0].has_spatial_axis(operator_types.get_reduced_axes(op, len(op.inputs[0].get_shape()))):
        builder.add_global_dependency(op, DependencyKind.NORMALISATION, op.inputs[:1])
    return _trace_elementwise(builder, op)


def _trace_reduction(builder: GraphBuilder, op: Operator) -> TensorInfo | None:
    rank = len(op.inputs[0].get_shape())
    axes = [axis % rank for axis in operator_types.get_reduced_axes(op, rank)]
    if op.inputs[0].has_spatial_axis(axes) or op.type.startswith("Global"):
        builder.add_global_dependency(op, DependencyKind.GLOBAL_POOL, op.inputs)
        return None
    removed = [] if op.get_parameter("keepdims", default=1) else axes
    return op.inputs[0].propagate_layout(op.outputs[0], lambda axis: axis - sum(other < axis for other in removed))


def _trace_reshape(builder: GraphBuilder, op: Operator) -> TensorInfo:
    layout, input_shape = op.inputs[0].get_layout(), op.inputs[0].get_shape()
    shape = builder.rescale_output_shape(op, layout) or op.outputs[0].get_shape()
    if prod(shape) != prod(input_shape):
        raise UnsupportedOperatorError(f"shape {shape} does not fit a feature map of {format_size(layout.size)}")
    layout = layout.partition_blocks(shape)
    axes = layout.find_axes(shape)
    if layout.block_size != (1, 1):
        # Once each block lies along a single channel axis, this is a window whose kernel and stride are the block.
        channel_axes = [axis for axis, size in enumerate(shape) if axis not in (0, *axes.values()) and size > 1]
        if len(channel_axes) == 1 and prod(shape[axis] for axis in set(axes.values())) == prod(layout.size):
            size = layout.size[0] * layout.block_size[0], layout.size[1] * layout.block_size[1]
            source, _ = builder.add_layers(op, [Layer(layout.block_size, layout.block_size)], layout.source, size)
            layout = layout._replace(source=source, block_size=(1, 1))
    elif len(set(axes.values())) == 2 and layout.pitches != tuple(compute_pitch(shape, axis) for axis in axes.values()):
        raise UnsupportedOperatorError(f"shape {shape} interleaves channels with a spatial axis")
    return TensorInfo(shape, op.inputs[0].element_type, layout=layout)


def _trace_transpose(builder: GraphBuilder, op: Operator) -> TensorInfo:
    permutation = op.get_parameter("perm") or range(len(op.inputs[0].get_shape()))[::-1]
    return op.inputs[0].propagate_layout(op.outputs[0], permutation.index)


def _trace_gather(builder: GraphBuilder, op: Operator) -> TensorInfo:
    gather_axis = op.get_parameter("axis", default=0) % len(op.inputs[0].get_shape())
    if op.inputs[1].layout or op.inputs[0].has_spatial_axis([gather_axis]):
        raise UnsupportedOperatorError(f"axis={gather_axis} is a spatial axis, or the indices are a feature map")
    shift = len(op.inputs[1].get_shape()) - 1
    return op.inputs[0].propagate_layout(op.outputs[0], lambda axis: axis + shift if axis > gather_axis else axis)


def _trace_matmul(builder: GraphBuilder, op: Operator) -> TensorInfo | None:
    """A product sums along one axis of each factor. Attention keeps the layout of its queries."""
    factors = op.inputs[0], op.inputs[3 if op.type == "QLinearMatMul" else 1]
    axes = (-2 if op.get_parameter("transA") else -1), (-1 if op.get_parameter("transB") else -2)
    kept = [tensor for tensor, axis in zip(factors, axes) if tensor.layout and not tensor.has_spatial_axis([axis])]
    if len(kept) == 2 and not (kept[0].has_spatial_axis([-2]) or kept[1].has_spatial_axis([-1])):
        return _trace_elementwise(builder, op)  # A separate matrix product for each pixel.
    kind = DependencyKind.ATTENTION if all(tensor.is_image_dependent for tensor in factors) else DependencyKind.FLATTEN
    builder.add_global_dependency(op, kind, [tensor for tensor in factors if not (kept and tensor is kept[0])])
    if kept and op.get_parameter("transA"):
        raise UnsupportedOperatorError(f"transA={op.get_parameter('transA')} is unsupported for a feature map")
    if kept and any(tensor.layout for tensor in op.inputs[2:]):
        raise UnsupportedOperatorError(f"one of the inputs {op.node.input[2:]} is a feature map")
    return kept[0].propagate_layout(op.outputs[0]) if kept else None


def _trace_attention(builder: GraphBuilder, op: Operator) -> TensorInfo | None:
    queries, *other_inputs = op.inputs
    builder.add_global_dependency(op, DependencyKind.ATTENTION, other_inputs)
    return queries.propagate_layout(op.outputs[0]) if queries.layout else None


RULES: dict[str, Callable[[GraphBuilder, Operator], TensorInfo | None]] = {
    **dict.fromkeys(WINDOW_PARSERS, _trace_window),
    **dict.fromkeys(GEOMETRY_PARSERS, _trace_geometry),
    **dict.fromkeys(operator_types.ELEMENTWISE, _trace_elementwise),
    **dict.fromkeys(operator_types.NORMALISING, _trace_normalisation),
    **dict.fromkeys(operator_types.REDUCING, _trace_reduction),
    **dict.fromkeys(operator_types.RESHAPING, _trace_reshape),
    **dict.fromkeys(["MatMul", "MatMulInteger", "QLinearMatMul", "Gemm"], _trace_matmul),
    "Attention": _trace_attention,
    "Concat": _trace_concat,
    "Transpose": _trace_transpose,
    "Gather": _trace_gather,
}
