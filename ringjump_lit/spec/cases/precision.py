"""The tolerance of a case, given the float type in which the backend computes."""

from functools import lru_cache
from math import ldexp
from typing import NamedTuple

import numpy as np

from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.options import DEFAULT_TOLERANCE, PRECISIONS, Options

# Integer sums differ by at least 1, and fast algorithms such as Winograd's have a small rounding error.
INTEGER_TOLERANCE = 0.25


class _SumBounds(NamedTuple):
    max_magnitude: float  # An upper bound on every operand and every partial sum.
    term_count: int
    has_integer_operands: bool

    def is_exact_in(self, precision: str) -> bool:
        return self.has_integer_operands and self.max_magnitude <= 2 ** PRECISIONS[precision].significand_bits


@lru_cache(maxsize=4096)
def _compute_sum_bounds(case: AnyCase) -> _SumBounds:
    if case.expects_error:
        return _SumBounds(0, 0, True)
    operands = (0.0 if operand is None else operand for operand in case.call.get_sum_operands())
    x, filters, bias = (np.abs(np.nan_to_num(operand, posinf=0, neginf=0)) for operand in operands)
    with np.errstate(over="ignore"):
        max_magnitude = max(x.max(), filters.max(), (x.max() * filters.sum(axis=1) + bias).max())
    has_integer_operands = not any(np.any(operand % 1) for operand in (x, filters, bias))
    return _SumBounds(float(max_magnitude), int(np.count_nonzero(filters, axis=1).max()), has_integer_operands)


def is_in_range(case: AnyCase, precision: str | None) -> bool:
    """Whether no operand or sum of `case` overflows the float type `precision`."""
    if precision is None or (case.is_layer and case.is_generated):
        return True
    return _compute_sum_bounds(case).max_magnitude <= PRECISIONS[precision].max_value


def compute_tolerance(case: AnyCase, options: Options) -> float | None:
    """Return the absolute tolerance for each output element of `case`, or None for a bitwise comparison."""
    if case.is_layer and (case.is_generated or _compute_sum_bounds(case).is_exact_in("bfloat16")):
        return INTEGER_TOLERANCE if options.atol is None else options.atol
    if not options.precision or (bounds := _compute_sum_bounds(case)).is_exact_in(options.precision):
        return options.tolerance
    # Each addition rounds, and so do each term's two factors and their product.
    error_bound = ldexp(bounds.max_magnitude * (bounds.term_count + 4), -PRECISIONS[options.precision].significand_bits)
    return (options.tolerance or DEFAULT_TOLERANCE) + error_bound
