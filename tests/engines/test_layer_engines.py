"""Every engine of the two layers returns the independent loops' bits, and agrees with PyTorch."""

from functools import partial

import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from inputs import LAYOUTS, VALUES, generate_pixels, generators
from reference import assert_same_bits, compute_layer_reference, compute_transposed_reference, round_elements

from ringjump_lit import conv2d, conv_layer, conv_transpose_layer
from ringjump_lit.engines import LAYER_ENGINES, tuning
from ringjump_lit.engines.layer import depthwise, direct, packed_weights
from ringjump_lit.engines.simd.vector import LANES
from ringjump_lit.spec.cases.generated_layers import generate_layer_cases

both_layers = pytest.mark.parametrize("transposed", [False, True], ids=["plain", "transposed"])
FILTER_COUNTS = [1, 2, 3, 4, 5, 6, 7, 11, 12, 13]
INPUT_LAYOUTS = {
    **{name: LAYOUTS[name] for name in ("plain", "fortran", "last axis reversed", "cropped", "unaligned")},
    "channels last": lambda a: a.transpose(0, 2, 3, 1).copy().transpose(0, 3, 1, 2),
}


def draw_axis(rng, transposed, lengths):
    """Return an input size, kernel size, stride, padding, dilation and output padding."""
    kernel, stride = rng.choice([1, 1, 2, 3, 3, 4, 7]), rng.choice([1, 1, 2, 2, 3, 5])
    dilation, pads = rng.choice([1, 1, 1, 2, 3, 6]), rng.choice([0, 0, 0, 1, 1, 2, 7], 2)
    length, effective_size = rng.choice(lengths), (kernel - 1) * dilation + 1
    if not transposed:
        return max(length, effective_size - pads.sum()), kernel, stride, pads, dilation, 0
    length = max(length // stride, 1)
    pads = np.minimum(pads, ((length - 1) * stride + effective_size - 1) // 2)
    return length, kernel, stride, pads, dilation, rng.integers(max(stride, dilation))


def draw_call(rng, transposed, values="ordinary"):
    axes = [draw_axis(rng, transposed, lengths) for lengths in ([1, 2, 3, 7], [1, 2, 7, 8, 9, 17, 33])]
    plane_shape, kernel, stride, padding, dilation, output_padding = zip(*(axes[::-1] if rng.random() < 0.3 else axes))
    groups, in_channels, out_channels = rng.choice([1, 1, 2, 3]), rng.choice([1, 2, 3]), rng.choice(FILTER_COUNTS)
    weight_shape = (groups * in_channels, out_channels) if transposed else (groups * out_channels, in_channels)
    x = VALUES[values](rng, (rng.choice([1, 2]), groups * in_channels, *plane_shape), 2)
    bias = VALUES[values](rng, groups * out_channels, 2) if rng.random() < 0.7 else None
    keywords = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    keywords |= {"output_padding": output_padding} if transposed else {}
    return x, VALUES[values](rng, (*weight_shape, *kernel), 3), bias, keywords


def get_layer(transposed):
    return conv_transpose_layer if transposed else conv_layer


def get_reference(transposed):
    return compute_transposed_reference if transposed else compute_layer_reference


@both_layers
@pytest.mark.parametrize("values", ["ordinary", "ties", "extreme", "non-finite"])
@settings(max_examples=40)
@given(generators, st.sampled_from([None, None, 4, 0]))
def test_engines_match_reference_bits(transposed, values, rng, decimals):
    *call, keywords = draw_call(rng, transposed, values)
    expected = round_elements(get_reference(transposed)(*call, **keywords), decimals)
    for engine in LAYER_ENGINES:
        assert_same_bits(get_layer(transposed)(*call, **keywords, decimals=decimals, engine=engine), expected)


@both_layers
@pytest.mark.parametrize("layout", INPUT_LAYOUTS)
@settings(max_examples=12)
@given(generators, st.sampled_from(["f8", "f4", "u1", "i8", ">u2", "g"]))
def test_any_dtype_and_layout_matches_reference(transposed, layout, rng, dtype):
    x, weight, bias, keywords = draw_call(rng, transposed)
    x, weight = (
        INPUT_LAYOUTS[layout](generate_pixels(rng, x.shape, dtype)),
        INPUT_LAYOUTS[layout](weight.astype("f4")),
    )
    expected = get_reference(transposed)(x, weight, bias, **keywords)
    for engine in LAYER_ENGINES:
        assert_same_bits(get_layer(transposed)(x, weight, bias, **keywords, engine=engine), expected)
    assert_same_bits(get_layer(transposed)(x[0], weight, bias, **keywords), expected[0])
    assert get_layer(transposed)(x.astype(float).tolist(), weight.tolist(), bias, **keywords) == expected.tolist()


@both_layers
@settings(max_examples=100)
@given(generators)
def test_band_and_task_boundaries_match_reference(minimal_tile_sizes, transposed, rng):
    *call, keywords = draw_call(rng, transposed)
    expected = get_reference(transposed)(*call, **keywords)
    for engine in ("numpy", "numba"):
        assert_same_bits(get_layer(transposed)(*call, **keywords, engine=engine), expected)


@both_layers
@pytest.mark.parametrize(
    ("shape", "out_channels", "kernel_size", "stride", "groups"),
    [
        ((1, 65, 14, 14), 127, 3, 1, 1),
        ((3, 33, 9, 11), 50, 1, 1, 1),
        ((2, 96, 30, 31), 96, 3, 2, 96),
        ((1, 40, 5, 700), 8, 3, 1, 2),
        ((1, 3, 120, 130), 20, 7, 2, 1),
    ],
)
def test_multithreaded_layers_match_numpy_engine(transposed, shape, out_channels, kernel_size, stride, groups):
    rng = np.random.default_rng(0)
    weight_shape = (shape[1], out_channels // groups) if transposed else (out_channels, shape[1] // groups)
    call = (
        rng.normal(size=shape),
        rng.normal(size=(*weight_shape, kernel_size, kernel_size)),
        rng.normal(size=out_channels),
        stride,
        kernel_size // 2,
    )
    results = [get_layer(transposed)(*call, groups=groups, engine=e) for e in ("numba", "numpy")]
    assert_same_bits(*results)


@pytest.mark.parametrize("tier", ["layers", "transposed"])
def test_compiled_engine_passes_generated_cases(tier):
    for case in generate_layer_cases(tier)[::17]:
        result = get_layer(tier == "transposed")(*case.call[:3], **case.call.keywords, engine="numba")
        assert_same_bits(result, case.expected)


@pytest.fixture
def selected_kernels(minimal_tile_sizes, monkeypatch):
    """Make a specialized kernel the cheapest for any small layer that it accepts, and list the selected modules."""
    selected = []

    def record_selection(module, build_executor, *arguments):
        selected.append(module)
        return build_executor(*arguments)

    monkeypatch.setattr(tuning, "MIN_SPECIALIZED_COST_NS", 0)
    monkeypatch.setattr(tuning, "MIN_PANEL_DEPTH", 0)
    monkeypatch.setattr(direct, "estimate_cost_ns", lambda layer: 1e8)
    for kernel in (depthwise, packed_weights):
        monkeypatch.setattr(kernel, "build_executor", partial(record_selection, kernel, kernel.build_executor))
    return selected


def assert_matches_numpy_engine(rng, shape, weight_shape, values, dtype="f8", **keywords):
    """The reference loop would take minutes here, and the tests above compare the NumPy engine with it."""
    x = INPUT_LAYOUTS[rng.choice(["plain"] * 6 + list(INPUT_LAYOUTS))](VALUES[values](rng, shape, 2).astype(dtype))
    weight = VALUES[rng.choice([values, "ties"])](rng, weight_shape, 0)
    call = x, weight, rng.choice([0.0, -0.0, 1.5], weight_shape[0])
    assert_same_bits(*(conv_layer(*call, **keywords, engine=e) for e in ("numba", "numpy")))


@pytest.mark.parametrize(("kernel_size", "stride", "dtype"), [(3, 1, "f8"), (3, 2, "f4"), (5, 2, "f8")])
def test_depthwise_kernel_matches_numpy_engine(selected_kernels, kernel_size, stride, dtype):
    rng = np.random.default_rng(kernel_size + stride)
    for values in ["ties", "non-finite", "ordinary"] * 15:
        groups, plane_shape = rng.integers(1, 4), rng.choice([1, 2, 7, 8, 9, 16, 17, 35], 2)
        pads = np.maximum(rng.choice([0, 1, 1, 2, 9], (2, 2)), (kernel_size - plane_shape[:, None] + 1) // 2)
        weight_shape = (groups * rng.integers(1, 3), 1, kernel_size, kernel_size)
        keywords = {"stride": stride, "padding": pads, "groups": groups}
        assert_matches_numpy_engine(rng, (2, groups, *plane_shape), weight_shape, values, dtype, **keywords)
    assert selected_kernels.count(depthwise) > 30 or not tuning.has_cpu_feature("avx")


@pytest.mark.parametrize("groups", [1, 40])
def test_specialized_kernels_write_no_negative_zero(selected_kernels, groups):
    call = np.zeros((40, 9, 9)), -np.ones((40, 40 // groups, 3, 3)), np.full(40, -0.0)
    assert_same_bits(conv_layer(*call, groups=groups), np.zeros((40, 7, 7)))
    if groups == 1:
        assert selected_kernels == [packed_weights]
    elif tuning.has_cpu_feature("avx"):
        assert selected_kernels == [depthwise]


def test_packed_weights_kernel_matches_numpy_engine(selected_kernels):
    rng = np.random.default_rng(0)
    for values in ["ties", "non-finite", "ordinary"] * 20:
        axes = [draw_axis(rng, False, [5, 9, 14]) for _ in range(2)]
        plane_shape, kernel, stride, padding, dilation, _ = zip(*axes)
        groups, in_channels = rng.integers(1, 3), rng.choice([8, 9, 17, 35])
        weight_shape = (groups * (LANES + rng.choice([0, 1, LANES])), in_channels, *kernel)
        keywords = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
        keywords["decimals"] = rng.choice([None, None, 2])
        assert_matches_numpy_engine(
            rng, (rng.integers(1, 5), groups * in_channels, *plane_shape), weight_shape, values, **keywords
        )
    assert selected_kernels.count(packed_weights) > 20


@both_layers
@settings(max_examples=30)
@given(generators)
def test_dask_result_is_lazy_and_exact_for_any_chunks(transposed, rng):
    x, weight, bias, keywords = draw_call(rng, transposed)
    chunks = [int(rng.integers(1, n + 1)) if n < 9 else int(rng.integers(4, n)) for n in x.shape]
    expected = get_reference(transposed)(x, weight, bias, **keywords)
    for lazy, lazy_expected in [(da.from_array(x, chunks), expected), (da.from_array(x[0], chunks[1:]), expected[0])]:
        result = get_layer(transposed)(lazy, weight, bias, **keywords)
        assert isinstance(result, da.Array)
        assert result.shape == lazy_expected.shape
        assert_same_bits(result.compute(scheduler="sync"), lazy_expected)


@pytest.mark.needs("torch")
@both_layers
@settings(max_examples=150)
@given(generators)
def test_layers_match_pytorch(transposed, rng):
    import torch
    from torch.nn import functional

    x, weight, bias, keywords = draw_call(rng, transposed)
    result = get_layer(transposed)(x, weight, bias, **keywords)
    (top, bottom), (left, right) = np.array(keywords.pop("padding")).tolist()
    keywords = {name: np.array(value).tolist() for name, value in keywords.items()}
    x, weight, bias = (a if a is None else torch.from_numpy(a) for a in (x, weight, bias))
    if transposed:
        torch_result = functional.conv_transpose2d(x, weight, bias, **keywords)
        torch_result = functional.pad(torch_result, (-left, -right, -top, -bottom))
    else:
        torch_result = functional.conv2d(functional.pad(x, (left, right, top, bottom)), weight, bias, **keywords)
    assert result.shape == torch_result.shape
    assert np.abs(result - torch_result.numpy()).max() < 1e-10


def test_single_channel_layer_matches_conv2d():
    rng = np.random.default_rng(0)
    image, kernel = rng.normal(size=(20, 41)), rng.normal(size=(3, 4))
    keywords = {"stride": (2, 1), "padding": "same", "dilation": (1, 3)}
    assert_same_bits(
        conv_layer(image[None], kernel[None, None], **keywords)[0], conv2d(image, kernel, **keywords, decimals=None)
    )


@pytest.mark.parametrize("engine", LAYER_ENGINES)
def test_huge_padding_and_dilation_are_not_materialized(engine):
    x, weight, distance = np.full((1, 1, 1), 7.0), np.arange(9.0).reshape(1, 1, 3, 3), 10**9
    assert conv_layer(x, weight, padding=distance, dilation=distance, engine=engine).item() == 28
    assert conv_layer(x, [[[[2]]]], [1], distance, distance, engine=engine)[0, 1].tolist() == [1, 15, 1]
    assert conv_transpose_layer(x, weight, None, distance, distance, dilation=distance, engine=engine).item() == 28


@pytest.mark.parametrize(
    ("transposed", "changes", "message"),
    [
        (False, {"x": np.ones((5, 5))}, "x is 2-D"),
        (False, {"x": np.ones((0, 4, 5, 5))}, "x is empty"),
        (False, {"x": np.ones((3, 5, 5))}, "x has 3 channels.* takes 4 with groups=1"),
        (False, {"x": np.ones((5, 5, 4))}, "if its channels come last"),
        (False, {"x": np.full((4, 5, 5), 2**53 + 1)}, r"an element of x .*2\*\*53"),
        (False, {"weight": np.ones((3, 3))}, "weight is 2-D"),
        (False, {"groups": 3}, "groups is 3, .* the 4 filters"),
        (False, {"groups": 2}, "x has 4 channels.* takes 8 with groups=2"),
        (False, {"groups": 1.0}, "groups is 1.0"),
        (False, {"bias": [1, 2]}, r"bias has shape \(2,\); give 4 numbers"),
        (False, {"dilation": 3}, "spans 7×7, larger than the padded image"),
        (False, {"engine": "fft"}, "engine is 'fft'"),
        (False, {"padding": 2**17}, r"more than 2\*\*33 elements"),
        (False, {"padding": 10**30, "stride": 10**30}, r"the limit is 2\*\*40"),
        (True, {"groups": 3}, "groups is 3, .* the 4 input channels"),
        (True, {"groups": 2, "bias": np.ones(4)}, "give 8 numbers"),
        (True, {"padding": "same"}, "numbers only"),
        (True, {"padding": 4}, "crops all 7 outputs"),
        (True, {"stride": 2, "output_padding": 2}, r"less than the stride \(2\)"),
    ],
)
def test_invalid_arguments_raise_named_errors(transposed, changes, message):
    call = {"x": np.ones((4, 5, 5)), "weight": np.ones((4, 4, 3, 3))}
    get_layer(transposed)(**call)
    with pytest.raises((ValueError, TypeError), match=message):
        get_layer(transposed)(**call | changes)
