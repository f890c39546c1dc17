from typing import Any

from onnx.reference import ReferenceEvaluator

from ringjump_lit.spec.backends.adapters.onnx_model import build_layer_model


def conv(x: Any, weight: Any, bias: Any, **params: Any) -> Any:
    if any(size >= stride for size, stride in zip(params.get("output_padding", ()), params["stride"])):
        raise NotImplementedError("output_padding not less than stride")
    evaluator = ReferenceEvaluator(build_layer_model(x, weight, bias, **params))
    return evaluator.run(None, {"x": x.astype("float32")})[0]
