"""The planner on graphs, against PyTorch's shapes and gradients and against known values."""

from contextlib import suppress
from itertools import product

import numpy as np
import pytest

from ringjump_lit.stacks import clean_sizes, plan

SEEDS = range(300)


@pytest.mark.needs("torch")
def test_output_sizes_and_unseen_pixels_match_pytorch():
    from random_networks import RandomNetwork, compute_gradient_mask

    compared_count = nonseparable_count = 0
    for module in map(RandomNetwork, SEEDS):
        try:
            size, seen = compute_gradient_mask(module, module.size)
        except RuntimeError:
            continue
        try:
            result = plan(module.text, module.size)
        except ValueError as error:
            # PyTorch broadcasts an axis of size 1, and allows an empty axis.
            assert " 1 from " in str(error) or 0 in size
            continue
        assert result.last.size == size, module.text
        assert np.array_equal(result.unseen_mask(), ~seen), module.text
        assert result.unseen_pixels == (~seen).sum()
        assert result.unseen_rows == np.flatnonzero(~seen.any(1)).tolist()
        assert result.unseen_columns == np.flatnonzero(~seen.any(0)).tolist()
        compared_count += 1
        nonseparable_count += not np.array_equal(seen, np.outer(seen.any(1), seen.any(0)))
    assert compared_count > len(SEEDS) * 0.6 and nonseparable_count > len(SEEDS) * 0.05


@pytest.mark.needs("torch")
def test_receptive_fields_match_pytorch_gradients():
    import torch
    from random_networks import RandomNetwork, compute_gradient_field

    compared_count = 0
    for seed in SEEDS[: len(SEEDS) // 2]:
        module, direction = RandomNetwork(seed), seed % 2
        # Long enough that the central outputs depend on no edge, and congruent to the original size.
        size = [length + 432 if axis == direction else length for axis, length in enumerate(module.size)]
        with suppress(RuntimeError):
            length = module(torch.ones(1, 1, *size)).shape[2 + direction]
            output_count = min(48, length // 2)
            if expected := output_count > 3 and compute_gradient_field(module, size, direction, output_count):
                assert plan(module.text, size).last.receptive_field[direction] == expected, module.text
                compared_count += 1
    assert compared_count > len(SEEDS) * 0.3


@pytest.mark.needs("torch")
def test_output_padding_is_rejected_exactly_where_pytorch_rejects_it():
    import torch

    for kernel, stride, dilation, output_padding in product((1, 3), (1, 2, 3), (1, 2, 4), range(6)):
        text = f"t{kernel}s{stride}d{dilation}o0x{output_padding}"
        image, weights = torch.ones(1, 1, 8, 8).double(), torch.ones(1, 1, kernel, kernel).double()
        try:
            output = torch.conv_transpose2d(image, weights, None, stride, 0, (0, output_padding), 1, dilation)
        except RuntimeError:
            with pytest.raises(ValueError, match=f"output_padding of layer 1 is {output_padding}; give less"):
                plan(text, 8)
        else:
            assert plan(text, 8).last.size == output.shape[2:]


@pytest.mark.parametrize(
    ("text", "size", "output_size", "stride", "field", "unseen_rows"),
    [
        ("k3s2p1 k3", 224, 110, 2, 7, []),
        ("k3d2", 9, 5, 1, 5, []),
        ("k2s2d2", 7, 3, 2, 3, [1, 3, 5]),
        ("k2d2s2", 7, 3, 2, 3, [1, 3, 5]),
        ("k3s2psame", 8, 4, 2, 3, []),
        ("k3s3p2+0", 8, 3, 3, 3, [7]),
        ("k2s2ceil", 7, 4, 2, 2, []),
        ("k1s3ceil", 5, 2, 3, 1, [1, 2, 4]),
        ("k1s2p1wrap", 4, 3, 2, 1, [0, 2]),
        ("k2s2 t4s2p1", 9, 8, 1, 4, [8]),
        ("t2p0x5", (3, 20), 4, 1, 2, []),
        ("u2 k3", 4, 6, 0.5, 2, []),
        ("u2cubic", 4, 8, 0.5, 4, []),
        ("crop1+2", 6, 3, 1, 1, [0, 4, 5]),
        ("(k3p1 k3p1 | )", 6, 6, 1, 5, []),
        ("(k1s2 | crop1+0 k1s2)", 6, 3, 2, 2, []),
        ("k3s1000000p1 " * 4, 1, 1, 10**24, 2 * (10**18 + 10**12 + 10**6 + 1) + 1, []),
    ],
)
def test_size_stride_field_and_unseen_rows_match_known_values(text, size, output_size, stride, field, unseen_rows):
    result = plan(text, size)
    assert (result.last.size[0], result.last.total_stride[0]) == (output_size, stride)
    assert (result.last.receptive_field[0], result.unseen_rows) == (field, unseen_rows)


def test_unet_preset_has_the_published_output_size():
    assert plan("unet", 572).last.size == (388, 388)


def test_unseen_pixels_are_counted_without_enumerating_paths():
    result = plan("(k1x3p0x2d2 | k3x1p2x0d2 | ) " * 60 + "k1s2", 21)
    assert result.unseen_pixels == 21 * 21 - 11 * 11


@pytest.mark.parametrize(
    ("text", "offset"),
    [
        ("(k3s2p1 | k2s2)", 0.5),
        ("(k3s2p1 | k3s2psame)", 1),
        ("(k3s2p1 | k1s2)", 0),
        ("(k2s2 u2 | )", 0),
        ("(k2s2 u2linear | )", 0),
        ("(k4s2p1 t4s2p1 | )", 0),
        ("(k3s2p1 t3s2p1o1 | )", 0),
        ("(k3s2p1 u2 | )", 0.5),
        ("k2s2 (k3p0+2 | )", 2),
        ("(k2s2 | crop0+8)", 7.5),
    ],
)
def test_join_reports_the_offset_between_branch_centres(text, offset):
    result = plan(text, 16)
    assert result.last.centres_apart == (offset, offset)
    assert ("different centres" in repr(result)) == bool(offset)


@pytest.mark.parametrize(
    ("text", "size", "expected"),
    [("(k2s2 (k2s2 u2 | ) u2 | ) k2s2 k2s2 k2s2", 20, [16, 24]), ("k1s2psame k3s2", 12, [9, 13])],
)
def test_clean_sizes_are_found_for_branches_and_same_padding(text, size, expected):
    assert clean_sizes(text, size)[0] == expected
