"""Checking a layer: its faults are separated, shrunk and identified, with every kind of backend."""

import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from wrong_layers import apply_correct_layer, build_layer

from ringjump_lit.reference.geometry import ConvAxis
from ringjump_lit.spec import LAYER_MISTAKES, check
from ringjump_lit.spec.cases import suite
from ringjump_lit.spec.cases.generated_layers import generate_layer_cases
from ringjump_lit.spec.cases.reading import load_user_cases
from ringjump_lit.spec.cases.sizes import LayerSizes
from ringjump_lit.spec.options import LAYER_TIERS, UsageError

TIERS_AND_MISTAKES = [
    (tier, mistake)
    for tier, mistake in product(LAYER_TIERS, LAYER_MISTAKES)
    if tier == "transposed" or mistake not in ("output-padding-misplaced", "overlap-overwritten")
]
WAIVE_OPTIONS = [f"--waive={rule}" for rule in ("dilation", "ring", "jump", "batch")]
IMPORT_SOURCE = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[1] / "support")!r})
import wrong_layers
"""


@pytest.fixture
def sampled_cases(monkeypatch):
    monkeypatch.setattr(suite, "generate_layer_cases", lambda tier: generate_layer_cases(tier)[::12])


@pytest.mark.parametrize(("tier", "mistake"), TIERS_AND_MISTAKES)
def test_written_cases_detect_and_identify_each_mistake(tier, mistake, monkeypatch):
    monkeypatch.setattr(suite, "generate_layer_cases", lambda tier: [])
    report = check(build_layer(mistake), tier=tier)
    assert (report.diagnosis, report.unexplained) == ([mistake], [])


@pytest.mark.parametrize(
    "mistakes",
    [
        ("bias-lost", "dilation-ignored"),
        ("groups-interleaved", "padding-evened", "batch-channels-mixed"),
        ("channel-tail-lost", "stride-axes-swapped"),
    ],
)
def test_combined_mistakes_are_each_identified(mistakes, sampled_cases):
    report = check(build_layer(*mistakes), tier="layers")
    assert (sorted(report.diagnosis), report.unexplained) == (sorted(mistakes), [])


@pytest.mark.parametrize(
    "get_overrides",
    [
        lambda keywords: {"stride": keywords["stride"][:1] * 2},
        lambda keywords: {"dilation": keywords["dilation"][1:] * 2},
        lambda keywords: {"padding": ((0, 0), (0, 0))},
        lambda keywords: {"padding": keywords["padding"][:1] * 2},
    ],
)
def test_uncatalogued_fault_is_not_identified_as_similar_mistake(get_overrides, sampled_cases):
    def conv_layer(*arrays, **keywords):
        return apply_correct_layer(*arrays, **keywords | get_overrides(keywords))

    report = check(conv_layer, tier="layers")
    assert report.findings
    assert report.diagnosis == []


def test_unknown_faults_are_shrunk_and_reported_separately():
    def conv_layer(x, weight, bias, **keywords):
        result = apply_correct_layer(x, weight, bias, **keywords)
        if len(x) > 2 and keywords["stride"][1] > 1:
            result[-1] += 1
        if weight.shape[1] > 16:
            result[..., -1] *= 2
        return result

    batch_finding, channel_finding = check(conv_layer, tier="layers").findings
    assert batch_finding.example.case.sizes == LayerSizes(False, columns=ConvAxis(1, 1, stride=2), batch_size=3)
    conditions = batch_finding.pattern.removeprefix("only when ").split(" and ")
    assert set(conditions) == {"batch size ≥ 3", "horizontal stride ≥ 2"}
    assert channel_finding.example.case.sizes == LayerSizes(False, group_in_channels=17)
    assert channel_finding.pattern == "only when input channels per group ≥ 17"


def test_fault_triggered_by_reduction_size_is_one_finding():
    def conv_layer(x, weight, bias, **keywords):
        return apply_correct_layer(x, weight, bias, **keywords) + (weight[0].size > 64)

    (finding,) = check(conv_layer, tier="layers", waive=["ring", "batch"]).findings
    assert finding.pattern == "only when input channels per group × kernel area ≥ 65"


def test_mistakes_are_identified_after_timeout_aborts_run(sampled_cases):
    def conv_layer(x, weight, bias, **keywords):
        while len(x) > 8:
            pass
        return apply_correct_layer(x, weight, None, **keywords)

    report = check(conv_layer, tier="layers", timeout=1)
    assert (report.diagnosis, len(report.not_run) > 0) == (["bias-lost"], True)
    assert ["timed out" in finding.sentence for finding in report.unexplained] == [True]


def test_backend_error_text_is_inert_comment_in_script(sampled_cases):
    def conv_layer(*arrays, **keywords):
        raise ValueError("encoding: unheard-of\n)")

    script = check(conv_layer, tier="layers").findings[0].script
    assert "unheard-of" in script
    exec(compile(script.encode(), "script", "exec"), {"conv_layer": apply_correct_layer})


def test_mistake_in_fast_path_is_identified_with_its_condition(sampled_cases):
    def conv_layer(x, weight, bias, **keywords):
        return apply_correct_layer(x, weight, None if len(x) == 1 else bias, **keywords)

    (finding,) = check(conv_layer, tier="layers").findings
    assert (finding.mistake.id, finding.pattern) == ("bias-lost", "only when batch size = 1")


def test_modified_input_breaks_rule_untouched(sampled_cases):
    def conv_layer(x, weight, bias, **keywords):
        result = apply_correct_layer(x, weight, bias, **keywords)
        x[:] = 0
        return result

    assert check(conv_layer, tier="layers").rules["untouched"] == "broken"


def test_none_result_is_reported(sampled_cases):
    assert "returned None instead" in check(lambda *arrays, **keywords: None, tier="layers").findings[0].sentence


def test_unsupported_cases_are_counted_by_reason(sampled_cases):
    def conv_layer(x, weight, bias, **keywords):
        if keywords["groups"] > 1:
            raise NotImplementedError("groups")
        return apply_correct_layer(x, weight, bias, **keywords)

    report = check(conv_layer, tier="layers")
    grouped = [case for case in suite.Suite(suite.Options(tier="layers")).cases if case.call.groups > 1]
    assert report.ok
    assert report.as_json()["unsupported"] == {"groups": len(grouped)}
    assert (report.rules["groups"], report.rules["bias"]) == ("not shown", "kept")


@pytest.mark.parametrize("tier", ["core", "layers"])
def test_run_fails_if_every_case_is_unsupported(tier, sampled_cases):
    def conv2d(*arrays, **keywords):
        raise NotImplementedError

    report = check(conv2d, tier=tier)
    assert (report.ok, report.score) == (False, 0)
    assert "every case unsupported" in repr(report)


def test_plane_only_backend_raises_usage_error():
    with pytest.raises(UsageError, match="single planes only"):
        check("fft", tier="layers")


def run_without_package(path):
    code = f"import runpy, sys; sys.modules['ringjump_lit'] = None; runpy.run_path({str(path)!r})"
    return subprocess.run([sys.executable, "-c", code], cwd=path.parent.parent, capture_output=True, text=True)


CRASHING_SOURCE = f"""{IMPORT_SOURCE}
import os
def apply_my_layer(x, weight, bias, stride, padding, dilation, groups):
    if groups > 64 and bias is not None:
        os.abort()
    return wrong_layers.apply_correct_layer(x, weight, bias, stride, padding, dilation, groups)
