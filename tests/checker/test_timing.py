"""A mark does not depend on the machine's load or on the other students."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from checking import CORRECT_SOURCE, build_function_source

from ringjump_lit.spec import check
from ringjump_lit.spec.backends import child
from ringjump_lit.spec.backends.timing import Lap, TimeBudget, Timeout

REFERENCE_SOURCE = CORRECT_SOURCE + "plain = conv2d\n"
needs_affinity = pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")


@contextmanager
def use_one_core(competitor_count=0):
    """Pin this thread and the processes that it starts to one core, which busy processes share."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    # In sessions of their own, as workers are, since Linux may divide a core between sessions first.
    command = [sys.executable, "-c", "import time\nwhile time.process_time() < 60: pass"]
    competitors = [subprocess.Popen(command, start_new_session=True) for _ in range(competitor_count)]
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
        for competitor in competitors:
            competitor.kill()
            competitor.wait()


@pytest.mark.parametrize(
    ("cpu_seconds", "lap_count", "expected"),
    [
        (0.1, 100, Timeout.COMPUTING),
        (0.02, 500, Timeout.COMPUTING),
        (1.6, 100, Timeout.COMPUTING),
        (0, 100, Timeout.BLOCKED),
    ],
    ids=["alone", "a fifth of a core", "16 threads", "asleep"],
)
def test_a_budget_charges_cpu_time_or_blocked_time(cpu_seconds, lap_count, expected):
    budget = TimeBudget(10)
    for _ in range(lap_count - 5):
        budget.charge_lap(Lap(0.1, cpu_seconds))
    assert budget.timeout is None
    for _ in range(10):
        budget.charge_lap(Lap(0.1, cpu_seconds))
    assert budget.timeout is expected


COMPUTE = """
import functools, time
@functools.cache
def consume_cpu(key):
    end = time.process_time() + 1
    while time.process_time() < end: pass
"""


@needs_affinity
@pytest.mark.slow
def test_waiting_for_a_core_is_charged_to_no_limit(tmp_path):
    """With three competitors, a second of computing takes four: in the script, in a call and in the total."""
    source = (
        REFERENCE_SOURCE
        + COMPUTE
        + "consume_cpu('script')\n"
        + build_function_source("consume_cpu('call'); return plain(*call)")
    )
    (tmp_path / "a.py").write_text(source)
    with use_one_core(competitor_count=3):
        report = check(str(tmp_path / "a.py"), timeout=2, time_limit=4)
    assert (report.score, report.skipped_statements) == (100, [])


@needs_affinity
@pytest.mark.needs("torch")
def test_equal_files_that_import_torch_get_equal_marks_on_one_core(command):
    with use_one_core():
        result = command(".", "--timeout", "2", **dict.fromkeys("abcd", "import torch\n" + CORRECT_SOURCE))
    assert [backend["score"] for backend in result.backends] == [100] * 4
    assert not any(
        ", line " in note for backend in result.backends for note in backend["notes"]
    )  # No skipped statement.


@pytest.fixture
def site_directory(tmp_path, monkeypatch):
    """A directory of installed modules, which has `slow_library`."""
    (directory := tmp_path / ".site").mkdir()
    (directory / "slow_library.py").write_text("import time; time.sleep(2)")
    monkeypatch.setenv("PYTHONPATH", str(directory), prepend=os.pathsep)
    return directory


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "try:\n    import slow_library\nexcept ImportError:\n    pass\n" + CORRECT_SOURCE,
        REFERENCE_SOURCE + build_function_source("import slow_library; return plain(*call)"),
    ],
    ids=["in the script", "in a call"],
)
def test_imports_are_not_charged_to_the_timeout(tmp_path, site_directory, source):
    (tmp_path / "a.py").write_text(source)
    report = check(str(tmp_path / "a.py"), timeout=1)
    assert (report.score, report.skipped_statements) == (100, [])


def test_imports_have_separate_time_limit(tmp_path, site_directory, monkeypatch):
    monkeypatch.setattr(child, "IMPORT_SECONDS", 1)
    (tmp_path / "a.py").write_text(build_function_source("import slow_library"))
    assert "imports took over 1 s" in check(str(tmp_path / "a.py")).summary


# Each worker that imports this logs its pid, and waits for the other. As an import, the wait is not charged.
BARRIER = """
import os, pathlib, time
log = pathlib.Path(__file__).with_suffix(".log")
with log.open("a") as file:
    print(os.getpid(), file=file)
while len(pids := set(map(int, log.read_text().split()))) < 2:
    time.sleep(0.05)
"""
# This is blocked while the other worker lives, as if that one used every core.
BLOCKED = """
import functools, os, psutil, time
@functools.cache
def wait_for_other():
    import barrier
    while any(map(psutil.pid_exists, barrier.pids - {os.getpid()})):
        time.sleep(0.05)
"""
# This computes on a third of a core, so its timeout comes well after the blocked worker's.
INFINITE_LOOP = """
import time
def conv2d(*call):
    import barrier
    while True:
        end = time.process_time() + 0.02
        while time.process_time() < end: pass
        time.sleep(0.04)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "definition",
    [
        build_function_source("wait_for_other(); return plain(*call)"),
        "conv2d = None\nconv2d = wait_for_other() or plain",
    ],
    ids=["in a call", "in the script"],
)
def test_blocked_timeout_is_retried_exclusively_and_infinite_loop_is_not(command, site_directory, definition):
    (site_directory / "barrier.py").write_text(BARRIER)
    blocked, looping = command(
        ".", "--timeout", "2", a=REFERENCE_SOURCE + BLOCKED + definition, b=INFINITE_LOOP
    ).backends
    assert blocked["score"] == 100
    assert "timed out" in looping["summary"]
    assert len((site_directory / "barrier.log").read_text().split()) == 3
