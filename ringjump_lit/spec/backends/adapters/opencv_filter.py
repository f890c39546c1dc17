from typing import Any

import cv2


def conv(image: Any, kernel: Any, *, stride: Any, padding: Any) -> Any:
    (top, bottom), (left, right) = padding
    if stride != (1, 1):
        raise NotImplementedError("strides")
    if (top + bottom + 1, left + right + 1) != kernel.shape:
        raise NotImplementedError("padding for which the output size differs from the image size")
    return cv2.filter2D(image, -1, kernel, anchor=(left, top), borderType=cv2.BORDER_CONSTANT)
