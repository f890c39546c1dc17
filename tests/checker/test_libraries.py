"""Each adapter forwards every parameter to its library. The tests do not require a library to be free of bugs."""

import os
import subprocess
import sys

import pytest

from ringjump_lit.spec import check
from ringjump_lit.spec.backends import names
from ringjump_lit.spec.backends.conventions import Convention
from ringjump_lit.spec.backends.libraries import LIBRARIES
from ringjump_lit.spec.backends.reproducer_script import format_reproducer_script
from ringjump_lit.spec.cases.reading import load_written_cases, load_written_layer_cases
from ringjump_lit.spec.compare import find_mismatches

# Together these cases vary every parameter, and avoid the bugs in docs/libraries.md.
CASE_IDS = [
    *(f"layers/{name}" for name in ("unequal-strides", "unequal-dilations", "rows-only")),
    *(f"layers/{name}" for name in ("bias-of-later-groups", "four-different-sides")),
    *(f"transposed/{name}" for name in ("unequal-strides", "unequal-dilations", "depthwise")),
    *(f"transposed/{name}" for name in ("output-padding-down-only", "four-different-sides")),
    *(f"transposed/{name}" for name in ("even-crop", "more-filters-than-channels", "bias-once")),
]


def list_library_params(has_layers=None):
    return [
        pytest.param(name, marks=pytest.mark.needs(*library.required_modules))
        for name, library in LIBRARIES.items()
        if has_layers in (None, library.has_layers)
    ]


@pytest.mark.parametrize("name", list_library_params(has_layers=True))
def test_adapter_forwards_every_parameter(name):
    cases, layer = {case.id: case for case in load_written_layer_cases()}, LIBRARIES[name].load_adapter()
    # On AVX2, OpenVINO returns uninitialised memory for a 1×1 kernel with this padding.
    substitutes = {"layers/four-different-sides": "layers/same-at-stride-two"} if name == "openvino" else {}
    for case in (cases[substitutes.get(case_id, case_id)] for case_id in CASE_IDS):
        if name.startswith("torch") and case.id.endswith("four-different-sides"):
            with pytest.raises(NotImplementedError, match="asymmetric padding"):
                layer(case.call.x, case.call.weight, case.call.bias, **case.call.keywords)
        else:
            output = layer(case.call.x, case.call.weight, case.call.bias, **case.call.keywords)
            assert output.shape == case.expected.shape, case.id
            assert not find_mismatches(output, case.expected, 0.25).any(), case.id


@pytest.mark.parametrize("name", list_library_params(has_layers=False))
def test_plane_adapter_reports_strides_as_unsupported(name):
    report = check(name, tier="extended")
    assert report.ok
    assert {"strides"} < set(report.unsupported)
    assert any(case.call.padding == "same" for case in report.passes)


@pytest.mark.parametrize("name", list_library_params())
def test_adapter_reproducer_runs_without_this_package(name, tmp_path):
    plane = next(case for case in load_written_cases() if case.id.startswith("same/") and case.call.stride == 1)
    cases = [plane, load_written_layer_cases()[0]] if LIBRARIES[name].has_layers else [plane]
    scripts = [format_reproducer_script(case, 0.25, name, Convention(), ["a note"]) for case in cases]
    failing_script = scripts[0].replace("\nresult =", "\nexpected += 1\nresult =")
    guard = "import sys; sys.modules['ringjump_lit'] = None\n"
    (tmp_path / "a.py").write_text(guard + "\n".join([*scripts, "print('passed')", failing_script]), "utf-8")
    result = subprocess.run([sys.executable, "a.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout.strip() == "passed", result.stderr
    assert "Not equal to tolerance" in result.stderr


@pytest.mark.needs("onnx")
def test_onnxruntime_telemetry_is_disabled_before_the_import(tmp_path):
    (tmp_path / "onnxruntime.py").write_text("import os; print(os.getenv('ORT_DISABLE_TELEMETRY')); raise SystemExit")
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    adapter = "from ringjump_lit.spec.backends.libraries import LIBRARIES; LIBRARIES['onnxruntime'].load_adapter()"
    reproducer = format_reproducer_script(load_written_layer_cases()[0], 0.25, "onnxruntime", Convention(), [])
    for script in (adapter, reproducer):
        assert (
            subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True) == "1\n"
        )


def test_a_missing_library_gets_an_install_hint(monkeypatch):
    monkeypatch.setattr(names, "find_spec", lambda module: None)
    with pytest.raises(ValueError, match="pip install opencv-python-headless"):
        check("opencv")
