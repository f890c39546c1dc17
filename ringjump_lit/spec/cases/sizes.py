"""The sizes of a layer call, and values for them whose sums are exact in every precision."""

import zlib
from math import prod
from typing import NamedTuple

import numpy as np

from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.geometry import ConvAxis, ceil_div
from ringjump_lit.reference.types import Float64Array

type LayerAxis = ConvAxis | TransposedAxis
type Shape4D = tuple[int, int, int, int]

# bfloat16 represents every integer up to 256, which is MAX_SUM + MAX_BIAS.
MAX_SUM, MAX_BIAS = 252, 4


def build_layer_axis(axis: ConvAxis, transposed: bool, output_padding: int = 0) -> LayerAxis:
    """Return `axis`, or if `transposed` the transposed axis with the same parameters and `output_padding`."""
    return TransposedAxis(**axis._asdict(), output_padding=output_padding) if transposed else axis


def get_output_padding(axis: LayerAxis) -> int:
    return axis.output_padding if isinstance(axis, TransposedAxis) else 0


def is_valid_axis(axis: LayerAxis) -> bool:
    """Whether the input and output are non-empty, and `output_padding` is less than the stride or the dilation."""
    return get_output_padding(axis) < max(axis.stride, axis.dilation) and axis.input_size > 0 and axis.output_size > 0


def fit_input_size(axis: LayerAxis, min_output_size: int) -> LayerAxis:
    """Return `axis` with the smallest `input_size` that gives at least `min_output_size` outputs."""
    if isinstance(axis, TransposedAxis):
        input_size = 1 + ceil_div(min_output_size - axis._replace(input_size=1).output_size, axis.stride)
    else:
        input_size = (min_output_size - 1) * axis.stride + axis.effective_kernel_size - axis.pad_before - axis.pad_after
    return axis._replace(input_size=max(input_size, 1))


class LayerSizes(NamedTuple):
    """A layer call without its values. If `transposed`, any axis other than the default is a `TransposedAxis`."""

    transposed: bool
    rows: LayerAxis = ConvAxis(1, 1)
    columns: LayerAxis = ConvAxis(1, 1)
    batch_size: int = 1
    groups: int = 1
    group_in_channels: int = 1
    group_out_channels: int = 1
    bias: int = 0  # 1 if the call has a bias.

    @property
    def axes(self) -> tuple[LayerAxis, LayerAxis]:
        return self.rows, self.columns

    @property
    def in_channels(self) -> int:
        return self.groups * self.group_in_channels

    @property
    def out_channels(self) -> int:
        return self.groups * self.group_out_channels

    @property
    def reduction_size(self) -> int:
        """The maximum number of products in one output's sum."""
        return self.group_in_channels * self.rows.kernel_size * self.columns.kernel_size

    @property
    def is_depthwise(self) -> bool:
        return self.groups > 1 and self.group_in_channels == 1

    @property
    def is_valid(self) -> bool:
        return is_valid_axis(self.rows) and is_valid_axis(self.columns)

    @property
    def input_shape(self) -> Shape4D:
        return self.batch_size, self.in_channels, self.rows.input_size, self.columns.input_size

    @property
    def weight_shape(self) -> Shape4D:
        if self.transposed:
            return self.in_channels, self.group_out_channels, self.rows.kernel_size, self.columns.kernel_size
        return self.out_channels, self.group_in_channels, self.rows.kernel_size, self.columns.kernel_size

    @property
    def complexity(self) -> int:
        """The number of input, weight and output elements, plus every axis parameter and `bias`."""
        output_count = self.batch_size * self.out_channels * self.rows.output_size * self.columns.output_size
        return prod(self.input_shape) + prod(self.weight_shape) + output_count + self.axis_parameter_sum + self.bias

    @property
    def axis_parameter_sum(self) -> int:
        return sum(
            a.input_size + a.kernel_size + a.stride + a.dilation + a.pad_before + a.pad_after + get_output_padding(a)
            for a in self.axes
        )

    @property
    def shape_rules(self) -> tuple[str, ...]:
        """The rules that these sizes exercise, the most specific first."""
        axes = self.axes
        exercised = {
            "output-padding": any(map(get_output_padding, axes)),
            "groups": self.groups > 1,
            "dilation": any(axis.dilation > 1 for axis in axes),
            "batch": self.batch_size > 1,
            "bias": self.bias,
            "jump": any(axis.stride > 1 for axis in axes),
            "ring": any(axis.pad_before or axis.pad_after for axis in axes),
            "channels": self.group_in_channels * self.group_out_channels > 1,
            "overlap": self.transposed and any(a.input_size > 1 and a.effective_kernel_size > a.stride for a in axes),
        }
        return tuple(rule for rule, is_exercised in exercised.items() if is_exercised)

    @property
    def name(self) -> str:
        """Such as n1-g1-c2-f3-4x5-k3x3-s1x2-d1x1-p0.0x1.1-bias. It is part of released ids, and seeds their values."""
        y, x = self.axes
        name = (
            f"n{self.batch_size}-g{self.groups}-c{self.group_in_channels}-f{self.group_out_channels}"
            f"-{y.input_size}x{x.input_size}-k{y.kernel_size}x{x.kernel_size}-s{y.stride}x{x.stride}"
            f"-d{y.dilation}x{x.dilation}-p{y.pad_before}.{y.pad_after}x{x.pad_before}.{x.pad_after}"
        )
        if self.transposed:
            name += f"-o{get_output_padding(y)}x{get_output_padding(x)}"
        return f"{name}-bias" if self.bias else name


def generate_exact_values(sizes: LayerSizes) -> tuple[Float64Array, Float64Array, Float64Array | None]:
    """Return an integer `x`, `weight` and `bias` whose partial sums stay within ±256 in any order."""
    # Unlike `Generator`, `RandomState` guarantees the same stream in every NumPy version.
    rng = np.random.RandomState(zlib.crc32(sizes.name.encode()))

    def sample_nonzero(max_magnitude: int, *shape: int) -> Float64Array:
        magnitudes, signs = rng.randint(1, max_magnitude + 1, shape), rng.randint(0, 2, shape) * 2 - 1
        return np.asarray(magnitudes * signs, np.float64)

    term_count, limits = sizes.reduction_size, [(7, 4), (4, 3), (3, 2), (2, 2), (2, 1)]
    max_input, max_weight = next((pair for pair in limits if term_count * prod(pair) <= MAX_SUM), (1, 1))
    filters = sample_nonzero(max_weight, sizes.out_channels, term_count)
    if term_count > MAX_SUM:  # Some weights must be zero, but never the first or the last.
        ranks = rng.random_sample((sizes.out_channels, term_count - 2)).argsort(axis=1)
        filters[:, 1:-1][ranks >= MAX_SUM - 2] = 0
    filters = filters.reshape(sizes.groups, sizes.group_out_channels, sizes.group_in_channels, -1)
    filters = filters.swapaxes(1, 2) if sizes.transposed else filters
    bias = sample_nonzero(MAX_BIAS, sizes.out_channels) if sizes.bias else None
    return sample_nonzero(max_input, *sizes.input_shape), filters.reshape(sizes.weight_shape), bias
