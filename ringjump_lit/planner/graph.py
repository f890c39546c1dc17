"""A network as a graph. Feature map 0 is the input, and feature map `n` is the output of the `n`th node."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from reprlib import repr as short_repr
from typing import NamedTuple

from ringjump_lit.planner.formatting import Pair
from ringjump_lit.planner.layers import Branches, SpatialOperator


class Node(NamedTuple):
    layer: SpatialOperator | None  # None for a join of several sources.
    sources: tuple[int, ...]
    name: str = ""
    is_upper_bound: bool = False  # Its receptive field includes that of channels which it does not read.

    def __str__(self) -> str:
        return "join " + "+".join(map(str, self.sources)) if self.layer is None else str(self.layer)


class DependencyKind(StrEnum):
    """The cause of a global dependency. The values are published as `kind` in the JSON."""

    GLOBAL_POOL = "a global pool"
    ATTENTION = "attention"
    FLATTEN = "a flatten"
    NORMALISATION = "a normalisation"
    BROADCAST = "one cell spread over a map"


class GlobalDependency(NamedTuple):
    """An operator whose outputs can each depend on every element of a feature map."""

    name: str
    kind: DependencyKind
    after: int | None  # The feature map that it reads; None if its input has no spatial layout.


@dataclass
class LayerGraph:
    """A network's layers in order of execution."""

    nodes: list[Node] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)  # The last feature maps.
    global_dependencies: list[GlobalDependency] = field(default_factory=list)
    unsupported_operators: list[str] = field(default_factory=list)  # Each with its reason.
    unplanned_operators: list[str] = field(default_factory=list)  # Windows over a tensor with no spatial layout.
    channel_selections: list[str] = field(default_factory=list)  # See `onnx/channels.py`.
    exported_size: Pair | None = None  # A model's declared input size, if it is planned at another.
    is_size_independent: bool = True  # False if a layer's parameter was computed from the input size.

    def add_node(self, node: Node) -> int:
        """Append `node`, and return the index of its feature map."""
        self.nodes.append(node)
        return len(self.nodes)

    def add_join(self, sources: Sequence[int], name: str = "") -> int:
        """Return the feature map that joins `sources`. No node is added if they are all equal."""
        distinct = tuple(sorted(set(sources)))
        return distinct[0] if len(distinct) == 1 else self.add_node(Node(None, distinct, name))

    def add_layers(self, layers: Sequence[SpatialOperator | Branches], source: int = 0) -> int:
        """Append `layers`, which start from feature map `source`, and return the index of their output."""
        for layer in layers:
            if isinstance(layer, Branches):
                source = self.add_join([self.add_layers(path, source) for path in layer.paths] or [source])
            elif isinstance(layer, SpatialOperator):
                source = self.add_node(Node(layer, (source,)))
            else:
                raise TypeError(f"layers contains {short_repr(layer)}; give layer objects such as Layer(3, 2)")
        return source

    def prune_nodes(self) -> None:
        """Remove the nodes that no output or global dependency uses, and renumber the others."""
        used = {0, *self.outputs, *(dependency.after or 0 for dependency in self.global_dependencies)}
        for index, node in reversed(list(enumerate(self.nodes, 1))):
            used.update(node.sources if index in used else ())
        new_index = {old: new for new, old in enumerate(sorted(used))}
        kept = (node for index, node in enumerate(self.nodes, 1) if index in used)
        self.nodes = [node._replace(sources=tuple(new_index[source] for source in node.sources)) for node in kept]
        self.outputs = sorted({new_index[output] for output in self.outputs})
        dependencies = self.global_dependencies
        self.global_dependencies = [item._replace(after=item.after and new_index[item.after]) for item in dependencies]
