"""The libraries that have adapters, and loading an adapter as a layer or as a conv2d."""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ringjump_lit.core.validation import build_axes
from ringjump_lit.reference.rounding import round_exactly
from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.backends.protocol import Function


def _read_adapter(module: str) -> str:
    return (Path(__file__).parent / "adapters" / f"{module}.py").read_text("utf-8")


class Library(NamedTuple):
    """An adapter: its `module` in `adapters/`, the modules that it imports, and its constant `keywords`."""

    module: str
    required_modules: tuple[str, ...]
    precision: str = ""  # Empty for float64.
    keywords: tuple[tuple[str, Any], ...] = ()
    has_layers: bool = True  # Otherwise the adapter takes one plane.

    def load_adapter(self) -> Function:
        return partial(import_module(f"{__package__}.adapters.{self.module}").conv, **dict(self.keywords))

    def read_source(self) -> str:
        """Return code that defines the adapter `conv` without importing this package."""
        code = _read_adapter(self.module)
        if (model_import := f"from {__package__}.adapters.onnx_model import build_layer_model\n") not in code:
            return code
        code = code.replace(model_import, "").replace("from typing import Any\n", "").lstrip()
        return f"{_read_adapter('onnx_model')}\n\n{code}"

    def build_keywords(self, image: Any, kernel: Any, stride: Any, padding: Any) -> dict[str, Any]:
        """Return the adapter's keywords for a call of conv2d. The library must itself reject an oversized kernel."""
        axes = build_axes(np.shape(image), np.shape(kernel), stride, padding)
        keywords: dict[str, Any] = {"stride": tuple(axis.stride for axis in axes)}
        keywords["padding"] = tuple((axis.pad_before, axis.pad_after) for axis in axes)
        return keywords | {"dilation": (1, 1), "groups": 1} if self.has_layers else keywords

    def load_conv2d(self) -> Function:
        """Return the adapter as `conv2d(image, kernel, stride, padding)`, rounded to four decimals."""
        adapter = self.load_adapter()

        def conv2d(image: Any, kernel: Any, stride: Any = 1, padding: Any = 0) -> Float64Array:
            image, kernel = np.array(image, np.float64), np.array(kernel, np.float64)
            keywords = self.build_keywords(image, kernel, stride, padding)
            with np.errstate(all="ignore"):
                if self.has_layers:
                    sums = adapter(image[None, None], kernel[None, None], None, **keywords)[0, 0]
                else:
                    sums = adapter(image, kernel, **keywords)
                return round_exactly(np.array(sums, np.float64), 1e4)

        return conv2d


def _build_torch_library(dtype: str, layout: str = "contiguous_format") -> Library:
    return Library("pytorch", ("torch",), "" if dtype == "float64" else dtype, (("dtype", dtype), ("layout", layout)))


LIBRARIES = {
    "torch": _build_torch_library("float64"),
    "torch-float32": _build_torch_library("float32"),
    "torch-bfloat16": _build_torch_library("bfloat16"),
    "torch-channels-last": _build_torch_library("float32", "channels_last"),
    "jax": Library("jax_lax", ("jax",)),
    "onnxruntime": Library("onnx_runtime", ("onnxruntime", "onnx"), "float32"),
    "onnx-reference": Library("onnx_reference", ("onnx",), "float32"),
    "opencv-dnn": Library("opencv_dnn", ("cv2", "onnx"), "float32"),
    "openvino": Library("open_vino", ("openvino", "onnx"), "float32"),
    "scipy": Library("scipy_signal", ("scipy",), has_layers=False),
    "opencv": Library("opencv_filter", ("cv2",), has_layers=False),
}
