"""The chapters' loops for layers, as an engine."""

from functools import partial

import numpy as np

from ringjump_lit.core.problem import LayerProblem
from ringjump_lit.engines import tuning
from ringjump_lit.engines.numpy import gather_padded_image
from ringjump_lit.engines.plan import EnginePlan, KernelProperties, LayerExecutor
from ringjump_lit.reference.conv_layer import compute_textbook_layer
from ringjump_lit.reference.conv_transpose import TransposedAxis, compute_textbook_transpose
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array, NumericArray
from ringjump_lit.sweep import round_output


def compute_layer(
    layer: LayerProblem, x: NumericArray, weight: Float64Array, bias: Float64Array, result: Float64Array
) -> None:
    """Fill `result` with Python's own arithmetic."""
    filters, biases = weight.tolist(), bias.tolist()
    for image, target in zip(x, result):
        match layer.axes:
            case ConvAxis() as rows, ConvAxis() as columns:
                padded, rows, columns = gather_padded_image(image, rows, columns, "zeros")
                stride, dilation = (rows.stride, columns.stride), (rows.dilation, columns.dilation)
                planes = compute_textbook_layer(padded.tolist(), filters, biases, stride, dilation, layer.groups)
            case TransposedAxis() as axis_y, TransposedAxis() as axis_x:
                pixels = image.astype(np.float64).tolist()
                planes = compute_textbook_transpose(pixels, filters, biases, axis_y, axis_x, layer.groups)
        if layer.decimals is not None:
            planes = [[[round_output(total, layer.decimals) for total in row] for row in plane] for plane in planes]
        target[:] = planes


def create_plan(layer: LayerProblem, properties: KernelProperties) -> EnginePlan[LayerExecutor]:
    """Return a plan for any layer."""
    cost_ns = 20 * tuning.NUMPY_CALL_NS + tuning.PYTHON_PRODUCT_NS * (layer.product_count + 10 * layer.output_count)
    return EnginePlan(cost_ns, lambda: partial(compute_layer, layer))
