"""Analysing a graph: a forward pass for the receptive fields, and a backward pass for the unseen pixels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from math import lcm
from typing import Any, Self

import numpy as np

from ringjump_lit.core.validation import validate_border
from ringjump_lit.planner import receptive_field
from ringjump_lit.planner.chains import Layer
from ringjump_lit.planner.formatting import Pair, convert_fraction
from ringjump_lit.planner.graph import GlobalDependency, LayerGraph, Node
from ringjump_lit.planner.layers import Resize
from ringjump_lit.planner.receptive_field import FieldBounds, Mask, Patch, SpatialAxis, compute_read_mask, merge_patches
from ringjump_lit.planner.shape_inference import count_taps_per_output, find_clean_sizes, format_layer_label, infer_axes
from ringjump_lit.reference.geometry import ConvAxis

MAX_FIELD_TAP_COUNT = 5_000_000  # Summed over the layers of one axis. Each tap costs several Python integers.
MAX_TOTAL_STRIDE = 10**100  # Strides and centres are reported as floats.


@dataclass(frozen=True)
class LayerAnalysis:
    """The results for one layer. Each pair is (rows, columns); docs/planner.md defines the fields."""

    layer: str
    size: Pair
    total_stride: tuple[float, float]
    receptive_field: Pair
    dropped_ring: Pair
    dropped_data: Pair
    centres_apart: tuple[float, float]
    name: str
    inputs: tuple[int, ...]
    receptive_field_is_upper_bound: bool

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def _count_field_taps(inputs: Sequence[FieldBounds], axis: SpatialAxis) -> int:
    """Return how many taps `propagate_bounds` or `join_bounds` evaluates, without allocating them."""
    periods = [len(bounds.first) for bounds in inputs]
    if len(inputs) > 1:
        period = lcm(*periods) if len({bounds.stride for bounds in inputs}) == 1 else axis.output_size
        tap_count = len(inputs)
    else:
        period = (periods[0] / receptive_field.compute_stride_and_centre(axis)[0]).numerator
        tap_count = 2 if isinstance(axis, ConvAxis) and periods[0] == 1 else count_taps_per_output(axis)
    return tap_count * receptive_field.limit_period(period, axis.output_size)


def _compute_field_bounds(nodes: Sequence[Node], axes: Sequence[SpatialAxis]) -> list[FieldBounds]:
    """Return the receptive field bounds along one axis: those of the input, then those of each node's output."""
    bounds, tap_count = [FieldBounds()], 0
    for index, (node, axis) in enumerate(zip(nodes, axes), 1):
        inputs = [bounds[source] for source in node.sources]
        if (tap_count := tap_count + _count_field_taps(inputs, axis)) > MAX_FIELD_TAP_COUNT:
            raise ValueError(
                f"the receptive fields up to {format_layer_label(index, node)} need {tap_count:,} taps; "
                f"the limit is {MAX_FIELD_TAP_COUNT:,}, so use a smaller size, kernel or scale"
            )
        if node.layer:
            bounds.append(receptive_field.propagate_bounds(inputs[0], axis))
        else:
            bounds.append(receptive_field.join_bounds(inputs, axis.output_size))
        if bounds[-1].stride > MAX_TOTAL_STRIDE:
            raise ValueError(f"{format_layer_label(index, node)} has a total stride above {MAX_TOTAL_STRIDE:.0e}")
    return bounds


def _count_dropped_padding(axis: SpatialAxis) -> int:
    return max(axis.remainder - axis.dropped_count, 0) if isinstance(axis, ConvAxis) else 0


def _count_dropped_data(axis: SpatialAxis) -> int:
    return axis.dropped_count - min(axis.pad_before, 0) if isinstance(axis, ConvAxis) else 0


def _analyze_layer(
    index: int, node: Node, axes: list[list[SpatialAxis]], bounds: list[list[FieldBounds]]
) -> LayerAnalysis:
    rows, columns = (direction[index - 1] for direction in axes)
    bounds_y, bounds_x = (direction[index] for direction in bounds)
    offset_y, offset_x = (
        receptive_field.compute_centre_offset([direction[source] for source in node.sources], axis.output_size)
        for direction, axis in zip(bounds, (rows, columns))
    )
    return LayerAnalysis(
        layer=str(node),
        size=(rows.output_size, columns.output_size),
        total_stride=(convert_fraction(bounds_y.stride), convert_fraction(bounds_x.stride)),
        receptive_field=(bounds_y.compute_size(rows.output_size), bounds_x.compute_size(columns.output_size)),
        dropped_ring=(_count_dropped_padding(rows), _count_dropped_padding(columns)),
        dropped_data=(_count_dropped_data(rows), _count_dropped_data(columns)),
        centres_apart=(convert_fraction(offset_y), convert_fraction(offset_x)),
        name=node.name,
        inputs=node.sources,
        receptive_field_is_upper_bound=node.is_upper_bound,
    )


def _get_border(node: Node) -> str:
    if isinstance(node.layer, Layer):
        return validate_border(node.layer.border)
    return "edge" if isinstance(node.layer, Resize) else "zeros"


def _count_pixels(patches: Iterable[Patch]) -> int:
    return sum(int(rows.sum()) * int(columns.sum()) for rows, columns in patches)


