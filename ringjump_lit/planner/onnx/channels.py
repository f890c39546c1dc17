"""Detecting where a plan is only a bound, because it has one receptive field for all channels of a tensor."""

from math import prod

from ringjump_lit.planner.onnx.spatial_operators import GEOMETRY_PARSERS, WEIGHT_INPUT_INDEX, get_weight_shape
from ringjump_lit.planner.onnx.tensors import Operator, TensorInfo

_SELECTING_OPERATORS = {"Split", "Gather", "DepthToSpace", *GEOMETRY_PARSERS}


def _count_values_per_pixel(tensor: TensorInfo) -> int:
    """Return the batch size times the channel count of a feature map, in any layout; 0 for another tensor."""
    return prod(tensor.shape) // prod(tensor.layout.size) if tensor.layout and tensor.shape else 0


def _count_summed_channels(op: Operator) -> int:
    """Return how many channels of its first input `op` sums into each output element."""
    shape = op.inputs[0].shape or (1,)
    if op.type == "ConvTranspose":
        return get_weight_shape(op)[0] // max(int(op.get_parameter("group", default=1)), 1)
    if op.type in WEIGHT_INPUT_INDEX:
        return get_weight_shape(op)[1]
    return shape[-1] if op.type in ("MatMul", "Gemm") else 0


def has_distinct_channels(op: Operator, output: TensorInfo, batch_size: int) -> bool:
    """Return whether the channels of `output`, a feature map made by `op`, may depend on different pixels."""
    sources = {tensor.layout.source if tensor.layout else None for tensor in op.inputs}
    if op.type == "Concat" and len(sources) > 1:
        return True
    if op.type in ("SpaceToDepth", "Reshape", "Flatten") and output.layout and output.layout.source not in sources:
        return True
    first, *others = op.inputs
    is_dense = _count_summed_channels(op) * batch_size == _count_values_per_pixel(first)
    return any(tensor.has_distinct_channels for tensor in (others if is_dense else op.inputs))


def is_channel_selection(op: Operator, output: TensorInfo) -> bool:
    """Return whether each pixel of `output` keeps only some of several channels that depend on different pixels."""
    return (
        op.type in _SELECTING_OPERATORS
        and op.inputs[0].has_distinct_channels
        and _count_values_per_pixel(output) < _count_values_per_pixel(op.inputs[0])
    )
