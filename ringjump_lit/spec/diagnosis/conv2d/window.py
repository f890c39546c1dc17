"""Measuring the weights that a backend applied for one output, to show beside the expected ones."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.cases.case import PlaneCase
from ringjump_lit.spec.diagnosis.conv2d.fault_model import FaultModel, run_fault_model
from ringjump_lit.spec.diagnosis.conv2d.impulse_response import is_linear_response, measure_weights
from ringjump_lit.spec.session import Session

_MAX_IMAGE_SIZE = 12


class MeasuredWindow(NamedTuple):
    """The expected and the measured weight of each pixel in the output at one index, under `kernel`."""

    kernel: list[list[float]]
    output_index: tuple[int, int]
    expected: list[list[float]]
    actual: list[list[float]]


def measure_window(case: PlaneCase, session: Session, known_faults: FaultModel) -> MeasuredWindow | None:
    """Return the first output whose weights are neither correct nor predicted by `known_faults`, if there is one."""
    image, kernel_size = np.array(case.call.image, float), len(case.call.kernel)
    if max(image.shape) > _MAX_IMAGE_SIZE:
        return None
    kernel = np.arange(1.0, kernel_size**2 + 1).reshape(kernel_size, -1).tolist()  # Each weight identifies its tap.

    def run_backend(pixels: Float64Array) -> Float64Array:
        call = replace(case.call, image=pixels.tolist(), kernel=kernel)
        probe = replace(case, id=f"generated/probe/{case.id} on {call.image}", source=(call, case.expected))
        return np.array(session.run_cases([probe])[0].result, float, ndmin=2)

    def predict_weights(model: FaultModel) -> Float64Array:
        convolve = partial(run_fault_model, model, kernel=kernel, stride=case.call.stride, padding=case.call.padding)
        return measure_weights(lambda impulse: np.array(convolve(impulse), ndmin=2), *image.shape)

    try:
        actual = measure_weights(run_backend, *image.shape)
        expected, predicted = predict_weights(FaultModel()), predict_weights(known_faults)
    except ValueError:  # The call is rejected, or the output's shape depends on the pixel values.
        return None
    sample = image % 3 / 2  # Small values avoid clipping.
    if not np.isfinite(actual).all() or not is_linear_response(actual, sample, run_backend(sample)):
        return None
    for y, x in np.ndindex(*map(min, actual.shape[:2], expected.shape[:2])):
        explained = [weights[y, x] for weights in (expected, predicted) if y < len(weights) and x < weights.shape[1]]
        if not any(np.allclose(actual[y, x], weights, atol=1e-3) for weights in explained):
            return MeasuredWindow(kernel, (y, x), expected[y, x].tolist(), actual[y, x].round(3).tolist())
    return None
