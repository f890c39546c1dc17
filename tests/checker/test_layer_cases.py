"""The cases of the two layer tiers: their values, their file format and their export."""

import json
import subprocess

import numpy as np
import pytest
from checking import RINGJUMP
from reference import compute_layer_reference, compute_transposed_reference
from wrong_layers import apply_correct_layer

from ringjump_lit.spec import check
from ringjump_lit.spec.cases import suite
from ringjump_lit.spec.cases.generated_layers import generate_fresh_layer_cases, generate_layer_cases
from ringjump_lit.spec.cases.reading import load_user_cases, load_written_layer_cases
from ringjump_lit.spec.options import LAYER_TIERS, UsageError

WAIVE_OPTIONS = [f"--waive={rule}" for rule in ("dilation", "ring", "jump", "batch")]
CASE_FILE = """\
format: 2
cases:
  - {id: mine, tier: layers, rule: bias, why: Mine., x: [[[[0.1, 2]]]], weight: [[[[3]]]],
     bias: [1], expected: [[[[1.3, 7]]]]}
"""


def apply_float16_layer(*arrays, **keywords):
    return apply_correct_layer(*arrays, **keywords).astype(np.float16)


def run_export(directory, *arguments):
    return subprocess.run([RINGJUMP, "export", directory, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("tier", LAYER_TIERS)
def test_expected_outputs_match_independent_reference(tier):
    compute_reference = compute_transposed_reference if tier == "transposed" else compute_layer_reference
    written = [case for case in load_written_layer_cases() if case.tier == tier]
    generated = [case for case in generate_layer_cases(tier)[::20] if case.complexity < 2000]
    for case in written + generated:
        call = case.call
        assert np.array_equal(compute_reference(call.x, call.weight, call.bias, **call.keywords), case.expected), (
            case.id
        )


@pytest.mark.parametrize("tier", LAYER_TIERS)
def test_sums_are_exact_in_bfloat16_in_any_order(tier):
    most_channels = sorted(generate_layer_cases(tier), key=lambda case: -case.sizes.group_in_channels)[:30]
    written = [case for case in load_written_layer_cases() if case.tier == tier]
    for case in written + most_channels + generate_layer_cases(tier)[::10] + generate_fresh_layer_cases(tier, 50, 1):
        call = case.call
        bias = None if call.bias is None else abs(call.bias)
        assert apply_correct_layer(abs(call.x), abs(call.weight), bias, **call.keywords).max() <= 256, case.id
        assert not any((array % 1).any() for array in (call.x, call.weight))


@pytest.mark.parametrize("tier", LAYER_TIERS)
@pytest.mark.slow
def test_correct_float16_layer_passes_every_case(tier):
    report = check(apply_float16_layer, tier=tier, fresh=20)
    assert report.ok
    assert report.passed == len({case.id for case in report.passes}) > 4000


def test_generated_cases_are_deterministic_across_processes(python):
    script = """
        from ringjump_lit.spec.cases.generated_layers import generate_layer_cases
        print([(case.id, case.call.x.tolist()) for case in generate_layer_cases("layers")[::999]])
    """
    assert python(script) == str([(case.id, case.call.x.tolist()) for case in generate_layer_cases("layers")[::999]])
    first, repeated, other = ([c.sizes for c in generate_fresh_layer_cases("layers", 5, seed)] for seed in (1, 1, 2))
    assert first == repeated != other


def test_layer_checked_in_plane_tier_gets_tier_hint(tmp_path):
    assert "--tier layers" in repr(check(apply_correct_layer))
    (tmp_path / "mine.yaml").write_text(CASE_FILE)
    with pytest.raises(UsageError, match="--tier layers"):
        check(apply_correct_layer, cases=tmp_path)


def test_fractional_user_case_uses_tolerance_of_precision(tmp_path, monkeypatch):
    monkeypatch.setattr(suite, "generate_layer_cases", lambda tier: generate_layer_cases(tier)[::12])
    (tmp_path / "mine.yaml").write_text(CASE_FILE)
    assert check(apply_float16_layer, tier="layers", cases=tmp_path, precision="float16").ok
    failures = check(apply_float16_layer, tier="layers", cases=tmp_path).failures
    assert [failure.case.id for failure in failures] == ["mine"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 2", "format: 1", "only in a file that says format: 2"),
        ("tier: layers, ", "", "'tier' is a required"),
        ("0.1, 2", "0.1, two", "field x, block 1, plane 1, row 1, column 2: is 'two'"),
        ("[[[[3]]]]", "[[3]]", "field weight"),
        ("[[[[3]]]]", "[[[[3], [1, 2]]]]", "field weight: has lists of unequal lengths"),
        ("[[[[3]]]]", "[[[[3], [1]]]]", "field weight: is 2×1, larger"),
        ("bias: [1]", "bias: [1, 2]", "field bias: has shape"),
        ("bias: [1]", "groups: 2", "field groups: is 2"),
        ("bias: [1]", "stride: 2", r"field expected: has shape \(1, 1, 1, 2\)"),
        ("bias: [1]", "output_padding: 1", "field output_padding: belongs to"),
        ("id: mine", "id: layers/gaps", "field id: is already used"),
    ],
)
def test_malformed_layer_case_raises_usage_error(tmp_path, old, new, message):
    (tmp_path / "mine.yaml").write_text(CASE_FILE.replace(old, new))
    with pytest.raises(UsageError, match=rf"mine\.yaml.*{message}"):
        load_user_cases([tmp_path])


def test_exported_json_contains_arguments_and_expected_outputs(tmp_path):
    assert run_export(tmp_path / "out", "--tier", "transposed", "--json-only", *WAIVE_OPTIONS).returncode == 0
    cases = json.loads((tmp_path / "out/cases.json").read_text())["cases"]
    assert len(cases) > 100
    for case in cases:
        arrays = [None if case[name] is None else np.array(case[name]) for name in ("x", "weight", "bias")]
        parameters = [case[name] for name in ("stride", "padding", "dilation", "groups", "output_padding")]
        assert apply_correct_layer(*arrays, *parameters).tolist() == case["expected"]
    assert "is not an empty directory" in run_export(tmp_path / "out", "--json-only").stderr


@pytest.mark.needs("onnx")
@pytest.mark.parametrize(("tier", "options"), [("layers", WAIVE_OPTIONS), ("extended", ["--waive", "jump"])])
def test_exported_models_conform_to_onnx_semantics(tmp_path, tier, options):
    import onnx

    assert run_export(tmp_path, "--tier", tier, *options).returncode == 0
    directories = sorted((tmp_path / "onnx").iterdir())
    assert len(directories) > 50
    for directory in directories[::5]:
        onnx.checker.check_model(model := onnx.load(directory / "model.onnx"), full_check=True)
        tensors = [onnx.load_tensor(directory / f"test_data_set_0/{name}_0.pb") for name in ("input", "output")]
        x, y, weight, *bias = map(onnx.numpy_helper.to_array, [*tensors, *model.graph.initializer])
        node = {a.name: onnx.helper.get_attribute_value(a) for a in model.graph.node[0].attribute}
        parameters = (node["strides"], np.reshape(node["pads"], (2, 2)).T, node["dilations"], node["group"])
        tolerances = json.loads((directory / "data.json").read_text())
        np.testing.assert_allclose(apply_correct_layer(x, weight, next(iter(bias), None), *parameters), y, **tolerances)
