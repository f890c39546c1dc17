from typing import Any

import cv2
import numpy as np

from ringjump_lit.spec.backends.adapters.onnx_model import build_layer_model


def conv(x: Any, weight: Any, bias: Any, **params: Any) -> Any:
    model = build_layer_model(x, weight, bias, **params).SerializeToString()
    network = cv2.dnn.readNetFromONNX(np.frombuffer(model, np.uint8))
    network.setInput(x.astype("float32"))
    return network.forward()