@dataclass(eq=False, repr=False)
class GraphAnalysis:
    """The results for a graph at one input `size`. A pixel is unseen if no output's windows depend on it."""

    graph: LayerGraph
    size: Pair
    layers: list[LayerAnalysis]
    mixing: list[GlobalDependency]
    unfollowed: list[str]  # The unsupported operators, each with its reason.
    _axes: list[list[SpatialAxis]]  # By direction, then by node.
    _bounds: list[list[FieldBounds]]  # By direction, then by feature map.
    unseen_patches: Sequence[Patch] = ()

    @classmethod
    def from_graph(cls, graph: LayerGraph, size: Pair) -> Self:
        axes = [list(infer_axes(graph, direction, size[direction])) for direction in (0, 1)]
        bounds = [_compute_field_bounds(graph.nodes, direction) for direction in axes]
        layers = [_analyze_layer(index, node, axes, bounds) for index, node in enumerate(graph.nodes, 1)]
        analysis = cls(graph, size, layers, graph.global_dependencies, graph.unsupported_operators, axes, bounds)
        analysis.unseen_patches = analysis._find_unseen_patches(graph.outputs)
        return analysis

    @property
    def sizes(self) -> list[Pair]:
        """The size of each feature map, starting with the input."""
        return [self.size, *(layer.size for layer in self.layers)]

    @property
    def last(self) -> LayerAnalysis:
        """The layer that produces the last feature map."""
        return self.layers[max(self.graph.outputs) - 1]

    def _trace_to_input(self, selected: dict[int, list[Patch]]) -> list[Patch]:
        """Return the input pixels on which the `selected` elements of each feature map depend."""
        pending = defaultdict(list, selected)
        for index in range(max(selected), 0, -1):
            if patches := pending.pop(index, None):
                node = self.graph.nodes[index - 1]
                axis_y, axis_x = (direction[index - 1] for direction in self._axes)
                border = _get_border(node)
                inputs = [
                    (compute_read_mask(axis_y, rows, border), compute_read_mask(axis_x, columns, border))
                    for rows, columns in (merge_patches(patches) if len(patches) > 1 else patches)
                ]
                for source in node.sources:
                    pending[source] += inputs
        return merge_patches(pending[0])

    def _find_unseen_patches(self, indices: Iterable[int]) -> list[Patch]:
        sizes = self.sizes
        selected = {index: [(np.ones(sizes[index][0], bool), np.ones(sizes[index][1], bool))] for index in indices}
        return [(rows, ~columns) for rows, columns in self._trace_to_input(selected)]

    def trace_centre_output(self) -> tuple[list[Patch], list[tuple[float, float]]]:
        """Return the pixels on which the last feature map's centre depends, and its (first, last) along each axis."""
        index, (height, width) = max(self.graph.outputs), self.last.size
        centre = np.arange(height) == height // 2, np.arange(width) == width // 2
        centres = np.array([[height // 2], [width // 2]], object)
        ranges = (bounds[index].get_ranges(outputs) for bounds, outputs in zip(self._bounds, centres))
        return self._trace_to_input({index: [centre]}), [(first[0], last[0]) for first, last in ranges]

    @cached_property
    def unseen_rows(self) -> list[int]:
        """The indices of the input rows whose pixels are all unseen."""
        row_masks = (rows for rows, columns in self.unseen_patches if columns.all())
        return list(np.flatnonzero(next(row_masks, False)).tolist())

    @cached_property
    def unseen_columns(self) -> list[int]:
        """The indices of the input columns whose pixels are all unseen."""
        return list(np.flatnonzero(np.all([columns for _, columns in self.unseen_patches], axis=0)).tolist())

    @property
    def unseen(self) -> Pair:
        """The counts of unseen rows and of unseen columns."""
        return len(self.unseen_rows), len(self.unseen_columns)

    @property
    def unseen_pixels(self) -> int:
        """The count of unseen pixels, whether or not they fill a row or a column."""
        return _count_pixels(self.unseen_patches)

    @cached_property
    def unseen_pixels_with_mixing(self) -> int:
        """The count of unseen pixels if each global dependency reads all of its feature map."""
        sources = {dependency.after for dependency in self.mixing if dependency.after is not None}
        if not (sources and self.unseen_pixels):
            return self.unseen_pixels
        return _count_pixels(self._find_unseen_patches({*self.graph.outputs, *sources}))

    def unseen_mask(self) -> Mask:
        """Return a boolean array of the input's size that is true at each unseen pixel."""
        mask = np.zeros(self.size, bool)
        for rows, columns in self.unseen_patches:
            mask[rows] = columns
        return mask

    @cached_property
    def clean_sizes(self) -> list[list[int]]:
        """For rows and for columns, the nearest input sizes at which no layer has a remainder."""
        return [find_clean_sizes(self.graph, direction, self.size[direction]) for direction in (0, 1)]

    def as_json(self) -> dict[str, Any]:
        """Return the data that `ringjump plan --json` prints."""
        return {
            "layers": [layer.as_json() for layer in self.layers],
            "unseen_rows": self.unseen_rows,
            "unseen_columns": self.unseen_columns,
            "unseen": self.unseen,
            "unseen_pixels": self.unseen_pixels,
            "unseen_pixels_with_mixing": self.unseen_pixels_with_mixing,
            "clean_sizes": dict(zip(("rows", "columns"), self.clean_sizes)),
            "input_size": self.size,
            "last_maps": self.graph.outputs,
            "mixing": [{"name": entry.name, "kind": entry.kind.value, "after": entry.after} for entry in self.mixing],
            "unplanned": self.graph.unplanned_operators,
            "unfollowed": self.graph.unsupported_operators,
            "channel_selections": self.graph.channel_selections,
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GraphAnalysis) and self.as_json() == other.as_json()
