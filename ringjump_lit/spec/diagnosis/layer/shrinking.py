"""Ordering layer sizes, and shrinking a failure to a minimal one by rerunning the backend."""

from collections.abc import Callable, Iterator
from typing import Any

from ringjump_lit.spec.cases.sizes import LayerAxis, LayerSizes, fit_input_size
from ringjump_lit.spec.results import Failure

# The minimum of each parameter of `LayerSizes` and of its axes, in the order in which they are shrunk.
_LAYER_MINIMUMS = {"batch_size": 1, "groups": 1, "group_in_channels": 1, "group_out_channels": 1, "bias": 0}
_AXIS_MINIMUMS = {"output_padding": 0, "pad_after": 0, "pad_before": 0, "dilation": 1, "stride": 1, "kernel_size": 1}
_PADDINGS = ("pad_before", "pad_after")
# A matrix multiplication depends only on these products, and not on their factors.
_PRODUCTS: list[tuple[set[str], Callable[[LayerSizes], int]]] = [
    ({"group_in_channels", "kernel_size"}, lambda sizes: sizes.reduction_size),
    ({"groups", "group_in_channels"}, lambda sizes: sizes.in_channels),
    ({"groups", "group_out_channels"}, lambda sizes: sizes.out_channels),
]


def _list_axis_parameters(sizes: LayerSizes) -> list[str]:
    return [name for name in _AXIS_MINIMUMS if sizes.transposed or name != "output_padding"]


def find_active_parameters(sizes: LayerSizes) -> frozenset[str]:
    """Return the parameters above their minimum, except `input_size`. Either padding makes both active."""
    active = {name for name, minimum in _LAYER_MINIMUMS.items() if getattr(sizes, name) > minimum}
    for axis in sizes.axes:
        active.update(name for name in _list_axis_parameters(sizes) if getattr(axis, name) > _AXIS_MINIMUMS[name])
    return frozenset(active if active.isdisjoint(_PADDINGS) else active.union(_PADDINGS))


def is_at_least(large: LayerSizes, small: LayerSizes) -> bool:
    """Whether no parameter of `large` is less than that of `small`, with the axes in either order."""

    def is_axis_at_least(a: LayerAxis, b: LayerAxis) -> bool:
        has_parameters = all(getattr(a, name) >= getattr(b, name) for name in _list_axis_parameters(large))
        return has_parameters and (a.input_size >= b.input_size or a.output_size >= b.output_size)

    return all(getattr(large, name) >= getattr(small, name) for name in _LAYER_MINIMUMS) and any(
        all(map(is_axis_at_least, large.axes, axes)) for axes in (small.axes, small.axes[::-1])
    )


def has_same_trigger(first: LayerSizes, second: LayerSizes) -> bool:
    """Whether two shrunk cases have the same active parameters, or reach a similar product with different ones."""
    differing = find_active_parameters(first) ^ find_active_parameters(second)
    for factors, compute_product in _PRODUCTS:
        low, high = sorted(map(compute_product, (first, second)))
        if differing <= factors and 8 <= low and high <= 1.5 * low:
            return True
    return not differing


def _list_smaller_values(value: int, minimum: int) -> list[int]:
    notable = {2**exponent + offset for exponent in range(3, 12) for offset in (-1, 0, 1)} | {value // 2, value - 1}
    return [candidate for candidate in range(minimum, value) if candidate < 10 or candidate in notable]


def _replace_fields(sizes: LayerSizes, changes: dict[str, Any]) -> LayerSizes:
    return sizes._replace(**changes)


def _generate_variations(sizes: LayerSizes, list_values: Callable[[int, int], list[int]]) -> Iterator[LayerSizes]:
    """Yield `sizes` with each parameter in turn set to each of `list_values(current value, minimum)`."""
    for name, minimum in _LAYER_MINIMUMS.items():
        values = list_values(getattr(sizes, name), minimum)
        yield from (_replace_fields(sizes, {name: value}) for value in values if name != "bias" or value <= 1)
    # Some runtimes require symmetric padding or equal parameters on both axes, so these also change together.
    steps = [(_PADDINGS, 0), *(([name], _AXIS_MINIMUMS[name]) for name in _list_axis_parameters(sizes))]
    for axes in ({"rows": sizes.rows, "columns": sizes.columns}, {"rows": sizes.rows}, {"columns": sizes.columns}):
        for names, minimum in [*steps, (["input_size"], 1)]:
            for value in list_values(max(getattr(axis, name) for axis in axes.values() for name in names), minimum):
                changed = {key: axis._replace(**dict.fromkeys(names, value)) for key, axis in axes.items()}
                yield _replace_fields(sizes, changed)
                # The fault may depend on the output size and not on the input size.
                yield _replace_fields(sizes, {k: fit_input_size(changed[k], axes[k].output_size) for k in axes})


def _compute_sort_key(sizes: LayerSizes) -> tuple[int, int]:
    total = sizes.axis_parameter_sum + sum(getattr(sizes, name) for name in _LAYER_MINIMUMS)
    return len(find_active_parameters(sizes)), total


def shrink_failure(failure: Failure, reproduce: Callable[[LayerSizes], Failure | None]) -> Failure:
    """Return a failure that no single step shrinks. `reproduce` returns the same failure at other sizes, or None."""
    visited = {failure.case.sizes}
    while True:
        current_key = _compute_sort_key(failure.case.sizes)
        for sizes in _generate_variations(failure.case.sizes, _list_smaller_values):
            if sizes not in visited and sizes.is_valid and _compute_sort_key(sizes) < current_key:
                visited.add(sizes)
                if smaller := reproduce(sizes):
                    failure = smaller
                    break
        else:
            return failure


def list_larger_neighbours(sizes: LayerSizes) -> list[LayerSizes]:
    """Return the valid sizes in which one parameter is larger by 1 or 2."""
    variations = _generate_variations(sizes, lambda value, _: [value + 1, value + 2])
    return [neighbour for neighbour in dict.fromkeys(variations) if neighbour.is_valid and neighbour != sizes]
