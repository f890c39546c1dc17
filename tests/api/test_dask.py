"""Dask results are lazy, and match the reference for any chunking."""

import os
import subprocess
import sys
from pathlib import Path

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from hypothesis import assume, given, settings, strategies as st
from inputs import generators
from reference import assert_same_bits, compute_border_reference, compute_reference

from ringjump_lit import conv2d, conv_layer, conv_transpose_layer, pad
from ringjump_lit.api import planes
from ringjump_lit.api.dask_graph import validate_chunk_count
from ringjump_lit.engines.runtime.thread_pool import get_thread_count
from ringjump_lit.reference.borders import BORDERS
from ringjump_lit.reference.geometry import ConvAxis

needs_classic_arrays = pytest.mark.skipif(da.array_expr_enabled(), reason="Dask's query planning lacks this feature")
chunk_sizes = st.lists(st.integers(0, 9), min_size=1, max_size=5).filter(sum).map(tuple)
axis_parameters = st.tuples(chunk_sizes, st.integers(1, 7), st.integers(1, 8), st.tuples(*[st.integers(0, 9)] * 2))


@settings(max_examples=150)
@given(axis_parameters, axis_parameters, st.sampled_from([None, 0, 1, -1]))
def test_result_matches_reference_for_any_chunking(rows, columns, axis):
    chunks, kernel_shape, stride, padding = map(list, zip(rows, columns))
    assume(all(sum(sizes) + sum(pads) >= kernel_size for sizes, kernel_size, _, pads in (rows, columns)))
    rng = np.random.default_rng(0)
    planes, kernel = (rng.normal(size=(3, *map(sum, chunks))).round(2), rng.normal(size=kernel_shape).round(3))
    outputs = [compute_reference(plane, kernel, stride, padding) for plane in planes]
    image, expected = (planes[0], outputs[0]) if axis is None else (np.stack(planes, axis), np.stack(outputs, axis))
    if axis is not None:
        chunks.insert(axis % 3, (2, 1))
    lazy = conv2d(da.from_array(image, tuple(chunks)), kernel, stride, padding, channel_axis=axis)
    assert (lazy.shape, lazy.dtype) == (expected.shape, np.float64)
    last_shape = tuple(sizes[-1] for sizes in lazy.chunks)
    assert lazy[tuple(slice(-size, None) for size in last_shape)].compute().shape == last_shape
    assert_same_bits(lazy.compute(scheduler="sync"), expected)


def test_task_reads_only_chunks_that_its_windows_overlap():
    loaded_ids = []

    def load_chunk(block, block_id=None):
        loaded_ids.append(block_id)
        return np.ones((10, 10))

    image = da.empty((50, 50), chunks=10).map_blocks(load_chunk, meta=np.empty((0, 0)))
    lazy = conv2d(image, np.ones((3, 3)), 2, 1)
    assert not loaded_ids
    lazy[10:15, :5].compute()
    assert sorted(loaded_ids) == [(1, 0), (2, 0)]


def test_result_size_limit_does_not_apply():
    lazy = conv2d(da.ones((10**6, 10**6), chunks=10**5), np.ones((3, 3)), 2, 1)
    assert lazy.shape == (500_000, 500_000)
    assert conv2d(da.ones((1, 1)), [[1]], 1, 10**5)[10**5, 10**5].compute() == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda image: conv2d(image, [[1]], padding=2**30),
        lambda image: conv2d(image, [[1]], padding=(2**30, 0), border="reflect"),
        lambda image: conv2d(image, [[1]], padding=10**30),
        lambda image: pad(image, 2**30),
        lambda image: conv_layer(image[None], [[[[1]]]], padding=2**30),
        lambda image: conv_transpose_layer(image[None], np.ones((1, 1, 2, 2)), dilation=2**30),
    ],
)
def test_too_many_output_chunks_are_rejected(call):
    with pytest.raises(ValueError, match="over the limit of 65,536 for this input; use less padding"):
        call(da.ones((4, 4)))


def test_chunk_limit_scales_with_input_chunk_count():
    axes, chunks = [ConvAxis(1000, 3), ConvAxis(1000, 3)], ((1,) * 1000,) * 2
    validate_chunk_count(axes, chunks)
    with pytest.raises(ValueError, match="limit of 16,000,000"):
        validate_chunk_count([axis._replace(pad_before=2**30) for axis in axes], chunks)


def test_results_compose_with_other_dask_operations():
    def apply_filters(image):
        blurred = conv2d((image + 1)[2:, ::2], np.ones((3, 3)), 1, 1)
        return conv2d(conv2d(blurred, [[2]]) + blurred, [[1, -1]])

    image = np.random.default_rng(0).normal(size=(20, 20))
    lazy = apply_filters(da.from_array(image, 7))
    assert_same_bits(lazy.compute(), apply_filters(image))
    assert_same_bits(lazy.persist().compute(), apply_filters(image))


