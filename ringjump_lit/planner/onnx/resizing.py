"""ONNX's Resize and Upsample operators, as layers of the planner."""

from math import floor

import numpy as np

from ringjump_lit.core.validation import Shape
from ringjump_lit.planner.chains import MAX_AXIS_SIZE
from ringjump_lit.planner.formatting import Pair
from ringjump_lit.planner.layers import Resize, SpatialOperator
from ringjump_lit.planner.onnx.layout import UnsupportedOperatorError
from ringjump_lit.planner.onnx.tensors import Operator
from ringjump_lit.planner.receptive_field import compute_taps


def _recover_scale(scale: float, input_size: int, declared_size: int) -> float:
    """Return `scale`, or the adjacent float32 that gives the output size that the model declares.

    An exporter computes `declared_size` from a float64 scale, and then rounds the scale to float32.
    """
    with np.errstate(all="ignore"):
        neighbours = np.nextafter(np.float32(scale), np.array([0, np.inf], np.float32)).tolist()
    return next((value for value in (scale, *neighbours) if floor(input_size * value) == declared_size), scale)


def _matches_float32_indices(layer: Resize, direction: int, input_size: int, scale: float) -> bool:
    """Return whether ONNX Runtime's float32 arithmetic selects the same input indices as `layer`."""
    axis = layer.build_axis(direction, input_size)
    if max(input_size, axis.output_size) > MAX_AXIS_SIZE:
        return True  # The size limit rejects this layer, with a more specific message.
    output_size = int(np.float32(input_size) * np.float32(scale))
    coordinates = np.arange(output_size, dtype=np.float32) / np.float32(scale)
    expected = np.ceil(coordinates) if scale < 1 else np.floor(coordinates)
    actual = compute_taps(axis, np.arange(axis.output_size))[0].ravel()
    return np.array_equal(actual.clip(max=input_size - 1), expected.clip(max=input_size - 1))


def parse_resize(op: Operator, shape: Shape, axes: Pair) -> list[SpatialOperator]:
    """Return the layer that `op` applies to `axes` of an input of `shape`; none if both scales are 1."""
    mode, is_legacy = op.get_parameter("mode", default="nearest"), op.opset < 11
    grid = "asymmetric" if is_legacy else op.get_parameter("coordinate_transformation_mode", None, "half_pixel")
    rounding = "simple" if is_legacy else op.get_parameter("nearest_mode", None, "round_prefer_floor")
    layer = Resize(1, mode, None, grid, rounding, bool(op.get_parameter("antialias")))
    if sizes := op.index_by_axis(op.get_parameter("sizes", 3) or []):
        if (policy := op.get_parameter("keep_aspect_ratio_policy", default="stretch")) != "stretch":
            raise UnsupportedOperatorError(f"keep_aspect_ratio_policy={policy!r} is unsupported")
        height, width = (sizes.get(axis, shape[axis]) for axis in axes)
        return [layer._replace(size=(height, width))]
    scales = dict.fromkeys(axes, 1) | op.index_by_axis(op.get_parameter("scales", 1 if is_legacy else 2))
    if all(scales[axis] == 1 for axis in axes):
        return []
    declared = dict(enumerate(op.declared_shape))
    scale_y, scale_x = (_recover_scale(scales[axis], shape[axis], declared.get(axis) or -1) for axis in axes)
    layer = layer._replace(scale=(scale_y, scale_x))
    # Before opset 11, ONNX does not define the rounding, so ONNX Runtime is the only reference.
    if is_legacy and mode == "nearest" and min(scale_y, scale_x) < 1:
        for direction, axis in enumerate(axes):
            if not _matches_float32_indices(layer, direction, shape[axis], scales[axis]):
                raise UnsupportedOperatorError(
                    f"nearest downsampling in opset {op.opset} is unsupported where float32 rounding selects the "
                    f"indices, as for scale {scales[axis]:.7g} on size {shape[axis]}; export with opset 11 or later"
                )
    return [layer]
