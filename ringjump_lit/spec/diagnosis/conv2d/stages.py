"""The probe cases of a diagnosis, in stages that add one feature at a time to the simplest call."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import chain, groupby, islice, product, zip_longest
from typing import NamedTuple

import numpy as np

from ringjump_lit.reference.types import Int64Array, NumericArray
from ringjump_lit.spec.cases.case import PlaneCase
from ringjump_lit.spec.cases.generated import build_plane_case

_STAGE_PROBE_COUNT = 8


class ProbeFeature(Enum):
    """A property of a probe: its rank (the most specific first), and the rule that a failure on it breaks."""

    LARGE_VALUES = 0, "rounding"
    MANY_DIGITS = 1, "rounding"
    FRACTIONS = 2, "as-given"
    UINT8 = 3, "as-given"
    WIDE_RANGE = 4, "as-given"
    LONG_OUTPUT = 5, "rectangle"
    SMALL_IMAGE = 6, "ring"
    REMAINDER = 7, "overhang"
    STRIDE = 8, "jump"
    EVEN_KERNEL = 9, "any-size"
    ODD_KERNEL = 10, "any-size"
    NON_SQUARE = 11, "rectangle"
    PADDING = 12, "ring"
    NO_PADDING = 13, "no-ring"

    def __init__(self, rank: int, rule: str) -> None:
        self.rank, self.rule = rank, rule


@dataclass(frozen=True, eq=False)
class ProbeStage:
    """Probes that have the same features."""

    features: frozenset[ProbeFeature]
    probes: list[PlaneCase]

    @property
    def primary_feature(self) -> ProbeFeature:
        return min(self.features, key=lambda feature: feature.rank)

    @property
    def is_baseline(self) -> bool:
        """Whether the probes are the simplest calls, with or without padding."""
        return self.features <= {ProbeFeature.PADDING, ProbeFeature.NO_PADDING}


class _ProbeSizes(NamedTuple):
    kernel_size: int
    stride: int
    padding: int
    height: int
    width: int


def _find_features(kernel_size: int, stride: int, padding: int, height: int, width: int) -> frozenset[ProbeFeature]:
    features = [ProbeFeature.PADDING if padding else ProbeFeature.NO_PADDING]
    if stride > 1:
        features.append(ProbeFeature.STRIDE)
    if any((size + 2 * padding - kernel_size) % stride for size in (height, width)):
        features.append(ProbeFeature.REMAINDER)
    if kernel_size != 3:
        features.append(ProbeFeature.ODD_KERNEL if kernel_size % 2 else ProbeFeature.EVEN_KERNEL)
    return frozenset(features if height == width else [*features, ProbeFeature.NON_SQUARE])


def _build_probe(sizes: _ProbeSizes, rng: np.random.Generator) -> PlaneCase:
    """Build a case with an asymmetric kernel. Its sums are integers below 256, so no dtype changes them."""
    k = sizes.kernel_size
    image = rng.integers(1, 10 if k < 4 else 6, (sizes.height, sizes.width))
    weights = np.arange(k * k) % (5 if k < 4 else 2) + (2 if k == 1 else 1)
    while True:
        kernel = rng.permutation(weights).reshape(k, k)
        orientations = {np.rot90(matrix, count).tobytes() for matrix in (kernel, kernel.T) for count in range(4)}
        if k == 1 or len(orientations) == 8:
            name = f"{sizes.height}x{sizes.width}-k{k}-s{sizes.stride}-p{sizes.padding}"
            return build_plane_case("probe", name, image, kernel, sizes.stride, sizes.padding)


def _sample_sizes(candidates: list[_ProbeSizes], rng: np.random.Generator) -> list[_ProbeSizes]:
    """Sample `candidates` round-robin over their combinations of kernel size, stride and padding."""
    groups = [list(group) for _, group in groupby(sorted(candidates), lambda s: (s.kernel_size, s.stride, s.padding))]
    shuffled = [[groups[g][i] for i in rng.permutation(len(groups[g]))] for g in rng.permutation(len(groups))]
    return list(islice(filter(None, chain(*zip_longest(*shuffled))), _STAGE_PROBE_COUNT))


def _build_shape_stages(rng: np.random.Generator) -> Iterator[ProbeStage]:
    candidates: dict[frozenset[ProbeFeature], list[_ProbeSizes]] = {}
    for kernel_size, stride, padding in product((3, 1, 2, 4, 5), range(1, 5), range(3)):
        for height, width in product(range(max(kernel_size, 2), kernel_size + 7), repeat=2):
            sizes = _ProbeSizes(kernel_size, stride, padding, height, width)
            candidates.setdefault(_find_features(*sizes), []).append(sizes)
    for features in sorted(candidates, key=lambda features: (len(features), -sum(f.rank for f in features))):
        yield ProbeStage(features, [_build_probe(sizes, rng) for sizes in _sample_sizes(candidates[features], rng)])
    small = [_ProbeSizes(3, 1, padding, n, n) for padding, n in [(1, 1), (1, 2), (2, 2), (3, 3), (3, 4), (4, 3)]]
    yield ProbeStage(frozenset({ProbeFeature.PADDING, ProbeFeature.SMALL_IMAGE}), [_build_probe(s, rng) for s in small])
    long = [_ProbeSizes(3, 1, 0, *shape) for n in (13, 21, 39, 73, 269, 303) for shape in [(4, n), (n, 4)]]
    features = frozenset({ProbeFeature.NO_PADDING, ProbeFeature.NON_SQUARE, ProbeFeature.LONG_OUTPUT})
    yield ProbeStage(features, [_build_probe(sizes, rng) for sizes in long])


def _build_stage_pair(
    id_prefix: str, features: set[ProbeFeature], inputs: list[tuple[NumericArray, NumericArray]]
) -> Iterator[ProbeStage]:
    """Yield one stage without padding and one with it, for the (image, kernel) pairs of `inputs`."""
    for padding, padding_feature in (0, ProbeFeature.NO_PADDING), (1, ProbeFeature.PADDING):
        probes = []
        for index, (image, kernel) in enumerate(inputs):
            case = build_plane_case("probe", f"{id_prefix}-p{padding}-{index}", image, kernel, 1, padding)
            if ProbeFeature.UINT8 in features:
                case = replace(case, source=(replace(case.call, dtype="uint8", kernel_dtype="float64"), case.expected))
            probes.append(case)
        yield ProbeStage(frozenset({*features, padding_feature}), probes)


def _build_value_stages(rng: np.random.Generator) -> Iterator[ProbeStage]:
    def sample_image(low: int, high: int) -> Int64Array:
        return rng.integers(low, high, (5, 5))

    def sample_kernel(low: int, high: int) -> Int64Array:
        return rng.integers(low, high, (3, 3))

    inputs: list[tuple[NumericArray, NumericArray]]
    inputs = [(sample_image(0, high), sample_kernel(low, 4)) for high in (10, 250) for low in (-4, -3, 0)]
    yield from _build_stage_pair("any-sign-and-size", {ProbeFeature.WIDE_RANGE}, inputs)
    inputs = [(sample_image(1, 9), sample_kernel(1, 12) / 8) for _ in range(2)]
    inputs += [(sample_image(1, 20) / 4, sample_kernel(1, 4)) for _ in range(2)]
    inputs += [(sample_image(1, 20) / 4, sample_kernel(1, 12) / 4) for _ in range(2)]
    yield from _build_stage_pair("fractions", {ProbeFeature.FRACTIONS}, inputs)
    inputs = [(sample_image(0, 256), sample_kernel(1, 4) / divisor) for divisor in (1, 1, 1, 32, 64, 64)]
    yield from _build_stage_pair("8-bits", {ProbeFeature.UINT8, ProbeFeature.FRACTIONS}, inputs)
    digit_features = {ProbeFeature.MANY_DIGITS, ProbeFeature.FRACTIONS}
    inputs = [(sample_image(1, 999) / 997, sample_kernel(1, 333) / 991) for _ in range(4)]
    yield from _build_stage_pair("many-digits", digit_features, inputs)
    inputs = [(sample_image(10**5, 10**6) / 7, sample_kernel(1, 4)) for _ in range(3)]
    yield from _build_stage_pair("large-numbers", digit_features | {ProbeFeature.LARGE_VALUES}, inputs)


# The simplest stages come first. The seeds are fixed, so every run has the same probes.
SHAPE_STAGES = list(_build_shape_stages(np.random.default_rng(0)))
STAGES = [*SHAPE_STAGES, *_build_value_stages(np.random.default_rng(0))]
