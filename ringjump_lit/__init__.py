"""Learn, run and test the padding and the stride of conv2d

Modules:

- `ringjump_lit.files.tiff_structure`: Validate the structure of a TIFF file, and decode its pages.
- `ringjump_lit.spec.backends.worker`: The child process that serves a Python backend over the JSON-lines protocol."""

import lazy_loader

# pytest imports this package at every start, so the names in __init__.pyi load on first use.
__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)

__all__ = [
    "__version__",
    "conv2d",
    "conv_layer",
    "conv_transpose_layer",
    "output_shape",
    "pad",
    "show",
    "show_coverage",
    "show_photo",
    "show_pictures",
    "thread_limit",
]
