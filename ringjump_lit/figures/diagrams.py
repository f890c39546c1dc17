"""Small diagrams for the lessons."""

from collections.abc import Mapping, Sequence
from typing import Any

from ringjump_lit.core.validation import Padding, resolve_geometry
from ringjump_lit.figures import colors
from ringjump_lit.figures.canvas import Canvas, measure_text_width
from ringjump_lit.figures.captions import format_number, format_size_formula
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.grids import CELL_SIZE_PX, CellStyle, Labels, draw_grid, draw_legend
from ringjump_lit.figures.padded_grid import DROPPED_ENTRY, WINDOW_ENTRY, build_input_grid

GAP_PX = 28


def _draw_sparse_grid(canvas: Canvas, title: str, labels: Labels) -> None:
    labels = [["" if label in ("0", ".") else label for label in row] for row in labels]
    draw_grid(canvas, title, labels, lambda y, x: CellStyle(colors.WINDOW_TINT if labels[y][x] else None), gap=GAP_PX)


def show_grids(grids: Mapping[str, Sequence[Sequence[Any]]], description: str) -> Figure:
    """Draw `grids` of numbers or strings under their titles. Elements that are 0 or "." are left blank."""
    canvas = Canvas()
    for title, grid in grids.items():
        labels = [[value if isinstance(value, str) else format_number(float(value)) for value in row] for row in grid]
        _draw_sparse_grid(canvas, title, labels)
    return Figure(canvas, description)


def _draw_arrow(canvas: Canvas, start_x: float, end_x: float, y: float, color: str) -> None:
    for start in [(start_x, y), (end_x - 6, y - 4), (end_x - 6, y + 4)]:
        canvas.draw_line(start, (end_x, y), color, 1.5)


def show_row(length: int, window: int, stride: int = 1, padding: Padding = 0, *, dilation: int = 1) -> Figure:
    """Draw a row of `length` pixels above each position of a window, with the distance that the first can move."""
    row_padding = padding if isinstance(padding, str) else (0, padding)
    rows, axis, _ = resolve_geometry((1, length), (1, window), (1, stride), row_padding, None, (1, dilation))
    canvas, grid, formula = Canvas(), build_input_grid(rows, axis), format_size_formula(axis)
    labels = [[str(x - axis.pad_before) if grid.is_inside(0, x) else "" for x in range(axis.padded_size)]]
    layout = grid.draw_cells(canvas, f'"{padding}": {formula}' if isinstance(padding, str) else formula, labels)
    max_offset, row_right = axis.padded_size - axis.effective_kernel_size, axis.padded_size * CELL_SIZE_PX
    for index in range(axis.output_size + 1 if axis.remainder else axis.output_size):
        left, top, width, height = layout.get_box(1.3 + 0.8 * index, index * stride, 0.62, axis.effective_kernel_size)
        is_dropped, middle = index == axis.output_size, top + height / 2
        for tap in range(0 if is_dropped else window):
            canvas.fill_rectangle(
                left + tap * axis.dilation * CELL_SIZE_PX, top, CELL_SIZE_PX, height, colors.WINDOW_TINT
            )
        outline_color = colors.DROPPED_WINDOW if is_dropped else colors.WINDOW_OUTLINE
        canvas.draw_outline(left, top, width, height, outline_color, 2, dashed=is_dropped)
        if index:
            _draw_arrow(canvas, left - stride * CELL_SIZE_PX, left - 2, middle, colors.MUTED)
            label = "dropped" if is_dropped else f"jump {index} (stride {stride})"
            canvas.draw_text(
                left + width + 8, middle, label, colors.DROPPED_WINDOW if is_dropped else colors.FOREGROUND, 13
            )
        elif max_offset:
            _draw_arrow(canvas, width + 2, row_right, middle, colors.FOREGROUND)
            canvas.draw_text(row_right + 8, middle, f"room: {max_offset}", colors.FOREGROUND, 13)
        else:
            canvas.draw_text(row_right + 8, middle, "first window", colors.FOREGROUND, 13)
    draw_legend(canvas, {WINDOW_ENTRY: True} | grid.legend | {DROPPED_ENTRY: False})
    return Figure(canvas, f"A window of {window} on a row of {length}: {formula}.")


def show_centres(*sides: int) -> Figure:
    """Draw a square window of each size in `sides`, with a marker at its centre."""
    canvas = Canvas()
    for size in sides:
        title = f"{size}×{size}: {'on a pixel' if size % 2 else 'between pixels'}"
        layout = draw_grid(canvas, title, [[""] * 4] * 4, gap=GAP_PX)
        canvas.fill_rectangle(*layout.get_box(0, 0, size, size), colors.WINDOW_OVERLAY)
        canvas.draw_outline(*layout.get_box(0, 0, size, size), colors.WINDOW_OUTLINE, 3)
        canvas.fill_rectangle(*layout.get_box(size / 2 - 0.15, size / 2 - 0.15, 0.3, 0.3), colors.FOREGROUND)
    return Figure(canvas, "An odd window's centre is a pixel; an even window's is the corner of four pixels.")


def show_steps(steps: Mapping[str, str]) -> Figure:
    """Draw a flowchart of the keys of `steps`, each beside its value, an example of a mistake in that step."""
    canvas, width = Canvas(), max(map(measure_text_width, steps)) + 20
    for index, (step, mistake) in enumerate(steps.items()):
        top = index * 42
        if index:
            canvas.draw_line((width / 2, top - 14), (width / 2, top), colors.MUTED, 1.5)
        canvas.fill_rectangle(0, top, width, 28, colors.WINDOW_TINT)
        canvas.draw_outline(0, top, width, 28, colors.GRID_LINE)
        canvas.draw_text(width / 2, top + 14, step, centred=True)
        canvas.draw_text(width + 14, top + 14, mistake, colors.DROPPED_WINDOW, 13)
    return Figure(canvas, f"The steps, in order: {', '.join(steps)}.")
