"""Imports, threads, forks and memory."""

import os
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from reference import assert_same_bits

from ringjump_lit import conv2d
from ringjump_lit.engines.runtime import scheduler

LARGE_CALL = """
        import os, threading, numpy as np
        from ringjump_lit import conv2d, thread_limit
        call = lambda: conv2d(np.ones((1000, 1000)), np.ones((5, 5))).sum() == 25 * 996**2
"""


def test_import_loads_no_numpy_and_small_lists_load_no_numba(python):
    script = """
        import sys, ringjump_lit
        print("numpy" in sys.modules)
        for side in (4, 28):
            ringjump_lit.conv2d([[1] * side] * side, [[1] * 3] * 3, 1, 1)
        print("numba" in sys.modules)
    """
    assert python(script).split() == ["False", "False"]


def test_concurrent_callers_get_correct_results():
    images = np.random.default_rng(0).normal(size=(16, 500, 600))
    kernel = np.arange(9.0).reshape(3, 3)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda image: conv2d(image, kernel, 1, 1), images))
    for image, result in zip(images, results):
        assert_same_bits(result, conv2d(image, kernel, 1, 1, engine="numpy"))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_child_starts_its_own_workers(python):
    script = """
        call()
        threads = threading.active_count()
        if os.fork() == 0:
            os._exit(0 if call() and threading.active_count() == threads else 1)
        print(os.wait()[1])
    """
    assert python(LARGE_CALL + script) == "0"


FORK_DURING_FIRST_CALL = """
    import os, signal, sys, threading, time, numpy as np
    from ringjump_lit import conv2d
    paused = threading.Event()

    def pause_once(*_):
        if not paused.is_set():
            paused.set()
            time.sleep(0.3)

    def convolve_ones(dtype):
        return conv2d(np.ones((3, 3), dtype), np.ones((3, 3)), engine="numba").item()

    {install_pause}
    threading.Thread(target=convolve_ones, args=["f8"]).start()
    assert paused.wait(120)
    if os.fork() == 0:
        signal.alarm(60)
        os._exit(0 if convolve_ones("u1") == 9 else 1)
    print(os.wait()[1], convolve_ones("f4"))
"""
PAUSES = {
    "import": "sys.addaudithook(lambda name, args: name == 'import' and args[0] == 'llvmlite' and pause_once())",
    "compile": (
        "from ringjump_lit.engines.simd import jit; load = jit._load_from_cache; "
        "jit._load_from_cache = jit.global_compiler_lock(lambda *args: pause_once() or load(*args))"
    ),
}


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("stage", PAUSES)
def test_fork_while_another_thread_prepares_an_engine(python, stage):
    assert python(FORK_DURING_FIRST_CALL.format(install_pause=PAUSES[stage])) == "0 9.0"


@pytest.mark.slow
def test_calls_import_modules_only_under_a_lock_that_fork_waits_for(python):
    """A child that is forked during any other import would wait forever for that module's lock."""
    script = """
        import sys, numpy as np
        from ringjump_lit import conv2d, conv_layer, conv_transpose_layer
        from ringjump_lit.engines import ENGINES, LAYER_ENGINES
        from ringjump_lit.engines.runtime.forking import _import_lock

        def report_unlocked_import(event, args):
            if event == "import" and not _import_lock._is_owned():
                module = sys.modules.get("numba.core.compiler_lock")
                if not (module and module.global_compiler_lock.is_locked()):
                    print(args[0])

        sys.addaudithook(report_unlocked_import)
        for engine in LAYER_ENGINES:
            for layer in conv_layer, conv_transpose_layer:
                layer(np.ones((2, 9, 9)), np.ones((2, 2, 3, 3)), stride=2, engine=engine)
        for engine in ENGINES:
            conv2d(np.ones((40, 40), "u1"), np.ones((9, 9)), engine=engine)
    """
    assert python(script).split() == []


def test_call_succeeds_during_interpreter_shutdown(python):
    assert python(LARGE_CALL + "        import atexit; call(); atexit.register(lambda: print(call()))") == "True"


