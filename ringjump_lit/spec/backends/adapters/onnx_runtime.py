import os
from importlib import import_module
from typing import Any

from ringjump_lit.spec.backends.adapters.onnx_model import build_layer_model

# ONNX Runtime uploads telemetry unless this variable is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
onnxruntime = import_module("onnxruntime")


def conv(x: Any, weight: Any, bias: Any, **params: Any) -> Any:
    if any(size >= stride for size, stride in zip(params.get("output_padding", ()), params["stride"])):
        raise NotImplementedError("output_padding not less than stride")
    model = build_layer_model(x, weight, bias, **params).SerializeToString()
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    return session.run(None, {"x": x.astype("float32")})[0]
