"""The textbook loop of chapters 3 and 10, as an engine."""

from functools import partial
from itertools import product

from ringjump_lit.core.problem import ConvProblem
from ringjump_lit.engines import tuning
from ringjump_lit.engines.numpy import gather_padded_image
from ringjump_lit.engines.plan import EnginePlan, KernelProperties, view_as_planes
from ringjump_lit.reference.dilation import convolve_dilated
from ringjump_lit.reference.types import Float64Array, NumericArray
from ringjump_lit.sweep import convolve_unpadded, round_output


def convolve_planes(problem: ConvProblem, image: NumericArray, kernel: Float64Array, result: Float64Array) -> None:
    """Write the convolution of `image` with `kernel` to `result`, using Python's own arithmetic."""
    image, result = view_as_planes(image, result)
    for plane, channel in product(range(problem.planes), range(problem.channels)):
        padded, rows, columns = gather_padded_image(image[plane, :, :, channel], *problem.axes, problem.border)
        stride, dilation = (rows.stride, columns.stride), (rows.dilation, columns.dilation)
        if dilation == (1, 1):
            sums = convolve_unpadded(padded.tolist(), kernel.tolist(), *stride)
        else:
            sums = convolve_dilated(padded.tolist(), kernel.tolist(), stride, dilation)
        if problem.decimals is not None:
            sums = [[round_output(total, problem.decimals) for total in row] for row in sums]
        result[plane, :, channel :: problem.channels] = sums


def create_plan(problem: ConvProblem, properties: KernelProperties) -> EnginePlan:
    """Plan any `problem`, whatever the kernel's `properties`."""
    product_count = problem.output_count * (problem.rows.kernel_size * problem.columns.kernel_size + 10)
    gather_ns = 15 * tuning.NUMPY_CALL_NS * problem.planes * problem.channels
    return EnginePlan(tuning.PYTHON_PRODUCT_NS * product_count + gather_ns, lambda: partial(convolve_planes, problem))
