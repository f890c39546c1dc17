"""Running one call of compiled code on several threads, with no Python in between."""

# Waking a thread takes longer than many problems do, and so does waiting for the GIL. So workers spin-wait briefly on
# a control block, where the coordinator, which is the calling thread, publishes its own call.

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from ringjump_lit.engines import tuning
from ringjump_lit.engines.simd import array_types, jit
from ringjump_lit.engines.simd.memory import emit_element_address
from ringjump_lit.engines.simd.vector import INT64, call_llvm
from ringjump_lit.reference.types import Int64Array

# The indices of a control block's fields. A task counter for each worker follows them.
OPEN_SLOTS, FUNCTION_ADDRESS, ARGUMENTS_ADDRESS, FINISHED_COUNT, HAS_FAILED, YIELD_ADDRESS = range(6)
COORDINATOR = -1  # The `worker_index` of a call that has not been published yet.
_TRAMPOLINE_TYPE = ir.FunctionType(INT64, [INT64, INT64])


def create_control_block(thread_count: int) -> Int64Array:
    """Return a control block for calls on up to `thread_count` threads."""
    if sys.platform == "win32":
        yield_thread = ctypes.windll.kernel32.SwitchToThread
    else:
        yield_thread = ctypes.CDLL(None).sched_yield
    control_block = np.zeros(get_counter_index(thread_count), np.int64)
    control_block[YIELD_ADDRESS] = ctypes.cast(yield_thread, ctypes.c_void_p).value or 0
    return control_block


@jit.compiled
def get_counter_index(worker_index: int) -> int:
    """Return the index of a worker's task counter, which has a cache line to itself."""
    return (worker_index + 2) * tuning.CACHE_LINE_ELEMENTS


def _define_atomic(operation: str) -> Any:
    @jit.define_intrinsic(lambda array, *_: types.int64(array, types.int64, types.int64))
    def update_atomically(builder: Any, array: Any, index: Any, value: Any) -> Any:
        return builder.atomic_rmw(operation, emit_element_address(builder, array, index, INT64(1)), value, "seq_cst")

    return update_atomically


# Each updates `array[index]`, and returns its previous value.
add_atomically, _exchange_atomically = _define_atomic("add"), _define_atomic("xchg")


@jit.define_intrinsic(lambda array, _: types.int64(array, types.int64))
def _pause_and_load(builder: Any, array: Any, index: Any) -> Any:
    if tuning.has_cpu_feature("sse2"):
        call_llvm(builder, "llvm.x86.sse2.pause", ir.VoidType())
    return builder.load_atomic(emit_element_address(builder, array, index, INT64(1)), "acquire", 8)


@jit.define_intrinsic(lambda *_: types.int64(types.int64, types.int64, types.int64))
def _call_address(builder: Any, address: Any, first: Any, second: Any) -> Any:
    return builder.call(builder.inttoptr(address, _TRAMPOLINE_TYPE.as_pointer()), [first, second])


@jit.define_intrinsic(lambda: types.UniTuple(types.int64, 2)())
def capture_current_call(builder: Any) -> Any:
    """Return the addresses of a trampoline to the running function, and of its arguments but the last.

    The trampoline takes the second address and a `worker_index`, which becomes the last argument.
    """
    function = builder.function
    function.attributes.add("noinline")
    result, exception, *arguments, _ = function.args  # Numba's calling convention.
    saved = cgutils.alloca_once_value(builder, cgutils.make_anonymous_struct(builder, arguments))
    trampoline = ir.Function(builder.module, _TRAMPOLINE_TYPE, f"{function.name}.trampoline")
    trampoline.linkage = "internal"
    inner = ir.IRBuilder(trampoline.append_basic_block())
    restored = cgutils.unpack_tuple(inner, inner.load(inner.inttoptr(trampoline.args[0], saved.type)))
    out_pointers = [inner.alloca(pointer.type.pointee) for pointer in (result, exception)]
    inner.ret(inner.sext(inner.call(function, [*out_pointers, *restored, trampoline.args[1]]), INT64))
    return [builder.ptrtoint(pointer, INT64) for pointer in (trampoline, saved)]


@jit.inlined
def _spin_until(control_block: Int64Array, index: int, minimum: int, spin_count: int) -> bool:
    """Return whether a field reaches `minimum` in time. It yields, as the awaited thread may need this core."""
    for spin in range(spin_count):
        if _pause_and_load(control_block, index) >= minimum:
            return True
        if spin % 512 == 511:
            _call_address(control_block[YIELD_ADDRESS], 0, 0)
    return False


@jit.inlined
def coordinate_call(control_block: Int64Array, thread_count: int, call: tuple[int, int]) -> None:
    """Publish `call`, run it as worker 0, and wait for the workers that joined meanwhile."""
    for worker_index in range(thread_count):
        control_block[get_counter_index(worker_index)] = 0
    control_block[FUNCTION_ADDRESS], control_block[ARGUMENTS_ADDRESS] = call
    control_block[FINISHED_COUNT] = control_block[HAS_FAILED] = 0
    _exchange_atomically(control_block, OPEN_SLOTS, thread_count - 1)
    has_failed = _call_address(call[0], call[1], 0)
    joined_count = thread_count - 1 - max(_exchange_atomically(control_block, OPEN_SLOTS, 0), 0)
    _spin_until(control_block, FINISHED_COUNT, joined_count, 2**62)
    if has_failed or control_block[HAS_FAILED]:  # Compiled code raises only this, and only under NUMBA_BOUNDSCHECK.
        raise IndexError("an array index in a worker is out of bounds (NUMBA_BOUNDSCHECK is set)")


@cache
def compile_worker_loop() -> Callable[[Int64Array], None]:
    """Return the function that a worker runs: it joins each published call, until none comes for `SPIN_COUNT` spins."""

    def poll_control_block(control_block: Int64Array) -> None:
        while _spin_until(control_block, OPEN_SLOTS, 1, tuning.SPIN_COUNT):
            worker_index = add_atomically(control_block, OPEN_SLOTS, -1)
            if worker_index > 0:
                if _call_address(control_block[FUNCTION_ADDRESS], control_block[ARGUMENTS_ADDRESS], worker_index):
                    control_block[HAS_FAILED] = 1
                add_atomically(control_block, FINISHED_COUNT, 1)

    return jit.compile_entry_point("worker_loop", poll_control_block, array_types.INTEGERS)
