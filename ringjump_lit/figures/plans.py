"""The figure of a plan: the output sizes, one output's receptive field, and the unseen pixels."""

import re
from collections.abc import Sequence
from itertools import count
from math import inf, log, prod
from textwrap import wrap

import numpy as np
from PIL import Image, ImageColor

from ringjump_lit.figures import colors
from ringjump_lit.figures.canvas import Canvas, Point, measure_text_width
from ringjump_lit.figures.figure import Figure
from ringjump_lit.planner.analysis import GraphAnalysis
from ringjump_lit.planner.formatting import Pair, format_size
from ringjump_lit.planner.receptive_field import Mask, Patch
from ringjump_lit.planner.report import format_count, format_summary, format_unseen_pixels
from ringjump_lit.reference.types import Float64Array

WIDTH_PX, MAX_BAR_HEIGHT_PX, MAX_PANEL_SIZE_PX, MIN_PANEL_SIZE_PX = 660, 110, 280, 24
MAX_LABEL_COUNT = 40
INPUT_FILL, FIELD_FILL = "#eef1f3", "#f5b461"
MAX_OVERHANG_RATIO = 0.6  # A receptive field is clipped this many input sizes beyond each edge, for legibility.


def _rank_labels(analysis: GraphAnalysis) -> list[int]:
    """Return feature map indices: the input, the last output, then those where the size changes most."""
    areas = [prod(size) for size in analysis.sizes]
    changes = {index: abs(log(areas[index] / areas[index - 1])) for index in range(1, len(areas))}
    ranked = sorted(filter(changes.get, changes), key=lambda index: -round(changes[index], 1))
    return list(dict.fromkeys([0, max(analysis.graph.outputs), *ranked]))


def _draw_bar_labels(canvas: Canvas, analysis: GraphAnalysis, bar_tops: list[Point], bar_width: float) -> None:
    """Draw each label above the bars that it overlaps, unless it collides with an earlier label."""
    sizes, occupied = analysis.sizes, list[tuple[float, float, float]]()
    for index in _rank_labels(analysis)[:MAX_LABEL_COUNT]:
        (bar_x, bar_top), text = bar_tops[index], format_size(sizes[index], "×")
        width = measure_text_width(text, 12)
        # A label is centred, unless it can be lower by starting or ending at its bar.
        lefts = [min(max(bar_x - offset, 0), WIDTH_PX - width) for offset in (width / 2, 1, width - 1)]
        tops = [min(y for x, y in bar_tops if abs(x - left - width / 2) <= (width + bar_width) / 2) for left in lefts]
        left, y = lefts[tops.index(max(tops))], max(tops) - 13
        if not any(x0 < left + width + 4 and left < x1 + 4 and abs(y - y0) < 22 for x0, x1, y0 in occupied):
            canvas.draw_text(left + width / 2, y, text, colors.FOREGROUND, 12, centred=True)
            canvas.draw_line((bar_x, y + 7), (bar_x, bar_top), colors.MUTED)
            occupied.append((left, left + width, y))


def _draw_size_chart(canvas: Canvas, analysis: GraphAnalysis) -> None:
    sizes = [max(size) for size in analysis.sizes]
    canvas.draw_text(0, 8, "Output size of each layer")
    pitch, baseline, scale = WIDTH_PX / len(sizes), 46 + MAX_BAR_HEIGHT_PX, MAX_BAR_HEIGHT_PX / max(sizes)
    bar_width = min(pitch * 0.8, 48) if pitch > 4 else pitch
    bar_tops = [((index + 0.5) * pitch, baseline - max(size * scale, 1.5)) for index, size in enumerate(sizes)]
    tick_step = next(step for power in count() for digit in (1, 2, 5) if (step := digit * 10**power) * pitch >= 40)
    for index, (x, top) in enumerate(bar_tops):
        canvas.fill_rectangle(
            x - bar_width / 2, top, bar_width, baseline - top, colors.HIGHLIGHT if index else colors.GRID_LINE
        )
        if not index % tick_step:
            canvas.draw_text(max(x, 14), baseline + 11, str(index or "input"), colors.MUTED, 12, centred=True)
    _draw_bar_labels(canvas, analysis, bar_tops, bar_width)


def _bin_mask(mask: Mask, max_bin_count: int) -> Float64Array:
    """Return the fraction of true elements in each bin."""
    edges = np.linspace(0, len(mask), min(len(mask), max_bin_count) + 1).astype(int)
    return np.asarray(np.add.reduceat(mask, edges[:-1], dtype=float) / np.diff(edges))


