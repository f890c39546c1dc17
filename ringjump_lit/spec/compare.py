"""Comparing an outcome with its case, for planes and layers alike."""

import numpy as np
from numpy.typing import NDArray

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.results import Failure, FailureKind, Outcome
from ringjump_lit.spec.status import Status


def find_mismatches(actual: Float64Array, expected: Float64Array, tolerance: float | None) -> NDArray[np.bool_]:
    """Return a mask of the elements that differ by more than `tolerance`, or with None in their bits.

    The arrays have one shape. Any NaN matches any other.
    """
    matches = actual == expected
    if tolerance is None:
        matches &= np.signbit(actual) == np.signbit(expected)
    else:
        with np.errstate(invalid="ignore", over="ignore"):
            # The margin keeps a difference of 1e-4 within a tolerance of 1e-4.
            matches |= np.abs(actual - expected) <= tolerance * (1 + 1e-6)
    mismatches: NDArray[np.bool_] = ~(matches | (np.isnan(actual) & np.isnan(expected)))
    return mismatches


def _format_shape(array: Float64Array) -> str:
    return "×".join(map(str, array.shape))


def _compare_result(case: AnyCase, actual: Float64Array, tolerance: float | None) -> tuple[FailureKind, str] | None:
    if case.expects_error:
        return FailureKind.NO_ERROR, f"returned shape {_format_shape(actual)} instead of raising an error"
    expected = case.expected
    if actual.shape != expected.shape:
        return FailureKind.SHAPE, f"returned shape {_format_shape(actual)} instead of {_format_shape(expected)}"
    if actual.tobytes() == expected.tobytes() or not (mismatches := find_mismatches(actual, expected, tolerance)).any():
        return None
    index = np.unravel_index(mismatches.argmax(), mismatches.shape)
    subscript = "".join(f"[{position}]" for position in index)
    return FailureKind.VALUES, f"returned {float(actual[index])!r} instead of {float(expected[index])!r} at {subscript}"


def compare_outcome(
    case: AnyCase, outcome: Outcome, tolerance: float | None, check_inputs: bool = True
) -> Failure | None:
    """Return how `outcome` fails `case`, or None. With `check_inputs`, modifying an input is a failure too."""
    difference: tuple[FailureKind, str] | None
    if outcome.result is not None:
        difference = _compare_result(case, outcome.result, tolerance)
    elif outcome.status is Status.RAISED:
        difference = None if case.expects_error else (FailureKind.NO_RESULT, f"raised {outcome.message}")
    else:
        difference = FailureKind.NO_RESULT, outcome.message
    if not difference and check_inputs and outcome.modified:
        difference = FailureKind.MODIFIED_INPUT, f"changed {outcome.modified}"
    return Failure(case, outcome, *difference, tolerance) if difference else None
