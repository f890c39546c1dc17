"""Building a graph from any source that `plan` accepts: layers, notation, an ONNX model or a PyTorch module."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from reprlib import repr as short_repr

from ringjump_lit.core.validation import Stride, parse_pair
from ringjump_lit.planner.chains import MAX_AXIS_SIZE
from ringjump_lit.planner.formatting import Pair
from ringjump_lit.planner.graph import LayerGraph
from ringjump_lit.planner.layers import Branches, SpatialOperator
from ringjump_lit.planner.notation import parse_notation

MISSING_SIZE_MESSAGE = "size is required for a list of layers; give one, such as --size 224"


def is_model_path(text: str) -> bool:
    """Return whether `text` is a path. Valid notation takes precedence over a file of the same name."""
    with suppress(ValueError):
        parse_notation(text)
        return False
    return os.path.exists(text) or bool(re.search(r"[/\\]|\.[A-Za-z]\w*$", text))


def build_graph(source: object, size: Stride | None, example_input: object) -> tuple[LayerGraph, Pair]:
    """Return the graph of `source`, and the size of its input."""
    input_size = None if size is None else parse_pair("size", size, 1)
    if input_size and max(input_size) > MAX_AXIS_SIZE:
        raise ValueError(f"size is {short_repr(size)}; the limit is {MAX_AXIS_SIZE:,}")
    if example_input is not None:
        torch = sys.modules.get("torch")
        if not (torch and isinstance(source, torch.nn.Module)):
            raise TypeError(f"example_input is only for a PyTorch module, and layers is {short_repr(source)}")
        if input_size:
            raise ValueError(f"size is {short_repr(size)}, but example_input sets the size; give only one of them")
    if isinstance(source, str) and not is_model_path(source):
        source = parse_notation(source)
    if isinstance(source, SpatialOperator | Branches):
        source = [source]
    if isinstance(source, Sequence) and not isinstance(source, str | bytes):
        graph = LayerGraph()
        graph.outputs = [graph.add_layers(source)]
        if not graph.nodes:
            raise ValueError("layers is empty; give at least one layer")
        if input_size is None:
            raise ValueError(MISSING_SIZE_MESSAGE)
        return graph, input_size
    packages = {base.__module__.partition(".")[0] for base in type(source).__mro__}
    if not (isinstance(source, str | os.PathLike) or packages & {"torch", "onnx"}):
        raise TypeError(f"layers is {short_repr(source)}; give layers, a path, an ONNX model or a PyTorch module")
    if not find_spec("onnx"):
        raise ValueError("reading a model needs the onnx extra; run: pip install onnx")
    from ringjump_lit.planner.onnx.reader import read_model

    return read_model(source, input_size, example_input)
