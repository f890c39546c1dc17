"""A display list of shapes that renders as a bitmap or as SVG."""

import base64
import io
import re
from functools import cache, lru_cache
from html import escape
from itertools import pairwise
from math import ceil, dist
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from ringjump_lit.figures.colors import BACKGROUND, FOREGROUND

MARGIN_PX = 14
PIXEL_RATIO = 2  # Bitmap pixels per canvas pixel.

# Pillow's default font has little beyond ASCII, so these symbols are polylines, in ems.
_SYMBOL_STROKES = {
    "×": [[(0.12, -0.18), (0.48, 0.18)], [(0.12, 0.18), (0.48, -0.18)]],
    "−": [[(0.08, 0.0), (0.52, 0.0)]],
    "≈": [[(0.05, y + 0.04), (0.2, y - 0.04), (0.4, y + 0.04), (0.55, y - 0.04)] for y in (-0.1, 0.1)],
    "…": [[(x, 0.2), (x + 0.08, 0.2)] for x in (0.05, 0.26, 0.47)],
    "°": [[(0.15, -0.35), (0.35, -0.35), (0.35, -0.15), (0.15, -0.15), (0.15, -0.35)]],
}
_SYMBOL_PATTERN, _SYMBOL_WIDTH_EM = re.compile(f"([{''.join(_SYMBOL_STROKES)}])"), 0.6
_load_font = cache(ImageFont.load_default)

Point = tuple[float, float]


