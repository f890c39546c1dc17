"""Compiling with Numba: once, cached on disk where possible, and never stale."""

import gc
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, NamedTuple

from llvmlite import ir
from numba import config, njit, types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

from ringjump_lit.engines.simd.cache import ChecksummedCache
from ringjump_lit.reference.borders import map_border_index
from ringjump_lit.reference.geometry import ceil_div, round_up
from ringjump_lit.reference.rounding import compute_product_error, round_exactly

# Compiled code allocates nothing and never divides by zero, so it needs neither reference counts
# nor Python's check on division.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """Decorate `function` so that compiled code can call it. It remains callable from Python."""
    register_jitable(**_OPTIONS, forceinline=True)(function)
    return function


for _function in (compute_product_error, round_exactly, ceil_div, round_up, map_border_index):
    compiled(_function)


class ArrayValue(NamedTuple):
    """An array argument of an intrinsic: its IR value, and what Numba needs to interpret it."""

    context: Any
    array_type: Any
    value: Any

    def emit_view(self, builder: Any) -> Any:
        return self.context.make_array(self.array_type)(self.context, builder, self.value)

    def emit_pointer(self, builder: Any, position: list[Any]) -> Any:
        return cgutils.get_item_pointer(self.context, builder, self.array_type, self.emit_view(builder), position)


def define_intrinsic(infer_signature: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Decorate `emit_body(builder, *values)` so that compiled code can call it, without `builder`.

    `infer_signature` takes the arguments' Numba types. An array is an `ArrayValue`, and a tuple a list of IR values.
    """

    def wrap_emitter(emit_body: Callable[..., Any]) -> Any:
        def emit_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            def wrap_argument(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array):
                    return ArrayValue(context, kind, value)
                return cgutils.unpack_tuple(builder, value) if isinstance(kind, types.BaseTuple) else value

            result = emit_body(builder, *map(wrap_argument, signature.args, args))
            return context.make_tuple(builder, signature.return_type, result) if isinstance(result, list) else result

        # Numba reads the parameters of `emit_body` through `wraps`, and skips the first.
        return intrinsic(wraps(emit_body)(lambda _, *argument_types: (infer_signature(*argument_types), emit_call)))

    return wrap_emitter


@define_intrinsic(lambda: types.none())
def disable_unrolling(builder: Any) -> None:
    """Stop LLVM from unrolling the calling function's loops, which would only lengthen compiling."""
    builder.function.attributes.add("optsize")


@cache
def _compute_source_checksum() -> str:
    package = Path(__file__).parents[2]
    sources = sorted([*package.glob("engines/**/*.py"), *package.glob("reference/*.py")])
    checksum = zlib.crc32(b"".join(source.read_bytes() for source in sources))
    return f"{checksum:08x}{'_checked' if config.BOUNDSCHECK else ''}"


def compile_entry_point(name: str, function: Callable[..., Any], *argument_types: Any) -> Callable[..., Any]:
    """Compile `function` now. The result releases the GIL, and trusts its arguments' types."""
    # Numba notices edits only to the function's own file, but it names cache files after `__qualname__`.
    function.__qualname__ = f"{name}_{_compute_source_checksum()}"
    with global_compiler_lock:  # Loading from disk needs it too, and a fork waits for it.
        dispatcher = njit(nogil=True, **_OPTIONS)(function)
        if name != "__main__":  # The checksum does not cover code in a notebook.
            # Where no directory is writable, each process compiles for itself.
            with suppress(RuntimeError):
                dispatcher._cache = ChecksummedCache(function)
        machine_code: Callable[..., Any] | None = _load_from_cache(dispatcher, argument_types)
        return machine_code or _compile_without_gc(dispatcher, argument_types)


def compile_ir_function(name: str, function_type: Any, emit_body: Callable[[Any], None]) -> int:
    """Return the address of the function whose LLVM IR `emit_body` writes, compiled or loaded from disk."""

    @define_intrinsic(lambda: types.int64())
    def define_function(builder: Any) -> Any:
        function = ir.Function(builder.module, function_type, name)
        function.linkage = "internal"
        function.attributes.add("optsize")
        emit_body(function)
        return builder.ptrtoint(function, ir.IntType(64))

    return int(compile_entry_point(name, lambda: define_function())())


def _compile_without_gc(dispatcher: Any, argument_types: Any) -> Any:
    """Compiling allocates millions of small objects, and garbage collection would add a tenth to its time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return dispatcher.compile(argument_types)
    finally:
        if was_collecting:
            gc.enable()


def _load_from_cache(dispatcher: Any, argument_types: Any) -> Any:
    """Return the machine code from disk, or None.

    `compile` would load it too, but first imports all of Numba's typing rules and SciPy's linear
    algebra, which doubles the wait. This uses private attributes, so any exception falls back to `compile`.
    """
    with suppress(Exception):
        loaded = dispatcher._cache._load_overload(argument_types, dispatcher.targetctx)
        dispatcher.add_overload(loaded)
        return loaded.entry_point


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `compiled`, for a function with one caller. Numba inlines it before typing, which compiles faster."""
    dispatcher: Function = njit(inline="always", **_OPTIONS)(function)
    return dispatcher
