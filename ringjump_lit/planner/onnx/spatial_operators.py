"""Parsing ONNX's spatial operators as layers of the planner."""

from collections.abc import Callable

from ringjump_lit.core.validation import Shape
from ringjump_lit.planner.chains import Layer
from ringjump_lit.planner.formatting import Pair
from ringjump_lit.planner.layers import Crop, SpatialOperator, Transposed
from ringjump_lit.planner.onnx.layout import UnsupportedOperatorError
from ringjump_lit.planner.onnx.resizing import parse_resize
from ringjump_lit.planner.onnx.tensors import Operator
from ringjump_lit.reference.geometry import compute_effective_size, resolve_named_padding

WEIGHT_INPUT_INDEX = {"Conv": 1, "ConvInteger": 1, "QLinearConv": 3, "ConvTranspose": 1}
_BORDER_BY_PAD_MODE = {"constant": "zeros", "reflect": "reflect", "edge": "edge", "wrap": "wrap"}


def get_weight_shape(op: Operator) -> Shape:
    if (shape := op.inputs[WEIGHT_INPUT_INDEX[op.type]].shape) is None:
        raise UnsupportedOperatorError(f"weight {op.node.input[WEIGHT_INPUT_INDEX[op.type]]!r} has no known shape")
    return shape


def _parse_geometry(op: Operator) -> tuple[Shape, Shape, tuple[Pair, Pair], Shape]:
    """Return the kernel, the stride, the padding and the dilation."""
    kernel = tuple(op.get_parameter("kernel_shape") or get_weight_shape(op)[2:])
    top, left, bottom, right = op.get_parameter("pads", default=[0] * 4)
    stride, dilation = (tuple(op.get_parameter(name, default=(1, 1))) for name in ("strides", "dilations"))
    return kernel, stride, ((top, bottom), (left, right)), dilation


def _parse_conv_or_pool(op: Operator, size: Pair) -> Layer:
    kernel, stride, padding, dilation = _parse_geometry(op)
    match op.get_parameter("auto_pad"):
        case "SAME_UPPER":
            return Layer(kernel, stride, "same", dilation)
        case "SAME_LOWER":
            axes = zip(size, map(compute_effective_size, kernel, dilation), stride)
            return Layer(kernel, stride, [resolve_named_padding("same", *axis)[::-1] for axis in axes], dilation)
        case "VALID":
            return Layer(kernel, stride, 0, dilation)
    return Layer(kernel, stride, padding, dilation, bool(op.get_parameter("ceil_mode")))


def _parse_conv_transpose(op: Operator, size: Pair) -> Transposed:
    kernel, stride, padding, dilation = _parse_geometry(op)
    layer = Transposed(kernel, stride, padding, dilation, op.get_parameter("output_padding", default=0))
    auto_pad, output_shape = op.get_parameter("auto_pad", default=""), op.get_parameter("output_shape")
    if not (output_shape or auto_pad.startswith("SAME")):
        return layer
    pads, output_pads = [], []
    for direction, output_size in enumerate(output_shape[-2:] if output_shape else map(int.__mul__, size, stride)):
        uncropped = layer._replace(padding=0).build_axis(direction, size[direction])
        total_padding = max(uncropped.output_size - output_size, 0)
        pad_before = total_padding // 2 if auto_pad == "SAME_UPPER" else total_padding - total_padding // 2
        pads.append((pad_before, total_padding - pad_before))
        output_pads.append(max(output_size - uncropped.output_size, 0) + uncropped.output_padding)
    return layer._replace(padding=pads, output_padding=output_pads)


def _parse_pixel_shuffle(op: Operator, size: Pair) -> SpatialOperator:
    block_size = op.get_parameter("blocksize")
    return Layer(block_size, block_size) if op.type == "SpaceToDepth" else Transposed(block_size, block_size)


# Window operators apply to axes 2 and 3 of a 4-D tensor.
WINDOW_PARSERS: dict[str, Callable[[Operator, Pair], SpatialOperator]] = {
    **dict.fromkeys(["Conv", "ConvInteger", "QLinearConv", "MaxPool", "AveragePool", "LpPool"], _parse_conv_or_pool),
    **dict.fromkeys(["SpaceToDepth", "DepthToSpace"], _parse_pixel_shuffle),
    "ConvTranspose": _parse_conv_transpose,
}


def count_output_channels(op: Operator, input_channel_count: int) -> int:
    if op.type == "ConvTranspose":
        return int(get_weight_shape(op)[1] * op.get_parameter("group", default=1))
    if op.type in WEIGHT_INPUT_INDEX:
        return get_weight_shape(op)[0]
    block_area = int(op.get_parameter("blocksize", default=1)) ** 2
    return input_channel_count * block_area if op.type == "SpaceToDepth" else input_channel_count // block_area


def is_global_pool(pool: SpatialOperator, size: Pair) -> bool:
    """Return whether `pool` has a kernel far larger than `size`, which ceiling mode evaluates once."""
    if not (isinstance(pool, Layer) and pool.ceil_mode):
        return False
    axes = [pool._replace(ceil_mode=False).build_axis(direction, size[direction]) for direction in (0, 1)]
    return all(axis.dilation == 1 and axis.effective_kernel_size > 2 * axis.padded_size for axis in axes)


def _parse_pad(op: Operator, shape: Shape, axes: Pair) -> list[SpatialOperator]:
    pads, border = op.get_parameter("pads", 1), _BORDER_BY_PAD_MODE[op.get_parameter("mode", default="constant")]
    by_axis = op.index_by_axis(zip(pads, pads[len(pads) // 2 :]), 3)
    padding, crop = ([[max(sign * pad, 0) for pad in by_axis.get(axis, (0, 0))] for axis in axes] for sign in (1, -1))
    layers: list[SpatialOperator] = [Crop(crop)] if any(map(any, crop)) else []
    return [*layers, Layer(1, 1, padding, border=border)] if any(map(any, padding)) else layers


def parse_slice_bounds(op: Operator) -> dict[int, slice]:
    """Return the slice that a Slice operator applies to each axis that it names."""
    starts, ends = op.get_parameter("starts", 1), op.get_parameter("ends", 2)
    return op.index_by_axis(map(slice, starts, ends, op.get_parameter("steps", 4) or [1] * len(starts)), 3)


def _parse_slice(op: Operator, shape: Shape, axes: Pair) -> list[SpatialOperator]:
    slices = parse_slice_bounds(op)
    kept = {axis: range(shape[axis])[slices.get(axis, slice(None))] for axis in axes}
    if all(len(kept[axis]) == shape[axis] for axis in axes):
        return []
    edges = [(kept[axis].start, shape[axis] - kept[axis].stop) for axis in axes]
    return [Crop(edges, [kept[axis].step for axis in axes])]


# Geometry operators apply to any axes. They give no layer if they leave the spatial axes unchanged.
GEOMETRY_PARSERS = {"Pad": _parse_pad, "Slice": _parse_slice, "Resize": parse_resize, "Upsample": parse_resize}
