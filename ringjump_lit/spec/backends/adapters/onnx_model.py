from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper


def build_layer_model(x: Any, weight: Any, bias: Any, *, stride: Any, padding: Any, **params: Any) -> Any:
    """Return a float32 model of one node, with the input "x" and the weights as initializers."""
    (top, bottom), (left, right) = padding
    initializers = {"weight": weight} | ({} if bias is None else {"bias": bias})
    node = helper.make_node(
        "ConvTranspose" if "output_padding" in params else "Conv",
        ["x", *initializers],
        ["y"],
        kernel_shape=weight.shape[2:],
        strides=stride,
        pads=(top, left, bottom, right),
        dilations=params["dilation"],
        group=params["groups"],
        output_padding=params.get("output_padding"),
    )
    graph = helper.make_graph(
        [node],
        "layer",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, x.shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [None] * 4)],
        [numpy_helper.from_array(array.astype(np.float32), name) for name, array in initializers.items()],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
