"""The record of a validated call, which passes from a public function to the front end."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ringjump_lit.core.problem import SpatialAxis
from ringjump_lit.core.validation import Shape, clamp_to_int64
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array

# What happens to one dimension of the input. A spatial axis is convolved, None is carried through, and an int is the
# number of output channels into which a layer mixes it.
type Dimension = SpatialAxis | int | None

# run(input, *weights) allocates the result, fills it and returns it.
type Runner = Callable[..., Float64Array]


class Call(NamedTuple):
    """A validated call without its values. `dimensions` has one entry for each of `input_shape`."""

    input_shape: Shape
    dtype: np.dtype
    dimensions: tuple[Dimension, ...]
    decimals: int | None
    engine: str
    border: str = "zeros"
    groups: int = 1

    @property
    def result_shape(self) -> Shape:
        return tuple(
            size if dimension is None else dimension if isinstance(dimension, int) else dimension.output_size
            for size, dimension in zip(self.input_shape, self.dimensions)
        )


@dataclass(frozen=True, eq=False)
class Operation:
    """The parts of a public function that differ from the others.

    `validate_call(input_shape, dtype, weight_shapes, *arguments)` returns a `Call`, and `build_runner(call,
    call_count)` selects an engine for about `call_count` such calls. The names are those in error messages.
    """

    input_name: str
    weight_names: tuple[str, ...]
    validate_call: Callable[..., Call]
    build_runner: Callable[[Call, int], Runner]


def arrange_dimensions(rows: ConvAxis, columns: ConvAxis, channel_axis: Any, border: str) -> tuple[Dimension, ...]:
    """Return the `dimensions` of an image whose planes are processed separately."""
    # Zero padding is never visited, so it may have any size.
    dimensions: list[Dimension] = [axis if border == "zeros" else clamp_to_int64(axis) for axis in (rows, columns)]
    if channel_axis is not None:
        dimensions.insert(channel_axis % 3, None)
    return tuple(dimensions)