@pytest.mark.parametrize(
    ("setup", "environment"),
    [
        ("pass", {"OMP_NUM_THREADS": "1"}),
        ("pass", {"NUMBA_NUM_THREADS": "1"}),
        ("import numba; numba.set_num_threads(1)", {}),
        ("limit = thread_limit(1); limit.__enter__()", {}),
    ],
)
def test_thread_limits_are_respected(python, setup, environment):
    script = f"        {setup}; print(call(), threading.active_count())"
    assert python(LARGE_CALL + script, **environment) == "True 1"


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory counter")
@pytest.mark.parametrize("image", ["np.ones((4096, 4096))", "np.ones((4096, 4096), '>u2').T"])
@pytest.mark.parametrize("kernel", ["np.eye(3)", "np.eye(31) / 3", "np.ones((1001, 1001))"])
def test_extra_memory_stays_under_16_mb(python, image, kernel):
    script = f"""
        def read_peak_bytes():
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024
        image, kernel = {image}, {kernel}
        conv2d(image[:1100, :1100], kernel)
        from ringjump_lit.engines.runtime import scratch
        scratch.release_scratch()  # So that it is counted.
        open("/proc/self/clear_refs", "w").write("5")  # Reset the peak, which compiling raised.
        before = read_peak_bytes()
        with thread_limit(2):
            result = conv2d(image, kernel, 1, "same", border="reflect")
        print(read_peak_bytes() - before - result.nbytes)
    """
    assert int(python(LARGE_CALL + script)) < 16e6


@pytest.mark.slow
def test_engine_compiles_only_on_first_selection(python, tmp_path):
    script = """
        from pathlib import Path
        def list_compiled():
            names = [path.name for path in Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbc")]
            return [engine for engine in ("direct", "box", "fft") for n in names if engine in n]
        for dtype in "u1", "f4", ">f2":
            for size, stride in (3, 1), (4, 3):
                image, kernel = np.ones((300, 300, 3), dtype), np.eye(size) / 3
                conv2d(image, kernel, stride, 2, dilation=stride, channel_axis=2)
        print(*list_compiled(), end=" then ")
        conv2d(np.ones((500, 500)), np.ones((41, 41)))
        print(*list_compiled())
    """
    assert python(LARGE_CALL + script, NUMBA_CACHE_DIR=str(tmp_path)) == "direct then direct box"


def test_workers_hold_no_array_references_after_call():
    kernel = np.eye(5) / 3
    for _ in range(200):
        image = np.ones((400, 400))
        references = weakref.ref(image), weakref.ref(conv2d(image, kernel))
        del image
        assert [reference() for reference in references] == [None, None]


def test_keyboard_interrupt_cancels_remaining_rounds(monkeypatch):
    calling_threads, get_scratch = [], scheduler.get_scratch

    def interrupt_second_call(*arguments):
        calling_threads.append(threading.current_thread())
        if len(calling_threads) == 2:
            raise KeyboardInterrupt
        return get_scratch(*arguments)

    monkeypatch.setattr(scheduler, "get_scratch", interrupt_second_call)
    with pytest.raises(KeyboardInterrupt):
        conv2d(np.ones((2000, 2000)), np.eye(500) / 3, decimals=None)
    time.sleep(0.1)
    assert calling_threads == [threading.main_thread()] * 2


CALLS_WITHOUT_NUMBA = """
        from ringjump_lit import conv_layer, conv_transpose_layer
        x, weight = np.ones((4, 64, 64)), np.ones((4, 4, 3, 3))
        print(call(), conv_layer(x, weight).max(), conv_transpose_layer(x, weight).max())
        for function, arguments in (conv2d, (x[0], [[1]])), (conv_layer, (x, weight)):
            try:
                function(*arguments, engine="numba")
            except ValueError as error:
                print(error)
"""


def assert_numpy_fallback(output, cause):
    results, *messages = output.splitlines()
    assert results == "True 36.0 36.0"
    assert ["needs Numba" in message and cause in message for message in messages] == [True, True]


def test_auto_uses_numpy_if_the_jit_is_disabled(python):
    assert_numpy_fallback(python(LARGE_CALL + CALLS_WITHOUT_NUMBA, NUMBA_DISABLE_JIT="1"), "NUMBA_DISABLE_JIT")


@pytest.mark.parametrize(
    ("error_type", "cause"),
    [
        ("ModuleNotFoundError", "No module named numba"),
        ("ImportError", "Numba needs NumPy 2.5 or less"),
        ("OSError", "Could not load libllvmlite"),
    ],
)
def test_auto_uses_numpy_if_importing_numba_fails(python, tmp_path, error_type, cause):
    (tmp_path / "numba.py").write_text(f"raise {error_type}({cause!r})")
    assert_numpy_fallback(python(LARGE_CALL + CALLS_WITHOUT_NUMBA), cause)


def test_submodules_load_lazily_as_attributes(python):
    assert python("import ringjump_lit; print(ringjump_lit.kernels.named('box:1'))") == "[[1.]]"
