"""Multiplies Fourier transforms, which gives true convolution with the kernel turned round."""

# verdict: kernel-flipped

import numpy as np


def conv2d(image, kernel, stride=1, padding=0):
    x = np.pad(np.array(image, dtype=float), padding)
    k = len(kernel)
    spectrum = np.fft.rfft2(x) * np.fft.rfft2(np.array(kernel, dtype=float), s=x.shape)
    circular = np.fft.irfft2(spectrum, s=x.shape)
    return np.round(circular[k - 1 :: stride, k - 1 :: stride], 4)
