"""Every constant that depends on the processor. None of them can change a result, only its speed."""

# They were measured on an AMD Zen 5 at 3.9 GHz with AVX-512, and mostly their ratios matter. A cost is roughly the
# time that a sampling profiler attributed to a step, divided by how often it ran. A size or a threshold is the best of
# a few values that were timed alternately on the cases of `make bench`.

import os
from functools import cache

# Costs on one core.
NUMBA_START_NS = 250e6  # Importing Numba and loading an engine. Compiling happens only once for each installation.
PYTHON_PRODUCT_NS = 60.0
NUMPY_CALL_NS = 2000.0
NUMPY_ELEMENT_NS = 0.6  # One weight applied to one element.
PRODUCT_NS = 0.017  # A product whose load is shared by several sums.
UNSHARED_PRODUCT_NS = 0.033
FLOAT32_PRODUCT_NS = 0.022  # With no shared loads.
RECOMPUTE_PRODUCT_NS = 0.15  # A product of an uncertain output.
RUN_START_NS = 8.0  # Starting to pack a run of pixels.
BAND_ROW_NS = 6.0  # Starting to pack or to store a row of a layer's band.
BLOCK_START_NS = 60.0  # Locating a block of filters in a band.
PACK_ELEMENT_NS = 0.05  # An element that can be loaded or shuffled a register at a time.
GATHER_ELEMENT_NS = 0.2  # An element that must be loaded alone.
BAND_PACK_ELEMENT_NS = 0.12  # An element of a layer's band, which exceeds the L1 cache.
PANEL_WEIGHT_NS = 0.35  # Packing a weight into a panel.
PANEL_STORE_NS = 0.4  # Deinterleaving and storing a sum of a panel.
STORE_ELEMENT_NS = 0.25  # Rounding and storing an output.
DEPTHWISE_ELEMENT_NS = 0.2  # Loading and storing an element of a depthwise layer.
BUTTERFLY_NS = 0.04  # One level of a Fourier transform, for each real number.
BOUND_LOOKUP_NS = 5000.0  # Looking up a kernel's error bound, once for each call.
BAND_OVERHEAD_FACTOR = 1.1  # What padding lanes and packing add to a band's products.
WEIGHT_FETCH_PRODUCTS = 12  # Fetching a layer's weight costs as much as this many products.

MIN_ANALYSIS_COST_NS = 20_000  # A cheaper problem does not repay an analysis of its weights.
MIN_PARALLEL_COST_NS = 30_000  # A cheaper problem does not repay a second thread.
MIN_SPECIALIZED_COST_NS = 2_000  # A cheaper layer does not repay compiling a specialized kernel.
MIN_FFT_WEIGHT_COUNT = 49  # With fewer weights the FFT engine was never the fastest.

# The number of similar calls to expect after a call with an array or with lists, to weigh against NUMBA_START_NS.
ARRAY_CALL_COUNT = 10**6
LIST_CALL_COUNT = 1000

CORE_COUNT = os.cpu_count() or 1
TASKS_PER_CORE = 8
LAYER_TASKS_PER_CORE = 64  # A layer's tasks share no rows, so smaller ones cost nothing extra.
MIN_TASK_NS = 3_000
MAX_TASK_NS = 10_000_000
MAX_ROUND_NS = 200_000_000  # Python can handle Ctrl-C this often.
SPIN_COUNT = 8_000  # About 0.1 ms of spin-waiting.

# Sizes, in float64 elements. The L1 cache holds 6,144, and the L2 cache 131,072.
CACHE_LINE_ELEMENTS = 8
L1_SUM_ELEMENTS = 2**11  # The most sums of a layer that stay in the L1 cache.
DEPTHWISE_BAND_ELEMENTS = 2**12
DEPTHWISE_PREFETCH_ELEMENTS = 2**8  # The minimum prefetch distance.
BAND_RUN_TAPS = 2**8  # The taps in one inner loop over a band.
PANEL_RUN_TAPS = 2**10  # The taps in one inner loop over a panel.
PANEL_OUTPUTS = 400  # The outputs whose sums are kept for one panel.
MIN_PANEL_DEPTH = 2**7  # The fewest products in a sum for which panels pay.
MAX_PANEL_PLANE_OUTPUTS = 2**14
WEIGHT_PREFETCH_ELEMENTS = 2**6
PREFETCH_TAPS = 12  # A packed element is prefetched this many taps before its use.
STRIP_ELEMENTS = 2**15
NUMPY_TILE_ELEMENTS = 2**15
BAND_ELEMENTS, BAND_SPILL_EXPONENT = 3 * 2**14, 0.15  # Beyond this size, the cost grows with this power of the size.
SPECTRUM_ELEMENTS, SPECTRUM_SPILL_EXPONENT = 2**17, 0.12
MIN_PREFETCH_IMAGE_ELEMENTS = 2**17
MAX_BUFFER_ELEMENTS = 2**19


@cache
def has_cpu_feature(*features: str) -> bool:
    """Return whether the processor that Numba compiles for has any of `features`."""
    from numba import config
    from numba.core.codegen import get_host_cpu_features

    present = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return any(f"+{feature}" in present.split(",") for feature in features)


def get_lane_counts() -> tuple[int, int]:
    """Return the float64 lanes of a `Lanes` value and of one register. Four values fill half of the registers."""
    register_lanes = 8 if has_cpu_feature("avx512f") else 4 if has_cpu_feature("avx") else 2
    register_count = 32 if has_cpu_feature("avx512f", "neon") else 16
    return register_count * register_lanes // 8, register_lanes