@pytest.mark.slow
@needs_classic_arrays
def test_dask_tests_pass_with_query_planning():
    engine_tests = Path(__file__).parents[1] / "engines"
    command = [sys.executable, "-m", "pytest", "-q", "-k", "dask", __file__, engine_tests]
    environment = os.environ | {"DASK_ARRAY__QUERY_PLANNING": "True"}
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout


def test_task_uses_one_thread(monkeypatch):
    counts, select_engine = [], planes.select_engine

    def record_thread_count(*arguments):
        counts.append(get_thread_count())
        return select_engine(*arguments)

    monkeypatch.setattr(planes, "select_engine", record_thread_count)
    conv2d(da.ones((4, 4), chunks=2), [[1]]).compute()
    assert counts == [1] * 4


def test_calls_with_different_arguments_do_not_share_task_keys():
    image, kernel = da.ones((2, 2)), np.ones((1, 1))
    first = conv2d(image, kernel)
    kernel += 0.25
    results = da.stack([first, conv2d(image, kernel), conv2d(image, kernel, decimals=0)])
    assert results[:, 0, 0].compute().tolist() == [1, 1.25, 1]


def test_complex_dtype_and_inexact_integers_are_rejected():
    ones = da.ones((4, 4))
    with pytest.raises(TypeError, match="complex"):
        conv2d(ones * 1j, [[1]])
    with pytest.raises(ValueError, match=r"2\*\*53"):
        conv2d(ones.astype(np.int64) << 60, [[1]]).compute()


@needs_classic_arrays
def test_unknown_chunk_sizes_and_masked_elements_are_rejected():
    ones = da.ones((4, 4))
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        conv2d(ones[ones[:, 0] > 0], [[1]])
    with pytest.raises(ValueError, match="masked"):
        conv2d(da.ma.masked_equal(ones, 1), [[1]]).compute()


@needs_classic_arrays
def test_zarr_round_trip_on_cluster_matches_reference(tmp_path):
    rng = np.random.default_rng(0)
    image, kernel = rng.integers(0, 256, (301, 257), dtype=np.uint8), rng.normal(size=(5, 5))
    da.from_array(image, (100, 64)).to_zarr(tmp_path / "in.zarr")
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        conv2d(da.from_zarr(tmp_path / "in.zarr"), kernel, 3, 2).to_zarr(tmp_path / "out.zarr")
    assert_same_bits(
        da.from_zarr(tmp_path / "out.zarr").compute(), compute_reference(image, kernel, (3, 3), ((2, 2), (2, 2)))
    )


def test_chunks_are_not_cast_to_declared_dtype():
    halves = da.ones((4, 4), chunks=2, dtype="u1").map_blocks(lambda block: block / 2, dtype="u1")
    assert (conv2d(halves, [[1]]).compute() == 0.5).all()


def fail_on_compute(block):
    raise AssertionError("a chunk was computed eagerly")


@pytest.mark.needs("xarray")
def test_dask_backed_xarray_stays_lazy():
    import xarray

    uncomputable = da.ones((4, 4), chunks=2).map_blocks(fail_on_compute, meta=np.empty((0, 0)))
    assert isinstance(conv2d(xarray.DataArray(uncomputable), [[1]]), da.Array)
    with_mask = xarray.DataArray(da.ones((1, 2)), dims=("y", "x"), coords={"mask": True})
    assert conv2d(with_mask.compute(), [[2]]).tolist() == [[2, 2]]
    assert conv2d(with_mask, [[2]]).compute().tolist() == [[2, 2]]


def test_pad_is_lazy_and_matches_numpy():
    uncomputable = da.ones((4, 4), chunks=2).map_blocks(fail_on_compute, meta=np.empty((0, 0)))
    assert pad(uncomputable, 1).shape == (6, 6)
    image = np.arange(60).reshape(4, 3, 5)
    padded = pad(da.from_array(image, 2), ((1, 9), (0, 2)), channel_axis=1).compute()
    assert_same_bits(padded, np.pad(image, [(1, 9), (0, 0), (0, 2)]))


@settings(max_examples=60)
@given(generators, st.sampled_from(BORDERS))
def test_dilation_and_borders_match_reference_for_any_chunking(rng, border):
    shape, kernel_shape, dilation = (rng.integers(1, 25, 2), rng.integers(1, 5, 2), rng.choice([1, 2, 3, 11], 2))
    stride, padding = rng.choice([1, 1, 2, 7], 2), rng.choice([0, 1, 3, 30], (2, 2))
    padding[:, 0] += np.maximum((kernel_shape - 1) * dilation + 1 - shape - padding.sum(axis=1), 0)
    image, kernel = rng.normal(size=shape), rng.normal(size=kernel_shape)
    lazy = da.from_array(image, rng.integers(2, 12, 2).tolist())
    result = conv2d(lazy, kernel, stride, padding, dilation=dilation, border=border)
    expected = compute_border_reference(image, kernel, stride, padding, dilation, border)
    assert_same_bits(result.compute(scheduler="sync"), expected)
    padded = np.pad(image, padding, "constant" if border == "zeros" else border)
    assert_same_bits(pad(lazy, padding, border=border).compute(scheduler="sync"), padded)
