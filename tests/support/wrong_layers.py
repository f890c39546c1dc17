"""A plain NumPy layer that can make any catalogued mistake. It shares no code with the catalogue."""

import numpy as np


def _compute_output_size(input_size, kernel_size, stride, dilation, padding, output_padding, mistakes):
    effective_size = kernel_size * dilation if "span-miscounted" in mistakes else (kernel_size - 1) * dilation + 1
    if output_padding is None:
        return (input_size + sum(padding) - effective_size) // stride + 1
    return (input_size - 1) * stride + effective_size - sum(padding) + output_padding


def _compute_tap_indices(input_size, output_size, offset, stride, transposed):
    """Return the input indices and the output indices that the tap at `offset` connects."""
    dense = np.arange(input_size if transposed else output_size)
    strided = dense * stride + offset
    in_bounds = (strided >= 0) & (strided < (output_size if transposed else input_size))
    return (dense[in_bounds], strided[in_bounds]) if transposed else (strided[in_bounds], dense[in_bounds])


def _expand_weight(weight, groups, transposed, mistakes):
    """Return a kernel for each output and input channel of the whole layer, and a group's two channel counts."""
    counts = len(weight) // groups, weight.shape[1]
    in_count, out_count = counts if transposed else counts[::-1]
    if "weight-axes-swapped" in mistakes:
        weight = weight.reshape(groups, *counts[::-1], *weight.shape[2:]).swapaxes(1, 2).reshape(weight.shape)
    used_count = in_count // 8 * 8 if "channel-tail-lost" in mistakes and in_count > 8 else in_count
    used_count = 1 if "channels-not-summed" in mistakes else used_count
    dense = np.zeros((groups * out_count, groups * in_count, *weight.shape[2:]))
    for channel in range(groups * out_count):
        group, index = divmod(channel, out_count)
        input_group = 0 if "groups-ignored" in mistakes else group
        input_group = channel % groups if "groups-interleaved" in mistakes else input_group
        index = 0 if "multiplier-lost" in mistakes and in_count == 1 < groups else index
        kernels = weight[group * in_count :, index] if transposed else weight[group * out_count + index]
        dense[channel, input_group * in_count : input_group * in_count + used_count] = kernels[:used_count]
    return dense[..., ::-1, ::-1] if "kernel-flipped" in mistakes else dense, in_count, out_count


def build_layer(*mistakes):
    """Return a layer that makes the mistakes with these ids, and is otherwise correct."""

    def apply_layer(x, weight, bias, stride, padding, dilation, groups, output_padding=None):
        transposed, output_padding = output_padding is not None, output_padding or (None, None)
        stride = stride[::-1] if "stride-axes-swapped" in mistakes else stride
        dilation = dilation[::-1] if "dilation-axes-swapped" in mistakes else dilation
        dilation = (1, 1) if "dilation-ignored" in mistakes else dilation
        padding = list(zip(*padding)) if "padding-order" in mistakes else padding
        padding = [(before, before) for before, _ in padding] if "padding-evened" in mistakes else padding
        axes = zip(x.shape[2:], weight.shape[2:], stride, dilation, padding, output_padding)
        size = [_compute_output_size(*axis, mistakes) for axis in axes]
        dilation = (1, 1) if "dilation-in-size-only" in mistakes else dilation
        dense, in_count, out_count = _expand_weight(weight, groups, transposed, mistakes)
        result = np.zeros((len(x), len(dense), *size))
        for tap in np.ndindex(weight.shape[2:]):
            offsets = [tap[axis] * dilation[axis] - padding[axis][0] for axis in (0, 1)]
            (input_y, output_y), (input_x, output_x) = (
                _compute_tap_indices(*axis, transposed) for axis in zip(x.shape[2:], size, offsets, stride)
            )
            sums = np.einsum("ncyx,oc->noyx", x[:, :, input_y[:, None], input_x], dense[:, :, *tap])
            if "overlap-overwritten" not in mistakes:
                sums += result[:, :, output_y[:, None], output_x]
            result[:, :, output_y[:, None], output_x] = sums
        if "output-padding-misplaced" in mistakes:
            result[:, :, size[0] - output_padding[0] :] = result[:, :, :, size[1] - output_padding[1] :] = 0
        if bias is not None and "bias-lost" not in mistakes:
            bias = bias[np.arange(len(bias)) % out_count] if "bias-first-group" in mistakes else bias
            result += bias[:, None, None] * (in_count if "bias-each-channel" in mistakes else 1)
        if "batch-channels-mixed" in mistakes:
            return result.swapaxes(0, 1).reshape(result.shape)
        return result

    return apply_layer


apply_correct_layer = build_layer()
