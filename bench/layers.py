"""The two layers against PyTorch, jitted JAX and im2col, all in float64 with NumPy arrays in and out."""

from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import jax
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch.nn import functional

from bench.floors import build_peak_call
from bench.networks import GROUPS, LayerBenchmark
from bench.timing import format_duration, format_speedup, time_call, time_interleaved
from ringjump_lit import conv_layer, conv_transpose_layer

jax.config.update("jax_enable_x64", True)


class LayerTiming(NamedTuple):
    case: LayerBenchmark
    seconds: float
    peer_name: str
    peer_seconds: float
    pytorch_float32_seconds: float
    peak_fraction: float


def build_pytorch_call(case, x, weight, bias, dtype=np.float64):
    x, weight, bias = (torch.from_numpy(array.astype(dtype)) for array in (x, weight, bias))
    layer = torch.inference_mode()(functional.conv_transpose2d if case.transposed else functional.conv2d)
    return lambda: layer(x, weight, bias, case.stride, case.padding, dilation=case.dilation, groups=case.groups).numpy()


def build_jax_call(case, x, weight, bias):
    stride, padding, input_dilation = case.stride, case.padding, 1
    if case.transposed:
        weight = weight[..., ::-1, ::-1].swapaxes(0, 1)
        stride, padding, input_dilation = 1, case.kernel_size - 1 - padding, stride
    parameters = [(stride,) * 2, [(padding, padding)] * 2, (input_dilation,) * 2, (case.dilation,) * 2]
    convolve = partial(jax.lax.conv_general_dilated, feature_group_count=case.groups)
    fused = jax.jit(lambda x, weight, bias: convolve(x, weight, *parameters) + bias[:, None, None])
    device_arrays = jax.device_put((weight, bias))
    return lambda: np.asarray(fused(x, *device_arrays))


def build_im2col_call(case, x, weight, bias):
    k, s, d, p = case.kernel_size, case.stride, case.dilation, case.padding

    def run_im2col():
        padded = np.pad(x, [(0, 0), (0, 0), (p, p), (p, p)]) if p else x
        windows = sliding_window_view(padded, [(k - 1) * d + 1] * 2, (2, 3))[:, :, ::s, ::s, ::d, ::d]
        columns = windows.transpose(0, 1, 4, 5, 2, 3).reshape(len(x), case.groups, weight[0].size, -1)
        sums = (weight.reshape(case.groups, -1, weight[0].size) @ columns).reshape(len(x), -1, *windows.shape[2:4])
        sums += bias[:, None, None]
        return sums

    return run_im2col


def build_col2im_call(case, x, weight, bias):
    k, s, p, n = case.kernel_size, case.stride, case.padding, case.input_size
    full_size = (n - 1) * s + k

    def run_col2im():
        columns = weight.reshape(case.in_channels, -1).T @ x.reshape(len(x), case.in_channels, -1)
        columns = columns.reshape(len(x), case.out_channels, k, k, n, n)
        sums = np.empty((len(x), case.out_channels, full_size, full_size))
        sums[:] = bias[:, None, None]
        for i, j in np.ndindex(k, k):
            sums[:, :, i : i + n * s : s, j : j + n * s : s] += columns[:, :, i, j]
        return sums[:, :, p : full_size - p, p : full_size - p]

    return run_col2im


def measure_case(case):
    x, weight, _ = arrays = case.generate_inputs()
    layer = conv_transpose_layer if case.transposed else conv_layer
    convolve = partial(layer, *arrays, case.stride, case.padding, dilation=case.dilation, groups=case.groups)
    result = convolve()
    build_numpy_call = build_col2im_call if case.transposed else build_im2col_call
    builders = {"PyTorch": build_pytorch_call, "JAX": build_jax_call, "im2col": build_numpy_call}
    peers, trial_seconds = {name: build_call(case, *arrays) for name, build_call in builders.items()}, {}
    for name, call in peers.items():
        if np.abs(call() - result).max() > 1e-9:
            raise AssertionError(f"{case}: the result of {name} differs by more than 1e-9")
        trial_seconds[name] = time_call(call)
    fast_peers = [name for name in peers if trial_seconds[name] < 1.5 * min(trial_seconds.values()) + 5e-3]
    run_float32 = build_pytorch_call(case, *arrays, np.float32)
    run_peak, peak_product_count = build_peak_call()
    calls = [convolve, run_peak, run_float32, *map(peers.get, fast_peers)]
    # OpenBLAS's threads spin for 0.1 s after a matrix product.
    seconds, peak_seconds, float32_seconds, *peer_seconds = time_interleaved(calls, 3, round_delay_seconds=0.15)
    product_count = (x if case.transposed else result).size * weight[0].size
    fastest_peer = fast_peers[np.argmin(peer_seconds)], min(peer_seconds)
    peak_fraction = product_count / seconds / (peak_product_count / peak_seconds)
    return LayerTiming(case, seconds, *fastest_peer, float32_seconds, peak_fraction)


def measure_cases(cases, timings):
    """Yield a header and a table row for each case, and append each measurement to `timings`."""
    yield "Layer", "Time", "Fastest peer", "Ratio", "Fraction of peak", "PyTorch float32"
    for case in cases:
        timings.append(timing := measure_case(case))
        peer = f"{timing.peer_name}, {format_duration(timing.peer_seconds)}"
        comparison = format_duration(timing.seconds), peer, format_speedup(timing.peer_seconds / timing.seconds)
        yield str(case), *comparison, f"{timing.peak_fraction:.0%}", format_duration(timing.pytorch_float32_seconds)


def summarize_timings(timings):
    yield "Layers", "Count", "Geometric mean", "Worst", "Mean fraction of peak"
    for group in (*GROUPS, "All"):
        if members := [timing for timing in timings if group in (timing.case.group, "All")]:
            speedups = [timing.peer_seconds / timing.seconds for timing in members]
            mean, worst = map(format_speedup, (geometric_mean(speedups), min(speedups)))
            yield group, str(len(members)), mean, worst, f"{np.mean([t.peak_fraction for t in members]):.0%}"
