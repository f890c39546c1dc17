"""`ringjump conv` against a short OpenCV script, each timed as a separate process."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from bench.tables import DOCS_DIRECTORY
from bench.timing import format_duration, time_interleaved

OPENCV_SCRIPT = """
import sys, pathlib, cv2, numpy as np
kernel = np.array([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]])
for path in map(pathlib.Path, sys.argv[2:]):
    if path.suffix == ".csv":
        image = np.loadtxt(path, delimiter=",")
    else:
        image = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    sums = cv2.filter2D(image, cv2.CV_64F, kernel, borderType=cv2.BORDER_CONSTANT)
    np.save(pathlib.Path(sys.argv[1], path.stem), sums[::2, ::2])
"""


def build_photograph(rng, width, height):
    """Return the sample photograph, resized and with colour noise, so that its decoding time is realistic."""
    grey = np.asarray(Image.open(DOCS_DIRECTORY.parent / "ringjump_lit/images/camera.png").resize((width, height)))
    return Image.fromarray(grey[..., None] // 8 * 7 + rng.integers(0, 16, (height, width, 3), np.uint8))


def benchmark_command_line():
    """Yield the table's header, then one row of timings for each workload."""
    yield "Sobel at stride 2, to `.npy`", "`ringjump conv`", "OpenCV script"
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        np.savetxt(directory / "matrix.csv", rng.integers(1, 99, (8, 8)), "%d", ",")
        build_photograph(rng, 4000, 3000).save(directory / "photo.jpg", quality=90)
        for index in range(200):
            build_photograph(rng, 1024, 768).save(directory / f"batch{index}.jpg", quality=90)
        (directory / "opencv").mkdir()
        ringjump = [Path(sys.executable).with_name("ringjump"), "conv", "-k", "sobel-x", "-s2", "-p1"]
        commands = [[*ringjump, "-o", "ringjump/", "--overwrite"], [sys.executable, "-c", OPENCV_SCRIPT, "opencv"]]
        for description, pattern in [
            ("an 8×8 CSV matrix", "matrix*"),
            ("a 12-megapixel colour JPEG", "photo*"),
            ("200 colour JPEGs of 1024×768", "batch*"),
        ]:
            inputs = sorted(directory.glob(pattern))
            run = partial(subprocess.run, cwd=directory, check=True, capture_output=True)
            times = time_interleaved([partial(run, [*command, *inputs]) for command in commands], 4)
            results = [np.load(directory / tool / f"{inputs[0].stem}.npy") for tool in ("ringjump", "opencv")]
            assert np.array_equal(*results), description
            yield description, *map(format_duration, times)
