"""The kernel for depthwise layers: a sliding window reads each plane in place, with no packing."""

from collections.abc import Callable
from math import inf
from typing import NamedTuple

import numpy as np

from ringjump_lit.core.problem import LayerProblem
from ringjump_lit.engines import tuning
from ringjump_lit.engines.layer.sliding_window import BandArgs, compile_band_function, get_address, run_band_function
from ringjump_lit.engines.plan import LayerExecutor
from ringjump_lit.engines.runtime.packing import KernelArgs, Strip
from ringjump_lit.engines.runtime.scheduler import build_layer_launcher, compile_engine
from ringjump_lit.engines.simd import array_types, jit
from ringjump_lit.reference.geometry import ConvAxis, ceil_div
from ringjump_lit.reference.types import Float64Array, NumericArray


class DepthwiseLayout(NamedTuple):
    """How the planes are split into bands, for compiled code."""

    function_address: int
    kernel_size: int
    stride: int
    pad_top: int
    pad_left: int
    channel_multiplier: int
    band_height: int
    band_count: int
    input_prefetch_bytes: int
    output_prefetch_bytes: int


@jit.inlined
def _compute_items(args: KernelArgs, strip: Strip) -> bool:
    """A work item is one band of one plane of the result."""
    (layout, bias), x, result = args.engine_args, args.image, args.result
    plane, band = divmod(strip.top, layout.band_count)
    image, out_channel = divmod(plane, len(bias))
    for _ in range(strip.top, strip.bottom):
        channel = out_channel // layout.channel_multiplier if layout.channel_multiplier > 1 else out_channel
        top = band * layout.band_height
        plane_address = get_address(x) + image * x.strides[0] + channel * x.strides[3]
        output_address = get_address(result) + plane * result.strides[0] + top * result.strides[1]
        band_args = BandArgs(
            plane_address=plane_address,
            row_bytes=x.strides[1],
            input_height=x.shape[1],
            input_width=x.shape[2],
            input_top=top * layout.stride - layout.pad_top,
            input_left=-layout.pad_left,
            output_height=min(layout.band_height, result.shape[1] - top),
            output_width=result.shape[2],
            weights_address=get_address(args.weights) + 8 * out_channel * layout.kernel_size * layout.kernel_size,
            bias_address=get_address(bias) + 8 * out_channel,
            output_address=output_address,
            input_prefetch_address=plane_address + top * layout.stride * x.strides[1] + layout.input_prefetch_bytes,
            output_prefetch_address=output_address + layout.output_prefetch_bytes,
        )
        run_band_function(layout.function_address, band_args)
        band += 1
        if band == layout.band_count:
            band, plane, out_channel = 0, plane + 1, out_channel + 1
            image, out_channel = (image + 1, 0) if out_channel == len(bias) else (image, out_channel)
    return True


def estimate_cost_ns(layer: LayerProblem) -> float:
    """Return the cost on one core. Each kernel size and stride compiles separately, so unusual ones cost infinity."""
    rows, columns = layer.axes
    cost_ns = tuning.PRODUCT_NS * layer.product_count + tuning.DEPTHWISE_ELEMENT_NS * layer.output_count * rows.stride
    is_supported = (
        isinstance(columns, ConvAxis)
        and layer.group_in_channels == 1
        and layer.group_out_channels <= 2
        and layer.decimals is None
        and layer.dtype in (np.float32, np.float64)
        and rows.kernel_size == columns.kernel_size in (3, 5, 7)
        and rows.stride == columns.stride <= 2
        and rows.dilation == columns.dilation == 1
        and columns.padded_size < 2**30  # The masks use 32-bit indices.
        and cost_ns > tuning.MIN_SPECIALIZED_COST_NS
        and tuning.has_cpu_feature("avx")  # It has masked loads.
    )
    return cost_ns if is_supported else inf


def build_executor(layer: LayerProblem, get_fallback: Callable[[], LayerExecutor]) -> LayerExecutor:
    """Return the executor for `layer`. An input whose rows are not contiguous goes to `get_fallback()`."""
    (rows, columns), itemsize = layer.axes, layer.dtype.itemsize
    max_height = max(tuning.DEPTHWISE_BAND_ELEMENTS // columns.input_size // rows.stride, 4 * rows.kernel_size)
    band_height = ceil_div(rows.output_size, ceil_div(rows.output_size, max_height))
    prefetch_rows = max(band_height, ceil_div(tuning.DEPTHWISE_PREFETCH_ELEMENTS, columns.output_size))
    layout = DepthwiseLayout(
        function_address=compile_band_function(rows.kernel_size, rows.stride, layer.dtype),
        kernel_size=rows.kernel_size,
        stride=rows.stride,
        pad_top=rows.pad_before,
        pad_left=columns.pad_before,
        channel_multiplier=layer.group_out_channels,
        band_height=band_height,
        band_count=ceil_div(rows.output_size, band_height),
        input_prefetch_bytes=prefetch_rows * rows.stride * columns.input_size * itemsize,
        output_prefetch_bytes=prefetch_rows * columns.output_size * 8,
    )
    item_count = layer.batch * layer.groups * layer.group_out_channels * layout.band_count
    engine = compile_engine(_compute_items, array_types.get_args_type(tuple, DepthwiseLayout, array_types.WEIGHTS))
    launch = build_layer_launcher(engine, layer, item_count, estimate_cost_ns(layer), 0)
    layout_record = array_types.pack_record(layout)[0]

    def execute_layer(x: NumericArray, weight: Float64Array, bias: Float64Array, result: Float64Array) -> None:
        if x.strides[3] != itemsize:
            return get_fallback()(x, weight, bias, result)
        launch(x.transpose(0, 2, 3, 1), weight, result.reshape(-1, *result.shape[2:]), (layout_record, bias))

    return execute_layer
