"""Reference loops, written independently of the package, and a bitwise comparison."""

from itertools import product

import numpy as np


def compute_reference(image, kernel, stride=(1, 1), padding=((0, 0), (0, 0)), decimals=4):
    image, kernel = (np.asarray(grid, dtype=np.float64).tolist() for grid in (image, kernel))
    (top, bottom), (left, right) = padding
    height, width = len(image), len(image[0])
    result = []
    for y in range(-top, height + bottom - len(kernel) + 1, stride[0]):
        result.append([])
        for x in range(-left, width + right - len(kernel[0]) + 1, stride[1]):
            total = 0.0
            for i, weights in enumerate(kernel, y):
                for j, weight in enumerate(weights, x):
                    total += (image[i][j] if 0 <= i < height and 0 <= j < width else 0.0) * weight
            total = total if decimals is None else round(total, decimals)
            result[-1].append(0.0 if total == 0 else total)
    return np.array(result)


def assert_same_bits(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected, dtype=np.float64)
    assert (actual.shape, actual.dtype) == (expected.shape, np.float64)
    is_same = (actual.view(np.int64) == expected.view(np.int64)) | np.isnan(actual) & np.isnan(expected)
    index = tuple(np.argwhere(~is_same)[:1].ravel())
    assert is_same.all(), f"{(~is_same).sum()} elements differ; at {index}: {actual[index]!r} != {expected[index]!r}"


def compute_border_reference(image, kernel, stride, padding, dilation, border, decimals=4):
    """Return the dilated convolution of `image` after `numpy.pad`."""
    padded = np.pad(np.asarray(image, float), padding, "constant" if border == "zeros" else border)
    sums = compute_layer_reference(padded[None, None], kernel[None, None], None, stride, dilation=dilation)
    return round_elements(sums[0, 0], decimals)


def round_elements(sums, decimals):
    values = [x if decimals is None else round(x, decimals) for x in sums.ravel().tolist()]
    return np.reshape(values, sums.shape) + 0.0


def _compute_outputs(shape, bias, compute_sum):
    result = np.empty(shape)
    for index in np.ndindex(shape):
        result[index] = compute_sum(*index) + (0.0 if bias is None else float(bias[index[1]]))
    return result


def compute_layer_reference(x, weight, bias, stride, padding=((0, 0), (0, 0)), dilation=(1, 1), groups=1):
    out_channels, group_in_channels, kernel_height, kernel_width = weight.shape
    (stride_y, stride_x), (dilation_y, dilation_x) = stride, dilation
    x = np.pad(np.asarray(x, float), [(0, 0), (0, 0), *padding])
    values, weights = x.tolist(), weight.astype(float).tolist()

    def compute_sum(n, out_channel, output_y, output_x):
        total = 0.0
        for channel, i, j in product(range(group_in_channels), range(kernel_height), range(kernel_width)):
            plane = values[n][out_channel // (out_channels // groups) * group_in_channels + channel]
            total += (
                plane[output_y * stride_y + i * dilation_y][output_x * stride_x + j * dilation_x]
                * weights[out_channel][channel][i][j]
            )
        return total

    height = len(range(0, x.shape[2] - (kernel_height - 1) * dilation_y, stride_y))
    width = len(range(0, x.shape[3] - (kernel_width - 1) * dilation_x, stride_x))
    return _compute_outputs((len(x), out_channels, height, width), bias, compute_sum)


def compute_transposed_reference(x, weight, bias, stride, padding, output_padding, dilation, groups):
    """Return the transposed convolution, gathering for each output the products that contribute to it."""
    in_channels, group_out_channels, kernel_height, kernel_width = weight.shape
    (stride_y, stride_x), (dilation_y, dilation_x) = stride, dilation
    values, weights = np.asarray(x, float).tolist(), weight.astype(float).tolist()
    group_in_channels = in_channels // groups

    def compute_sum(n, out_channel, output_y, output_x):
        total, start = 0.0, out_channel // group_out_channels * group_in_channels
        for channel, i, j in product(
            range(start, start + group_in_channels), range(kernel_height), range(kernel_width)
        ):
            row, row_remainder = divmod(output_y + padding[0][0] - i * dilation_y, stride_y)
            column, column_remainder = divmod(output_x + padding[1][0] - j * dilation_x, stride_x)
            if row_remainder == column_remainder == 0 and 0 <= row < x.shape[2] and 0 <= column < x.shape[3]:
                total += values[n][channel][row][column] * weights[channel][out_channel % group_out_channels][i][j]
        return total

    axes = zip(x.shape[2:], stride, (kernel_height, kernel_width), dilation, padding, output_padding)
    output_shape = [(n - 1) * s + (k - 1) * d + 1 - sum(p) + appended for n, s, k, d, p, appended in axes]
    return _compute_outputs((len(x), group_out_channels * groups, *output_shape), bias, compute_sum)
