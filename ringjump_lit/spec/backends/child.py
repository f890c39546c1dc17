"""A child process that is killed when it exceeds a limit on time, output or memory."""

import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

from ringjump_lit.spec.backends import reaper
from ringjump_lit.spec.backends.base import BackendError
from ringjump_lit.spec.backends.protocol import Activity, JsonObject, decode_message
from ringjump_lit.spec.backends.timing import SAMPLE_SECONDS, Stopwatch, TimeBudget
from ringjump_lit.spec.backends.watchdog import format_memory_error, format_timeout_error
from ringjump_lit.spec.status import Status

MAX_OUTPUT_BYTES, OUTPUT_TAIL_BYTES = 32 * 2**20, 4000
IMPORT_SECONDS = 120  # For all imports of one worker, and for starting Python.
_MIN_WINDOWS_CRASH_STATUS = 0xC0000000  # Exit statuses from here on are faults such as an access violation.
_ERROR_LINE = re.compile(r"\S*(Error|Exception|error|panic)|.*(Check failed|Assertion .* failed)")


def classify_exit(returncode: int) -> tuple[Status, str]:
    """Return the status and the message for a process that terminated with `returncode`."""
    if 0 <= returncode < _MIN_WINDOWS_CRASH_STATUS:
        return Status.EXITED, f"exited with status {returncode}"
    return Status.CRASHED, f"crashed: {signal.strsignal(-returncode) if returncode < 0 else f'status {returncode:#X}'}"


