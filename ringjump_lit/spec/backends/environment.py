"""The versions, processor and thread count with which a backend ran, for a bug report."""

import platform
import re
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ringjump_lit.engines.runtime.thread_pool import get_thread_count
from ringjump_lit.version import __version__

_RUNTIME_MODULES = ["numpy", "numba", "scipy", "torch", "jax", "jaxlib", "onnx", "onnxruntime", "cv2"]
_RUNTIME_MODULES += ["openvino", "tensorflow", "keras", "ncnn", "tvm", "paddle", "cupy"]


@cache
def _format_processor() -> str:
    name = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    extensions: Any = np.show_config("dicts")["SIMD Extensions"]
    newest_extensions = [*extensions.get("baseline", ()), *extensions.get("found", ())][-2:]
    return f"{name} ({', '.join([platform.machine(), *newest_extensions])})"


def get_machine_environment() -> dict[str, Any]:
    """Return the part of the environment that applies to a backend in any language."""
    versions = {"ringjump-lit": __version__, platform.system(): platform.release()}
    return {"versions": versions, "processor": _format_processor(), "threads": get_thread_count()}


def get_python_environment(backend_module: str) -> dict[str, Any]:
    """Return the versions and the thread count of the runtimes that this process has imported."""
    modules = {name: sys.modules.get(name) for name in (*_RUNTIME_MODULES, backend_module.partition(".")[0])}
    versions = {name: str(text) for name, module in modules.items() if (text := getattr(module, "__version__", None))}
    environment: dict[str, Any] = {"versions": {"python": platform.python_version()} | versions}
    for name, getter_name in [("cv2", "getNumThreads"), ("torch", "get_num_threads")]:
        if getter := getattr(modules[name], getter_name, None):
            environment["threads"] = getter()
    return environment


def format_environment(environment: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in environment["versions"].items())
    return f"{versions}; {environment['processor']}; threads: {environment['threads']}"
