"""Scripts are split into statements, and notebook cells have IPython's semantics."""

import ast
import json
import random
from pathlib import Path

import pytest

from ringjump_lit.spec import check
from ringjump_lit.spec.backends.notebook import parse_cell
from ringjump_lit.spec.backends.script import ScriptRunner, read_code
from ringjump_lit.spec.backends.statements import InvalidStatement, parse_statements

LEARNERS = sorted((Path(__file__).parents[1] / "learners").glob("*.py"))
# Each cell, and the value of `x` after it. An earlier cell has set `x = 0`.
CELLS = {
    "%%script false --no-raise-error\nx = 1": 0,
    "\n  \n%%script true\nx = 1": 0,
    "  %%markdown\n  x = 1": 0,
    "# A draft\n%%script true\nx = 1": 0,
    "%%writefile draft.py\nx = 1": 0,
    "%%html\nx = 1": 0,
    "%%latex\nx = 1": 0,
    "%%no_such_magic\nx = 1": 0,
    "%%timeit -n1 -r1\nx = 1": 0,
    "%%time\nx = 1": 1,
    "%%time\r\nx = 1\r\n": 1,
    "%%time\n    x = 1": 1,
    "%%prun -q\nx = 1": 1,
    "%%capture output\n%%time\nx = 1": 1,
    "%%capture\n%%script true\nx = 1": 0,
    "%%time?\nx = 1": 1,
    "    def f():\n        return 1\n\n    x = f()": 1,
    "\tx = 1\n\tx += 1": 2,
    ">>> def f():\n...     return 1\n>>> x = f()": 1,
    "In [3]: for x in range(3):\n   ...:     pass": 2,
    "if True:\n    %pwd\n    x = 1": 1,
    "x = (7\n% 4)\n%pwd": 3,
    "x = len('''\n%%time\n!ls''')\n%pwd": 11,
}


def write_notebook(path, *cells):
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}))
    return path


@pytest.mark.parametrize(("cell", "expected"), CELLS.items())
def test_a_cell_sets_the_expected_value(tmp_path, monkeypatch, cell, expected):
    monkeypatch.chdir(tmp_path)
    ScriptRunner().run_file(write_notebook(tmp_path / "a.ipynb", "x = 0", cell), namespace := {})
    assert namespace["x"] == expected


@pytest.mark.needs("IPython")
def test_ipython_gives_the_same_values(python, tmp_path):
    script = f"""
        from IPython.core.interactiveshell import InteractiveShell
        shell, values = InteractiveShell.instance(), []
        for cell in {list(CELLS)!r}:
            shell.run_cell("x = 0")
            shell.run_cell(cell)
            values.append(shell.user_ns["x"])
        print("\\n", values)
    """
    printed = python(script, IPYTHONDIR=str(tmp_path))
    assert dict(zip(CELLS, json.loads(printed.splitlines()[-1]))) == CELLS


def test_a_disabled_cell_is_not_marked(tmp_path):
    correct = "  from ringjump_lit.sweep import textbook_conv2d as conv2d"
    incorrect = "def conv2d(image, kernel, stride, padding): return image"
    assert (
        check(str(path := write_notebook(tmp_path / "a.ipynb", correct, "%%script false\n" + incorrect))).score == 100
    )
    assert "def conv2d" not in read_code(path)
    assert not check(str(write_notebook(path, incorrect, "%%writefile final.py\n" + correct.strip())))


def test_writefile_creates_a_helper_in_the_working_copy_only(tmp_path):
    cells = [
        "%%writefile helper.py\nfrom ringjump_lit.sweep import textbook_conv2d",
        "%%writefile -a helper.py\nconv2d = textbook_conv2d",
        f"%%writefile {tmp_path}/outside.py\nx = 1",
        "from helper import conv2d",
    ]
    report = check(str(write_notebook(tmp_path / "a.ipynb", *cells)))
    assert report.score == 100
    assert ["cell 3, line 1" in line for line in report.skipped_statements] == [True]
    assert [path.name for path in tmp_path.iterdir()] == ["a.ipynb"]


@pytest.mark.parametrize("text", ["", "[]", '{"worksheets": []}', '{"cells": [{"cell_type": "code", "source": null}]}'])
def test_invalid_notebook_error_names_the_file(tmp_path, text):
    (path := tmp_path / "a.ipynb").write_text(text)
    with pytest.raises(ValueError, match=r"a\.ipynb is not a notebook"):
        read_code(path)


@pytest.mark.parametrize(
    "invalid",
    [
        "x = '\0'",
        "x = '\ud800'",
        "x = (1,",
        "x = 'a",
        "x = " + "-" * 9000 + "1",
        "@(\0)\ndef f(): pass",
        "if x:",
        "1 \\ 2",
    ],
    ids=lambda code: ascii(code[:10]),
)
def test_invalid_code_affects_only_its_own_statement(invalid):
    before, unparsed, after = parse_statements(f"a = [\n1,\n]\n{invalid}\ndef b():\n    return ')'\n")
    assert (ast.unparse(before), unparsed.line_number, after.name) == ("a = [1]", 4, "b")
    assert after.lineno == 5 + invalid.count("\n")


@pytest.mark.parametrize("source", [b"# coding: hex", "x = 1".encode("utf-16"), b"\n\n# caf\xe9"])
def test_undecodable_script_error_names_the_file(tmp_path, source):
    (path := tmp_path / "a.py").write_bytes(source)
    with pytest.raises(SyntaxError, match=r"a\.py cannot be decoded"):
        read_code(path)


def test_thousands_of_unclosed_lines_do_not_hide_a_function():
    *_, function = parse_statements(")(\n" * 3000 + "def f(): pass")
    assert (function.name, function.lineno) == ("f", 3001)


def test_splitting_preserves_every_statement_of_a_valid_file():
    assert LEARNERS
    for path in LEARNERS:
        code = path.read_text("utf-8")
        *statements, unparsed = parse_statements(code + "\n$")
        assert isinstance(unparsed, InvalidStatement)
        expected = [ast.dump(statement, include_attributes=True) for statement in parse_statements(code)]
        assert [ast.dump(statement, include_attributes=True) for statement in statements] == expected


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_mutated_code_is_split_with_valid_line_numbers():
    """The mutated code is parsed, and never executed."""
    generator = random.Random(0)
    fragments = [*"\0\r\f\t\\()[]{}'\"#@:%!?\ud800\ufeff\u2028", "\n", "\n  ", '"""', "f'{", "\n%%time\n", "\nelse:"]
    for _ in range(400):
        text = generator.choice(LEARNERS).read_text("utf-8")
        for _ in range(generator.randint(1, 8)):
            index = generator.randrange(len(text))
            text = text[:index] + generator.choice(fragments) + text[index + generator.choice([0, 1, 30]) :]
        cell = parse_cell(text)
        for item in parse_statements(cell.code):
            line_number = item.line_number if isinstance(item, InvalidStatement) else item.lineno
            assert 1 <= line_number <= cell.text.count("\n") + 1
