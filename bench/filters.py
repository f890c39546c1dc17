"""OpenCV's specialised function for each named kernel, with its result converted to conv2d's float64 result."""

from functools import partial

import cv2
import numpy as np

ZERO_BORDER = {"borderType": cv2.BORDER_CONSTANT}


def generate_exact_depths(case, kernel):
    """Yield float64, and each narrower OpenCV output depth in which the sums are exact."""
    yield cv2.CV_64F
    scale = next((2**n for n in range(20) if not (kernel * 2**n % 1).any()), None)
    if scale and case.dtype != "float64":
        max_sum = np.iinfo(case.dtype).max * np.abs(kernel).sum() * scale
        if max_sum < 2**24:
            yield cv2.CV_32F
        if max_sum < 2**15 and scale == 1:
            yield cv2.CV_16S


def generate_filter_calls(case, image, kernel):
    """Yield (name, call, factor). Each call returns the output at stride 1, divided by `factor`."""
    kind, k, anchor = case.name.partition(":")[0], case.kernel_size, (case.padding,) * 2
    if kind == "box":
        box = partial(cv2.boxFilter, image, ksize=(k, k), anchor=anchor, **ZERO_BORDER)
        yield "boxFilter", partial(box, cv2.CV_64F), 1
        if case.dtype != "float64":
            yield "boxFilter", partial(box, cv2.CV_32S, normalize=False), kernel[0, 0]
        return
    for depth in generate_exact_depths(case, kernel):
        if kind in ("sobel-x", "scharr"):
            name = "Sobel" if kind == "sobel-x" else "Scharr"
            yield name, partial(getattr(cv2, name), image, depth, 1, 0, **ZERO_BORDER), 1
        if kind == "laplace":
            yield "Laplacian", partial(cv2.Laplacian, image, depth, **ZERO_BORDER), 1
        if kind in ("gaussian", "binomial"):
            row = kernel.sum(axis=0)
            yield "sepFilter2D", partial(cv2.sepFilter2D, image, depth, row, row, **ZERO_BORDER), 1
        if k < 9:
            yield "filter2D", partial(cv2.filter2D, image, depth, kernel, **ZERO_BORDER), 1


def build_specialized_calls(case, image, kernel):
    """Return (name, call) pairs. Sums that have at most four decimals are not rounded."""
    needs_rounding = case.dtype == "float64" or (kernel * 16 % 1).any()
    height, width = (n + 2 * case.padding - case.kernel_size + 1 for n in (case.height, case.width))

    def run_filter(apply_filter, factor):
        sums = apply_filter()[: height : case.stride, : width : case.stride]
        sums = sums * factor if factor != 1 else np.asarray(sums, np.float64)
        if needs_rounding:
            return sums.round(4, out=sums if case.stride == 1 else None)
        return np.ascontiguousarray(sums)

    return [
        (name, partial(run_filter, function, factor))
        for name, function, factor in generate_filter_calls(case, image, kernel)
    ]
