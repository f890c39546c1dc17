"""Descriptions of a validated convolution: its sizes and types, without its values."""

from math import prod
from typing import NamedTuple

import numpy as np

from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.rounding import round_exactly
from ringjump_lit.reference.types import Float64Array

type SpatialAxis = ConvAxis | TransposedAxis


class ConvProblem(NamedTuple):
    """A call of `conv2d` on `planes` images, each with `channels` interleaved channels.

    `decimals` is None for unrounded sums. When `rows` describes one dilation phase, `dilated_rows` is the whole axis.
    """

    rows: ConvAxis
    columns: ConvAxis
    dtype: np.dtype = np.dtype(np.float64)
    decimals: int | None = 4
    planes: int = 1
    channels: int = 1
    border: str = "zeros"
    dilated_rows: ConvAxis | None = None

    @property
    def axes(self) -> tuple[ConvAxis, ConvAxis]:
        return self.rows, self.columns

    @property
    def scale(self) -> float:
        """`10**decimals`, or 0 for no rounding."""
        return 0.0 if self.decimals is None else float(10**self.decimals)

    @property
    def result_shape(self) -> tuple[int, int, int]:
        """The counts of planes, rows, and elements in a row."""
        return self.planes, self.rows.output_size, self.columns.output_size * self.channels

    @property
    def output_count(self) -> int:
        return prod(self.result_shape)


class LayerProblem(NamedTuple):
    """A call of `conv_layer`, or of `conv_transpose_layer` if its axes are `TransposedAxis`."""

    rows: SpatialAxis
    columns: SpatialAxis
    dtype: np.dtype
    decimals: int | None
    batch: int
    groups: int
    group_in_channels: int
    group_out_channels: int

    @property
    def axes(self) -> tuple[SpatialAxis, SpatialAxis]:
        return self.rows, self.columns

    @property
    def transposed(self) -> bool:
        return isinstance(self.rows, TransposedAxis)

    @property
    def result_shape(self) -> tuple[int, int, int, int]:
        """The batch size, and the output channels, height and width."""
        return self.batch, self.groups * self.group_out_channels, self.rows.output_size, self.columns.output_size

    @property
    def output_count(self) -> int:
        return prod(self.result_shape)

    @property
    def product_count(self) -> int:
        """The number of multiplications, including those of padding and of cropped outputs."""
        spatial = (axis.kernel_size * (axis.input_size if self.transposed else axis.output_size) for axis in self.axes)
        return self.batch * self.groups * self.group_in_channels * self.group_out_channels * prod(spatial)


type Problem = ConvProblem | LayerProblem


def group_weights(weight: Float64Array, groups: int, transposed: bool) -> Float64Array:
    """Return a view of either layer's `weight` with the axes (group, out channel, in channel, row, column)."""
    grouped = weight.reshape(groups, -1, *weight.shape[1:])
    return grouped.swapaxes(1, 2) if transposed else grouped


def round_sums(sums: Float64Array, decimals: int | None) -> Float64Array:
    """Return `sums` rounded to `decimals` decimal places, or unchanged if `decimals` is None."""
    return sums if decimals is None else round_exactly(sums, float(10**decimals))
