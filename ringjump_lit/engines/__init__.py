"""The registry of engines. Each computes the textbook loop's exact result in its own way."""

from typing import NamedTuple


class Engine(NamedTuple):
    """The modules, relative to this package, that define an engine's `create_plan` for `conv2d` and for layers."""

    conv2d_module: str
    layer_module: str | None = None
    is_compiled: bool = True
    analyzes_kernel: bool = True  # Its plans depend on `KernelProperties`, and its executors may leave tiles.


# The keys are the published values of `engine=`, besides "auto".
ENGINES = {
    "loop": Engine("loop", "layer.loop", is_compiled=False, analyzes_kernel=False),
    "numpy": Engine("numpy", "layer.numpy", is_compiled=False, analyzes_kernel=False),
    "numba": Engine("conv2d.direct", "layer.compiled", analyzes_kernel=False),
    "exact": Engine("conv2d.exact"),
    "separable": Engine("conv2d.separable"),
    "box": Engine("conv2d.box"),
    "fft": Engine("conv2d.fft"),
}
COMPILED_ENGINES = tuple(name for name, engine in ENGINES.items() if engine.is_compiled)
INTERPRETED_ENGINES = tuple(name for name, engine in ENGINES.items() if not engine.is_compiled)
LAYER_ENGINES = tuple(name for name, engine in ENGINES.items() if engine.layer_module)
