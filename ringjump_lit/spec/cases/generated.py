"""The generated cases for `conv2d`. Their sums are exact even in float32, so rounding does not affect them."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.reference.types import NumericArray
from ringjump_lit.spec.cases.case import Case, PlaneCase
from ringjump_lit.spec.cases.plane import PlaneCall
from ringjump_lit.spec.cases.sizes import LayerSizes, generate_exact_values

type _Stride = int | list[int]
type _Padding = int | list[int] | list[list[int]]

_GROUP_DESCRIPTIONS = {
    "small": "Every combination of small height, width, kernel size, stride and padding.",
    "large": "Output sizes around the boundaries of vectors, tiles and blocks.",
    "unequal": "Every combination of small parameters on one axis, with different ones on the other.",
    "fresh": "Random sizes and values.",
    "probe": "Run only to detect a backend's calling convention and to diagnose its failures.",
}
_LARGE_OUTPUT_SIZES = (7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129, 255, 257, 513, 1025)


def build_plane_case(
    group: str, name: str, image: NumericArray, kernel: NumericArray, stride: _Stride, padding: _Padding
) -> PlaneCase:
    """Return the case `generated/{group}/{name}` for these arguments, with its expected result."""
    stride_y, stride_x = stride if isinstance(stride, list) else (stride, stride)
    windows = sliding_window_view(np.pad(image, padding), kernel.shape)[::stride_y, ::stride_x]
    expected = (np.einsum("yxij,ij->yx", windows, kernel).round(4) + 0).astype(float)
    call = PlaneCall(image.tolist(), kernel.tolist(), stride, padding)
    tier = "extended" if group == "unequal" else "core"
    return Case(f"generated/{group}/{name}", f"generated/{group}", _GROUP_DESCRIPTIONS[group], tier, (call, expected))


def _build_ramp_case(group: str, height: int, width: int, kernel_size: int, stride: int, padding: int) -> PlaneCase:
    image = np.arange(height * width).reshape(height, width) % 31 + 1
    weights = np.arange(kernel_size**2) % 17 + 2
    weights[2::3] *= -1
    name = f"{height}x{width}-k{kernel_size}-s{stride}-p{padding}"
    return build_plane_case(group, name, image, weights.reshape(kernel_size, kernel_size), stride, padding)


@cache
def generate_plane_cases() -> list[PlaneCase]:
    """Return the groups `small` and `large`, which are the same in every run."""
    small = product(range(1, 6), range(1, 6), range(1, 5), range(1, 4), range(4))
    cases = [
        _build_ramp_case("small", height, width, kernel_size, stride, padding)
        for height, width, kernel_size, stride, padding in small
        if kernel_size <= min(height, width) + 2 * padding
    ]
    for output_size, (kernel_size, stride, padding) in product(_LARGE_OUTPUT_SIZES, [(3, 1, 1), (2, 2, 0)]):
        size = (output_size - 1) * stride + kernel_size - 2 * padding
        cases += [_build_ramp_case("large", *shape, kernel_size, stride, padding) for shape in [(2, size), (size, 2)]]
    others = [(67, 70, 2, 1, 0), (40, 37, 7, 2, 3), (35, 50, 16, 16, 0), (23, 31, 5, 7, 6), (20, 19, 13, 1, 2)]
    return cases + [_build_ramp_case("large", *sizes) for sizes in others]


def _build_exact_case(group: str, name: str, axes: Sequence[ConvAxis], stride: _Stride, padding: _Padding) -> PlaneCase:
    rows, columns = axes
    x, weight, _ = generate_exact_values(LayerSizes(False, rows, columns))
    return build_plane_case(group, name, x[0, 0], weight[0, 0], stride, padding)


@cache
def generate_unequal_cases() -> list[PlaneCase]:
    """Return the extended tier's group, in which the two axes have independent parameters."""
    small = product(range(1, 5), range(1, 4), range(1, 4), range(3), range(3))
    axes = [axis for parameters in small if (axis := ConvAxis(*parameters)).output_size > 0]
    # Half of the second axes have symmetric padding, because some libraries support no other.
    symmetric = [axis for axis in axes if axis.pad_before == axis.pad_after]
    cases = {}
    for i, axis in enumerate(axes):
        for pair in [(axis, axes[(37 * i + 11) % len(axes)]), (symmetric[(29 * i + 5) % len(symmetric)], axis)]:
            name = "-".join(f"n{a.input_size}k{a.kernel_size}s{a.stride}p{a.pad_before}.{a.pad_after}" for a in pair)
            stride, padding = [a.stride for a in pair], [[a.pad_before, a.pad_after] for a in pair]
            cases[name] = _build_exact_case("unequal", name, pair, stride, padding)
    return list(cases.values())


def make_exact_in_bfloat16(case: PlaneCase) -> PlaneCase:
    """Return a generated case with its values replaced, so that its sums are exact in every precision."""
    _, group, name = case.id.split("/")
    unpadded_axes = [ConvAxis(axis.input_size, axis.kernel_size, axis.stride) for axis in case.call.axes]
    return _build_exact_case(group, name, unpadded_axes, case.call.stride, case.call.padding)


def generate_fresh_cases(count: int, seed: int) -> list[PlaneCase]:
    """Return `count` random cases. For one `seed`, a smaller `count` gives a prefix of a larger one."""
    rng, cases = np.random.default_rng(seed), []
    for index in range(count):
        kernel_size, stride, padding = (int(rng.integers(*bounds)) for bounds in [(1, 9), (1, 7), (0, 7)])
        shape = rng.integers(max(kernel_size - 2 * padding, 1), 25, 2)
        image, kernel = rng.integers(-20, 41, shape) / 2, rng.integers(-9, 10, (kernel_size, kernel_size)) / 4
        cases.append(build_plane_case("fresh", f"{seed}-{index}", image, kernel, stride, padding))
    return cases


def crop_case(case: PlaneCase, height: int, width: int) -> PlaneCase:
    """Return a generated case with its image cropped to the top-left `height` × `width` pixels."""
    image, kernel = np.array(case.call.image)[:height, :width], np.array(case.call.kernel)
    _, group, name = case.id.partition(",")[0].split("/")  # An earlier crop's suffix starts at the comma.
    name += f", cut to {height}x{width}"
    return build_plane_case(group, name, image, kernel, case.call.stride, case.call.padding)
