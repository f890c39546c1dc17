"""`ringjump show`: save a figure of a convolution."""

from math import prod
from pathlib import Path
from typing import Any

import click

from ringjump_lit.cli.common import PAIR, prefix_errors, report_expected_errors
from ringjump_lit.cli.settings import Settings, add_convolution_options, format_input_name, parse_settings
from ringjump_lit.core.atomic_write import InputFiles
from ringjump_lit.core.validation import Stride, get_plane_shape
from ringjump_lit.figures.coverage import show_coverage
from ringjump_lit.figures.figure import Figure
from ringjump_lit.figures.photo import show_photo, show_transposed_photo
from ringjump_lit.figures.sweep import show as show_sweep
from ringjump_lit.figures.transposed_axes import resolve_transposed_axes, validate_transposed_options
from ringjump_lit.files.colormap import describe_hidden_channels
from ringjump_lit.files.raster import Raster


def _build_figure(view: str, image: Raster, settings: Settings, transposed: bool, output_padding: Stride) -> Figure:
    validate_transposed_options(transposed, settings.border, output_padding)
    kernel, stride, padding, dilation = settings.kernel, settings.stride, settings.padding, settings.dilation
    plane_shape = get_plane_shape(image.values.shape, image.channel_axis)
    transpose_options: dict[str, Any] = {"transposed": transposed, "output_padding": output_padding}
    if view == "coverage":
        if settings.border != "zeros":
            raise ValueError(f"--view coverage does not count copies in the padding; omit --border {settings.border}")
        return show_coverage(plane_shape, kernel.shape, stride, padding, dilation=dilation, **transpose_options)
    options: dict[str, Any] = {"channel_axis": image.channel_axis, "scale": settings.scale}
    if view == "photo" and transposed:
        axes = resolve_transposed_axes(plane_shape, kernel.shape, stride, padding, output_padding, dilation)
        return show_transposed_photo(image.values, kernel, axes, **options)
    options |= {"dilation": dilation, "border": settings.border}
    if view == "photo":
        return show_photo(image.values, kernel, stride, padding, **options)
    return show_sweep(image.values, kernel, stride, padding, **options, **transpose_options)


@click.command()
@click.argument("image")
@add_convolution_options
@click.option(
    "--view",
    type=click.Choice(["sweep", "coverage", "photo"]),
    default="sweep",
    help="The figure to draw. For a large or colour image, the photo view replaces the sweep view.",
)
@click.option("--transposed", is_flag=True, help="Draw the transposed convolution, whose padding crops the output.")
@click.option(
    "--output-padding", default="0", type=PAIR, help="With --transposed: rows and columns appended to the output."
)
@click.option("--output", "-o", required=True, type=Path, help="An .html, .gif, .png or .svg file.")
@report_expected_errors()
def show(image: str, view: str, transposed: bool, output_padding: Stride, output: Path, **options: Any) -> None:
    """Draw the convolution of IMAGE with a kernel. IMAGE is a file, or rows such as "[[1,2],[3,4]]".

    An .html file is interactive, a .gif is animated, and .png and .svg are static.

    \b
    Examples:
      ringjump show "[[1,2,3,4,5],[6,7,8,9,0]]" -k "[[1,0],[0,2]]" -s 2 -o sweep.html
      ringjump show photo.png -k sobel-x -s 2 -p 1 -o before-and-after.png
      ringjump show "[[1,2],[3,4]]" -k box:3 -s 2 --transposed -o transposed.gif
      ringjump show matrix.csv -k box:3 -s 2 --view coverage -o reads.svg
    """
    settings = parse_settings(options)
    InputFiles([image, options["kernel"]]).validate_outputs([output])
    with prefix_errors(format_input_name(image)):
        raster = settings.read_image(image)
        if raster.stack_axes:
            raise ValueError(f"has {prod(raster.stack_shape)} pages, but a figure shows one image")
    figure = _build_figure(view, raster, settings, transposed, output_padding)
    if view == "sweep" and not figure.render_frames:
        click.echo("Drawing the photo view: the sweep view needs one channel and at most 24×24 pixels.", err=True)
    figure.save(output)
    messages = [figure.description]
    if output.suffix.lower() == ".gif" and figure.skipped_steps_note:
        messages.append(figure.skipped_steps_note)
    notes = raster.notes if view == "coverage" else (*raster.notes, *describe_hidden_channels(raster))
    click.echo(" ".join([*messages, *(f"({note})" for note in notes)]), err=True)
