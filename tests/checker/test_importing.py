"""A submitted file imports its helper modules in any common project layout, also from the processes that it starts."""

import pytest
from checking import CORRECT_SOURCE, build_function_source

from ringjump_lit.spec import check
from ringjump_lit.spec.backends.processes import create_backend
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.options import Options

HELPER = "import no_such_module\nfrom ringjump_lit.sweep import textbook_conv2d as plain\n"
FUNCTION = "\ndef conv2d(image, kernel, stride, padding):\n    return plain(image, kernel, stride, padding)\n"


def write_files(directory, files):
    for name, source in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(source, "utf-8")


@pytest.mark.parametrize(
    ("main", "helper", "statement", "has_init"),
    [
        ("src/conv.py", "src/utils.py", "from .utils import plain", False),
        ("src/conv.py", "src/utils.py", "from .utils import plain", True),
        ("src/conv.py", "src/utils.py", "from src.utils import plain", False),
        ("src/conv.py", "src/utils.py", "from src.utils import plain", True),
        ("src/conv.py", "src/__init__.py", "from . import plain", False),
        ("src/conv.py", "common/utils.py", "from ..common.utils import plain", False),
        ("src/conv.py", "utils.py", "from utils import plain", False),
        ("src/lab/conv.py", "src/lab/utils.py", "from lab.utils import plain", True),
        ("conv/conv.py", "conv/utils.py", "from conv.utils import plain", False),
        ("lab-1.2/conv.py", "lab-1.2/utils.py", "from .utils import plain", False),
        ("conv.py", "submission/utils.py", "from submission.utils import plain", False),
    ],
)
def test_helpers_are_found_from_the_project_root(tmp_path, monkeypatch, main, helper, statement, has_init):
    write_files(tmp_path, {main: statement + FUNCTION, helper: HELPER})
    if has_init:
        (tmp_path / main).with_name("__init__.py").write_text("from .conv import conv2d\n")
    monkeypatch.chdir(tmp_path)
    assert check(main).score == 100


def test_an_enclosing_package_is_found_from_another_directory(tmp_path):
    write_files(tmp_path, {"src/lab/conv.py": "from src.utils import plain" + FUNCTION, "src/utils.py": HELPER})
    assert check(str(tmp_path / "src/lab/conv.py")).score == 100


def test_imports_stop_at_the_repository(tmp_path):
    main = tmp_path / "repository/src/conv.py"
    write_files(tmp_path, {main: "from utils import plain" + FUNCTION, "utils.py": HELPER, "repository/.git": ""})
    assert "No module named 'utils'" in check(str(main)).skipped_statements[0]
    (tmp_path / "utils.py").rename(tmp_path / "repository/utils.py")
    assert check(str(main)).score == 100


def test_each_student_in_a_class_imports_their_own_package(command, tmp_path):
    statements = {"ada": "from .utils import plain", "bo": "from src.utils import plain", "cy": "from utils import *"}
    for student, statement in statements.items():
        write_files(tmp_path / "class" / student, {"src/conv.py": statement + FUNCTION})
    write_files(tmp_path, {"class/ada/src/utils.py": HELPER, "class/bo/src/utils.py": HELPER, "utils.py": HELPER})
    ada, bo, cy = command("class").backends
    assert (ada["score"], bo["score"]) == (100, 100)
    assert not cy["score"]


POOL = """
import functools, multiprocessing
from .utils import plain

def convolve_in_child(arguments):
    return plain(*arguments)

@functools.cache
def get_pool():
    return multiprocessing.get_context({method!r}).Pool(2)

def conv2d(image, kernel, stride, padding):
    return get_pool().map(convolve_in_child, [(image, kernel, stride, padding)])[0]

print(conv2d([[1]], [[1]], 1, 0))  # It has no __main__ guard, so each child process runs it too.
"""


@pytest.mark.parametrize("method", [None, "spawn", "fork"])
def test_a_process_pool_can_call_the_submitted_functions(tmp_path, method):
    write_files(tmp_path, {"conv.py": POOL.format(method=method), "utils.py": HELPER})
    report = check(str(tmp_path / "conv.py"))
    assert report.score == 100
    assert ["no_such_module" in line for line in report.skipped_statements] == [True]


@pytest.mark.parametrize(
    "setup",
    [
        "buffer = b'x' * 250_000_000",
        pytest.param("import torch; buffer = b'x' * 50_000_000", marks=pytest.mark.needs("torch")),
    ],
)
def test_pages_shared_by_a_fork_pool_count_once(tmp_path, setup):
    source = setup + POOL.format(method="fork").replace("Pool(2)", "Pool(8)")
    write_files(tmp_path, {"conv.py": source, "utils.py": HELPER})
    assert check(str(tmp_path / "conv.py"), memory=1).score == 100


def test_private_pages_of_child_processes_are_summed(tmp_path):
    body = "os.fork(); os.fork(); buffer = b'x' * 150_000_000; time.sleep(60)"
    write_files(tmp_path, {"conv.py": build_function_source(body)})
    assert "used more than 0.4 GB" in check(str(tmp_path / "conv.py"), memory=0.4).summary


@pytest.mark.slow
def test_a_call_that_starts_processes_extends_the_default_time_limit(tmp_path):
    body = "subprocess.run(['sleep', '0.4']); return plain(*call)"
    write_files(
        tmp_path, {"conv.py": CORRECT_SOURCE + "import subprocess\nplain = conv2d\n" + build_function_source(body)}
    )
    options = Options(timeout=1)  # The limit is 12 s, and 40 calls take 16 s.
    backend = create_backend(str(tmp_path / "conv.py"), options)
    try:
        outcomes = backend.run_cases(Suite(options).cases[:1] * 40)
    finally:
        backend.close()
    assert all(outcome.result for outcome in outcomes)
