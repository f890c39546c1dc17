"""The base class of the animated figures: their GIF frames, and the script and settings of their player."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image

from ringjump_lit.core.problem import SpatialAxis
from ringjump_lit.figures import colors
from ringjump_lit.figures.canvas import PIXEL_RATIO, Canvas
from ringjump_lit.figures.captions import format_labels
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.grids import draw_grid
from ringjump_lit.reference.conv_transpose import TransposedAxis
from ringjump_lit.reference.types import Float64Array

MAX_FRAME_COUNT = 48
_SCRIPT_NAMES = "arithmetic captions presets layout settings grid conv_view transposed_view controls player"


@cache
def _load_player_script() -> str:
    directory = files(__package__) / "player"
    stylesheet = json.dumps((directory / "player.css").read_text("utf-8"))
    scripts = [(directory / f"{name}.js").read_text("utf-8") for name in _SCRIPT_NAMES.split()]
    return "\n".join(["(() => {", f"const STYLESHEET = {stylesheet};", *scripts, "})();"])


def _serialize_axis(axis: SpatialAxis) -> dict[str, int]:
    return {
        "inputSize": axis.input_size,
        "kernelSize": axis.kernel_size,
        "stride": axis.stride,
        "padBefore": axis.pad_before,
        "padAfter": axis.pad_after,
        "dilation": axis.dilation,
        "outputPadding": axis.output_padding if isinstance(axis, TransposedAxis) else 0,
    }


def _serialize_grid(grid: Float64Array) -> list[list[str]]:
    return [list(map(json.dumps, row)) for row in grid.tolist()]  # As strings, since JSON has no NaN or infinity.


class Animation[Axis: SpatialAxis](ABC):
    """A background that is drawn once, and an overlay for each of `step_count` steps."""

    def __init__(self, image: Float64Array, kernel: Float64Array, axes: tuple[Axis, Axis], step_count: int) -> None:
        self.image, self.kernel, self.axes, self.step_count, self.background = image, kernel, axes, step_count, Canvas()
        is_sampled = step_count > MAX_FRAME_COUNT
        self._note = f"The animation shows {MAX_FRAME_COUNT} of the {step_count} steps." if is_sampled else ""

    @abstractmethod
    def draw_static_frame(self) -> Canvas:
        """Return the first step beside the complete output."""

    @abstractmethod
    def draw_step(self, step: int) -> Canvas:
        """Return the overlay that only the frame of `step` shows."""

    def draw_persistent_layer(self, steps: range) -> Canvas:
        """Return what `steps` add to all later frames."""
        return Canvas()

    def draw_kernel(self) -> None:
        layout = draw_grid(self.background, "kernel", format_labels(self.kernel))
        self.background.fill_rectangle(*layout.get_box(0, 0, *self.kernel.shape), colors.WINDOW_OVERLAY)

    def draw_footer(self, overlay: Canvas, lines: list[str]) -> None:
        top = max(self.background.bottom, overlay.bottom)
        for line_number, line in enumerate(filter(None, lines), 1):
            overlay.draw_text(0, top + 22 * line_number, line, size=15)

    def _select_steps(self) -> list[int]:
        """Return the steps that get a frame: all of them, or `MAX_FRAME_COUNT` at growing intervals."""
        skipped_count = max(self.step_count - MAX_FRAME_COUNT, 0)
        fractions = np.linspace(0, 1, self.step_count - skipped_count) ** 3
        return [index + int(fraction * skipped_count) for index, fraction in enumerate(fractions)]

    def _render_frames(self) -> Iterator[Image.Image]:
        steps = self._select_steps()
        overlays = [self.draw_step(step) for step in steps]
        for overlay in overlays:
            self.draw_footer(overlay, [self._note])
        width, height = Canvas(self.background, *overlays).size
        pixel_ratio = PIXEL_RATIO if width * height < 300_000 else 1
        base_frame = self.background.as_image(pixel_ratio, (width, height))
        for previous_step, step, overlay in zip([-1, *steps], steps, overlays):
            self.draw_persistent_layer(range(previous_step + 1, step + 1)).render_shapes(base_frame, pixel_ratio)
            yield overlay.render_shapes(base_frame.copy(), pixel_ratio)

    def build_figure(self, description: str, border: str = "zeros", padding_name: str | None = None) -> Figure:
        """Return the figure. `Settings` in player/settings.js reads the keys that are written here."""
        rows, columns = self.axes
        values = {"image": _serialize_grid(self.image), "kernel": _serialize_grid(self.kernel)}
        geometry = {"rows": _serialize_axis(rows), "columns": _serialize_axis(columns)}
        options = {"border": border, "paddingName": padding_name, "transposed": isinstance(rows, TransposedAxis)}
        script, player_json = _load_player_script(), json.dumps({**values, **geometry, **options})
        return Figure(self.draw_static_frame(), description, self._render_frames, self._note, script, player_json)
