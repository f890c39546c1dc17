"""The planner on chains of layers, against brute force and published values."""

import json
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st
from plan_command import run_plan

from ringjump_lit.networks import network
from ringjump_lit.stacks import Layer, clean_sizes, knobs_for, plan

chains = st.lists(st.tuples(st.integers(1, 5), st.integers(1, 4), st.integers(0, 3)), min_size=1, max_size=4)


def trace_chain(chain, input_size):
    """Return each layer's expected fields along one axis, and the unseen pixels, by tracking sets of pixels."""
    dependencies, field_size, total_stride, layers = [{pixel} for pixel in range(input_size)], 1, 1, []
    for kernel, stride, padding in chain:
        padded = [None] * padding + dependencies + [None] * padding
        starts = [start for start in range(0, len(padded), stride) if start + kernel <= len(padded)]
        if not starts:
            return None, None
        remainder = padded[starts[-1] + kernel :]
        field_size = max(tap * total_stride + offset for tap in range(kernel) for offset in range(field_size)) + 1
        total_stride *= stride
        dependencies = [set().union(*filter(None, padded[start : start + kernel])) for start in starts]
        dropped = {"dropped_ring": remainder.count(None), "dropped_data": len(remainder) - remainder.count(None)}
        layers.append({"size": len(starts), "total_stride": total_stride, "receptive_field": field_size, **dropped})
    return layers, sorted(set(range(input_size)).difference(*dependencies))


@settings(max_examples=300)
@given(chains, st.integers(1, 60), st.integers(1, 60))
def test_random_chains_match_brute_force(chain, height, width):
    layers = [Layer(*sizes) for sizes in chain]
    (layers_y, rows), (layers_x, columns) = trace_chain(chain, height), trace_chain(chain, width)
    if not (layers_y and layers_x):
        with pytest.raises(ValueError, match="less than the effective kernel size"):
            plan(layers, (height, width))
        return
    result = plan(layers, (height, width))
    for actual, expected_y, expected_x in zip(result.layers, layers_y, layers_x, strict=True):
        expected = {field: (expected_y[field], expected_x[field]) for field in expected_y}
        assert {field: getattr(actual, field) for field in expected} == expected
    if len(rows) == height or len(columns) == width:
        rows, columns = list(range(height)), list(range(width))
    assert (result.unseen_rows, result.unseen_columns) == (rows, columns)


@given(chains, st.integers(1, 60))
def test_clean_sizes_match_brute_force(chain, input_size):
    assume(trace_chain(chain, input_size)[0])

    def is_clean(size):
        layers, _ = trace_chain(chain, size)
        return layers and not any(layer["dropped_ring"] or layer["dropped_data"] for layer in layers)

    nearest = [next(filter(is_clean, sizes), None) for sizes in (range(input_size, 0, -1), range(input_size, 9999))]
    assert clean_sizes([Layer(*sizes) for sizes in chain], input_size)[0] == sorted(set(nearest) - {None})


@settings(max_examples=300)
@given(st.integers(1, 40), st.integers(1, 12), st.integers(1, 6))
def test_stride_and_padding_solutions_match_brute_force(input_size, output_size, kernel):
    expected = [
        (stride, padding)
        for stride, padding in product(range(1, 60), range(kernel))
        if len(range(0, input_size + 2 * padding - kernel + 1, stride)) == output_size
    ]
    if output_size == 1:
        expected = [(stride, padding) for stride, padding in expected if (stride - 1, padding) not in expected]
    assert [(solution.stride, solution.padding) for solution in knobs_for(input_size, output_size, kernel)] == expected


@pytest.mark.parametrize(
    ("name", "size", "last", "field", "unseen"),
    [
        ("lenet5", "32", [5, 5], 16, [0, 0]),
        ("alexnet", "224", [6, 6], 195, [0, 0]),
        ("vgg16", "255", [7, 7], 212, [0, 0]),
        ("resnet18", "224x225", [7, 8], 435, [0, 0]),
        ("vit-b16", "224x230", [14, 14], 16, [0, 6]),
        ("k14s14", "384", [27, 27], 14, [6, 6]),
    ],
)
def test_presets_match_published_sizes_and_receptive_fields(name, size, last, field, unseen):
    data = json.loads(run_plan(name, "--size", size, "--json").stdout)
    final = data["layers"][-1]
    assert (final["size"], final["receptive_field"], data["unseen"]) == (last, [field, field], unseen)


def test_resnet_drops_padding_at_224_and_nothing_at_225():
    layers = plan(network("resnet18"), (224, 225)).layers
    assert np.sum([layer.dropped_ring + layer.dropped_data for layer in layers], axis=0).tolist() == [5, 0, 0, 0]


def test_command_prints_output_sizes_clean_sizes_and_solutions():
    assert "112x56" in run_plan("k7s2p3", "k1x3s1x2p0x1", "--size", "224").stdout
    assert "193 or 225" in run_plan("resnet18", "--size", "224").stdout
    assert "stride 2, padding 1, remainder 0" in run_plan("k4", "--size", "224", "--to", "112").stdout
    data = json.loads(run_plan("k4", "--size", "224", "--to", "112", "--json").stdout)
    assert data["rows"] == data["columns"] == [{"stride": 2, "padding": 1, "leftover": 0}]
