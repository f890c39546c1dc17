"""The generated cases of the two layer tiers, which target the sizes for which runtimes specialise their kernels.

Released case ids depend on the order of the random draws in this module.
"""

from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice, product

import numpy as np

from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.spec.cases.case import Case, LayerCase
from ringjump_lit.spec.cases.sizes import LayerAxis, LayerSizes, build_layer_axis, fit_input_size, is_valid_axis

_CHANNEL_COUNTS = [*range(1, 10), *(2**exponent + offset for exponent in range(4, 9) for offset in (-1, 0, 1))]
_OUTPUT_WIDTHS = [*range(1, 37), *(width + offset for width in (48, 56, 64, 128) for offset in (-1, 0, 1))]
_PROBE_SEED = 8


class _SizeSampler:
    """Seeded random sizes for one tier, not all of them valid. `fixed` overrides fields of the sampled record."""

    def __init__(self, transposed: bool, seed: int) -> None:
        self.transposed, self._rng = transposed, np.random.RandomState([seed % 2**32, seed >> 32])

    def choose_one[Choice](self, *choices: Choice) -> Choice:
        return choices[int(self._rng.random_sample() * len(choices))]

    def sample_axis(self, *output_sizes: int, **fixed: int) -> LayerAxis:
        """The padding is symmetric unless `fixed` sets it, because most runtimes support no other."""
        padding, kernel_size = self.choose_one(0, 0, 1, 1, 2), self.choose_one(1, 2, 3, 3)
        stride, dilation = self.choose_one(1, 1, 2, 3), self.choose_one(1, 1, 1, 2)
        base = ConvAxis(1, kernel_size, stride, padding, padding, dilation)._replace(**fixed)
        axis = build_layer_axis(base, self.transposed, output_padding=self.choose_one(0, *range(base.stride)))
        axis = fit_input_size(axis, self.choose_one(*output_sizes or range(1, 6)))
        remainder = 0 if self.transposed else self.choose_one(*range(axis.stride))
        return axis._replace(input_size=fixed.get("input_size", axis.input_size + remainder))

    def sample_same_padded_axis(self, kernel_size: int, stride: int, *output_sizes: int) -> LayerAxis:
        padding = {"pad_before": kernel_size // 2, "pad_after": kernel_size // 2}
        return self.sample_axis(*output_sizes, kernel_size=kernel_size, stride=stride, dilation=1, **padding)

    def sample_channels(self, *counts: int) -> dict[str, int]:
        return {"group_in_channels": self.choose_one(*counts), "group_out_channels": self.choose_one(*counts)}

    def sample_layer(self, rows: LayerAxis, columns: LayerAxis, /, **fixed: int) -> LayerSizes:
        counts = {"batch_size": self.choose_one(1, 1, 2), "groups": self.choose_one(1, 1, 1, 2)}
        counts |= self.sample_channels(1, 2, 3) | {"bias": self.choose_one(0, 1)}
        return LayerSizes(self.transposed, rows, columns, **counts | fixed)

    def sample_orientation(self, first: LayerAxis, second: LayerAxis) -> tuple[LayerAxis, LayerAxis]:
        return self.choose_one((first, second), (first, second), (second, first))


def _enumerate_small_axes(transposed: bool) -> Iterator[LayerAxis]:
    ranges = [range(1, maximum + 1) for maximum in ((4, 3, 3, 2) if transposed else (5, 4, 3, 3))]
    for input_size, kernel_size, stride, dilation in product(*ranges):
        for pad_before, pad_after, output_padding in product(range(3), range(3), range(3 if transposed else 1)):
            base = ConvAxis(input_size, kernel_size, stride, pad_before, pad_after, dilation)
            if is_valid_axis(axis := build_layer_axis(base, transposed, output_padding)):
                yield axis


def _generate_small_rows(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    return (sampler.sample_layer(axis, sampler.sample_axis()) for axis in _enumerate_small_axes(sampler.transposed))


def _generate_small_columns(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    return (sampler.sample_layer(sampler.sample_axis(), axis) for axis in _enumerate_small_axes(sampler.transposed))


def _generate_unit_sizes(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    for _ in range(400):
        for axis in (sampler.sample_axis(1), sampler.sample_axis(input_size=1, dilation=sampler.choose_one(1, 2, 3))):
            channels = sampler.sample_channels(1, 1, 2, 3, 4, 8, 17)
            axes = sampler.sample_orientation(sampler.sample_axis(1, 2, 3, 5, 9), axis)
            yield sampler.sample_layer(*axes, **channels)


def _generate_large_paddings(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    for _ in range(200):
        padding = sampler.choose_one(3, 4, 5, 8)
        axis = sampler.sample_axis(2, 5, 12, pad_before=padding, pad_after=sampler.choose_one(padding, padding, 0, 7))
        yield sampler.sample_layer(*sampler.sample_orientation(sampler.sample_axis(), axis))


def _generate_tile_widths(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    for width, kernel_size, stride, groups in product(_OUTPUT_WIDTHS, (1, 3), (1, 2), (1, 8)):
        depthwise = {"group_in_channels": 1, "group_out_channels": 1}
        channels = sampler.sample_channels(1, 3, 8, 16) if groups == 1 else depthwise
        axes = [sampler.sample_same_padded_axis(kernel_size, stride, *sizes) for sizes in ([1, 2, 3, 4], [width])]
        yield sampler.sample_layer(*sampler.sample_orientation(*axes), batch_size=1, groups=groups, **channels)


def _generate_depthwise_sizes(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    for groups, kernel_size, multiplier in product((2, 3, 4, 7, 8, 9, 16, 17, 33), (1, 2, 3, 5, 7), (1, 2, 3)):
        stride = sampler.choose_one(1, 2)
        counts = {"groups": groups, "group_in_channels": 1, "group_out_channels": multiplier}
        rows, columns = (sampler.sample_same_padded_axis(kernel_size, stride, 2, 5, 7) for _ in range(2))
        yield sampler.sample_layer(rows, columns, **counts)
        yield sampler.sample_layer(sampler.sample_axis(), sampler.sample_axis(kernel_size=kernel_size), **counts)


def _generate_batch_sizes(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    for batch_size, _ in product((2, 3, 4, 5, 7, 8, 9, 16, 17), range(10)):
        yield sampler.sample_layer(sampler.sample_axis(), sampler.sample_axis(), batch_size=batch_size)


def _generate_channel_counts(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    for count, kernel_size in product(_CHANNEL_COUNTS, (1, 3)):
        small = sampler.choose_one(2, 3, 8)
        combinations = [(1, count, small), (1, small, count), (count, 1, 1), (2, count, small), (2, small, count)]
        if count * kernel_size < 200:
            combinations.append((1, count, count))
        for groups, in_count, out_count in combinations:
            stride = sampler.choose_one(1, 1, 2)
            channels = {"group_in_channels": in_count, "group_out_channels": out_count}
            rows, columns = (sampler.sample_same_padded_axis(kernel_size, stride, 1, 2, 3, 5) for _ in range(2))
            yield sampler.sample_layer(rows, columns, batch_size=1, groups=groups, **channels)


def _generate_random_sizes(sampler: _SizeSampler) -> Iterator[LayerSizes]:
    def sample_axis() -> LayerAxis:
        kernel_size, padding = sampler.choose_one(1, 1, 2, 3, 3, 4, 5, 7), sampler.choose_one(0, 0, 1, 1, 2, 3, 6)
        fixed = {"stride": sampler.choose_one(1, 1, 2, 2, 3, 4), "dilation": sampler.choose_one(1, 1, 2, 3, 4)}
        fixed |= {"pad_before": padding, "pad_after": sampler.choose_one(*[padding] * 9, 0, 1, 4)}
        return sampler.sample_axis(1, 1, 2, 3, 4, 7, 8, 13, kernel_size=kernel_size, **fixed)

    while True:
        rows, columns, channels = sample_axis(), sample_axis(), sampler.sample_channels(1, 1, 2, 3, 4, 5, 8, 16, 19)
        large_counts = (8, 17) if channels["group_in_channels"] * channels["group_out_channels"] < 4 else ()
        yield sampler.sample_layer(rows, columns, groups=sampler.choose_one(1, 1, 2, 3, *large_counts), **channels)


# Each group's name in case ids, its seed, its generator and its `why`.
_CASE_GROUPS = [
    ("rows", 0, _generate_small_rows, "Every small combination of the row axis's parameters."),
    ("columns", 1, _generate_small_columns, "Every small combination of the column axis's parameters."),
    ("narrow", 2, _generate_unit_sizes, "An input or output height or width of 1, which kernels often special-case."),
    ("thick", 3, _generate_large_paddings, "Padding that is larger than the kernel."),
    ("tiles", 4, _generate_tile_widths, "1×1 and 3×3 kernels at every output width around a tile size."),
    ("depthwise", 5, _generate_depthwise_sizes, "One input channel per group, with a channel multiplier of 1 to 3."),
    ("batches", 6, _generate_batch_sizes, "Batch sizes from 2 to 17."),
    ("channels", 7, _generate_channel_counts, "Channel counts around each power of two."),
]


@cache
def generate_layer_cases(tier: str) -> list[LayerCase]:
    """Return the cases of a layer tier that are the same in every run."""
    return [
        Case(f"generated/{tier}/{group}/{sizes.name}", f"generated/{tier}/{group}", why, tier, sizes)
        for group, seed, generate_sizes, why in _CASE_GROUPS
        for sizes in dict.fromkeys(generate_sizes(_SizeSampler(tier == "transposed", seed)))
        if sizes.is_valid
    ]


def generate_fresh_layer_cases(tier: str, count: int, seed: int) -> list[LayerCase]:
    """Return `count` random cases. For one `seed`, a smaller `count` gives a prefix of a larger one."""
    valid = (sizes for sizes in _generate_random_sizes(_SizeSampler(tier == "transposed", seed)) if sizes.is_valid)
    return [
        Case(f"generated/fresh/{tier}-{seed}-{index}", "generated/fresh", "Random sizes.", tier, sizes)
        for index, sizes in enumerate(islice(valid, count))
    ]


def build_layer_probe(sizes: LayerSizes) -> LayerCase:
    """Return a case that is run only for diagnosis."""
    tier = "transposed" if sizes.transposed else "layers"
    return Case(f"generated/probe/{sizes.name}", "generated/probe", "A diagnostic probe.", tier, sizes)


def generate_layer_probes(parameters: Collection[str], transposed: bool, count: int) -> list[LayerCase]:
    """Return up to `count` random probes in which only `input_size` and `parameters` exceed their minimum."""
    sampler = _SizeSampler(transposed, _PROBE_SEED)
    small, large = (1, 2, 2, 3, 3, 4), (1, 2, 2, 3, 3, 4, 5, 9, 12, 19, 35)

    def sample_parameters(**choices: tuple[int, ...]) -> dict[str, int]:
        return {name: sampler.choose_one(*values) for name, values in choices.items() if name in parameters}

    def sample_axis() -> LayerAxis:
        axis = ConvAxis(sampler.choose_one(*range(2, 9)), 1)
        axis = axis._replace(**sample_parameters(kernel_size=small, stride=small, dilation=small))
        axis = axis._replace(**sample_parameters(pad_before=(0, 1, 2), pad_after=(0, 1, 2)))
        return build_layer_axis(axis, transposed, **sample_parameters(output_padding=(0, 1, 1, 2)))

    choices = {"batch_size": small, "groups": small, "group_in_channels": large, "group_out_channels": large}
    candidates = dict.fromkeys(
        LayerSizes(transposed, sample_axis(), sample_axis(), **sample_parameters(**choices, bias=(1,)))
        for _ in range(10 * count)
    )
    return [build_layer_probe(sizes) for sizes in candidates if sizes.is_valid][:count]
