"""The interface of an engine: `create_plan(problem, properties)` returns an `EnginePlan`, or None to decline."""

from collections.abc import Callable
from typing import NamedTuple

from ringjump_lit.reference.types import Float64Array, NumericArray

# execute(image, kernel, result). The image has the axes (plane, row, column, channel) and any strides. The result has
# (plane, row, element), and each row is contiguous with its channels interleaved. A single plane and its result may
# be 2-D instead. An engine that approximates returns the tiles that it left to the direct engine, if there are any.
type Executor = Callable[[NumericArray, Float64Array, Float64Array], NumericArray | None]

# execute(x, weight, bias, result), in PyTorch's four-axis layouts. All but `x` are C-contiguous.
type LayerExecutor = Callable[[NumericArray, Float64Array, Float64Array, Float64Array], None]


def view_as_planes(image: NumericArray, result: Float64Array) -> tuple[NumericArray, Float64Array]:
    """Return views of an `Executor`'s `image` and `result` with four and three axes."""
    return (image[None, :, :, None], result[None]) if image.ndim == 2 else (image, result)


class KernelProperties(NamedTuple):
    """Properties of the weights that an engine can exploit. The default claims none.

    If `fraction_bits` is not None, every weight is an integer divided by `2**fraction_bits`. `integer_magnitude` is
    then the sum of those integers' absolute values, and `nonzero_count` the number that are not zero.
    """

    fraction_bits: int | None = None
    integer_magnitude: int = 0
    nonzero_count: int = 0
    is_separable: bool = False
    is_box: bool = False


class EnginePlan[ExecutorType = Executor](NamedTuple):
    """An engine's estimated single-core cost for a problem. `build_executor` may have to compile."""

    cost_ns: float
    build_executor: Callable[[], ExecutorType]
