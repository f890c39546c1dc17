"""Every chapter's solution is accepted, and incorrect answers get their hints."""

import ast
import json
import re
import sys
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pytest

from ringjump_lit.exercises import quiz
from ringjump_lit.spec import check

CHAPTERS = sorted((Path(__file__).parents[2] / "nbs").glob("[0-9]*.ipynb"))


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_solution_is_accepted_and_placeholder_is_rejected(chapter):
    cells = ["".join(cell["source"]) for cell in json.loads(chapter.read_text("utf-8"))["cells"]]
    exercises = [(before, cell) for before, cell in pairwise(cells) if "<summary>Solution" in cell]
    assert exercises
    for placeholder, solution in exercises:
        solution_code = re.search("```python\n(.*)\n```", solution, re.S)[1]
        for source, is_correct in [(placeholder, False), (solution_code, True)]:
            *statements, last = source.splitlines()
            namespace = {"quiz": quiz, "check": check}
            exec("\n".join(statements), namespace)
            assert bool(eval(last, namespace)) == is_correct


@pytest.mark.parametrize(
    ("exercise", "answer", "hint"),
    [
        ("padded size", (30, 42), "two sides"),
        ("count the stops", 3, "first window"),
        ("count the stops", "3", "must be a number, not a string"),
        ("by hand", [1000, 200, 30, 4], "must be a list of rows of numbers, not a list of numbers"),
        ("by hand", [[1000, 200], 30], "not a mixed list"),
        ("pick the engine", None, "must be a string in quotes, not a NoneType"),
        ("strip the ring", lambda rows, p: [[x for x in r if x] for r in rows if any(r)], "zeros of its own"),
        ("strip the ring", lambda rows, p: [[1, 2, 3], [4, 5, 6]], "instead of"),
        ("by hand", np.array([[1, 20], [300, 4000]]), "flipped kernel"),
        ("shift right", [[0, 0, 0], [0, 0, 1], [0, 0, 0]], "moves the image left"),
        ("shift right", 1, "must be three rows"),
        ("strip the ring", lambda rows, p: [row[p:-p] for row in rows[p:-p]], "What is -0"),
    ],
)
def test_incorrect_answer_gets_its_hint(exercise, answer, hint):
    assert hint in repr(quiz(exercise, answer))


@pytest.mark.parametrize(
    ("exercise", "parts"),
    [
        ("same map", [[14, 13, 12]]),
        ("same map", [{12, 13, 14}]),
        ("same map", [range(12, 15)]),
        ("padded size", [32, 44]),
        ("dark corner", [sum([100 / 25] * 9) * (0.1 + 0.2) / 0.3]),
        ("keep the size", [np.int64(3)]),
        ("name the mistake", ["Kernel transposed"]),
        ("strip the ring", [lambda x, p: np.array(x)[p : len(x) - p, p : len(x[0]) - p]]),
    ],
)
def test_equivalent_answer_forms_are_accepted(exercise, parts):
    assert quiz(exercise, *parts)


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (lambda x, p: x[p : len(x) - p, p : len(x[0]) - p], "TypeError: list indices must be integers or slices"),
        (lambda x, p: x[p : x.shape[0] - p, p : x.shape[1] - p], "AttributeError: 'list' object has no attribute"),
        (lambda x, p: sys.exit(3), "SystemExit: 3"),
    ],
)
def test_function_that_raises_on_lists_is_rejected_with_its_error(function, error):
    result = quiz("strip the ring", function)
    assert not result and error in repr(result)


NONTERMINATING_BODIES = {
    "loop": "while padding > 0:\n  rows = padded[1:-1]",
    "one-line loop": "while True: pass",
    "growing list": "for row in padded:\n  padded.append(row)",
    "bare except": "while True:\n  try:\n   while True: pass\n  except: pass",
    "return in finally": "try:\n  while True: pass\n finally:\n  return padded",
    "generator": "while True:\n  yield padded[0]",
    "recursion": "f = lambda n: n and f(n - 1) + f(n - 1); f(99)",
    "import in a loop": "while True:\n  import json",
}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("body", NONTERMINATING_BODIES.values(), ids=NONTERMINATING_BODIES)
def test_nonterminating_function_hits_step_limit(body):
    namespace = {}
    exec(f"def remove_padding(padded, padding):\n {body}", namespace)
    result = quiz("strip the ring", namespace["remove_padding"])
    assert not result and "infinite loop" in repr(result)
    assert quiz("keep the size", 3)
    assert "ringjump_lit.exercises.step_limit" not in map(sys.monitoring.get_tool, range(6))


def test_infinite_iterator_hits_step_limit():
    assert "infinite loop" in repr(quiz("same map", count(12)))


def test_step_limit_excludes_imports_in_the_answer_but_applies_in_an_imported_module(python, tmp_path):
    (tmp_path / "slow_module.py").write_text("for _ in range(200_000):\n    pass")
    (tmp_path / "answers.py").write_text(
        "from ringjump_lit.exercises import quiz\n"
        "def remove_padding(x, p):\n"
        "    import slow_module\n"
        "    return [row[p : len(row) - p] for row in x[p : len(x) - p]]\n"
        "def loop_forever(x, p):\n"
        "    while True: pass\n"
        "print([bool(quiz('strip the ring', function)) for function in (remove_padding, loop_forever)])"
    )
    assert python("import answers") == "[True, False]"


def run_chapter(number, *replacements):
    """Run a chapter's code after `replacements`, and return the value of each cell that ends in an expression."""
    (chapter,) = (path for path in CHAPTERS if path.name.startswith(f"0{number}_"))
    cells = json.loads(chapter.read_text("utf-8"))["cells"]
    sources, namespace, values = (["".join(c["source"]) for c in cells if c["cell_type"] == "code"], {}, [])
    for old, new in replacements:
        assert any(old in source for source in sources)
        sources = [source.replace(old, new) for source in sources]
    for source in sources:
        *statements, last = ast.parse(source).body
        exec(ast.unparse(statements if isinstance(last, ast.Expr) else [*statements, last]), namespace)
        if isinstance(last, ast.Expr):
            values.append(eval(ast.unparse(last), namespace))
    return values


def test_chapters_run_with_suggested_edits():
    assert run_chapter(5)[0].diagnosis == ["exact-fit-dropped"]
    assert run_chapter(5, (" - k, stride)", " - k + 1, stride)"))[0].ok
    figures = run_chapter(4, ("kernel_size = 31", "kernel_size = 5"), ("stride = 1", "stride = 16"))
    assert "padding 2" in repr(figures[0]) and "stride 16" in repr(figures[-2])


@pytest.mark.needs("scipy", "jax")
def test_libraries_listed_in_chapter_3_flip_the_kernel():
    import jax.scipy.signal
    import scipy.ndimage
    import scipy.signal

    impulse, kernel = np.pad([[1.0]], 1), np.arange(9.0).reshape(3, 3)
    for convolve in (scipy.signal.convolve2d, jax.scipy.signal.convolve2d):
        assert np.array_equal(convolve(impulse, kernel, "same"), kernel)
    assert np.array_equal(scipy.ndimage.convolve(impulse, kernel, mode="constant"), kernel)
