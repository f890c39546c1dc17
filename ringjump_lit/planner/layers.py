"""The spatial operators other than `Layer`. In `build_axis`, `direction` is 0 for rows and 1 for columns."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor, lcm
from numbers import Real
from reprlib import repr as short_repr
from typing import NamedTuple

from ringjump_lit.core.validation import Padding, Stride, build_transposed_axes, parse_padding, parse_pair
from ringjump_lit.planner import formatting
from ringjump_lit.planner.chains import Layer
from ringjump_lit.planner.formatting import Pair, format_pair
from ringjump_lit.planner.receptive_field import ResizeAxis
from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.geometry import ConvAxis

INTERPOLATION_RADII = {"nearest": 0, "linear": 1, "cubic": 2}
MIN_SCALE, MAX_SCALE = 1e-4, 1e9
_HALF = Fraction(1, 2)


class Transposed(NamedTuple):
    """A transposed convolution, with the parameters of `conv_transpose_layer`."""

    kernel: Stride
    stride: Stride = 1
    padding: Padding = 0
    dilation: Stride = 1
    output_padding: Stride = 0

    def build_axis(self, direction: int, input_size: int) -> TransposedAxis:
        shape, kernel = (input_size, input_size), parse_pair("kernel", self.kernel, 1)
        # The padding is set afterwards, since it need not fit `input_size` in the other direction.
        axes = build_transposed_axes(shape, kernel, self.stride, 0, self.output_padding, self.dilation)
        pad_before, pad_after = parse_padding(self.padding)[direction]
        return axes[direction]._replace(pad_before=pad_before, pad_after=pad_after)

    def __str__(self) -> str:
        text = f"t{formatting.format_window(self.kernel, self.stride, self.padding, self.dilation)}"
        output_padding = parse_pair("output_padding", self.output_padding, 0)
        return f"{text}o{format_pair(output_padding)}" if any(output_padding) else text


def _approximate_scale(scale: float) -> Fraction:
    """Return the ratio that `scale` represents, such as 1/3 for 0.33333334."""
    return Fraction(scale).limit_denominator(10_000)


class Resize(NamedTuple):
    """Upsampling or downsampling, by a `scale` or to a `size`. The defaults are PyTorch's.

    `grid` and `rounding` are ONNX's `coordinate_transformation_mode` and `nearest_mode`.
    `rounding="simple"` is ONNX Runtime's rule before opset 11: ceil if `scale` is below 1, else floor.
    """

    scale: float | tuple[float, float] = 2
    mode: str = "nearest"
    size: Pair | None = None
    grid: str | None = None
    rounding: str = "floor"
    antialias: bool = False

    def _parse_scales(self) -> list[float]:
        pair = self.scale if isinstance(self.scale, tuple | list) else (self.scale, self.scale)
        if len(pair) == 2 and all(isinstance(scale, Real) and MIN_SCALE <= scale <= MAX_SCALE for scale in pair):
            return [float(scale) for scale in pair]
        raise ValueError(f"scale is {short_repr(self.scale)}; give 1 or 2 numbers from {MIN_SCALE} to {MAX_SCALE:g}")

    def _apply_grid(self, input_size: int, output_size: int, stride: Fraction) -> tuple[Fraction, Fraction]:
        """Return the stride and the input coordinate of output 0."""
        match self.grid or ("asymmetric" if self.mode == "nearest" else "half_pixel"):
            case "align_corners" if min(input_size, output_size) > 1:
                return Fraction(input_size - 1, output_size - 1), Fraction(0)
            case "asymmetric" | "align_corners":
                return stride, Fraction(0)
            case "pytorch_half_pixel" if output_size == 1:
                return stride, Fraction(0)
            case "half_pixel" | "pytorch_half_pixel":
                return stride, stride / 2 - _HALF
            case "half_pixel_symmetric":
                return stride, (input_size - 1 - (output_size - 1) * stride) / 2
            case "tf_half_pixel_for_nn":
                return stride, stride / 2
        raise ValueError(f"grid is {self.grid!r}, which is not a supported coordinate_transformation_mode")

    def build_axis(self, direction: int, input_size: int) -> ResizeAxis:
        if self.mode not in INTERPOLATION_RADII:
            raise ValueError(f"mode is {short_repr(self.mode)}; give one of {', '.join(INTERPOLATION_RADII)}")
        if self.size is None:
            factor = self._parse_scales()[direction]
            # PyTorch and ONNX's shape inference both round this product to float64: 90 * 0.7 is below 63.
            output_size, scale = floor(input_size * factor), _approximate_scale(factor)
        else:
            output_size = parse_pair("size", self.size, 1)[direction]
            scale = Fraction(output_size, input_size)
        stride, start = self._apply_grid(input_size, output_size, 1 / scale)
        if self.mode == "nearest":
            # Each rounding mode is a floor after a shift. `epsilon` breaks ties, and changes no other index.
            epsilon = Fraction(1, 4 * lcm(stride.denominator, start.denominator))
            shifts = {"floor": Fraction(0), "ceil": 1 - epsilon, "simple": 1 - epsilon if scale < 1 else Fraction(0)}
            shifts |= {"round_prefer_ceil": _HALF, "round_prefer_floor": _HALF - epsilon}
            if self.rounding not in shifts:
                raise ValueError(f"rounding is {self.rounding!r}; give one of {', '.join(shifts)}")
            start += shifts[self.rounding]
        filter_scale = 1 / scale if self.antialias and scale < 1 else Fraction(1)
        return ResizeAxis(input_size, output_size, stride, start, INTERPOLATION_RADII[self.mode], filter_scale)

    def __str__(self) -> str:
        if self.size is not None:
            return f"{self.mode} to {formatting.format_size(parse_pair('size', self.size, 1))}"
        scales = (formatting.convert_fraction(_approximate_scale(scale)) for scale in self._parse_scales())
        return f"u{format_pair(map(formatting.format_number, scales))}{'' if self.mode == 'nearest' else self.mode}"


class Crop(NamedTuple):
    """Removes `edges`, given like a padding, and keeps every `stride`th element of the rest."""

    edges: Padding
    stride: Stride = 1

    def build_axis(self, direction: int, input_size: int) -> ConvAxis:
        """Return an axis with kernel size 1 and negative padding."""
        before, after = parse_padding(self.edges)[direction]
        return ConvAxis(input_size, 1, parse_pair("stride", self.stride, 1)[direction], -before, -after)

    def __str__(self) -> str:
        text, strides = f"crop{formatting.format_padding(self.edges)}", parse_pair("stride", self.stride, 1)
        return text if strides == (1, 1) else f"{text}s{format_pair(strides)}"


SpatialOperator = Layer | Transposed | Resize | Crop


class Branches(NamedTuple):
    """Paths that start from one feature map and join again. An empty path is a skip connection."""

    paths: Sequence[Sequence[SpatialOperator | Branches]]
