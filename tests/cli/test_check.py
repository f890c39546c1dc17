"""`ringjump check`, and the ways to name a backend."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from checking import CORRECT_SOURCE, build_function_source, build_mistake_source

ROOT = Path(__file__).parents[2]


def test_every_python_backend_name_form_is_accepted(command, tmp_path):
    cells = ["%matplotlib inline\n!pip list\nimport math", "1 / 0", CORRECT_SOURCE]
    notebook = {"cells": [{"cell_type": "code", "source": [source]} for source in cells]}
    (tmp_path / "lesson.ipynb").write_text(json.dumps(notebook))
    names = ["mine.py", "mine.py:other", "mine:other", "lesson.ipynb", "ringjump_lit:conv2d", "numpy"]
    result = command(*names, mine=CORRECT_SOURCE + "other = conv2d\nprint('hello')\nif __name__ == '__main__': input()")
    assert result.returncode == 0
    assert [(b["name"], b["failed"]) for b in result.backends] == [(name, 0) for name in names]


def test_directory_yields_one_result_per_submission(command):
    result = command(".", right=CORRECT_SOURCE, wrong=build_mistake_source("kernel-flipped"))
    assert result.returncode == 1
    assert [backend["diagnosis"] for backend in result.backends] == [[], ["kernel-flipped"]]
    assert "1 of 2 pass" in result.stdout


def test_the_reproduction_runs_in_a_shell(command, tmp_path):
    line = command("it's $a.py", **{"it's $a": build_function_source("return [[-7]]")}).stdout.splitlines()[-1]
    output = subprocess.check_output(line.replace("python", sys.executable, 1), shell=True, cwd=tmp_path)
    assert json.loads(output) == [[-7]]


@pytest.mark.parametrize(
    "arguments",
    [
        ["nonsense"],
        ["absent.py"],
        ["absent:f"],
        ["cmd:no-such-program"],
        ["loop", "--timeout", "0"],
        ["loop", "--waive", "roundnig"],
        ["loop", "--lists", "--arrays"],
        ["loop", "--cases", "absent.yaml"],
        [],
    ],
)
def test_usage_error_exits_with_status_2(command, arguments):
    result = command(*arguments)
    assert result.returncode == 2
    assert "Error" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["cmd:cat c.js", "--json", "c.js"],
        ["loop", "--known-failures", "c.js", "--json", "c.js"],
        ["loop", "--known-failures", "c.js", "--marks", "c.js"],
    ],
)
def test_no_output_replaces_an_input(command, tmp_path, arguments):
    (tmp_path / "c.js").write_text("# mine")
    result = command(*arguments)
    assert result.returncode == 2 and "would replace an input" in result.stderr
    assert (tmp_path / "c.js").read_text() == "# mine"


PROGRAM = """
import json, sys
from ringjump_lit.spec import MISTAKES
for line in sys.stdin:
    call = json.loads(line)
    print("thinking...")
    result = MISTAKES["ring-wraps"](call["image"], call["kernel"], call["stride"], call["padding"])
    print(json.dumps({"result": result}), flush=True)
"""


def test_program_output_between_replies_is_ignored(command):
    result = command(f"cmd:{sys.executable} program.py", program=PROGRAM)
    assert result.backends[0]["diagnosis"] == ["ring-wraps"]


@pytest.mark.needs("node")
def test_javascript_example_passes_strict_tier(command):
    assert command(f"cmd:node '{ROOT}/examples/conv2d.js'", "--tier", "strict").returncode == 0