class ChildProcess:
    """One run of a program that replies to each line of JSON with an object that has one of `reply_keys`.

    Each pipe has its own thread, since an orphan of the program can keep any of them open.
    If `reply_keys` has "activity", an object with that key carries an `Activity` and is not a reply.
    """

    def __init__(self, command: list[str], reply_keys: Collection[str], gigabytes: float, cwd: Path | None) -> None:
        self._tag = f"{reaper.get_scratch_directory()}/{os.urandom(8).hex()}"
        self._process = subprocess.Popen(
            # On Windows, Popen does not try the extensions in PATHEXT, as `npx.cmd` needs.
            [shutil.which(command[0]) or command[0], *command[1:]],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=cwd,
            env=os.environ | {reaper.TAG_VARIABLE: self._tag},
            start_new_session=True,
        )
        self._root = psutil.Process(self._process.pid)
        self._process_tree = {self._root}
        self.descendant_count = 0  # Includes those that have terminated.
        self._reply_keys, self._gigabytes, self._reports_activity = reply_keys, gigabytes, "activity" in reply_keys
        self._activity = Activity(statement_id=None, is_importing=self._reports_activity)
        self._import_budget, self._stopwatch = TimeBudget(IMPORT_SECONDS), Stopwatch(self._measure_cpu_seconds)
        self._requests, self._replies = queue.SimpleQueue[bytes](), queue.SimpleQueue[JsonObject | None]()
        self._pending_requests = threading.Semaphore(0)
        self._output_byte_count, self._output_tail = 0, b""
        self._stop_lock, self._stopped = threading.Lock(), threading.Event()
        self._stop_reason: str | None = None
        self._readers = [threading.Thread(target=read, daemon=True) for read in (self._read_stdout, self._read_stderr)]
        others = [threading.Thread(target=run, daemon=True) for run in (self._write_stdin, self._enforce_limits)]
        for thread in self._readers + others:
            thread.start()

    def send_requests(self, lines: list[bytes]) -> None:
        """Queue `lines` for the process, without blocking."""
        self._stopwatch.read_lap()  # The time since the last reply was the checker's.
        self._pending_requests.release(len(lines))
        self._requests.put(b"".join(lines))

    def receive_reply(self, seconds: float, total_budget: TimeBudget | None = None) -> JsonObject:
        """Return the next reply, or raise BackendError if the process terminates first.

        The wait, apart from imports, is limited to `seconds` and is also charged to `total_budget`.
        """
        call_budget = TimeBudget(seconds)
        while True:
            message: JsonObject | None = {}
            with suppress(queue.Empty):
                message = self._replies.get(timeout=SAMPLE_SECONDS)
            lap, is_importing = self._stopwatch.read_lap(), self._activity["is_importing"]
            budget = self._import_budget if is_importing else call_budget
            budget.charge_lap(lap)
            if total_budget and not is_importing:
                total_budget.charge_lap(lap)
            if message is None:
                status, reason = classify_exit(self._process.returncode)
                reason = self._stop_reason or f"{reason}.{self.format_last_output()}"
                status = Status.STOPPED if self._stop_reason else status
                raise BackendError(reason, status, statement_id=self._activity["statement_id"])
            if self._reports_activity and "activity" in message:
                self._activity = message["activity"]
            elif message:
                return message
            if budget.timeout:
                import_error = f"timed out: imports took over {IMPORT_SECONDS} s"
                self.kill_process_tree(reason := import_error if is_importing else format_timeout_error(seconds))
                raise BackendError(reason, timeout=budget.timeout, statement_id=self._activity["statement_id"])

    def kill_process_tree(self, reason: str | None = None) -> None:
        """Kill the process and its descendants. This is thread-safe."""
        with self._stop_lock:
            if self._stopped.is_set():
                return
            self._stop_reason = reason
            for process in self._refresh_process_tree():
                with suppress(psutil.Error):
                    process.kill()
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            reaper.kill_tagged_processes(self._tag)
            self._process.wait()
            self._stopped.set()
            self._requests.put(b"")
            if reason is None:  # Replies that it wrote before it terminated are still valid.
                for thread in self._readers:
                    thread.join(0.5)
            self._replies.put(None)

    def format_last_output(self) -> str:
        """Return a sentence with the latest line of output that names an error, or else the last line."""
        lines = self._output_tail.decode(errors="replace").strip().splitlines()
        error_lines = list(filter(_ERROR_LINE.match, lines))
        return f" It printed: {(error_lines or lines)[-1][:300]}" if lines else ""

    def _refresh_process_tree(self) -> set[psutil.Process]:
        # Known descendants are retained, because an orphan can no longer be found through its parent.
        with suppress(psutil.Error):
            descendants = set(self._root.children(recursive=True))
            self.descendant_count += len(descendants - self._process_tree)
            self._process_tree = descendants.union(filter(psutil.Process.is_running, self._process_tree))
        return self._process_tree

    def _measure_cpu_seconds(self) -> float:
        seconds = 0.0
        for process in self._process_tree:
            with suppress(psutil.Error):
                times = process.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
        return seconds

    def _exceeds_memory_limit(self) -> bool:
        """Forked processes share pages, so all but the largest process count only their private memory (USS)."""
        sizes, max_bytes = {}, self._gigabytes * 1e9
        for process in self._refresh_process_tree():
            with suppress(psutil.Error):
                sizes[process] = process.memory_info().rss
        if sum(sizes.values()) > max_bytes:  # USS is slow to measure, and never more than RSS.
            for process in sizes.keys() - {max(sizes, key=sizes.__getitem__)}:
                try:
                    with suppress(psutil.AccessDenied):
                        sizes[process] = process.memory_full_info().uss
                except psutil.NoSuchProcess:
                    del sizes[process]
        return sum(sizes.values()) > max_bytes

    def _record_output(self, output: bytes) -> None:
        self._output_byte_count += len(output)
        self._output_tail = (self._output_tail + output[-OUTPUT_TAIL_BYTES:])[-OUTPUT_TAIL_BYTES:]

    def _write_stdin(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as stream:
            while lines := self._requests.get():
                stream.write(lines)
                stream.flush()

    def _read_stdout(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            while line := stream.readline(MAX_OUTPUT_BYTES):
                message = decode_message(line) if line.lstrip().startswith(b"{") else None
                keys = [key for key in self._reply_keys if key in (message or ())]
                if "activity" in keys or (keys and self._pending_requests.acquire(blocking=False)):
                    self._replies.put(message)
                else:
                    self._record_output(line)

    def _read_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stream:
            while output := os.read(stream.fileno(), 2**16):
                self._record_output(output)

    def _enforce_limits(self) -> None:
        while not self._stopped.wait(SAMPLE_SECONDS):
            exceeds_memory_limit = self._exceeds_memory_limit()
            if self._process.poll() is not None:
                self.kill_process_tree()
            elif exceeds_memory_limit:
                self.kill_process_tree(format_memory_error(self._gigabytes))
            elif self._output_byte_count > MAX_OUTPUT_BYTES:
                self.kill_process_tree(f"printed more than {MAX_OUTPUT_BYTES // 2**20} MB; check for a print in a loop")
