from typing import Any

import torch


def conv(x: Any, weight: Any, bias: Any, *, dtype: str, layout: str, **params: Any) -> Any:
    (top, bottom), (left, right) = params.pop("padding")
    if top != bottom or left != right:
        raise NotImplementedError("asymmetric padding")
    torch_dtype, memory_format = getattr(torch, dtype), getattr(torch, layout)
    x, weight = (torch.tensor(array, dtype=torch_dtype).to(memory_format=memory_format) for array in (x, weight))
    bias = None if bias is None else torch.tensor(bias, dtype=torch_dtype)
    layer = torch.conv_transpose2d if "output_padding" in params else torch.conv2d
    return layer(x, weight, bias, padding=(top, left), **params).double().numpy()
