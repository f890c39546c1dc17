"""Drawing of labelled grids and their legends."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ringjump_lit.figures.canvas import Canvas, measure_text_width
from ringjump_lit.figures.colors import BACKGROUND, DROPPED_WINDOW, FOREGROUND, GRID_LINE, MUTED

CELL_SIZE_PX, TITLE_HEIGHT_PX = 34, 24
Labels = Sequence[Sequence[str]]


class GridLayout(NamedTuple):
    """The position of a grid on a canvas. Its methods convert cell coordinates to canvas coordinates."""

    left: float
    cell_width: float

    def get_point(self, y: float, x: float) -> tuple[float, float]:
        return self.left + x * self.cell_width, TITLE_HEIGHT_PX + y * CELL_SIZE_PX

    def get_box(self, y: float, x: float, height: float = 1, width: float = 1) -> tuple[float, float, float, float]:
        return *self.get_point(y, x), width * self.cell_width, height * CELL_SIZE_PX


class CellStyle(NamedTuple):
    fill: str | None = None
    hatched: bool = False
    text_color: str = FOREGROUND


class LegendEntry(NamedTuple):
    label: str
    style: CellStyle = CellStyle(BACKGROUND)
    outline: str = GRID_LINE


def _draw_cell_background(canvas: Canvas, x: float, y: float, width: float, height: float, style: CellStyle) -> None:
    if style.fill:
        canvas.fill_rectangle(x, y, width, height, style.fill)
    if style.hatched:
        for fraction in (1 / 3, 2 / 3, 1):
            canvas.draw_line((x, y + height * fraction), (x + width * fraction, y), GRID_LINE)
            left, top = x + width * (1 - fraction), y + height * (1 - fraction)
            canvas.draw_line((left, y + height), (x + width, top), GRID_LINE)


def draw_label(canvas: Canvas, layout: GridLayout, y: int, x: int, label: str, color: str = FOREGROUND) -> None:
    if label:
        canvas.draw_text(*layout.get_point(y + 0.5, x + 0.5), label, color, centred=True)


def measure_cell_width(labels: Iterable[str]) -> float:
    return max(CELL_SIZE_PX, max(map(measure_text_width, labels)) + 10)


def draw_grid(
    canvas: Canvas,
    title: str,
    labels: Labels,
    get_style: Callable[[int, int], CellStyle] = lambda y, x: CellStyle(),
    min_cell_width: float = 0,
    gap: float = 30,
) -> GridLayout:
    """Draw a titled grid, `gap` to the right of the shapes on `canvas`. `get_style(y, x)` styles each cell."""
    cell_width = measure_cell_width(label for row in labels for label in row)
    layout = GridLayout(canvas.get_next_left(gap), int(max(cell_width, min_cell_width)))
    canvas.draw_text(layout.left, 7, title, MUTED)
    for y, row in enumerate(labels):
        for x, label in enumerate(row):
            box, style = layout.get_box(y, x), get_style(y, x)
            _draw_cell_background(canvas, *box, style)
            canvas.draw_outline(*box, GRID_LINE)
            draw_label(canvas, layout, y, x, label, style.text_color)
    return layout


def draw_caption(canvas: Canvas, text: str) -> None:
    canvas.draw_text(0, canvas.bottom + 16, text, MUTED, 13)


def draw_legend(canvas: Canvas, is_present: Mapping[LegendEntry, bool]) -> None:
    """Draw the entries for which `is_present` is true, below the shapes on `canvas`."""
    x, y = 0.0, canvas.bottom + 16
    for entry in filter(is_present.get, is_present):
        _draw_cell_background(canvas, x, y, 16, 16, entry.style)
        thickness = 1 if entry.outline == GRID_LINE else 2
        canvas.draw_outline(x, y, 16, 16, entry.outline, thickness, dashed=entry.outline == DROPPED_WINDOW)
        x = canvas.draw_text(x + 23, y + 8, entry.label, MUTED, 13) + 14
