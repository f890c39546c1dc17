"""The conditions on a layer's sizes that its failures share."""

from collections.abc import Callable, Iterable
from operator import attrgetter, eq, ge, le

from ringjump_lit.spec.cases.sizes import LayerAxis, LayerSizes, get_output_padding
from ringjump_lit.spec.diagnosis.conditions import Conditions, build_comparison, select_conditions

type _Metric = Callable[[LayerSizes], int]  # A predicate is a metric that returns a bool.
type _AxisMetric = Callable[[LayerAxis], int]

MAX_CONDITION_COUNT = 4


def _reduce_axes(reduce: Callable[[Iterable[int]], int], metric: _AxisMetric) -> _Metric:
    return lambda sizes: reduce(map(metric, sizes.axes))


def _select_axis(index: int, metric: _AxisMetric) -> _Metric:
    return lambda sizes: metric(sizes.axes[index])


def _build_anisotropy_test(metric: _AxisMetric) -> _Metric:
    return lambda sizes: metric(sizes.rows) != metric(sizes.columns)


_AXIS_METRICS: dict[str, _AxisMetric] = {
    "stride": attrgetter("stride"),
    "dilation": attrgetter("dilation"),
    "kernel size": attrgetter("kernel_size"),
    "padding": lambda axis: max(axis.pad_before, axis.pad_after),
    "output padding": get_output_padding,
}
_METRICS: dict[str, _Metric] = {
    "batch size": attrgetter("batch_size"),
    "groups": attrgetter("groups"),
    "input channels per group": attrgetter("group_in_channels"),
    "output channels per group": attrgetter("group_out_channels"),
    "input channels per group × kernel area": attrgetter("reduction_size"),
    **{label: _reduce_axes(max, metric) for label, metric in _AXIS_METRICS.items()},
    **{f"vertical {label}": _select_axis(0, metric) for label, metric in _AXIS_METRICS.items()},
    **{f"horizontal {label}": _select_axis(1, metric) for label, metric in _AXIS_METRICS.items()},
    "input height": attrgetter("rows.input_size"),
    "input width": attrgetter("columns.input_size"),
    "min(input height, input width)": _reduce_axes(min, attrgetter("input_size")),
    "output height": attrgetter("rows.output_size"),
    "output width": attrgetter("columns.output_size"),
    "min(output height, output width)": _reduce_axes(min, attrgetter("output_size")),
}
_AXIS_PREDICATES: dict[str, _AxisMetric] = {
    "the padding is asymmetric": lambda axis: axis.pad_before != axis.pad_after,
    "padding ≥ effective kernel size": lambda axis: max(axis.pad_before, axis.pad_after) >= axis.effective_kernel_size,
    "effective kernel size > input size": lambda axis: axis.effective_kernel_size > axis.input_size,
    "stride > kernel size": lambda axis: axis.stride > axis.kernel_size,
    "output padding ≥ stride": lambda axis: get_output_padding(axis) >= axis.stride,
    "output padding > padding": lambda axis: get_output_padding(axis) > axis.pad_after,
}
_PREDICATES: Conditions[LayerSizes] = {
    "the layer is depthwise": attrgetter("is_depthwise"),
    "stride = kernel size": _reduce_axes(all, lambda axis: axis.stride == axis.kernel_size),
    "there is a bias": attrgetter("bias"),
    "there is no bias": lambda sizes: not sizes.bias,
    **{f"vertical {label} ≠ horizontal {label}": _build_anisotropy_test(m) for label, m in _AXIS_METRICS.items()},
    **{label: _reduce_axes(any, predicate) for label, predicate in _AXIS_PREDICATES.items()},
}


def find_shared_layer_conditions(failed: list[LayerSizes], passed: list[LayerSizes]) -> str | None:
    """Return a phrase such as "only when groups ≥ 2" that holds for all of `failed` and few of `passed`."""
    conditions = dict(_PREDICATES)
    for label, metric in _METRICS.items():
        low, high = min(values := list(map(metric, failed))), max(values)
        # The largest failure is usually just the largest case, so "≥" comes first and wins a tie.
        conditions[f"{label} ≥ {low}"] = build_comparison(metric, ge, low)
        if low == high:
            conditions[f"{label} = {low}"] = build_comparison(metric, eq, low)
        if high < 3:
            conditions[f"{label} ≤ {high}"] = build_comparison(metric, le, high)
    return select_conditions(conditions, failed, passed, MAX_CONDITION_COUNT)
