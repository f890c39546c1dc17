"""The photograph that the tutorial uses."""

from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def photograph() -> NDArray[np.uint8]:
    """Return a 512×512 greyscale photograph of a man with a camera, by Lav Varshney, under CC0."""
    with (files(__package__) / "images" / "camera.png").open("rb") as file:
        return np.array(Image.open(file))
