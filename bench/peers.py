"""Each peer's fastest implementation of a case: float64, NumPy arrays in and out, rounded, on all cores."""

from functools import partial

import cv2
import jax
import numpy as np
import scipy.fft
import scipy.signal
import torch
from numpy.lib.stride_tricks import sliding_window_view

from bench.filters import build_specialized_calls

jax.config.update("jax_enable_x64", True)

# Beyond this many products, PyTorch's im2col matrix takes gigabytes, and JAX and einsum seconds.
MAX_PRODUCT_COUNT = 5e8


def round_sums(sums):
    return sums.round(4, out=sums if sums.flags.c_contiguous else None)


def build_filter2d_call(case, image, kernel, dtype=np.float64, convert=True):
    """OpenCV's constant border replaces as much of the padding as it can, which avoids a padded copy."""
    k, s, p = case.kernel_size, case.stride, case.padding
    extra_padding = max(p - (k - 1) // 2, 0)
    height, width = case.height + 2 * p - k + 1, case.width + 2 * p - k + 1
    depth, anchor = cv2.CV_64F if dtype is np.float64 else cv2.CV_32F, (p - extra_padding, p - extra_padding)
    kernel = kernel.astype(dtype)

    def apply_filter(pixels, out=None):
        pixels = pixels.astype(dtype, copy=False) if convert else pixels
        if extra_padding:
            pixels = cv2.copyMakeBorder(pixels, *[extra_padding] * 4, cv2.BORDER_CONSTANT)
        return cv2.filter2D(pixels, depth, kernel, out, anchor, 0, cv2.BORDER_CONSTANT)

    def filter_planes():
        sums = np.empty((3, case.height + 2 * extra_padding, case.width + 2 * extra_padding), dtype)
        for plane, out in zip(image, sums):
            apply_filter(plane, out)
        return sums[:, :height:s, :width:s]

    return filter_planes if case.channel_axis == 0 else lambda: apply_filter(image)[:height:s, :width:s]


def build_opencv_call(case, image, kernel, convert=True):
    sums = build_filter2d_call(case, image, kernel, convert=convert)
    return lambda: round_sums(sums())


def as_planes(case, image):
    if case.channel_axis is None:
        return image[None]
    return image if case.channel_axis == 0 else image.transpose(2, 0, 1)


def restore_layout(case, planes):
    if case.channel_axis is None:
        return planes[0]
    return planes if case.channel_axis == 0 else planes.transpose(1, 2, 0)


def build_pytorch_call(case, image, kernel):
    weights = torch.from_numpy(kernel)[None, None]

    @torch.inference_mode()
    def run_peer():
        batch = torch.from_numpy(as_planes(case, image)).double()[:, None]
        sums = torch.nn.functional.conv2d(batch, weights, None, case.stride, case.padding)
        return restore_layout(case, sums.round_(decimals=4).numpy()[:, 0])

    return run_peer


def build_jax_call(case, image, kernel):
    @jax.jit
    def convolve_and_round(pixels, weights):
        batch = as_planes(case, pixels).astype(np.float64)[:, None]
        padding = [(case.padding, case.padding)] * 2
        sums = jax.lax.conv_general_dilated(batch, weights[None, None], (case.stride,) * 2, padding)
        return restore_layout(case, sums[:, 0].round(4))

    weights = jax.device_put(kernel)
    return lambda: np.asarray(convolve_and_round(image, weights))


def pad_planes(case, planes, padding):
    if not padding:
        return planes.astype(np.float64, copy=False)
    padded = np.zeros((len(planes), case.height + 2 * padding, case.width + 2 * padding))
    padded[:, padding:-padding, padding:-padding] = planes
    return padded


def build_fft_call(case, image, kernel, convolve=scipy.signal.fftconvolve):
    """A full convolution already has a padding of kernel size - 1, so up to that much needs only a slice."""
    extra_padding = max(case.padding - case.kernel_size + 1, 0)
    crop = case.kernel_size - 1 - case.padding + extra_padding
    kept = slice(crop, -crop or None, case.stride)

    def run_peer():
        with scipy.fft.set_workers(-1):
            planes = pad_planes(case, as_planes(case, image), extra_padding)
            sums = convolve(planes, kernel[None, ::-1, ::-1], axes=(1, 2))
        return restore_layout(case, round_sums(sums[:, kept, kept]))

    return run_peer


def build_einsum_call(case, image, kernel):
    k, s = case.kernel_size, case.stride
    output_height, output_width = ((n + 2 * case.padding - k) // s + 1 for n in (case.height, case.width))

    def run_peer():
        planes = pad_planes(case, as_planes(case, image), case.padding)
        if k == s:
            patches = planes[:, : output_height * k, : output_width * k].reshape(-1, output_height, k, output_width, k)
            return restore_layout(case, round_sums(np.einsum("cyixj,ij->cyx", patches, kernel)))
        windows = sliding_window_view(planes, (k, k), axis=(1, 2))[:, ::s, ::s]
        return restore_layout(case, round_sums(np.einsum("cyxij,ij->cyx", windows, kernel)))

    return run_peer


def build_peer_calls(case, image, kernel, output_count):
    """Return (name, call) pairs. A peer with two competitive implementations appears twice."""
    builders = [("OpenCV", build_opencv_call)]
    # From 8×8 up, OpenCV may filter integer images in single precision unless they are converted.
    if case.dtype != "float64" and case.dtype != "float32" and case.kernel_size < 8:
        builders.append(("OpenCV", partial(build_opencv_call, convert=False)))
    # The general peers are tens of times slower than a function that is specialised for the kernel.
    max_product_count = MAX_PRODUCT_COUNT / (20 if case.name else 1)
    if case.kernel_size > 50 if case.name else case.kernel_size > 5 or image.size < 1e7:
        builders.append(("SciPy", build_fft_call))
        builders.append(("SciPy", partial(build_fft_call, convolve=scipy.signal.oaconvolve)))
    if output_count * kernel.size <= max_product_count:
        builders.append(("PyTorch", build_pytorch_call))
    # On the very largest images JAX is far slower than OpenCV, and has been seen to crash.
    if output_count * kernel.size <= 2 * max_product_count and image.size < 5e7:
        builders += [("JAX", build_jax_call), ("einsum", build_einsum_call)]
    specialized = build_specialized_calls(case, image, kernel) if case.name else []
    return specialized + [(name, build_call(case, image, kernel)) for name, build_call in builders]
