import json
import os
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest
from caches import clear_plan_caches
from checking import RINGJUMP
from hypothesis import HealthCheck, Phase, settings

from ringjump_lit.engines import tuning
from ringjump_lit.spec.backends import names
from ringjump_lit.spec.plugin import nodes

pytest_plugins = ["pytester"]

# Set before any test imports ONNX Runtime. Subprocesses inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    # Most inputs come from a seed, which does not shrink, and each try may compile.
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    help_text = "quick skips the tests that are slow or need more; rest runs just those, and skips none."
    parser.addoption("--part", choices=["quick", "rest"], help=help_text)


def is_quick(item):
    return not (item.get_closest_marker("needs") or item.get_closest_marker("slow"))


def pytest_collection_modifyitems(config, items):
    if config.getoption("part") == "rest":
        config.hook.pytest_deselected(items=list(filter(is_quick, items)))
        items[:] = [item for item in items if not is_quick(item)]


def pytest_runtest_setup(item):
    part = item.config.getoption("part")
    requirements = [name for marker in item.iter_markers("needs") for name in marker.args]
    if part == "quick" and not is_quick(item):
        reason = f"needs {' and '.join(requirements)}" if requirements else "is slow"
        pytest.skip(f"{item.path.name}: {reason}; `make test-all` runs this")
    for name in requirements:
        if not (shutil.which(name) or find_spec(name)):
            (pytest.fail if part else pytest.skip)(f"needs {name}")


class EngineCaseDirectory(pytest.Directory):
    """tests/spec: every tier against every engine, unless other backends were asked for."""

    def collect(self):
        if self.config.getoption("conv2d_backend"):
            return []
        nodes.configure_run(self.config, list(names.ENGINES), tier="all")
        return nodes.build_backend_nodes(self)


def pytest_collect_directory(path, parent):
    return EngineCaseDirectory.from_parent(parent, path=path) if path == Path(__file__).parent / "spec" else None


@pytest.fixture
def python(tmp_path):
    """Run a script in a fresh interpreter, and return what it printed."""

    def run_script(script, **environment):
        command = [sys.executable, "-c", textwrap.dedent(script)]
        process = subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, env=os.environ | environment, timeout=300
        )
        assert process.returncode == 0, process.stderr
        return process.stdout.strip()

    return run_script


@pytest.fixture
def command(tmp_path):
    """Write some files, run `ringjump check` among them, and return the run with its JSON."""

    def run_check(*options, **files):
        for name, source in files.items():
            (tmp_path / f"{name}.py").write_text(source, "utf-8")
        arguments = [RINGJUMP, "check", "--json", "out.json", *options]
        process = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=120)
        assert "Traceback" not in process.stderr
        if process.returncode < 2:
            process.backends = json.loads((tmp_path / "out.json").read_text())["backends"]
        return process

    return run_check


@pytest.fixture
def minimal_tile_sizes(monkeypatch):
    """Shrink every strip, chunk, band and task, so that small problems cross all their boundaries."""
    sizes = {
        "STRIP_ELEMENTS": 1,
        "BAND_ELEMENTS": 1,
        "BAND_SPILL_EXPONENT": 3,
        "NUMPY_TILE_ELEMENTS": 16,
        "CORE_COUNT": 3,
    }
    sizes |= {"DEPTHWISE_BAND_ELEMENTS": 1, "PANEL_OUTPUTS": 40, "PANEL_RUN_TAPS": 1, "BAND_RUN_TAPS": 12}
    for name, size in (sizes | {"MIN_PARALLEL_COST_NS": 0, "MIN_TASK_NS": 20}).items():
        monkeypatch.setattr(tuning, name, size)
    clear_plan_caches()
    yield
    clear_plan_caches()
