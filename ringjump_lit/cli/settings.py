"""The convolution and reading options that `conv` and `show` share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click

from ringjump_lit import kernels
from ringjump_lit.cli.common import PADDING, PAIR, SCALE, prefix_errors
from ringjump_lit.core.conversion import as_weights
from ringjump_lit.core.validation import Padding, Stride, build_axes, get_plane_shape
from ringjump_lit.files.csv_dialect import Dialect
from ringjump_lit.files.raster import AlphaMode, Raster, convert_to_grey, resolve_alpha
from ringjump_lit.files.read import is_literal, read_raster
from ringjump_lit.reference.borders import BORDERS
from ringjump_lit.reference.types import Float64Array


def _build_dialect_options(prefix: str) -> list[Any]:
    """Return the options of a Dialect. Those with a `prefix` are hidden from --help."""

    def build_option(name: str, help_text: str, is_flag: bool = False, **attributes: Any) -> Any:
        declaration = f"--{prefix}{name}/--no-{prefix}{name}" if is_flag else f"--{prefix}{name}"
        return click.option(declaration, default=None, help=help_text, hidden=bool(prefix), **attributes)

    decimal_marks = click.Choice(".,")
    return [
        build_option("missing", "The value for NaN, no-data, empty fields, NA and null, such as 0 or nan.", type=float),
        build_option("sep", "Text input: the field separator; a character, tab or space.", metavar="SEP"),
        build_option("decimal", "Text input: the decimal mark. The other may group thousands.", type=decimal_marks),
        build_option("header", "Text input: whether the first row of numbers is column names.", is_flag=True),
        build_option("row-labels", "Text input: whether the first column is row labels.", is_flag=True),
        build_option("comments", "Text input: skip every line that starts with # and a space.", is_flag=True),
    ]


def add_convolution_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add the options that `parse_settings` reads to `command`."""
    kernel_help = f"A file, rows such as '[[1,0],[0,-1]]', or one of {', '.join(kernels.NAMES)}."
    border_help = "The values in the padding, as in numpy.pad (default: zeros)."
    alpha_help = "Multiply the colours by alpha and drop it (default), or convolve alpha as a channel."
    alpha_modes = click.Choice([mode.value for mode in AlphaMode])
    options = [
        click.option("--kernel", "-k", required=True, metavar="K", help=kernel_help),
        click.option("--stride", "-s", default="1", type=PAIR, help="The step between windows; 2x3 is rows first."),
        click.option("--padding", "-p", default="0", type=PADDING, help="Pixels on each side; or valid, same or full."),
        click.option("--dilation", default="1", type=PAIR, help="The spacing of the kernel's weights, in pixels."),
        click.option("--border", default="zeros", type=click.Choice(BORDERS), help=border_help),
        click.option("--grey", "--gray", is_flag=True, help="First convert colour to Rec. 601 luma."),
        click.option("--alpha", default=AlphaMode.MULTIPLY.value, type=alpha_modes, help=alpha_help),
        click.option("--channel-axis", type=int, help="The channel axis of a 3-D .npy or JSON array."),
        click.option("--scale", type=SCALE, help="Picture output: the two ends of the colour scale, or full."),
        *_build_dialect_options(""),
        *_build_dialect_options("kernel-"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def format_input_name(argument: str) -> str:
    """Return the name by which messages refer to the input `argument`."""
    return "standard input" if argument == "-" else "the image" if is_literal(argument) else argument


class Settings(NamedTuple):
    """The validated options, with the kernel loaded."""

    kernel: Float64Array
    stride: Stride
    padding: Padding
    dilation: Stride
    border: str
    scale: Any
    grey: bool
    alpha: AlphaMode
    channel_axis: int | None
    dialect: Dialect

    def read_image(self, argument: str) -> Raster:
        """Read the input `argument`, and apply --channel-axis, --grey and --alpha."""
        raster = read_raster(argument, self.dialect)
        if len(raster.page_shape) == 3 and raster.channel_axis is None:
            if self.channel_axis is None:
                raise ValueError(f"has shape {raster.values.shape}; give --channel-axis 0 or --channel-axis -1")
            raster = raster._replace(channel_axis=self.channel_axis)
        get_plane_shape(raster.page_shape, raster.channel_axis)  # Validates the shape.
        return resolve_alpha(convert_to_grey(raster) if self.grey else raster, self.alpha)


def _parse_dialect(options: dict[str, Any], is_kernel: bool) -> Dialect:
    prefix = "kernel_" if is_kernel else ""
    names = ("sep", "decimal", "header", "row_labels", "comments", "missing")
    return Dialect(**{name: options[prefix + name] for name in names}, is_kernel=is_kernel)


def _load_kernel(argument: str, dialect: Dialect) -> Float64Array:
    if kernels.is_kernel_name(argument):
        return kernels.named(argument)
    if not (argument == "-" or is_literal(argument) or Path(argument).exists()):
        raise ValueError(f"is not a file, nor one of {', '.join(kernels.NAMES)}")
    raster = resolve_alpha(read_raster(argument, dialect), AlphaMode.MULTIPLY)
    if raster.values.ndim != 2 or not raster.values.size:
        raise ValueError(f"has shape {raster.values.shape}; give rows of numbers, such as '[[1,2]]'")
    for note in raster.notes:
        click.echo(f"kernel: {note}", err=True)
    return as_weights(raster.values)


def parse_settings(options: dict[str, Any]) -> Settings:
    """Validate the `options` that `add_convolution_options` declares, and load the kernel."""
    build_axes((1, 1), (1, 1), options["stride"], options["padding"], options["dilation"])  # Validates all three.
    with prefix_errors("--kernel" if is_literal(options["kernel"]) else f"--kernel {options['kernel']}"):
        kernel = _load_kernel(options["kernel"], _parse_dialect(options, is_kernel=True))
    unchanged_options = {name: options[name] for name in Settings._fields if name not in ("kernel", "alpha", "dialect")}
    dialect = _parse_dialect(options, is_kernel=False)
    return Settings(kernel=kernel, alpha=AlphaMode(options["alpha"]), dialect=dialect, **unchanged_options)