class _Rectangle(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str | Image.Image


class _Segment(NamedTuple):
    start: Point
    end: Point
    color: str
    thickness: float


class _TextRun(NamedTuple):
    x: float
    y: float
    text: str
    color: str
    size: float
    centred: bool


_Shape = _Rectangle | _Segment | _TextRun


@lru_cache(maxsize=4096)
def _measure_advance(text: str, size: float) -> float:
    plain_text, symbol_count = _SYMBOL_PATTERN.subn("", text)
    return float(_load_font(size).getlength(plain_text)) + symbol_count * _SYMBOL_WIDTH_EM * size


def measure_text_width(text: str, size: float = 14) -> float:
    """Return the width of `text` at the font size `size`, with a margin for a wider font in SVG."""
    return _measure_advance(text, size) * 1.08


def encode_png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def as_data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _render_text(draw: ImageDraw.ImageDraw, x: float, y: float, text: str, color: str, size: float) -> None:
    for token in filter(None, _SYMBOL_PATTERN.split(text)):
        for stroke in _SYMBOL_STROKES.get(token, ()):
            draw.line([(x + dx * size, y + (dy + 0.04) * size) for dx, dy in stroke], color, max(round(size / 13), 1))
        if token not in _SYMBOL_STROKES:
            draw.text((x, y), token, color, _load_font(size), "lm")
        x += _measure_advance(token, size)


def _format_svg_element(shape: _Shape) -> str:
    match shape:
        case _Rectangle(x, y, width, height, fill):
            box = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"'
            if not isinstance(fill, str):
                return f'<image {box} href="{as_data_uri(encode_png(fill))}"/>'
            opacity = f' fill-opacity="{int(alpha, 16) / 255:.2f}"' if (alpha := fill[7:]) else ""
            return f'<rect {box} fill="{fill[:7]}"{opacity}/>'
        case _Segment((x0, y0), (x1, y1), color, thickness):
            return f'<path d="M{x0:g} {y0:g}L{x1:g} {y1:g}" stroke="{color}" stroke-width="{thickness}"/>'
        case _TextRun(x, y, text, color, size, centred):
            anchor = ' text-anchor="middle"' if centred else ""
            style = f'dy=".35em" fill="{color}" font-size="{size}"{anchor}'
            return f'<text x="{x:g}" y="{y:g}" {style}>{escape(text)}</text>'


class Canvas:
    """A drawing whose bounds grow with its shapes. Its background is opaque, so that it suits any page colour."""

    def __init__(self, *layers: Canvas) -> None:
        self._shapes: list[_Shape] = [shape for layer in layers for shape in layer._shapes]
        self.right: float = max((layer.right for layer in layers), default=0.0)
        self.bottom: float = max((layer.bottom for layer in layers), default=0.0)

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height, margins included."""
        return ceil(self.right) + 2 * MARGIN_PX, ceil(self.bottom) + 2 * MARGIN_PX

    def get_next_left(self, gap: float) -> float:
        """Return the x coordinate that is `gap` to the right of all shapes, or 0 if there are none."""
        return self.right + gap if self.right else 0

    def extend_bounds(self, x: float, y: float, width: float, height: float) -> None:
        self.right, self.bottom = max(self.right, x + width), max(self.bottom, y + height)

    def fill_rectangle(self, x: float, y: float, width: float, height: float, fill: str | Image.Image) -> None:
        self.extend_bounds(x, y, width, height)
        self._shapes.append(_Rectangle(x, y, width, height, fill))

    def draw_line(self, start: Point, end: Point, color: str, thickness: float = 1) -> None:
        self.extend_bounds(max(start[0], end[0]), max(start[1], end[1]), 0, 0)
        self._shapes.append(_Segment(start, end, color, thickness))

    def draw_outline(
        self, x: float, y: float, width: float, height: float, color: str, thickness: float = 1, dashed: bool = False
    ) -> None:
        for (x0, y0), (x1, y1) in pairwise([(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]):
            segment_count = int(dist((x0, y0), (x1, y1)) // 5) | 1 if dashed else 1
            dx, dy = (x1 - x0) / segment_count, (y1 - y0) / segment_count
            for i in range(0, segment_count, 2):
                left, top = x0 + dx * i + min(dx, 0) - thickness / 2, y0 + dy * i + min(dy, 0) - thickness / 2
                self.fill_rectangle(left, top, abs(dx) + thickness, abs(dy) + thickness, color)

    def draw_text(
        self, x: float, y: float, text: str, color: str = FOREGROUND, size: float = 14, centred: bool = False
    ) -> float:
        """Draw one line of `text`, centred vertically on `y`, and return the x coordinate of its right edge."""
        width = measure_text_width(text, size) / (2 if centred else 1)
        self.extend_bounds(x, y, width, size / 2)
        self._shapes.append(_TextRun(x, y, text, color, size, centred))
        return x + width

    def draw_picture(self, x: float, y: float, width: int, height: int, image: Image.Image) -> None:
        """Draw `image`, enlarged by pixel replication or reduced with a box filter."""
        size = (width * PIXEL_RATIO, height * PIXEL_RATIO)
        # Upsampling by an integer factor first keeps all pixels the same size, so fine stripes do not alias.
        factor = ceil(size[0] / image.width) * 2 if size[0] > image.width else 1
        upsampled = image.resize((image.width * factor, image.height * factor), Image.Resampling.NEAREST)
        self.fill_rectangle(x, y, width, height, upsampled.resize(size, Image.Resampling.BOX))

    def as_image(self, pixel_ratio: int = PIXEL_RATIO, size: tuple[int, int] | None = None) -> Image.Image:
        """Return the drawing as an RGB bitmap. `size`, in canvas pixels, overrides the canvas's size."""
        width, height = size or self.size
        return self.render_shapes(
            Image.new("RGB", (width * pixel_ratio, height * pixel_ratio), BACKGROUND), pixel_ratio
        )

    def render_shapes(self, image: Image.Image, pixel_ratio: int) -> Image.Image:
        """Render the shapes onto `image` in place, and return it."""
        draw = ImageDraw.Draw(image, "RGBA")

        def scale_point(x: float, y: float) -> tuple[int, int]:
            return round((x + MARGIN_PX) * pixel_ratio), round((y + MARGIN_PX) * pixel_ratio)

        for shape in self._shapes:
            match shape:
                case _Rectangle(x, y, width, height, str(color)):
                    (left, top), (right, bottom) = scale_point(x, y), scale_point(x + width, y + height)
                    draw.rectangle((left, top, max(right - 1, left), max(bottom - 1, top)), color)
                case _Rectangle(x, y, fill=bitmap):
                    image.paste(bitmap, scale_point(x, y))
                case _Segment(start, end, color, thickness):
                    draw.line((scale_point(*start), scale_point(*end)), color, round(thickness * pixel_ratio))
                case _TextRun(x, y, text, color, size, centred):
                    origin = scale_point(x - _measure_advance(text, size) / 2 if centred else x, y)
                    _render_text(draw, *origin, text, color, size * pixel_ratio)
        return image

    def as_svg(self, description: str) -> str:
        width, height = self.size
        shapes = [_Rectangle(-MARGIN_PX, -MARGIN_PX, width, height, BACKGROUND), *self._shapes]
        header = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" '
            f'viewBox="{-MARGIN_PX} {-MARGIN_PX} {width} {height}" font-family="Arial, sans-serif">'
        )
        title = f"<title>{escape(description)}</title>"
        return "\n".join([header, title, *map(_format_svg_element, shapes), "</svg>\n"])
