"""Arrays that exceed memory, and arrays that exceed 32-bit indices."""

import logging
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from bench.timing import format_duration, time_call
from ringjump_lit import conv2d

CHUNK_SIZE = 2048
WORKLOADS = [
    ("uint16", (10, 10), "none", 3),
    ("uint16", (31, 31), "none", 3),
    ("float64", (15, 16), "none", 3),
    ("uint16", (10, 10), "Zstandard", 3),
    ("uint16", (31, 31), "Zstandard", 3),
    ("uint16", (10, 10), "Zstandard", 7),
]


def benchmark_dask():
    import dask.array as da
    from dask_image.ndfilters import correlate
    from distributed import Client, LocalCluster

    def convolve_with_conv2d(image, kernel):
        return conv2d(image, kernel, stride=2, padding=len(kernel) // 2)

    def convolve_with_dask_image(image, kernel):
        return correlate(image.astype(np.float64), kernel, mode="constant")[::2, ::2].round(4)

    def convolve_store(convolve, kernel, directory, output_name, store_options):
        result = convolve(da.from_zarr(directory / "in"), kernel)
        result.to_zarr(directory / output_name, overwrite=True, **store_options)

    yield ("Input", "Compression", "Kernel", "conv2d", "Per GB", "dask-image and slicing", "Ratio")
    implementations = {"conv2d": convolve_with_conv2d, "dask-image": convolve_with_dask_image}
    worker_options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "1GB", "silence_logs": logging.ERROR}
    with LocalCluster(**worker_options, host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster) as client:
        client.run(lambda: conv2d(np.ones((2, 2)), [[1]]))
        for dtype, chunks, compression, size in WORKLOADS:
            store_options = {"compressors": None} if compression == "none" else {}
            with tempfile.TemporaryDirectory() as temporary_path:
                directory, shape = Path(temporary_path), [count * CHUNK_SIZE for count in chunks]
                noise = da.random.default_rng(0).integers(0, 4096, shape, "uint16", chunks=CHUNK_SIZE).astype(dtype)
                noise.to_zarr(directory / "in", **store_options)
                kernel = np.random.default_rng(0).normal(size=(size, size))
                seconds, peer_seconds = (
                    time_call(partial(convolve_store, convolve, kernel, directory, name, store_options))
                    for name, convolve in implementations.items()
                )
                corners = [da.from_zarr(directory / name)[-1500:, -1500:] for name in implementations]
                assert abs(corners[0] - corners[1]).max().compute() < 1.01e-4
            gigabytes = noise.nbytes / 1e9
            times = map(format_duration, (seconds, seconds / gigabytes, peer_seconds))
            workload = f"{gigabytes:.1f} GB of {dtype}", compression, f"{size}×{size}"
            yield *workload, *times, f"{peer_seconds / seconds:.1f}×"


def benchmark_large_indices():
    yield "In memory", "Time", "Last output"
    size, kernel = 46_400, np.arange(9.0).reshape(3, 3)
    image = np.ones((size, size), np.uint8)
    image[-4:, -4:] = np.random.default_rng(0).integers(0, 256, (4, 4))
    for stride in (2, 3):
        results = []
        seconds = time_call(lambda: results.append(conv2d(image, kernel, stride, 1)))  # noqa: B023
        start = (size - 1) // stride * stride - 1 - (size - 4)
        window = np.pad(image[-4:, -4:], (0, 1))[start : start + 3, start : start + 3]
        assert image.size > 2**31
        assert results[0][-1, -1] == (window * kernel).sum()
        yield f"{size}×{size} uint8 k3 s{stride} p1", format_duration(seconds), "correct"
