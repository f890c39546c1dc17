"""Parsing of the files that a figure produces."""

import io
from xml.etree import ElementTree

from PIL import Image


def find_svg_elements(figure, tag):
    return ElementTree.fromstring(figure.as_bytes(".svg")).findall(f"{{*}}{tag}")


def extract_texts(figure):
    """Return the figure's text elements in drawing order."""
    return [element.text for element in find_svg_elements(figure, "text")]


def open_gif(figure):
    return Image.open(io.BytesIO(figure.as_bytes(".gif")))
