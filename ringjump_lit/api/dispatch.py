"""The one front end: it converts a call's lists, arrays or Dask array, and runs the engine that suits the call."""

from functools import lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from ringjump_lit.api.call import Call, Operation, Runner
from ringjump_lit.core.conversion import as_array, as_weights, find_dask_array, get_dask_shape, infer_list_shape
from ringjump_lit.core.problem import SpatialAxis
from ringjump_lit.core.validation import MAX_LIST_ELEMENTS, Shape, validate_result_size
from ringjump_lit.engines.runtime.subnormals import preserve_subnormals
from ringjump_lit.engines.selection import estimate_call_count
from ringjump_lit.engines.tuning import ARRAY_CALL_COUNT, LIST_CALL_COUNT
from ringjump_lit.reference.types import Float64Array, NumericArray

_KEY_TYPES = frozenset({int, str, type(None)})


def is_cache_key(value: Any) -> bool:
    """Return whether `value` holds only ints, strings and None. As keys, 1.0 and True would match a cached 1."""
    if type(value) is tuple:
        return _KEY_TYPES.issuperset(map(type, value)) or all(map(is_cache_key, value))
    return type(value) in _KEY_TYPES


def _normalize_argument(value: Any, depth: int = 3) -> Any:
    """Return `value` with tuples in place of lists and arrays, and Python ints in place of NumPy's."""
    if isinstance(value, np.ndarray | np.integer):
        value = value.tolist()
    if isinstance(value, list | tuple) and depth:
        return tuple(_normalize_argument(item, depth - 1) for item in value)
    return value


@lru_cache(maxsize=256)
def prepare_call(
    operation: Operation,
    input_shape: Shape,
    dtype: np.dtype,
    weight_shapes: tuple[Shape, ...],
    arguments: tuple[Any, ...],
    call_count: int = ARRAY_CALL_COUNT,
    as_lists: bool = False,
) -> Runner:
    """Validate a call and select its engine, once for all calls with these shapes, this dtype and these arguments."""
    call = operation.validate_call(input_shape, dtype, weight_shapes, *arguments)
    validate_result_size(call.result_shape, as_lists)
    return operation.build_runner(call, call_count)


def _run_chunk(
    operation: Operation, call: Call, weights: list[Float64Array], chunk: NumericArray, *axes: SpatialAxis
) -> Float64Array:
    """Compute one chunk of a Dask result. `chunk` already holds any border that is not zeros."""
    array, remaining = as_array(operation.input_name, chunk), iter(axes)
    dimensions = tuple(next(remaining) if isinstance(entry, tuple) else entry for entry in call.dimensions)
    chunk_call = call._replace(input_shape=array.shape, dtype=array.dtype, dimensions=dimensions, border="zeros")
    return operation.build_runner(chunk_call, ARRAY_CALL_COUNT)(array, *weights)


@preserve_subnormals
def dispatch_call(
    operation: Operation, x: Any, weights: tuple[Any, ...], arguments: tuple[Any, ...], call_count: int | None = None
) -> Any:
    """Apply `operation` to `x`. Lists give lists, a Dask array gives a Dask array, and all else a NumPy array.

    `call_count` is the number of such calls to expect, if the caller knows it.
    """
    weight_arrays = list(map(as_weights, weights, operation.weight_names))
    weight_shapes = tuple([array.shape for array in weight_arrays])

    def validate_shape(input_shape: Shape) -> Call:
        return operation.validate_call(input_shape, np.dtype(np.float64), weight_shapes, *arguments)

    if as_lists := isinstance(x, list | tuple):
        # Converting huge lists is slow, so the size of their result is validated first.
        if prod(list_shape := infer_list_shape(x)) > MAX_LIST_ELEMENTS:
            validate_result_size(validate_shape(list_shape).result_shape, as_lists=True)
        call_count = LIST_CALL_COUNT
    elif type(x) is not np.ndarray and (dask_array := find_dask_array(x)) is not None:
        from ringjump_lit.api.dask_graph import convolve_dask_array

        call = validate_shape(get_dask_shape(operation.input_name, dask_array))
        run_chunk = partial(_run_chunk, operation, call, [array.copy() for array in weight_arrays])
        return convolve_dask_array(dask_array, call.dimensions, call.border, run_chunk)
    array = as_array(operation.input_name, x)
    is_key = is_cache_key(arguments) or is_cache_key(arguments := _normalize_argument(arguments))
    prepare = prepare_call if is_key else prepare_call.__wrapped__
    call_count = ARRAY_CALL_COUNT if call_count is None else estimate_call_count(call_count)
    run = prepare(operation, array.shape, array.dtype, weight_shapes, arguments, call_count, as_lists)
    result = run(array, *weight_arrays)
    return result.tolist() if as_lists else result
