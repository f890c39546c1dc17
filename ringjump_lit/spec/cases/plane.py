"""The arguments of a case for `conv2d`."""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from ringjump_lit.core.validation import resolve_geometry
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import Float64Array
from ringjump_lit.ring import Grid


@dataclass(frozen=True, eq=False)
class PlaneCall:
    """The arguments as a case file has them. In a case that expects an error they may be invalid."""

    image: Grid
    kernel: Grid
    stride: Any = 1
    padding: Any = 0
    dtype: str | None = None
    kernel_dtype: str | None = None

    @cached_property
    def axes(self) -> tuple[ConvAxis, ConvAxis]:
        """The row axis and the column axis of a valid call."""
        image_shape, kernel_shape = ((len(grid), len(grid[0])) for grid in (self.image, self.kernel))
        rows, columns, _ = resolve_geometry(image_shape, kernel_shape, self.stride, self.padding, None)
        return rows, columns

    @property
    def dtypes(self) -> tuple[str, str]:
        """The dtypes of the image and the kernel, when they are passed as arrays."""
        return self.dtype or "float64", self.kernel_dtype or self.dtype or "float64"

    @property
    def input_element_count(self) -> int:
        """The number of pixels and weights."""
        return sum(map(len, self.image + self.kernel))

    @property
    def complexity(self) -> int:
        """The elements of the inputs and the result of a valid call, plus its stride and padding."""
        parameters = sum(axis.stride + axis.pad_before + axis.pad_after for axis in self.axes)
        return self.input_element_count + prod(axis.output_size for axis in self.axes) + parameters

    @property
    def shape_rules(self) -> tuple[str, ...]:
        """The rules that the sizes of a valid call exercise, the most specific first."""
        rows, columns = axes = self.axes
        has_padding = any(axis.pad_before or axis.pad_after for axis in axes)
        exercised = {
            "pairs": isinstance(self.stride, list) or isinstance(self.padding, list),
            "rectangular-kernel": rows.kernel_size != columns.kernel_size,
            "overhang": any(axis.remainder for axis in axes),
            "jump": any(axis.stride > 1 for axis in axes),
            "any-size": any(axis.kernel_size != 3 for axis in axes),
            "rectangle": rows.input_size != columns.input_size,
            "ring": has_padding,
            "no-ring": not has_padding,
        }
        return tuple(rule for rule, is_exercised in exercised.items() if is_exercised)

    def get_sum_operands(self) -> tuple[Float64Array, Float64Array, Float64Array | None]:
        """Return the input, a row of weights for each output channel, and the bias."""
        return np.array(self.image, float), np.array(self.kernel, float).reshape(1, -1), None

    def serialize_arguments(self) -> dict[str, Any]:
        """Return the arguments as plain data, under their names in case files and requests."""
        arguments = {"image": self.image, "kernel": self.kernel, "stride": self.stride, "padding": self.padding}
        dtypes = {"dtype": self.dtype, "kernel_dtype": self.kernel_dtype}
        return arguments | {field: dtype for field, dtype in dtypes.items() if dtype}
