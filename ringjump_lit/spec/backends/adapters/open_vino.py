import sys
from importlib import import_module
from typing import Any

from ringjump_lit.spec.backends.adapters.onnx_model import build_layer_model

# Importing OpenVINO sends a usage report, unless this package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
core = import_module("openvino").Core()


def conv(x: Any, weight: Any, bias: Any, **params: Any) -> Any:
    model = core.read_model(build_layer_model(x, weight, bias, **params).SerializeToString())
    compiled = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return compiled(x.astype("float32"))[0]