"""


@pytest.mark.slow
def test_crash_is_shrunk_and_written_as_script_and_case_file(command, tmp_path):
    arguments = "mine.py", "--tier", "layers", *WAIVE_OPTIONS, "--findings", "found"
    (entry,) = command(*arguments, mine=CRASHING_SOURCE).backends
    assert (entry["not_run"], len(entry["findings"])) == (0, 1)
    assert "It crashed" in entry["findings"][0]["sentence"]
    assert entry["setting"]["versions"]["numpy"] == np.__version__
    assert entry["setting"]["threads"] >= 1
    (case,) = load_user_cases([tmp_path / "found"])
    assert case.sizes == LayerSizes(False, groups=65, bias=1)
    assert run_without_package(tmp_path / "found/mine-1.py").returncode not in (0, 1)
    (tmp_path / "mine.py").write_text(CRASHING_SOURCE.replace("os.abort()", "pass"))
    assert run_without_package(tmp_path / "found/mine-1.py").returncode == 0
    assert command("mine.py", "--findings", "found").returncode == 2


PROGRAM_SOURCE = f"""{IMPORT_SOURCE}
import json, numpy as np
for line in sys.stdin:
    call = json.loads(line)
    del call["id"]
    arrays = [(values := call.pop(name)) and np.array(values) for name in ("x", "weight", "bias")]
    if call["groups"] > 1:
        print(json.dumps(dict(unsupported="groups")), flush=True)
    else:
        result = wrong_layers.build_layer("overlap-overwritten")(*arrays, **call)
        print(json.dumps(dict(result=result.tolist(), versions=dict(mine="1.2"))), flush=True)
"""


def test_program_backend_runs_layer_tier(command, tmp_path):
    arguments = f'cmd:"{sys.executable}" program.py', "--tier", "transposed", *WAIVE_OPTIONS
    (entry,) = command(*arguments, "--findings", "found", program=PROGRAM_SOURCE).backends
    assert (entry["diagnosis"], list(entry["unsupported"])) == (["overlap-overwritten"], ["groups"])
    assert entry["setting"]["versions"]["mine"] == "1.2"
    assert "Not equal to tolerance" in run_without_package(*(tmp_path / "found").glob("*.py")).stderr


def test_cases_after_crash_limit_count_as_not_run(command):
    (entry,) = command(f'cmd:"{sys.executable}" -S -c "import os; os.abort()"', "--tier", "layers").backends
    assert (entry["passed"], entry["failed"]) == (0, 20)
    assert entry["not_run"] > 4000


def test_pytest_plugin_runs_layer_tier(pytester):
    pytester.makepyfile(mine=IMPORT_SOURCE + "conv_layer = wrong_layers.build_layer('bias-first-group')")
    options = ["--conv2d-backend=mine.py", "--conv2d-tier=layers", "--conv2d-waive=ring"]
    result = pytester.runpytest(*options, "-m", "conv2d_bias")
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*bias-first-group*", "*assert_allclose*"])
