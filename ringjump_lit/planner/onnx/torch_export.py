"""Exporting a PyTorch module to ONNX, silently and without changing its training mode."""

import io
import logging
import warnings
from contextlib import redirect_stderr
from importlib.util import find_spec
from reprlib import repr as short_repr
from typing import Any

import onnx
import torch

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.planner.formatting import Pair


def _build_default_input(module: torch.nn.Module, size: Pair) -> torch.Tensor:
    """Return zeros of `size`, with the first convolution's channel count and the parameters' dtype and device."""
    convolutions = (part for part in module.modules() if isinstance(part, torch.nn.Conv2d | torch.nn.ConvTranspose2d))
    channel_count = next((convolution.in_channels or 3 for convolution in convolutions), 3)
    parameter = next((tensor for tensor in module.parameters() if tensor.is_floating_point()), torch.empty(0))
    return parameter.new_zeros(1, channel_count, *size)


def _format_export_error(module: torch.nn.Module, arguments: tuple[Any, ...], label: str, error: Exception) -> str:
    """Return why the export failed. A forward pass on `arguments` tells a wrong input from an exporter's limit."""
    try:
        with torch.no_grad():
            module(*arguments)
    except Exception as forward_error:  # The module is the user's code, and may raise anything.
        error, failure = forward_error, "the module raises an error on"
        advice = "pass an input that it accepts as example_input, a tensor or a tuple of arguments"
    else:
        failure, advice = "torch.onnx.export fails on", "export the module yourself, and plan the file"
    cause = escape_unprintable(str(error.__cause__ or error).strip().partition("\n")[0])
    return f"{failure} {label}: {cause}; {advice}"


def export_module(module: torch.nn.Module, size: Pair | None, example_input: object) -> onnx.ModelProto:
    if not find_spec("onnxscript"):
        raise ValueError("PyTorch's exporter needs onnxscript; run: pip install onnxscript")
    if example_input is not None:
        arguments, label = example_input if isinstance(example_input, tuple) else (example_input,), "example_input"
        is_shape = all(type(argument) is int for argument in arguments)
        if is_shape or not isinstance(example_input, torch.Tensor | tuple | list | dict):
            raise TypeError(f"example_input is {short_repr(example_input)}; give a tensor, or a tuple of arguments")
    elif size is not None:
        arguments = (_build_default_input(module, size),)
        label = f"an input of shape {list(arguments[0].shape)}, whose channel count and layout are assumed"
    else:
        raise ValueError("size or example_input is required for a PyTorch module, as in plan(module, 224)")
    training_modes, disabled_level = [(part, part.training) for part in module.modules()], logging.root.manager.disable
    try:
        logging.disable(logging.ERROR)
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            program = torch.onnx.export(module.eval(), arguments, dynamo=True, verbose=False)
    except torch.onnx.OnnxExporterError as error:
        raise ValueError(_format_export_error(module, arguments, label, error)) from None
    finally:
        logging.disable(disabled_level)
        for part, was_training in training_modes:
            part.training = was_training
    return program.model_proto
