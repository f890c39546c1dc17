"""Code that hangs, crashes or exceeds a limit fails alone, with a clear message, and leaks no process or file."""

import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from checking import CORRECT_SOURCE, RINGJUMP, build_function_source

from ringjump_lit.spec import check
from ringjump_lit.spec.backends import child, names, reproduction
from ringjump_lit.spec.status import Status

FAULTS = {
    "loop": (build_function_source("while True: pass"), "timed out"),
    "loop_at_import": ("sum(iter(int, 1))", "loading timed out"),
    "crash": (build_function_source("os.abort()"), "crashed"),
    "hard_exit": (build_function_source("os._exit(3)"), "exited with status 3"),
    "exit_at_import": ("import sys; sys.exit(0)", "called exit(0)"),
    "input": (build_function_source("input()"), "called input()"),
    "syntax": ("def conv2d(:", "SyntaxError"),
    "nothing": ("", "defines no function conv2d"),
    "excessive_output": (build_function_source("while True: os.write(1, b'x' * 9999)"), "printed more than"),
    "memory": (
        build_function_source("buffers = [b'x' * 10**7 for _ in range(50)]; __import__('time').sleep(9)"),
        "GB of memory",
    ),
    "recursion": ("def conv2d(image, kernel, s, p):\n    return conv2d(image, kernel, s, p)", "RecursionError"),
}


def test_each_fault_fails_only_its_own_backend(command):
    files = {name: source for name, (source, _) in FAULTS.items()}
    result = command(".", "--timeout", "3", "--memory", "0.3", **files, z_correct=CORRECT_SOURCE)
    *faulty, correct = result.backends
    assert (result.returncode, correct["failed"], len(faulty)) == (1, 0, len(FAULTS))
    for backend in faulty:
        assert FAULTS[backend["name"][:-3]][1] in backend["summary"]
        was_called = "def conv2d(" in files[backend["name"][:-3]] and backend["name"] != "syntax.py"
        assert (backend["passed"], backend["diagnosis"], backend["score"]) == (0, [], 0 if was_called else None)
        assert backend["failed"]


def test_check_aborts_after_five_crashes(command):
    source = CORRECT_SOURCE + "plain = conv2d\n"
    result = command("a.py", a=source + build_function_source("return os.abort() if call[2] == 3 else plain(*call)"))
    (report,) = result.backends
    assert report["failed"] == 5 and report["passed"] and report["not_run"] > 1000
    assert "after 5 crashes" in result.stdout


@pytest.mark.slow
def test_slow_calls_exceed_time_limit_and_print_progress(command):
    result = command("a.py", "--timeout", "2", "--time-limit", "6", a=build_function_source("time.sleep(0.5)"))
    assert "exceeded the time limit of 6 s" in result.backends[0]["summary"]
    assert "a.py at call" in result.stderr


def test_oversized_results_are_not_retained():
    report = check(lambda *call: np.zeros((224, 224)))
    assert sum(failure.outcome.result is not None for failure in report.failures) < 10
    assert "224×224" in report.summary


def loop_forever(image, kernel, stride, padding):
    while True:
        try:  # noqa: SIM105
            image[99]
        except:  # noqa: E722
            pass


def allocate_forever(image, kernel, stride, padding):
    rows = []
    while True:
        rows.append([0] * 1000)


def test_in_process_function_is_interrupted_at_time_and_memory_limits():
    assert "timed out: no result in 0.3 s" in check(loop_forever, timeout=0.3).summary
    report = check(allocate_forever, memory=0.1)
    assert "used more than 0.1 GB" in report.summary
    assert "line" in report.findings[0].code[0]


ORPHAN_SOURCE = """
import os, subprocess, sys
sleep = "import os, time; os.fork() or time.sleep(100); os._exit(0)"
subprocess.run([sys.executable, "-c", sleep, {tag!r}], start_new_session=True)
open({tag!r}, "w").close()
sum(iter(int, 1))
"""


def find_leaked_processes(tag):
    def find_tagged_processes():
        processes = psutil.process_iter(["cmdline", "environ"])
        return [p for p in processes if (p.info["environ"] or {}).get("TEST_TAG") == tag]

    psutil.wait_procs(find_tagged_processes(), timeout=5, callback=None)
    return find_tagged_processes()


@pytest.mark.parametrize("backend", ["orphan.py", f"cmd:'{sys.executable}' orphan.py"])
@pytest.mark.parametrize("signal_number", [None, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.slow
def test_no_process_or_file_outlives_the_checker(tmp_path, monkeypatch, backend, signal_number):
    started, scratch = tmp_path / "started", tmp_path / ".scratch"
    (tmp_path / "orphan.py").write_text(ORPHAN_SOURCE.format(tag=str(started)))
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    arguments = ["env", f"TEST_TAG={started}", RINGJUMP, "check", backend]
    with subprocess.Popen([*arguments, "--timeout", "99" if signal_number else "2"], cwd=tmp_path) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.05)
        if signal_number:
            process.send_signal(signal_number)
        # The orphan holds the program's pipes for 100 s.
        process.wait(30)
    assert started.exists()
    assert not find_leaked_processes(str(started))
    assert not list(scratch.iterdir())


def test_non_ascii_output_is_independent_of_code_page(command, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert command("a.py", a=CORRECT_SOURCE + "print('✓')").returncode == 0
    result = command("b.py", b=build_function_source("raise ValueError('≥')"))
    assert "≥" in result.backends[0]["summary"]


def test_checker_and_reproducer_start_program_by_resolved_path(tmp_path, monkeypatch):
    """On Windows, `which` finds `npx.cmd` for `npx` and Popen does not."""
    program = tmp_path / "runner.cmd"
    program.write_text('#!/bin/sh\nwhile read line; do echo \'{"error": "started"}\'; done\n')
    program.chmod(0o755)
    monkeypatch.setattr(shutil, "which", {"runner": str(program)}.get)
    report = check("cmd:runner")
    assert "started" in report.smallest.outcome.error
    with pytest.raises(AssertionError, match="started"):
        exec(report.as_json()["findings"][0]["script"], {})


def test_windows_paths_exit_statuses_and_quoting_are_handled(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    arguments = names.parse_command(r'cmd:"C:\Program Files\node.exe" src\conv.js')
    assert arguments == [r"C:\Program Files\node.exe", r"src\conv.js"]
    assert child.classify_exit(0xC0000005) == (Status.CRASHED, "crashed: status 0XC0000005")
    case = check(lambda *call: None).smallest.case
    line = reproduction.format_program_command(case, arguments)
    assert line.endswith(r')" | "C:\Program Files\node.exe" src\conv.js') and line.count('"') == 4
