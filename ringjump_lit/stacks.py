"""`plan`: output sizes, receptive fields and unseen pixels of layers, a preset, an ONNX file or a PyTorch module."""

from functools import cached_property
from html import escape

from ringjump_lit.core.validation import Stride
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.plans import draw_plan
from ringjump_lit.planner.analysis import GraphAnalysis
from ringjump_lit.planner.chains import Layer, knobs_for
from ringjump_lit.planner.layers import Branches, Crop, Resize, Transposed
from ringjump_lit.planner.report import format_report
from ringjump_lit.planner.shape_inference import find_clean_sizes
from ringjump_lit.planner.sources import build_graph

__all__ = ["Branches", "Crop", "Layer", "Plan", "Resize", "Transposed", "clean_sizes", "knobs_for", "plan"]


class Plan(GraphAnalysis):
    """The analysis of a network at one input size. It prints as a table, and a notebook also shows its figure."""

    @cached_property
    def figure(self) -> Figure:
        """The output sizes, one output's receptive field, and the unseen pixels."""
        return draw_plan(self)

    def __repr__(self) -> str:
        return format_report(self)

    def _repr_html_(self) -> str:
        return f'{self.figure.as_html()}\n<pre style="white-space:pre;overflow-x:auto">{escape(repr(self))}</pre>'


def plan(layers: object, size: Stride | None = None, *, example_input: object = None) -> Plan:
    """Return each layer's output size and receptive field, and the input pixels that no output depends on.

    Args:
        layers: A list of layers, notation such as "k3s2p1 k3", a preset's name, the path of an ONNX
            file, a loaded ONNX model, or a PyTorch module.
        size: One integer, or (height, width). For an ONNX model, the default is its declared input size.
        example_input: For a PyTorch module, instead of `size`: a tensor that it accepts, or a tuple of
            its arguments. With only `size`, the channel count is that of its first convolution.

    Example:
        >>> plan("k3s2", 8).unseen_rows
        [7]
    """
    return Plan.from_graph(*build_graph(layers, size, example_input))


def clean_sizes(layers: object, size: Stride | None = None, *, example_input: object = None) -> list[list[int]]:
    """Return, for rows and for columns, the nearest input sizes below and above at which no layer has a remainder.

    Args:
        layers, size, example_input: As for `plan`.

    Example:
        >>> clean_sizes([Layer(3, 2)], 8)
        [[7, 9], [7, 9]]
    """
    graph, input_size = build_graph(layers, size, example_input)
    return [find_clean_sizes(graph, direction, input_size[direction]) for direction in (0, 1)]
