from typing import Any

from scipy.signal import correlate2d


def conv(image: Any, kernel: Any, *, stride: Any, padding: Any) -> Any:
    modes = {
        tuple(((size - 1) // 2, size // 2) for size in kernel.shape): "same",
        tuple((size - 1, size - 1) for size in kernel.shape): "full",
        ((0, 0), (0, 0)): "valid",
    }
    if stride != (1, 1):
        raise NotImplementedError("strides")
    if padding not in modes:
        raise NotImplementedError("padding other than valid, same and full")
    return correlate2d(image, kernel, modes[padding])
