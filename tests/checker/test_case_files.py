"""Users' case files load in YAML or JSON, and a malformed one raises an error that names the cause."""

import json
import math

import numpy as np
import pytest
from reference import assert_same_bits

from ringjump_lit import conv2d
from ringjump_lit.spec import check
from ringjump_lit.spec.cases.reading import load_user_cases
from ringjump_lit.spec.options import UsageError

YAML_CASE = """\
- id: mine/one
  rule: jump
  why: Mine.
  image: [[1e-4, 2, 010]]
  kernel: [[1]]
  stride: 2
  expected: [[0.0001, 10]]
"""


@pytest.mark.parametrize(
    "contents",
    [
        YAML_CASE.encode(),
        YAML_CASE.replace("\n", "\r\n").encode("utf-8-sig"),
        YAML_CASE.encode("utf-16"),
        f"format: 1\ncases:\n{YAML_CASE}".encode(),
    ],
)
def test_user_case_runs_in_any_encoding_and_format(tmp_path, contents):
    (tmp_path / "mine.yml").write_bytes(contents)
    assert "mine/one" in [case.id for case in check(conv2d, cases=[tmp_path]).passes]
    assert load_user_cases([tmp_path])[0].call.image == [[0.0001, 2, 10]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2, 010", "two, 10", "case mine/one, field image, row 1, column 2: is 'two'"),
        ("2, 010", "1:30, 10", "field image, row 1, column 2: is '1:30'"),
        ("2, 010", "yes, 10", "field image, row 1, column 2: is True"),
        ("010]]", "10], [1]]", "case mine/one, field image: row 2 has 1 numbers"),
        ("[[1]]", "[]", "field kernel: is empty"),
        ("stride: 2", "padding: [1, 2, 3]", r"field padding: is \[1, 2, 3\]; give one integer or a pair"),
        ("[[1]]", "[[1], [1]]", "field kernel: is 2×1, larger than"),
        ("stride: 2", "stride: 0", "case mine/one, field stride: is 0"),
        ("stride: 2", "strides: 2", "case mine/one: .*'strides'"),
        ("stride: 2", "stride: 2\n  stride: 1", "line 7: .*duplicate field 'stride'"),
        ("stride: 2", "stride: 2\n  dtype: uint8", "field dtype: uint8 cannot represent"),
        ("stride: 2", "stride: 1", r"field expected: has shape \(1, 2\)"),
        ("rule: jump", "rule: leap", "field rule: is 'leap'"),
        ("  kernel: [[1]]\n", "", "case mine/one: 'kernel' is a required"),
        ("id: mine/one\n  ", "", "case number 1: 'id' is a required"),
        ("mine/one", "jump/gaps", "field id: is already used"),
        ("why: Mine.", "why: [", r"line \d: not valid YAML"),
        ("- id", "format: 3\ncases:\n- id", "field format: is 3"),
        ("2, 010", '!!float "", 10', "field image, row 1, column 2: is ''"),
        ("2, 010", '!!bool "", 10', "not valid YAML"),
        ("why: Mine.", "\n  ".join(f"k{n}: 1" for n in range(200)), "field 'k98' exceeds the limit of 100"),
        ("[[1]]", "[" * 99 + "]" * 99, "nested more than 20 levels deep"),
        (YAML_CASE, "", "give a list of one or more cases"),
        (YAML_CASE, "&a [*a, *a]", "more than 1,000,000 values"),
    ],
    ids=lambda text: text[:30],
)
def test_malformed_yaml_error_names_file_case_and_field(tmp_path, old, new, message):
    path = tmp_path / "mine.yaml"
    path.write_text(YAML_CASE.replace(old, new))
    with pytest.raises(UsageError, match=rf"mine\.yaml.*{message}"):
        load_user_cases([path])


JSON_CASE = {
    "id": "mine/json",
    "tier": "strict",
    "rule": "non-finite",
    "why": "Astral 🙂, control \x7f and next line \x85.",
    "image": [[math.nan, math.inf, -math.inf, 1e-4]],
    "kernel": [[2]],
    "expected": [[math.nan, math.inf, -math.inf, 2e-4]],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("options", [{}, {"indent": "\t"}, {"separators": (",", ":")}, {"ensure_ascii": False}])
def test_json_dump_output_is_read_unchanged(tmp_path, options, encoding):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps({"format": 1, "cases": [JSON_CASE, JSON_CASE | {"id": 7}]}, **options), encoding)
    case, numbered_case = load_user_cases([path])
    assert (case.why, numbered_case.id) == (JSON_CASE["why"], "7")
    assert_same_bits(np.array(case.call.image), JSON_CASE["image"])
    assert_same_bits(np.array(case.expected), JSON_CASE["expected"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"kernel"', '"image"', "duplicate field 'image'"),
        ("\\ude42", "", "'why' contains an unpaired UTF-16 surrogate"),
        ("[[2]]", "[[2],]", "not valid JSON: Illegal trailing comma.*line 1"),
        ("[[2]]", "[" * 99 + "]" * 99, "nested more than 20 levels deep"),
        ("[[2]]", "[" * 10**6, "nested more than 20 levels deep"),
        ("[[2]]", str([[2] * 10**6]), "more than 1,000,000 values"),
    ],
    ids=lambda text: text[:30],
)
def test_malformed_json_is_rejected_with_the_cause(tmp_path, old, new, message):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps([JSON_CASE]).replace(old, new))
    with pytest.raises(UsageError, match=rf"mine\.json.*{message}"):
        load_user_cases([path])


@pytest.mark.parametrize("case_id", ["no", "2027-01-03", "007"])
def test_id_is_always_parsed_as_a_string(tmp_path, case_id):
    (tmp_path / "mine.yaml").write_text(YAML_CASE.replace("mine/one", case_id))
    assert load_user_cases([tmp_path])[0].id == case_id


def test_dtype_field_applies_to_image_and_kernel(tmp_path):
    (tmp_path / "mine.yaml").write_text(YAML_CASE.replace("1e-4", "1").replace("0.0001", "1") + "  dtype: uint8")
    dtypes = set()

    def record_dtypes(image, kernel, stride, padding):
        dtypes.add((image.dtype.name, kernel.dtype.name))
        return conv2d(image, kernel, stride, padding)

    check(record_dtypes, arrays=True)
    assert dtypes == {("float64", "float64"), ("uint8", "float64")}
    check(record_dtypes, arrays=True, cases=[tmp_path])
    assert ("uint8", "uint8") in dtypes
