"""The benchmark cases for conv2d."""

from dataclasses import dataclass
from math import comb

import numpy as np
from PIL import Image

from ringjump_lit import kernels
from ringjump_lit.samples import photograph

LAYOUTS = ("grey", "colour last", "colour first", "cropped", "every other", "transposed")
DTYPES = ("uint8", "uint16", "float32", "float64")
EVERYDAY, SMALL, LARGE = "Everyday kernels", "Dense, up to 11, and patches", "Dense, 13 to 63"
TINY, THIN, TIES = "28×28 and smaller", "Thin images", "Boxes that often tie"
GROUPS = (EVERYDAY, SMALL, LARGE, TINY, THIN, TIES)


def build_named_kernel(name):
    kind, _, size = name.partition(":")
    if kind == "scharr":
        return np.outer([3.0, 10, 3], [-1, 0, 1])
    if kind == "binomial":
        row = np.array([comb(int(size) - 1, i) for i in range(int(size))]) / 2 ** (int(size) - 1)
        return np.outer(row, row)
    return kernels.named(name)


@dataclass(frozen=True)
class PlaneBenchmark:
    height: int
    width: int
    kernel_size: int
    stride: int = 1
    padding: int = 0
    dtype: str = "float64"
    layout: str = "grey"
    name: str = ""  # The name of a standard kernel. Without one, the kernel is dense and random.

    def __str__(self):
        layout = "" if self.layout == "grey" else f" {self.layout}"
        parameters = f"{self.name or f'k{self.kernel_size}'} s{self.stride} p{self.padding}"
        return f"{self.height}×{self.width} {self.dtype}{layout} {parameters}"

    @property
    def group(self):
        if self.name:
            # A box size that is a multiple of 8 puts sums on rounding ties. Unless the size is a power of two,
            # the weight is inexact, and only the reference summation order resolves them.
            has_ties = self.name.startswith("box") and self.kernel_size % 8 == 0
            return TIES if has_ties and self.kernel_size.bit_count() > 1 else EVERYDAY
        if max(self.height, self.width) <= 28:
            return TINY
        if min(self.height, self.width) <= 28:
            return THIN
        return SMALL if self.kernel_size <= 11 or self.kernel_size == self.stride <= 16 else LARGE

    @property
    def channel_axis(self):
        return {"colour last": -1, "colour first": 0}.get(self.layout)

    def generate_inputs(self):
        """Return a photograph and the named kernel, or noise and a kernel of standard normal weights."""
        rng = np.random.default_rng(0)
        height, width = self.height, self.width

        def generate_image(*shape):
            if self.name:
                return resize_photograph(rng, shape, self.dtype)
            return rng.uniform(0, 4096 if self.dtype == "uint16" else 256, shape).astype(self.dtype)

        image = {
            "grey": lambda: generate_image(height, width),
            "colour last": lambda: generate_image(height, width, 3),
            "colour first": lambda: generate_image(3, height, width),
            "cropped": lambda: generate_image(height + 20, width + 20)[10:-10, 10:-10],
            "every other": lambda: generate_image(2 * height, 2 * width)[::2, ::2],
            "transposed": lambda: generate_image(width, height).T,
        }[self.layout]()
        dense_kernel = rng.normal(size=(self.kernel_size, self.kernel_size))
        return image, build_named_kernel(self.name) if self.name else dense_kernel


def resize_photograph(rng, shape, dtype):
    """Return the sample photograph with sensor noise, in the range 0 to 255 or, for uint16, the full range."""
    height, width = shape[1:] if shape[0] == 3 else shape[:2]
    grey = np.asarray(Image.fromarray(photograph()).resize((width, height)))
    pixels = (grey[..., None] if shape[-1] == 3 else grey) * 0.95 + rng.uniform(0, 12, shape)
    return (pixels * (256 if dtype == "uint16" else 1)).astype(dtype)


