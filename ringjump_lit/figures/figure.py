"""The `Figure` class: its display in a notebook, and its file formats."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from PIL import Image

from ringjump_lit.core.atomic_write import StrPath, write_atomically
from ringjump_lit.figures.canvas import Canvas, as_data_uri, encode_png

_PAGE_TEMPLATE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Padding and stride in conv2d</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<style>
body {{ font: clamp(13px, min(1.3vw, 2.3vh), 24px)/1.3 system-ui, sans-serif; margin: 0.6em 1em }}
h1 {{ font-size: 1.4em; margin: 0 }}
p {{ margin: 0.2em 0 0.4em }}
</style>
<body><h1>Padding and stride in conv2d</h1><p>{subtitle}</p>
{figure}</body></html>
"""
_PLAYER_INSTRUCTIONS = "Press Play, point at any pixel, move the sliders, or click a number to change it."


@dataclass(frozen=True, repr=False)
class Figure:
    """A still image with its description and, if it is animated, its frames and its interactive player."""

    still: Canvas
    description: str
    render_frames: Callable[[], Iterable[Image.Image]] | None = None
    skipped_steps_note: str = ""
    player_script: str = ""
    player_json: str = ""

    def __repr__(self) -> str:
        return self.description

    def _format_html(self, png: bytes) -> str:
        """Return an image that the player replaces. It remains where scripts are off, as in an untrusted notebook."""
        size = f'width="{self.still.size[0]}" style="max-width:100%;border-radius:6px"'
        image = f'<img src="{as_data_uri(png)}" alt="{escape(self.description)}" {size}>'
        if not self.player_script:
            return image
        return f'<div data-ringjump="{escape(self.player_json)}">{image}</div>\n<script>{self.player_script}</script>'

    def as_html(self) -> str:
        """Return the figure as an HTML fragment."""
        return self._format_html(self.as_bytes(".png"))

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        png, metadata = self.as_bytes(".png"), {"width": self.still.size[0], "alt": self.description}
        return {"text/html": self._format_html(png), "image/png": png}, {"image/png": metadata}

    def _quantize_frames(self) -> list[Image.Image]:
        """Return the frames, or else the still, in the 256 colours that a GIF can hold."""
        if self.render_frames:
            # Frames have a few flat colours, all in the still, and one shared palette is much faster to apply.
            palette = self.still.as_image(1).quantize(128, Image.Quantize.FASTOCTREE)
            return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.render_frames()]
        still = self.still.as_image()
        # Pillow's default method, the fast octree, would reduce a photograph to 16 grey levels.
        paletted = still.quantize(256, Image.Quantize.MEDIANCUT)
        is_exact = still.getcolors(256) is not None
        # Where colours are lost, dithering prevents false contours.
        return [paletted if is_exact else still.quantize(palette=paletted, dither=Image.Dither.FLOYDSTEINBERG)]

    def _encode_gif(self) -> bytes:
        (first, *rest), file = self._quantize_frames(), io.BytesIO()
        durations_ms = [400 if self.skipped_steps_note else 800] * len(rest) + [2400]
        first.save(file, "GIF", save_all=True, append_images=rest, duration=durations_ms, loop=0, optimize=False)
        return file.getvalue()

    def as_bytes(self, suffix: str) -> bytes:
        """Return the contents of a file whose name ends in `suffix`."""
        match suffix.lower():
            case ".png":
                return encode_png(self.still.as_image())
            case ".svg":
                return self.still.as_svg(self.description).encode()
            case ".html":
                subtitle = _PLAYER_INSTRUCTIONS if self.player_script else escape(self.description)
                return _PAGE_TEMPLATE.format(subtitle=subtitle, figure=self.as_html()).encode()
            case ".gif":
                return self._encode_gif()
        raise ValueError(f"a figure cannot be saved as {suffix!r}; use one of .html, .png, .svg, .gif")

    def save(self, path: StrPath) -> None:
        """Write the figure to a file atomically.

        Args:
            path: The file to create or replace. Its suffix selects the format: .html is interactive, .gif is
                animated, and .png and .svg are static.

        Example:
            >>> from ringjump_lit import show
            >>> show([[1, 2, 3]], [[1, 10]]).save("sweep.svg")
            >>> Path("sweep.svg").read_text("utf-8")[:4]
            '<svg'
        """
        write_atomically(path, self.as_bytes(Path(path).suffix))
