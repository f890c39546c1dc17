"""A plan as text: the table of layers, the notes below it, and a summary."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.planner.analysis import GraphAnalysis, LayerAnalysis
from ringjump_lit.planner.formatting import format_number, format_size
from ringjump_lit.planner.graph import DependencyKind
from ringjump_lit.planner.layers import Resize

_MAX_NAME_LENGTH = 40
_HEADER_ROWS = [
    ("", "", "", "output size,", "total stride,", "receptive field,", ""),
    ("", "name", "layer", "rows x cols", "in pixels", "in pixels", "dropped"),
]
_ALIGNMENTS = (str.rjust, str.ljust, str.ljust, str.rjust, str.rjust, str.rjust, str.ljust)
_NAME_COLUMN = 1
_LEGEND = """k is the kernel size, s the stride and p the padding. The total stride is the distance between
adjacent outputs, and the receptive field the range that one output depends on, in input pixels."""
_DEPENDENCY_LABELS = {
    DependencyKind.GLOBAL_POOL: "global pooling",
    DependencyKind.ATTENTION: "attention",
    DependencyKind.FLATTEN: "flattening",
    DependencyKind.NORMALISATION: "normalisation",
    DependencyKind.BROADCAST: "broadcasting",
}


def format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def _format_per_axis(pair: Sequence[float]) -> str:
    value_y, value_x = map(format_number, pair)
    return value_y if value_y == value_x else f"{value_y} in y, {value_x} in x"


def _format_list(values: Sequence[object]) -> str:
    return ", ".join(map(str, values))


def _format_first_name(names: Sequence[str]) -> str:
    return escape_unprintable(names[0]) + (f" and {len(names) - 1} more" if len(names) > 1 else "")


def _format_dropped(layer: LayerAnalysis) -> str:
    return "; ".join(
        " and ".join(format_count(count, noun) for count, noun in zip(pair, ("row", "column")) if count) + f" of {kind}"
        for pair, kind in ((layer.dropped_data, "data"), (layer.dropped_ring, "padding"))
        if any(pair)
    )


def _shorten_names(names: list[str]) -> list[str]:
    """Return `names` without their common module prefix, and with the middle of long ones elided."""
    paths = [escape_unprintable(name).split(".") for name in names]
    levels = zip(*(path[:-1] for path in paths))
    common_depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    names = [".".join(path[common_depth:]) for path in paths]
    return [name if len(name) <= _MAX_NAME_LENGTH else f"{name[:17]}...{name[-20:]}" for name in names]


def _format_table(analysis: GraphAnalysis) -> list[str]:
    rows = [*_HEADER_ROWS, ("0", "", "input", format_size(analysis.size), "1", "1x1", "")]
    names = _shorten_names([layer.name for layer in analysis.layers])
    for index, (name, layer) in enumerate(zip(names, analysis.layers), 1):
        label, field = layer.layer, format_size(layer.receptive_field)
        if len(layer.inputs) == 1 and layer.inputs[0] != index - 1:
            label += f" from {layer.inputs[0]}"
        elif len(layer.inputs) > 4:
            label = f"join {layer.inputs[0]}+...+{layer.inputs[-1]}"
        if layer.receptive_field_is_upper_bound:
            field = f"at most {field}"
        stride = _format_per_axis(layer.total_stride)
        rows.append((str(index), name, label, format_size(layer.size), stride, field, _format_dropped(layer)))
    widths = [max(map(len, column)) for column in zip(*rows)]
    columns = [column for column in range(len(widths)) if column != _NAME_COLUMN or any(names)]
    return ["  ".join(_ALIGNMENTS[column](row[column], widths[column]) for column in columns).rstrip() for row in rows]


def _format_graph_notes(analysis: GraphAnalysis) -> Iterator[str]:
    graph = analysis.graph
    joins_by_offset: dict[tuple[float, float], list[int]] = {}
    for index, layer in enumerate(analysis.layers, 1):
        if any(layer.centres_apart):
            joins_by_offset.setdefault(layer.centres_apart, []).append(index)
    for offset, indices in joins_by_offset.items():
        joins = f"{'layers' if len(indices) > 1 else 'layer'} {_format_list(indices)}"
        yield f"Branches have different centres at {joins}. Maximum offset in pixels: {_format_per_axis(offset)}"
    for kind in dict.fromkeys(dependency.kind for dependency in graph.global_dependencies):
        names = dict.fromkeys(dependency.name for dependency in graph.global_dependencies if dependency.kind == kind)
        yield f"Global dependency through {_DEPENDENCY_LABELS[kind]}, at node {_format_first_name(list(names))}"
    if graph.global_dependencies:
        yield "An output can therefore depend on an entire feature map. These figures count only the windows."
    if graph.channel_selections:
        yield f"Channels with different receptive fields are split at {_format_first_name(graph.channel_selections)}"
        yield "After that node, the receptive field is an upper bound, and more pixels may be unseen."
    if graph.unplanned_operators:
        yield f"Not planned, as the input has no spatial layout: {_format_first_name(graph.unplanned_operators)}"
    if graph.exported_size:
        yield f"The model was exported for {format_size(graph.exported_size)}, and keeps that size's padding and crops."
        if any(isinstance(node.layer, Resize) and node.layer.size for node in graph.nodes):
            yield "A Resize to the size of an earlier feature map is assumed to match that feature map."
    if len(graph.outputs) > 1:
        yield f"Output layers: {_format_list(graph.outputs)}"
    if graph.unsupported_operators:
        yield from (f"Unsupported operator {escape_unprintable(reason)}" for reason in graph.unsupported_operators)
        yield "The plan stops there, so later layers may leave more pixels unseen."


def format_unseen_pixels(analysis: GraphAnalysis) -> str:
    """Return text such as "15 of 64 (23.4%)"."""
    count, total = analysis.unseen_pixels, analysis.size[0] * analysis.size[1]
    return f"{count:,} of {total:,} ({100 * count / total:.3g}%)" if count else "0"


def _format_coverage_notes(analysis: GraphAnalysis) -> Iterator[str]:
    for name, indices in (("rows", analysis.unseen_rows), ("columns", analysis.unseen_columns)):
        listed = _format_list(indices if len(indices) <= 8 else [*indices[:3], "...", *indices[-3:]])
        yield f"Unseen input {name}: {len(indices)}" + (f" ({listed})" if indices else "")
    global_count = analysis.unseen_pixels_with_mixing
    suffix = f"; with global dependencies, {global_count:,}" if global_count < analysis.unseen_pixels else ""
    yield f"Unseen input pixels: {format_unseen_pixels(analysis)}{suffix}"
    if any(any(layer.dropped_ring + layer.dropped_data) for layer in analysis.layers):
        for name, sizes in zip(("heights", "widths"), analysis.clean_sizes):
            if sizes and analysis.clean_sizes != [[size] for size in analysis.size]:
                yield f"Nearest input {name} with no remainder: {' or '.join(map(str, sizes))}"


def _explain_size_change(analysis: GraphAnalysis, direction: int) -> str:
    growth, stride = analysis.last.size[direction] - analysis.size[direction], analysis.last.total_stride[direction]
    if growth > 0:
        return "upsampling dominates" if stride < 1 else "padding dominates"
    if growth < 0 and stride > 1:
        return "stride dominates"
    if any(layer.total_stride[direction] > max(stride, 1) for layer in analysis.layers):
        return "upsampling cancels the stride" + (", but the edges are dropped" if growth else "")
    return "there is no net stride, and too little padding to keep the size" if growth else "padding keeps the size"


def format_summary(analysis: GraphAnalysis) -> str:
    """Return one sentence on the parameter that determines the output size."""
    cause_y, cause_x = _explain_size_change(analysis, 0), _explain_size_change(analysis, 1)
    cause = cause_y if cause_y == cause_x else f"in height, {cause_y}; in width, {cause_x}"
    change = f"{format_size(analysis.size)} becomes {format_size(analysis.last.size)}"
    return f"{cause.capitalize()}: {change}, at a total stride of {_format_per_axis(analysis.last.total_stride)}."


def format_report(analysis: GraphAnalysis) -> str:
    notes = [*_format_graph_notes(analysis), *_format_coverage_notes(analysis)]
    return "\n".join([*_format_table(analysis), "", _LEGEND, "", *notes, format_summary(analysis)])
