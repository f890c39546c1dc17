"""The position of a feature map's rows and columns in a tensor that has been reshaped or transposed."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

from ringjump_lit.core.validation import Shape
from ringjump_lit.planner.formatting import Pair


class UnsupportedOperatorError(ValueError):
    """The planner cannot trace a feature map through an operator. The reader prefixes the operator's name."""


def compute_pitch(shape: Shape, axis: int) -> int:
    return prod(shape[axis + 1 :])


class SpatialLayout(NamedTuple):
    """A feature map inside a tensor. `pitches` count elements in memory order, so a Reshape does not change them."""

    source: int  # The feature map's index in the graph.
    size: Pair
    pitches: Pair  # Between adjacent rows, and between adjacent columns.
    block_size: Pair = (1, 1)  # Elements of `source` for each element here, while it is partitioned into blocks.

    @classmethod
    def from_axes(cls, source: int, shape: Shape, axes: Pair = (2, 3)) -> SpatialLayout:
        axis_y, axis_x = axes
        return cls(source, (shape[axis_y], shape[axis_x]), (compute_pitch(shape, axis_y), compute_pitch(shape, axis_x)))

    def find_axes(self, shape: Shape) -> dict[int, int]:
        """Return the axis of `shape` that contains each direction. A direction of size 1 has none."""
        axes = {}
        for direction, (size, pitch) in enumerate(zip(self.size, self.pitches)):
            for axis in range(len(shape) if size > 1 else 0):
                axis_pitch = compute_pitch(shape, axis)
                if axis_pitch and not pitch % axis_pitch and not axis_pitch * shape[axis] % (pitch * size):
                    axes[direction] = axis
            if size > 1 and direction not in axes:
                raise UnsupportedOperatorError(f"shape {shape} splits a spatial axis of size {size}")
        return axes

    def find_exclusive_axes(self, shape: Shape) -> Pair | None:
        """Return the row axis and the column axis of `shape`, if they contain no other dimension."""
        axes = self.find_axes(shape)
        default_y, default_x = (2, 3) if len(shape) != 4 or shape[2:] == self.size else (1, 2)
        axis_y, axis_x = axes.get(0, default_y), axes.get(1, default_x)
        are_valid = axis_y != axis_x and max(axis_y, axis_x) < len(shape)
        return (axis_y, axis_x) if are_valid and (shape[axis_y], shape[axis_x]) == self.size else None

    def partition_blocks(self, shape: Shape) -> SpatialLayout:
        """Return the layout of the blocks: where `shape` splits a direction in two, that of the outer axis."""
        axis_pitches = [compute_pitch(shape, axis) for axis in range(len(shape))]
        directions = []
        for size, pitch, block_size in zip(self.size, self.pitches, self.block_size):
            factor = max((outer // pitch for outer in axis_pitches if pitch < outer < pitch * size), default=1)
            factor = 1 if size % factor else factor
            directions.append((size // factor, pitch * factor, block_size * factor))
        sizes, pitches, block_sizes = zip(*directions)
        return SpatialLayout(self.source, sizes, pitches, block_sizes)

    def move_axes(self, shape: Shape, new_shape: Shape, map_axis: Callable[[int], int]) -> SpatialLayout:
        """Return the layout in `new_shape`, where each axis of `shape` has the index that `map_axis` gives."""
        pitches = [0, 0]
        for direction, axis in self.find_axes(shape).items():
            if new_shape[map_axis(axis)] != shape[axis]:
                raise UnsupportedOperatorError(f"a spatial axis changes size between shapes {shape} and {new_shape}")
            pitch_within_axis = self.pitches[direction] // compute_pitch(shape, axis)
            pitches[direction] = pitch_within_axis * compute_pitch(new_shape, map_axis(axis))
        return self._replace(pitches=(pitches[0], pitches[1]))
