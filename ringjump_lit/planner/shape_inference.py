"""Inferring each layer's sizes along one axis, and finding the clean input sizes: those with no remainder."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import ceil, prod

from ringjump_lit.core.errors import ArgumentValueError
from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.planner.chains import MAX_AXIS_SIZE, Layer, solve_clean_sizes
from ringjump_lit.planner.graph import LayerGraph, Node
from ringjump_lit.planner.receptive_field import ResizeAxis, SpatialAxis, compute_stride_and_centre
from ringjump_lit.reference.geometry import ConvAxis

DIMENSION_NAMES = ("height", "width")
MAX_AXIS_TAP_COUNT = 4 * MAX_AXIS_SIZE
MAX_SEARCH_DISTANCE_PIXELS = 1024
MAX_SEARCH_LAYER_COUNT = 50_000  # Layers evaluated in one search for a size, over all candidates.


def count_taps_per_output(axis: SpatialAxis) -> int:
    return max(ceil(2 * axis.radius * axis.filter_scale), 1) if isinstance(axis, ResizeAxis) else axis.kernel_size


def find_size_error(axis: SpatialAxis, dimension: str) -> str | None:
    """Return a message if `axis`, which runs along `dimension`, has no output or exceeds a limit."""
    prefix = f"input {dimension} {axis.input_size}"
    if isinstance(axis, ConvAxis) and min(axis.pad_before, axis.pad_after) >= 0:
        prefix += f" ({axis.padded_size} with padding)"
        if axis.output_size < 1:
            return f"{prefix} is less than the effective kernel size {axis.effective_kernel_size}; give a larger input"
        return f"{prefix} exceeds the limit of {MAX_AXIS_SIZE:,}" if axis.padded_size > MAX_AXIS_SIZE else None
    if axis.output_size < 1:
        return f"{prefix} gives an empty output; give a larger input"
    if max(axis.input_size, axis.output_size) > MAX_AXIS_SIZE:
        return f"{prefix} gives output {dimension} {axis.output_size}; the limit for each is {MAX_AXIS_SIZE:,}"
    if (tap_count := axis.output_size * count_taps_per_output(axis)) > MAX_AXIS_TAP_COUNT:
        return f"{prefix} needs {tap_count:,} taps; the limit is {MAX_AXIS_TAP_COUNT:,}"
    return None


def format_layer_label(index: int, node: Node) -> str:
    return f"layer {index} ({', '.join(filter(None, [escape_unprintable(node.name), str(node)]))})"


def infer_axes(graph: LayerGraph, direction: int, input_size: int) -> Iterator[SpatialAxis]:
    """Yield each node's axis in `direction`. That of a join has kernel size 1."""
    sizes, dimension = [input_size], DIMENSION_NAMES[direction]
    for index, node in enumerate(graph.nodes, 1):
        size, *other_sizes = dict.fromkeys(sizes[source] for source in node.sources)
        if other_sizes:
            raise ValueError(
                f"{format_layer_label(index, node)}: input {dimension} is {size} from one branch and "
                f"{other_sizes[0]} from another; change a padding, or the input size"
            )
        try:
            axis = (node.layer or Layer(1)).build_axis(direction, size)
        except ArgumentValueError as error:
            raise ArgumentValueError(error.parameter, f"of layer {index} {error.reason}") from None
        if message := find_size_error(axis, dimension):
            raise ValueError(f"{format_layer_label(index, node)}: {message}")
        sizes.append(axis.output_size)
        yield axis


def _is_invertible_chain(graph: LayerGraph) -> bool:
    """Return whether `graph` is a chain of `Layer`s whose padding does not depend on the input size."""
    return all(
        isinstance(node.layer, Layer)
        and node.sources == (index,)
        and not (node.layer.ceil_mode or str(node.layer.padding) == "same")
        for index, node in enumerate(graph.nodes)
    )


def _search_clean_size(graph: LayerGraph, direction: int, candidates: Iterable[int]) -> int | None:
    """Return the first candidate at which every layer fits with no remainder, within `MAX_SEARCH_LAYER_COUNT`."""
    layer_count = 0
    for size in candidates:
        with suppress(ValueError):  # A layer does not fit this size.
            for axis in infer_axes(graph, direction, size):
                layer_count += 1
                if isinstance(axis, ConvAxis) and axis.remainder:
                    break
            else:
                return size
        if layer_count > MAX_SEARCH_LAYER_COUNT:
            break
    return None


def find_clean_sizes(graph: LayerGraph, direction: int, input_size: int) -> list[int]:
    """Return the nearest sizes below and above `input_size` at which branches match and no layer has a remainder."""
    axes = list(infer_axes(graph, direction, input_size))
    if not graph.is_size_independent or graph.unsupported_operators:
        return []
    if _is_invertible_chain(graph):
        return solve_clean_sizes([axis for axis in axes if isinstance(axis, ConvAxis)])
    # Remainders repeat within the product of the strides.
    distance = min(prod(compute_stride_and_centre(axis)[0].numerator for axis in axes), MAX_SEARCH_DISTANCE_PIXELS)
    ranges = range(input_size, max(input_size - distance, 0), -1), range(input_size, input_size + distance + 1)
    return sorted({size for candidates in ranges if (size := _search_clean_size(graph, direction, candidates))})
