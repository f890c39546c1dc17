"""A process that removes the checker's child processes and temporary files, even if the checker is killed."""

import atexit
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache

TAG_VARIABLE = "RINGJUMP_CHECK"  # Every child has a tag in this environment variable, which its descendants inherit.
_START_LOCK = threading.Lock()


def kill_tagged_processes(prefix: str) -> None:
    """Kill every process whose tag starts with `prefix`, and its process group."""
    import psutil  # Deferred, so that the idle reaper uses little memory.

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(TAG_VARIABLE, "").startswith(prefix):
                if sys.platform != "win32":
                    os.killpg(os.getpgid(process.pid), signal.SIGKILL)
                process.kill()


@cache
def _start_reaper() -> str:
    directory = tempfile.mkdtemp(prefix="ringjump-")
    reaper = subprocess.Popen(
        [sys.executable, "-P", __file__, directory],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    atexit.register(reaper.communicate)
    return directory


def get_scratch_directory() -> str:
    """Return this run's temporary directory, whose path prefixes every tag. The first call starts the reaper."""
    with _START_LOCK:
        return _start_reaper()


if __name__ == "__main__":
    sys.stdin.read()  # This returns when the checker terminates.
    kill_tagged_processes(sys.argv[1])
    shutil.rmtree(sys.argv[1], ignore_errors=True)
