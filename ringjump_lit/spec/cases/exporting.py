"""Exporting a suite as JSON or as ONNX test data, for test harnesses without Python."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.backends.protocol import encode_program_message
from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.cases.layer import LayerCall
from ringjump_lit.spec.cases.precision import compute_tolerance
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.cases.writing import serialize_case


def write_json(suite: Suite, path: Path) -> int:
    """Write one JSON document with a case on each line, and return the number of cases."""
    entries = (serialize_case(case) | {"atol": compute_tolerance(case, suite.options)} for case in suite.cases)
    lines = [encode_program_message(entry).rstrip() for entry in entries]
    path.write_bytes(b'{"format": 2, "cases": [\n' + b",\n".join(lines) + b"\n]}\n")
    return len(lines)


def _convert_to_layer(case: AnyCase) -> tuple[LayerCall, Float64Array]:
    if case.is_layer:
        return case.call, case.expected
    x, weight, expected = (np.array([[grid]], float) for grid in (case.call.image, case.call.kernel, case.expected))
    rows, columns = case.call.axes
    padding = (rows.pad_before, rows.pad_after), (columns.pad_before, columns.pad_after)
    return LayerCall(x, weight, stride=(rows.stride, columns.stride), padding=padding), expected


def _generate_directory_names(cases: list[AnyCase]) -> Iterator[str]:
    """Yield identifiers, which ONNX's test runner requires, that are distinct on case-insensitive file systems."""
    used_names: set[str] = set()
    for case in cases:
        name = "test_" + re.sub(r"[^a-z0-9]", "_", case.id.lower())[:150]
        while name in used_names:
            name += "_"
        used_names.add(name)
        yield name


def write_onnx(suite: Suite, output_directory: Path) -> int:
    """Write the valid cases within float32's range in ONNX's test-data layout, and return their number."""
    from onnx import numpy_helper

    from ringjump_lit.spec.backends.adapters.onnx_model import build_layer_model

    suite = Suite(replace(suite.options, precision=suite.options.precision or "float32"))
    cases = [case for case in suite.cases if not case.expects_error]
    for case, name in zip(cases, _generate_directory_names(cases)):
        data_directory = output_directory / name / "test_data_set_0"
        data_directory.mkdir(parents=True)
        call, expected = _convert_to_layer(case)
        model = build_layer_model(call.x, call.weight, call.bias, **call.keywords)
        model.doc_string = f"{case.id}: {case.why}"
        for dimension, size in zip(model.graph.output[0].type.tensor_type.shape.dim, expected.shape):
            dimension.dim_value = size
        (output_directory / name / "model.onnx").write_bytes(model.SerializeToString())
        tolerances = {"atol": compute_tolerance(case, suite.options), "rtol": 0}
        (output_directory / name / "data.json").write_text(json.dumps(tolerances))
        for file_name, tensor_name, array in [("input_0.pb", "x", call.x), ("output_0.pb", "y", expected)]:
            tensor = numpy_helper.from_array(array.astype(np.float32), tensor_name)
            (data_directory / file_name).write_bytes(tensor.SerializeToString())
    return len(cases)
