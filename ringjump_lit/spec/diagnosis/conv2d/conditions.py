"""Describing what failed conv2d cases have in common, when no known mistake explains them."""

from collections.abc import Callable
from operator import gt

from ringjump_lit.spec.cases.case import PlaneCase
from ringjump_lit.spec.diagnosis.conditions import Conditions, build_comparison, select_conditions

_FRACTIONAL = "an input is fractional"
_STRIDE_CONDITIONS: Conditions[PlaneCase] = {
    "stride > kernel": lambda case: any(axis.stride > axis.kernel_size for axis in case.call.axes),
    "stride = kernel": lambda case: all(axis.stride == axis.kernel_size for axis in case.call.axes),
    "stride < kernel": lambda case: any(axis.stride < axis.kernel_size for axis in case.call.axes),
    "stride = 1": lambda case: case.call.stride == 1,
}
_OTHER_CONDITIONS: Conditions[PlaneCase] = {
    "padding = 0": lambda case: case.call.padding == 0,
    "padding ≥ kernel": lambda case: any(axis.pad_before >= axis.kernel_size for axis in case.call.axes),
    "the kernel size is even": lambda case: len(case.call.kernel) % 2 == 0,
    "the kernel size is odd": lambda case: len(case.call.kernel) % 2 == 1,
    "the kernel is 1×1": lambda case: len(case.call.kernel) == len(case.call.kernel[0]) == 1,
    "kernel > unpadded image": lambda case: any(axis.kernel_size > axis.input_size for axis in case.call.axes),
    "the image is not square": lambda case: len(case.call.image) != len(case.call.image[0]),
    "image width > height": lambda case: len(case.call.image) < len(case.call.image[0]),
    "image height > width": lambda case: len(case.call.image) > len(case.call.image[0]),
    "the image has one row or one column": lambda case: any(axis.input_size == 1 for axis in case.call.axes),
    "the stride leaves a remainder": lambda case: any(axis.remainder for axis in case.call.axes),
    "a window ends exactly on the edge": lambda case: not all(axis.remainder for axis in case.call.axes),
    _FRACTIONAL: lambda case: any(x % 1 for row in case.call.image + case.call.kernel for x in row),
    "an output is negative": lambda case: (case.expected < 0).any(),
}
_METRICS: dict[str, Callable[[PlaneCase], int]] = {
    "stride": lambda case: max(axis.stride for axis in case.call.axes),
    "padding": lambda case: max(axis.pad_before for axis in case.call.axes),
    "kernel": lambda case: max(axis.kernel_size for axis in case.call.axes),
    "output width": lambda case: case.call.axes[1].output_size,
    "output height": lambda case: case.call.axes[0].output_size,
}


def find_shared_conditions(failed: list[PlaneCase], passed: list[PlaneCase]) -> str | None:
    """Return a phrase such as "only when stride > kernel" that holds for all of `failed` and few of `passed`."""
    if not failed or any(case.expects_error for case in failed):
        return None
    # The generated cases cover every size. If they all pass, sizes that the failures share are a coincidence.
    if not any(case.is_generated for case in failed):
        return f"only when {_FRACTIONAL}" if all(map(_OTHER_CONDITIONS[_FRACTIONAL], failed)) else None
    passed = [case for case in passed if not case.expects_error]
    has_stride = any(case.call.stride != 1 for case in failed + passed)
    conditions = (_STRIDE_CONDITIONS if has_stride else {}) | _OTHER_CONDITIONS
    for name, metric in _METRICS.items():
        limit = min(map(metric, failed)) - 1
        conditions[f"{name} > {limit}"] = build_comparison(metric, gt, limit)
    return select_conditions(conditions, failed, passed, max_count=2)