def build_named_case(height, width, name, stride, dtype, layout="grey"):
    size = len(build_named_kernel(name))
    return PlaneBenchmark(height, width, size, stride, (size - 1) // 2, dtype, layout, name)


FULL_HD = (1080, 1920)
PHOTOGRAPH_DTYPES = ("uint8", "uint16", "float64")
KERNEL_NAMES = (
    *("sobel-x", "scharr", "laplace", "sharpen", "binomial:3", "binomial:5"),
    *("box:3", "box:5", "box:15", "box:16", "box:51", "box:64"),
    *("gaussian:0.8", "gaussian:2", "gaussian:5", "gaussian:15"),
)
STANDARD_CASES = [
    *(build_named_case(*FULL_HD, name, 1, "uint8") for name in KERNEL_NAMES),
    *(build_named_case(*FULL_HD, name, 2, PHOTOGRAPH_DTYPES[i % 3]) for i, name in enumerate(KERNEL_NAMES)),
    *(build_named_case(*FULL_HD, name, 1, PHOTOGRAPH_DTYPES[1 + i % 2]) for i, name in enumerate(KERNEL_NAMES)),
    *(build_named_case(*FULL_HD, name, 1, "uint8") for name in ("box:24", "box:40")),
    PlaneBenchmark(8, 8, 3, 1, 1),
    PlaneBenchmark(28, 28, 3, 1, 1),
    PlaneBenchmark(28, 28, 5, 1, 2),
    PlaneBenchmark(28, 28, 3, 2, 0, "uint8"),
    PlaneBenchmark(64, 64, 3, 1, 1, "float32"),
    PlaneBenchmark(224, 224, 1),
    PlaneBenchmark(224, 224, 3, 1, 1),
    PlaneBenchmark(224, 224, 3, 2, 1),
    PlaneBenchmark(224, 224, 7, 2, 3),
    PlaneBenchmark(224, 224, 11, 4, 2),
    PlaneBenchmark(224, 224, 16, 16),
    PlaneBenchmark(224, 224, 7, 2, 3, "uint8", "colour last"),
    PlaneBenchmark(224, 224, 3, 1, 1, "float32", "colour first"),
    PlaneBenchmark(512, 512, 2, 2),
    PlaneBenchmark(512, 512, 4, 1, 6, "uint16"),
    PlaneBenchmark(999, 1013, 5, 3, 2, "float32"),
    PlaneBenchmark(*FULL_HD, 1, 2),
    PlaneBenchmark(*FULL_HD, 3, 1, 1),
    PlaneBenchmark(*FULL_HD, 3, 2, 1),
    PlaneBenchmark(*FULL_HD, 5, 1, 2, "uint8"),
    PlaneBenchmark(*FULL_HD, 7, 1, 3),
    PlaneBenchmark(*FULL_HD, 11, 1, 5),
    PlaneBenchmark(*FULL_HD, 8, 8),
    PlaneBenchmark(*FULL_HD, 3, 16, 1),
    PlaneBenchmark(*FULL_HD, 3, 1, 1, "uint8", "colour last"),
    PlaneBenchmark(*FULL_HD, 5, 2, 2, "uint8", "colour first"),
    PlaneBenchmark(*FULL_HD, 3, 1, 1, "float64", "cropped"),
    PlaneBenchmark(*FULL_HD, 3, 1, 1, "uint8", "every other"),
    PlaneBenchmark(*FULL_HD, 3, 1, 1, "float64", "transposed"),
    PlaneBenchmark(16, 100_003, 3, 1, 1),
    PlaneBenchmark(100_003, 16, 3, 1, 1),
    PlaneBenchmark(100_003, 3, 3, 1, 0),
    PlaneBenchmark(4096, 4096, 16, 16, 0, "uint16"),
    PlaneBenchmark(8192, 8192, 3, 1, 1, "uint8"),
    PlaneBenchmark(8192, 8192, 5, 2, 2, "float32"),
    PlaneBenchmark(224, 224, 13, 1, 6),
    PlaneBenchmark(224, 224, 31, 1, 15),
    PlaneBenchmark(224, 224, 63, 1, 31),
    PlaneBenchmark(512, 512, 24, 1, 0, "uint8"),
    PlaneBenchmark(*FULL_HD, 13, 1, 6),
    PlaneBenchmark(*FULL_HD, 15, 1, 7),
    PlaneBenchmark(*FULL_HD, 21, 1, 10, "uint8", "colour last"),
    PlaneBenchmark(*FULL_HD, 31, 1, 15),
    PlaneBenchmark(*FULL_HD, 31, 2, 15, "uint8"),
    PlaneBenchmark(*FULL_HD, 48, 1, 0, "float32"),
    PlaneBenchmark(*FULL_HD, 63, 1, 31, "uint8"),
    PlaneBenchmark(*FULL_HD, 63, 4, 31),
    PlaneBenchmark(4096, 4096, 31, 1, 15, "uint8"),
]


def generate_random_cases(seed):
    """Yield cases that the engines were not tuned on: named kernels, dense kernels and tiny images."""
    rng = np.random.default_rng(seed)

    def sample_shape(minimum, maximum):
        return (int(size) for size in np.exp(rng.uniform(np.log(minimum), np.log(maximum), 2)))

    for _ in range(24):
        box, gaussian = f"box:{rng.integers(3, 65)}", f"gaussian:{0.8 * 18.75 ** rng.random():.1f}"
        name = str(rng.choice([rng.choice(KERNEL_NAMES[:6]), box, gaussian]))
        layout = "colour last" if rng.random() < 0.25 else "grey"
        stride, dtype = int(rng.choice([1, 1, 2])), str(rng.choice(PHOTOGRAPH_DTYPES))
        yield build_named_case(*sample_shape(480, 3000), name, stride, dtype, layout)
    for is_large in [False] * 20 + [True] * 10:
        kernel = int(rng.integers(13, 64) if is_large else rng.integers(1, 12))
        stride = int(rng.choice([1, 1, 1, 2, 2, 3, 4, rng.integers(5, 17)]))
        padding = int(rng.choice([0, kernel // 2, rng.integers(0, kernel + 3)]))
        layout = str(rng.choice(LAYOUTS)) if rng.random() < 0.5 else "grey"
        yield PlaneBenchmark(*sample_shape(224, 3000), kernel, stride, padding, str(rng.choice(DTYPES)), layout)
    for _ in range(6):
        kernel, stride = int(rng.integers(2, 6)), int(rng.choice([1, 1, 2]))
        yield PlaneBenchmark(*sample_shape(6, 29), kernel, stride, kernel // 2, str(rng.choice(DTYPES)))