def _draw_patches(canvas: Canvas, origin: Point, size: Pair, patches: Sequence[Patch], colour: str) -> None:
    (x, y), (height, width) = origin, size
    coverage = sum(np.outer(_bin_mask(rows, height), _bin_mask(columns, width)) for rows, columns in patches)
    opacity = np.where(coverage, 0.5 + 0.5 * coverage, 0)[..., None]  # One pixel among thousands stays visible.
    background, foreground = (np.array(ImageColor.getrgb(name)) for name in (INPUT_FILL, colour))
    pixels = np.rint(background + opacity * (foreground - background)).astype(np.uint8)
    canvas.draw_outline(x - 0.5, y - 0.5, width + 1, height + 1, colors.GRID_LINE)
    canvas.draw_picture(x, y, width, height, Image.fromarray(pixels))


def _compute_panel_scales(size: Sequence[float]) -> list[float]:
    return [max(MAX_PANEL_SIZE_PX / max(size), MIN_PANEL_SIZE_PX / length) for length in size]


def _draw_receptive_field(canvas: Canvas, top: float, analysis: GraphAnalysis) -> None:
    (patches, ranges), (height, width) = analysis.trace_centre_output(), analysis.size
    (y0, y1), (x0, x1) = clipped = [
        (max(first, -MAX_OVERHANG_RATIO * size), min(last + 1, (1 + MAX_OVERHANG_RATIO) * size))
        for (first, last), size in zip(ranges, analysis.size)
    ]
    is_clipped = any(start > first or stop <= last for (start, stop), (first, last) in zip(clipped, ranges))
    is_empty = any(first == inf for first, _ in ranges)
    has_outline = not is_empty and y0 < y1 and x0 < x1
    scale_y, scale_x = _compute_panel_scales([max(y1, height) - min(y0, 0), max(x1, width) - min(x0, 0)])
    x, y = -min(x0, 0) * scale_x, top + 44 - min(y0, 0) * scale_y
    field_box = x + x0 * scale_x, y + y0 * scale_y, (x1 - x0) * scale_x, (y1 - y0) * scale_y
    if has_outline:
        canvas.fill_rectangle(*field_box, colors.PADDING_FILL)
    _draw_patches(canvas, (x, y), (round(height * scale_y), round(width * scale_x)), patches, FIELD_FILL)
    if has_outline:
        canvas.draw_outline(*field_box, colors.WINDOW_OUTLINE, 2, dashed=is_clipped)
    title = "Receptive field of the centre output"
    canvas.draw_text(0, top, f"{title}, at most" if analysis.graph.channel_selections else title)
    caption = "empty" if is_empty else format_size([last - first + 1 for first, last in ranges], "×") + " pixels"
    if min(y0, x0) < 0 or y1 > height or x1 > width:
        caption += "; blue is outside the input"
    canvas.draw_text(0, top + 20, f"{caption}; clipped" if is_clipped else caption, colors.MUTED, 13)


def _draw_unseen_pixels(canvas: Canvas, top: float, analysis: GraphAnalysis) -> None:
    left = WIDTH_PX - MAX_PANEL_SIZE_PX - 20
    height, width = (round(size * scale) for size, scale in zip(analysis.size, _compute_panel_scales(analysis.size)))
    _draw_patches(canvas, (left, top + 44), (height, width), analysis.unseen_patches, colors.DROPPED_WINDOW)
    canvas.draw_text(left, top, "Unseen input pixels")
    caption = f"{format_unseen_pixels(analysis)}, in purple" if analysis.unseen_pixels else "none"
    canvas.draw_text(left, top + 20, caption, colors.MUTED, 13)


def draw_plan(analysis: GraphAnalysis) -> Figure:
    canvas = Canvas()
    _draw_size_chart(canvas, analysis)
    top = canvas.bottom + 28
    _draw_receptive_field(canvas, top, analysis)
    _draw_unseen_pixels(canvas, top, analysis)
    canvas.extend_bounds(0, 0, 0, canvas.bottom + 6)
    notes = [format_summary(analysis)]
    if analysis.graph.global_dependencies:
        notes.append("The network also has global dependencies. This figure counts only the windows.")
    if analysis.graph.channel_selections:
        notes.append("The receptive field is an upper bound, as channels are split; more pixels may be unseen.")
    if analysis.graph.unsupported_operators:
        notes.append("The plan stops at an unsupported operator.")
    for line in (line for note in notes for line in wrap(note, 100)):
        canvas.draw_text(0, canvas.bottom + 13, re.sub(r"(?<=\d)x", "×", line), colors.FOREGROUND, 13)
    description = (
        f"{' '.join(notes)} After {format_count(len(analysis.layers), 'layer')}, the receptive field is "
        f"{format_size(analysis.last.receptive_field, '×')}. Unseen input pixels: {format_unseen_pixels(analysis)}."
    )
    return Figure(canvas, description)
