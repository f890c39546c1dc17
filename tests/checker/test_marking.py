"""Marking a class, as course sites export one."""

import csv
import io
import json
import re
import warnings
import zipfile
from pathlib import Path

import pytest
from checking import CORRECT_SOURCE, build_function_source, build_mistake_source

from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.checking import check_backend
from ringjump_lit.spec.grading import submission as submission_module
from ringjump_lit.spec.grading.roster import Roster
from ringjump_lit.spec.grading.selection import SubmissionError, select_file
from ringjump_lit.spec.options import Options

LEARNERS = Path(__file__).parents[1] / "learners"


def read_learner(name):
    return (LEARNERS / f"{name}.py").read_text("utf-8")


def build_compressed_archive(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return file.getvalue()


def write_files(directory, files):
    for name, contents in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)


def read_marks(directory):
    with open(directory / "marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row.pop("student"): row for row in csv.DictReader(file)}


CLASS_FILES = {
    "lists.py": read_learner("while_cursor"),
    "arrays.py": read_learner("shift_and_add_arrays"),
    "numpy.py": read_learner("flipud_fliplr_raw"),
    "two.py": read_learner("flipped_and_edge_padded"),
    "=1+1.py": CORRECT_SOURCE,
    "José 007/src/main.py": "from helper import plain\nopen('results.txt', 'w')\n"
    "def conv2d(*call): return plain(*call) if open('own.txt').read() else None",
    "José 007/src/helper.py": read_learner("while_cursor").replace("def conv2d", "def plain"),
    "José 007/src/own.txt": "data",
    "zipped.zip": build_compressed_archive(
        {"work\\hw.py": read_learner("range_without_plus_one"), "__MACOSX/._hw.py": ""}
    ),
    "empty/essay.pdf": "",
    "conv.py.txt": CORRECT_SOURCE,
    "results.txt": "the marker's",
}


@pytest.mark.parametrize("export_name", ["class", "class.zip"])
def test_class_export_gets_marks_and_feedback_pages(command, tmp_path, export_name):
    write_files(tmp_path / "class", CLASS_FILES)
    write_files(
        tmp_path, {"class.zip": build_compressed_archive({f"export/{n}": text for n, text in CLASS_FILES.items()})}
    )
    result = command(export_name, "--marks", "marks.csv", "--feedback", "pages", "--waive", "rounding")
    marks = read_marks(tmp_path)
    assert {name: (row["score"], row["mistakes"]) for name, row in marks.items()} == {
        "lists": ("100", ""),
        "arrays": ("100", ""),
        "numpy": ("88", "kernel-flipped"),
        "two": ("75", "kernel-flipped ring-repeats-edge"),
        "'=1+1": ("100", ""),
        "José 007": ("100", ""),
        "zipped": ("88", "exact-fit-dropped"),
        "empty": ("", ""),
        "conv.py.txt": ("", ""),
    }
    assert [name for name, row in marks.items() if "It calls" in row["note"]] == ["'=1+1"]
    assert "no .py or .ipynb" in marks["empty"]["note"]
    assert result.returncode == 1 and re.search(r"Not marked: .*conv\.py\.txt", result.stdout)
    assert (tmp_path / "class" / "results.txt").read_text() == "the marker's"
    assert not (tmp_path / "class" / "José 007" / "src" / "results.txt").exists()
    assert len(list((tmp_path / "pages").iterdir())) == 8
    page = (tmp_path / "pages" / "two.html").read_text("utf-8")
    assert "rotated by 180°" in page and "repeats the image" in page
    assert not re.search(r'(href|src)="(?!data:)', page) and str(tmp_path) not in page


def test_unmarked_work_fails_a_run_and_shared_files_do_not(command, tmp_path):
    shared = {"_given.py": CORRECT_SOURCE, "README.md": "", "a.py": "from _given import conv2d"}
    write_files(tmp_path / "class", shared)
    assert command("class").returncode == 0
    write_files(tmp_path / "class", {"b.docx": ""})
    assert command("class").returncode == 1


def test_function_option_applies_to_every_submission(command, tmp_path):
    source = read_learner("while_cursor").replace("def conv2d", "def slide") + build_mistake_source("clipped")
    write_files(tmp_path / "class", {"a.py": source, "b/x.py": source, "b/y.py": build_mistake_source("clipped")})
    assert command("class", "--function", "slide").returncode == 0


def test_archive_members_stay_inside_the_working_copy(command, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "outside.py"
    write_files(
        tmp_path / "class",
        {
            "climbs.zip": build_compressed_archive(
                {f"../../../..{outside}": CORRECT_SOURCE, str(outside): CORRECT_SOURCE}
            )
        },
    )
    assert command("class").backends[0]["score"] == 100 and not outside.exists()


def test_student_text_is_escaped_on_feedback_page(command, tmp_path):
    write_files(tmp_path / "class", {"<b>.py": build_function_source("raise ValueError('<script>')")})
    command("class", "--feedback", "pages")
    page = (tmp_path / "pages" / "_b_.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page and "conv2d: &lt;b&gt;" in page


def test_existing_pages_are_replaced_only_with_overwrite_files(command, tmp_path):
    write_files(tmp_path, {"a.py": CORRECT_SOURCE, "pages/a.html": "with the marker's remarks"})
    result = command("a.py", "--feedback", "pages")
    assert result.returncode == 2 and "--overwrite" in result.stderr
    assert (tmp_path / "pages" / "a.html").read_text() == "with the marker's remarks"
    assert command("a.py", "--feedback", "pages", "--overwrite").returncode == 0


def test_output_paths_are_excluded_from_roster(command):
    for _ in range(2):
        result = command(".", "--feedback", "pages", "--overwrite", "--marks", "marks.csv", a=CORRECT_SOURCE)
        assert (result.returncode, len(result.backends)) == (0, 1)


def test_single_project_directory_is_one_submission(command, tmp_path):
    helper = read_learner("while_cursor").replace("def conv2d", "def plain")
    main = "from utils import plain\ndef conv2d(*call): return plain(*call)"
    write_files(tmp_path / "eve", {"main.py": main, "utils.py": helper, "essay.pdf": ""})
    assert command("eve", "--marks", "marks.csv").returncode == 0
    assert list(read_marks(tmp_path)) == ["eve"]


def test_only_function_is_selected_regardless_of_name(command):
    source = (
        "from ringjump_lit.sweep import textbook_conv2d\n"
        "def faltung(bild, muster, schritt, rand):\n"
        "    return textbook_conv2d(bild, muster, schritt, rand)"
    )
    assert command("bob.py", bob=source).returncode == 0


LOOP_SOURCE = read_learner("while_cursor")
FLIPPED_SOURCE = read_learner("fft_product")


def rename_function(name):
    return LOOP_SOURCE.replace("def conv2d", f"def {name}")


def build_archive(members, corrupt_marker=None):
    """Return an uncompressed archive of (name, contents) pairs. The member with `corrupt_marker` gets a bad CRC."""
    output = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(output, "w") as archive:
        for name, contents in members:
            archive.writestr(name, contents)
    return output.getvalue().replace(corrupt_marker, corrupt_marker.lower()) if corrupt_marker else output.getvalue()


def load_roster(tmp_path, names):
    """Return the roster of an archive with these member names, or with these names and contents."""
    members = names.items() if isinstance(names, dict) else [(name, LOOP_SOURCE) for name in names]
    (tmp_path / "class.zip").write_bytes(build_archive(members))
    return Roster([str(tmp_path / "class.zip")])


def check_submission(submission, **settings):
    options = Options(**settings)
    return submission.annotate_report(check_backend(submission.create_backend(options), Suite(options)))


@pytest.mark.parametrize(
    ("members", "expected_students"),
    [
        ({f"hw/{name}.py": rename_function("solution") for name in "abc"}, ["a", "b", "c"]),
        ({f"export/hw/{name}.py": rename_function("apply_filter") for name in "abc"}, ["a", "b", "c"]),
        ({"hw/a.py": LOOP_SOURCE, "hw/b.py": "", "README.md": "", "tests/test_conv.py": ""}, ["a", "b"]),
        ({"a.py": "import utils", "b.py": "import utils", "utils.py": LOOP_SOURCE}, ["a", "b", "utils"]),
        (["ann/conv.py", "bob/", "cy/.git/HEAD"], ["ann", "bob", "cy"]),
        (["test-1-ann/conv.py", "test-1-bob/conv.py"], ["test-1-ann", "test-1-bob"]),
        (["ann.py", "ann.ipynb", "ann.pdf", "bob.py"], ["ann", "bob"]),
        (["ann/conv.py", "ann/report.pdf"], ["ann"]),
        (["ann/conv.py", "ann/tests/reference.py", "ann/data/1.png"], ["ann"]),
        (["src/conv.py", "tests/reference.py", "setup.py"], ["class"]),
        ({"main.py": "import conv", "conv.py": "from . import utils", "utils.py": ""}, ["class"]),
        (["ann_101_9001_conv.py", "ann_101_9002_a.png", "bob_LATE_102_9003_a.pdf"], ["ann_101", "bob_102"]),
        (["cs_231_2026_ann.py", "cs_231_2026_bob.py"], ["cs_231_2026_ann", "cs_231_2026_bob"]),
        (["A B_7_assignsubmission_file/a.py", "A B_7_assignsubmission_onlinetext/a.html"], ["A B_7"]),
        (["A_7_assignsubmission_file_a.py", "A_7_assignsubmission_file_b.py", "b.py"], ["A_7", "b"]),
    ],
)
def test_each_student_has_one_submission(tmp_path, members, expected_students):
    assert [submission.student for submission in load_roster(tmp_path, members).submissions] == expected_students


def test_a_top_level_reference_file_is_not_a_student(tmp_path):
    roster = load_roster(tmp_path, ["a.py", "b.py", "reference.py"])
    assert [submission.student for submission in roster.submissions] == ["a", "b"]
    assert [(Path(item.name).name, item.may_be_work) for item in roster.not_marked] == [("reference.py", True)]


@pytest.mark.parametrize(
    ("files", "pattern", "expected"),
    [
        ({"conv.py": rename_function("convolve"), "tests/reference.py": LOOP_SOURCE}, None, "conv.py"),
        ({"hw.py": rename_function("solution"), "conv_ref.py": LOOP_SOURCE, "test_hw.py": LOOP_SOURCE}, None, "hw.py"),
        ({"conv.py": FLIPPED_SOURCE, "tests/conv.py": LOOP_SOURCE}, "conv.py", "conv.py"),
        ({"src/Conv.py": FLIPPED_SOURCE, "old.py": LOOP_SOURCE}, "conv.py", "src/Conv.py"),
        ({"src/a.py": FLIPPED_SOURCE, "a.py": LOOP_SOURCE}, "src/*.py", "src/a.py"),
        ({"main.py": "import a\ndef convolve_rgb(image, kernel): ...", "a.py": LOOP_SOURCE}, None, "a.py"),
        ({"main.py": "from a import f as conv2d", "a.py": "def f(*call): ...", "__init__.py": ""}, None, "main.py"),
        ({"a.py": LOOP_SOURCE, "b.py": "def gaussian_kernel(size, sigma): ..."}, None, "a.py"),
        ({"a.py": LOOP_SOURCE, "env/lib/site-packages/b.py": FLIPPED_SOURCE}, None, "a.py"),
    ],
)
def test_convolution_file_is_selected(tmp_path, files, pattern, expected):
    (submission, _) = load_roster(tmp_path, {f"ann/{n}": text for n, text in files.items()} | {"bob/": ""}).submissions
    assert select_file(submission.entries, pattern)[0].label == expected


@pytest.mark.parametrize(
    ("members", "pattern", "expected_message"),
    [
        (
            [("conv.py", rename_function("convolve")), ("solution.py", LOOP_SOURCE)],
            None,
            "solution.py, conv.py; select",
        ),
        ([("hw.ipynb", "{truncated"), ("given.py", LOOP_SOURCE)], None, "given.py, hw.ipynb; select"),
        ([("tests/reference.py", LOOP_SOURCE)], None, "never marked"),
        ([("a.py", FLIPPED_SOURCE), ("tests/reference.py", LOOP_SOURCE)], "reference.py", "never marked"),
        ([("a.py", LOOP_SOURCE)], "conv.py", "conv.py matches none of a.py"),
        ([("a.py", LOOP_SOURCE), ("a.py", FLIPPED_SOURCE)], None, "two different files named a.py"),
    ],
)
def test_ambiguous_file_selection_raises_error(tmp_path, members, pattern, expected_message):
    write_files(
        tmp_path, {"class.zip": build_archive([*((f"ann/{name}", text) for name, text in members), ("bob/", "")])}
    )
    submission, _ = Roster([str(tmp_path / "class.zip")]).submissions
    with pytest.raises(SubmissionError, match=expected_message):
        select_file(submission.entries, pattern)


@pytest.mark.slow
def test_corrupt_archive_member_affects_only_its_submission(command, tmp_path):
    long_name = "n" * 300
    members = [
        ("twin.py", LOOP_SOURCE),
        ("twin.py", FLIPPED_SOURCE),
        ("crc.py", LOOP_SOURCE + "# CORRUPT"),
        (f"{long_name}.py", LOOP_SOURCE),
    ]
    members += [
        ("data/conv.py", LOOP_SOURCE),
        ("data/photo.png", "CORRUPT"),
        ("cut.zip", build_compressed_archive({"a.py": LOOP_SOURCE})[:30]),
    ]
    write_files(tmp_path, {"class.zip": build_archive(members, corrupt_marker=b"CORRUPT")})
    result = command("class.zip", "--marks", "marks.csv", "--feedback", "pages")
    marks = read_marks(tmp_path)
    assert {Path(name).name: row["score"] for name, row in marks.items()} == {
        **{"twin.py": "100", "twin.py (2)": "89", long_name: "100"},
        **{"crc": "", "cut": "", "data": "100"},
    }
    assert "crc.py cannot be read: Bad CRC" in marks["crc"]["note"] and "cut.zip cannot" in marks["cut"]["note"]
    assert "photo.png cannot be read" in marks["data"]["note"]
    assert result.returncode == 1 and len(list((tmp_path / "pages").iterdir())) == 6


def test_every_output_names_the_file_and_the_function(command, tmp_path):
    source = FLIPPED_SOURCE.replace("def conv2d", "def convolve")
    files = {
        "ann/src/conv.py": source,
        "ann/draft.py": LOOP_SOURCE,
        "ann/tests/conv.py": LOOP_SOURCE,
        "bob.py": "x = 1",
    }
    write_files(tmp_path / "class", files)
    result = command("class", "--file", "conv.py", "--marks", "marks.csv", "--feedback", "pages")
    assert result.returncode == 1
    assert (tmp_path / "marks.csv").read_text("utf-8-sig").startswith("student,score,mistakes,note,file,function\n")
    ann, bob = read_marks(tmp_path).values()
    assert (ann["score"], ann["file"], ann["function"]) == ("89", "src/conv.py", "convolve")
    assert (bob["score"], bob["file"], bob["function"]) == ("", "bob.py", "")
    assert bob["note"].startswith("No score.") and "defines no function" in bob["note"]
    assert [(data["student"], data["score"], data["file"], data["function"]) for data in result.backends] == [
        ("ann", 89, "src/conv.py", "convolve"),
        ("bob", None, "bob.py", None),
    ]
    assert "defines no function" in result.backends[1]["no_score_reason"]
    assert re.search(r"ann +89 .* src/conv.py:convolve", result.stdout) and re.search("bob.py +none", result.stdout)
    ann_page, bob_page = ((tmp_path / "pages" / f"{name}.html").read_text("utf-8") for name in ("ann", "bob"))
    assert "<code>src/conv.py</code>" in ann_page and "<code>convolve</code>" in ann_page
    assert "No score" in bob_page and "defines no function" in bob_page and "of 100" not in bob_page


@pytest.mark.parametrize("module", ["tests.reference", "ringjump_lit"])
def test_own_function_takes_precedence_over_imported_reference(tmp_path, module):
    source = FLIPPED_SOURCE.replace("def conv2d", "def convolve") + f"from {module} import conv2d"
    roster = load_roster(tmp_path, {"conv.py": source, "tests/reference.py": LOOP_SOURCE, "tests/__init__.py": ""})
    report = check_submission(roster.submissions[0])
    assert (report.function, report.diagnosis, report.skipped_statements) == ("convolve", ["kernel-flipped"], [])


def test_canvas_files_get_their_original_names(tmp_path):
    cell = {"cell_type": "code", "source": "from utils import slide\ndef conv2d(*call): return slide(*call)"}
    members = {"ann_101_9001_hw-1.ipynb": json.dumps({"cells": [cell]}), "bob_102_9003_conv.py": ""}
    roster = load_roster(tmp_path, members | {"ann_101_9002_utils-2.py": rename_function("slide")})
    report = check_submission(roster.submissions[0])
    assert (report.score, report.file) == (100, "ann_101_9001_hw-1.ipynb")


def test_many_data_files_do_not_lower_score(tmp_path):
    source = "import os\nassert len(os.listdir('data')) == 1100\n" + LOOP_SOURCE
    write_files(tmp_path / "class/ann", {"conv.py": source} | {f"data/{index}.txt": "" for index in range(1100)})
    report = check_submission(Roster([str(tmp_path / "class")]).submissions[0])
    assert (report.score, report.skipped_statements, report.copy_warning) == (100, [], None)


@pytest.mark.parametrize(
    ("path_expression", "expected_score"), [("'z/weights.bin'", 100), ("'z/weights' + '.bin'", None)]
)
def test_data_limits_never_lower_a_score(tmp_path, monkeypatch, path_expression, expected_score):
    monkeypatch.setattr(submission_module, "MAX_DATA_FILE_COUNT", 2)
    monkeypatch.setattr(submission_module, "MAX_DATA_BYTES", 10)
    source = f"from z.utils import slide\ndef conv2d(*call):\n open({path_expression}).close()\n return slide(*call)"
    files = {"conv.py": source, "z/utils.py": rename_function("slide"), "z/weights.bin": "12345", "big.bin": "1" * 11}
    files |= {f"{index}.txt": "" for index in range(3)}
    report = check_submission(load_roster(tmp_path, {f"ann/{n}": text for n, text in files.items()}).submissions[0])
    assert report.score == expected_score and "beyond the limit for data" in report.copy_warning
