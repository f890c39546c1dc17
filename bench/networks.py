"""The benchmark cases for the two layers."""

from dataclasses import dataclass, replace

import numpy as np

GROUPS = ("Dense 3×3", "Depthwise", "1×1", "Stems and dilated", "Transposed")
DENSE, DEPTHWISE, POINTWISE, OTHER, TRANSPOSED = GROUPS


@dataclass(frozen=True)
class LayerBenchmark:
    in_channels: int
    out_channels: int
    input_size: int
    kernel_size: int = 1
    stride: int = 1
    padding: int = 0
    dilation: int = 1
    groups: int = 1
    transposed: bool = False
    batch_size: int = 1

    def __str__(self):
        parameters = f"k{self.kernel_size} s{self.stride}" + (f" d{self.dilation}" if self.dilation > 1 else "")
        kind = " transposed" if self.transposed else " depthwise" if self.groups > 1 else ""
        return f"{self.batch_size}×{self.input_size}² {self.in_channels}→{self.out_channels} {parameters}{kind}"

    @property
    def group(self):
        if self.transposed or self.groups > 1:
            return TRANSPOSED if self.transposed else DEPTHWISE
        if self.kernel_size == 3 and self.dilation == 1 and self.in_channels > 3:
            return DENSE
        return POINTWISE if self.kernel_size == 1 else OTHER

    def generate_inputs(self):
        input_shape = self.batch_size, self.in_channels, self.input_size, self.input_size
        if self.transposed:
            weight_shape = self.in_channels, self.out_channels, self.kernel_size, self.kernel_size
        else:
            weight_shape = self.out_channels, self.in_channels // self.groups, self.kernel_size, self.kernel_size
        rng = np.random.default_rng(0)
        return [rng.normal(size=shape) for shape in (input_shape, weight_shape, self.out_channels)]


def generate_resnet18_layers():
    yield LayerBenchmark(3, 64, 224, 7, 2, 3)
    for channels, input_size in [(64, 56), (128, 28), (256, 14), (512, 7)]:
        if channels > 64:
            yield LayerBenchmark(channels // 2, channels, 2 * input_size, 3, 2, 1)
            yield LayerBenchmark(channels // 2, channels, 2 * input_size, 1, 2)
        yield LayerBenchmark(channels, channels, input_size, 3, 1, 1)


def generate_mobilenet_v2_layers():
    yield LayerBenchmark(3, 32, 224, 3, 2, 1)
    channels, input_size = 32, 112
    stages = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1)]
    for expansion, out_channels, repeat_count, first_stride in [*stages, (6, 160, 3, 2), (6, 320, 1, 1)]:
        for stride in [first_stride, *[1] * (repeat_count - 1)]:
            expanded = expansion * channels
            if expansion > 1:
                yield LayerBenchmark(channels, expanded, input_size)
            yield LayerBenchmark(expanded, expanded, input_size, 3, stride, 1, groups=expanded)
            channels, input_size = out_channels, input_size // stride
            yield LayerBenchmark(expanded, out_channels, input_size)
    yield LayerBenchmark(320, 1280, 7)


UNBATCHED_CASES = [
    *generate_resnet18_layers(),
    *dict.fromkeys(generate_mobilenet_v2_layers()),
    LayerBenchmark(3, 768, 224, 16, 16),
    *(LayerBenchmark(320, 256, 33, 3, 1, dilation, dilation) for dilation in (6, 12, 18)),
    *(LayerBenchmark(n, n // 2, 16384 // n, 2, 2, transposed=True) for n in (1024, 512, 256, 128)),
]
STANDARD_CASES = UNBATCHED_CASES + [replace(case, batch_size=16) for case in UNBATCHED_CASES]


def generate_random_cases(seed, count=30):
    """Yield layers that the engines were not tuned on."""
    rng = np.random.default_rng(seed)
    for index in range(count):
        input_size, batch_size = int(np.exp(rng.uniform(2, 4.7))), int(rng.choice([1, 1, 4, 16]))
        in_channels, out_channels = (int(n) for n in rng.uniform(1200, 4000, 2) / input_size)
        k, s, dilation = int(rng.choice([3, 5, 7])), int(rng.choice([1, 1, 2])), int(rng.integers(2, 5))
        candidates = [
            LayerBenchmark(in_channels, out_channels, input_size, 3, s, 1),
            LayerBenchmark(2 * in_channels, 2 * in_channels, input_size, k, s, k // 2, groups=2 * in_channels),
            LayerBenchmark(in_channels, out_channels, input_size, 1, s),
            LayerBenchmark(in_channels, out_channels, input_size, 3, 1, dilation, dilation),
            LayerBenchmark(
                in_channels, out_channels, input_size // 2, dilation, 2, (dilation - 1) // 2, transposed=True
            ),
        ]
        yield replace(candidates[index % len(candidates)], batch_size=batch_size)
