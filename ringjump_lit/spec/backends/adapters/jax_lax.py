from typing import Any

import jax
import numpy as np

jax.config.update("jax_enable_x64", True)


def conv(x: Any, weight: Any, bias: Any, *, stride: Any, padding: Any, **params: Any) -> Any:
    dilation, groups, input_dilation = params["dilation"], params["groups"], (1, 1)
    if "output_padding" in params:  # lax.conv_transpose makes this call too, but takes no groups.
        weight = weight.reshape(groups, -1, *weight.shape[1:]).swapaxes(1, 2)[..., ::-1, ::-1]
        weight = weight.reshape(-1, *weight.shape[2:])
        full_padding = (np.array(weight.shape[2:]) - 1) * dilation
        padding = (full_padding[:, None] - padding + np.outer(params["output_padding"], [0, 1])).tolist()
        stride, input_dilation = input_dilation, stride
    geometry = stride, padding, input_dilation, dilation
    output = jax.lax.conv_general_dilated(x, weight, *geometry, feature_group_count=groups, precision="highest")
    output = np.asarray(output) + (0 if bias is None else bias[:, None, None])
    jax.clear_caches()  # Each shape is compiled, and thousands would exhaust memory.
    return output
