"""`ringjump conv`: convolve files."""

import os
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

from ringjump_lit.api.conv2d import CONV2D
from ringjump_lit.api.dispatch import dispatch_call
from ringjump_lit.cli.common import create_progress_bar, format_error, prefix_errors, report_expected_errors
from ringjump_lit.cli.settings import Settings, add_convolution_options, format_input_name, parse_settings
from ringjump_lit.core.atomic_write import InputFiles, validate_new_files, written_whole
from ringjump_lit.core.formatting import escape_unprintable, format_remainder
from ringjump_lit.core.validation import resolve_geometry, validate_result_size
from ringjump_lit.engines.runtime.thread_pool import get_thread_count, run_tasks, thread_limit
from ringjump_lit.files.paths import build_output_paths, expand_directories
from ringjump_lit.files.raster import Raster
from ringjump_lit.files.write import OUTPUT_SUFFIXES, format_grid, validate_output_format, write_raster
from ringjump_lit.reference import borders
from ringjump_lit.reference.geometry import ConvAxis

MAX_CONCURRENT_FILES = 4
_ERASE_LINE = "\r\x1b[K"
_FORMATS = click.Choice([suffix.removeprefix(".") for suffix in OUTPUT_SUFFIXES])


class _Invocation(NamedTuple):
    """What all inputs of one command share. `decimals` is None for unrounded results."""

    settings: Settings
    decimals: int | None
    input_count: int


def _convolve_raster(image: Raster, invocation: _Invocation) -> Raster:
    """Convolve each page and channel of `image` separately. The result has the same axes."""
    settings, channel_axis = invocation.settings, image.channel_axis
    if image.stack_axes and channel_axis is None:
        # One call convolves the whole stack, with its pages as channels.
        arrays, channel_axis = image.values.reshape(1, -1, *image.page_shape), 0
    else:
        arrays = image.values.reshape(-1, *image.page_shape)
    geometry = settings.stride, settings.padding, settings.dilation, settings.border, channel_axis
    arguments, call_count = (*geometry, invocation.decimals, "auto"), invocation.input_count * len(arrays)
    outputs = [dispatch_call(CONV2D, array, (settings.kernel,), arguments, call_count) for array in arrays]
    values = np.stack(outputs) if len(outputs) > 1 else outputs[0]
    return image._replace(values=values.reshape(image.stack_shape + values.shape[-len(image.page_shape) :]))


def _has_dropped_pixels_in_padding(axis: ConvAxis, border: str) -> bool:
    """Return whether the leading padding of `axis` holds copies of dropped pixels, which then affect the result."""
    # Every border mode has a period of at most twice the input size.
    padding_indices = np.arange(-min(axis.pad_before, 2 * axis.input_size), 0)
    input_indices = borders.map_border_index(padding_indices, axis.input_size, borders.BORDERS.index(border))
    return border != "zeros" and bool((input_indices >= axis.input_size - axis.dropped_count).any())


def _describe_dropped_pixels(axis_y: ConvAxis, axis_x: ConvAxis, border: str) -> str:
    if not (dropped := format_remainder(axis_y, axis_x)):
        return "nothing dropped"
    has_copies = any(_has_dropped_pixels_in_padding(axis, border) for axis in (axis_y, axis_x))
    return f"dropped {dropped} (the padding holds copies)" if has_copies else f"dropped {dropped}"


def _write_result(output_path: Path, result: Raster, image: Raster, settings: Settings) -> list[str]:
    """Write `result` atomically in the format of the path's suffix, and return notes for the user."""
    suffix = output_path.suffix.lower()
    with written_whole(output_path) as file:
        if suffix == ".png":
            from ringjump_lit.files.colormap import write_png  # Pillow's import is slow.

            return write_png(file, result, image, settings.kernel, settings.scale)
        write_raster(file, suffix, result)
    return []


def _process_input(argument: str, output_path: Path | None, invocation: _Invocation) -> str:
    """Convolve one input, write it to `output_path` or standard output, and return its report line."""
    settings, name = invocation.settings, format_input_name(argument)
    is_terminal = output_path is None and sys.stdout.isatty()
    with prefix_errors(name):
        image = settings.read_image(argument)
        geometry = settings.stride, settings.padding, image.channel_axis, settings.dilation
        axis_y, axis_x, page_shape = resolve_geometry(image.page_shape, settings.kernel.shape, *geometry)
        validate_result_size(image.stack_shape + page_shape, as_lists=False)
        if not is_terminal:
            validate_output_format(output_path.suffix.lower() if output_path else ".csv", image)
        result, notes = _convolve_raster(image, invocation), list(image.notes)
        if output_path:
            notes += _write_result(output_path, result, image, settings)
        elif is_terminal:
            click.echo("\n".join(format_grid(result, show_all_digits=invocation.decimals is not None)))
        else:
            write_raster(sys.stdout.buffer, ".csv", result)
            sys.stdout.buffer.flush()
    shapes = " → ".join("×".join(map(str, raster.values.shape)) for raster in (image, result))
    summary = f"{name}: {shapes} in {output_path}" if output_path else f"{name}: {shapes}"
    return escape_unprintable("; ".join([summary, _describe_dropped_pixels(axis_y, axis_x, settings.border), *notes]))


def _process_batch(inputs: list[str], output_paths: list[Path], invocation: _Invocation) -> int:
    """Process `inputs` concurrently, continuing after errors, and return the number that failed."""
    failed_tasks, stderr_lock = [], threading.Lock()
    core_count = get_thread_count()
    worker_count = min(core_count, len(inputs), MAX_CONCURRENT_FILES)

    def run_task(task: tuple[str, Path]) -> None:
        try:
            with thread_limit(core_count // worker_count):
                line = _process_input(*task, invocation)
        except ValueError as error:
            failed_tasks.append(task)
            line = f"Error: {format_error(error)}"
        with stderr_lock:
            click.echo(_ERASE_LINE + line if sys.stderr.isatty() else line, err=True)
            progress_bar.update(1)

    with create_progress_bar(len(inputs), "Convolving") as progress_bar:
        run_tasks(run_task, zip(inputs, output_paths), worker_count)
    return len(failed_tasks)


@click.command()
@click.argument("images", nargs=-1, metavar="IMAGE...")
@add_convolution_options
@click.option(
    "--round",
    "rounding",
    default="none",
    type=click.Choice([*map(str, range(11)), "none"]),
    metavar="N",
    help="Round the result to 0 to 10 decimals (default: none).",
)
@click.option("--output", "-o", metavar="OUT", help="A .npy, .csv, .json, .tif or .png file, or a directory.")
@click.option(
    "--format", "output_format", type=_FORMATS, help="The format of the results in a directory (default: npy)."
)
@click.option("--overwrite", is_flag=True, help="Let results in a directory replace existing files.")
@report_expected_errors()
def conv(
    images: Sequence[str], rounding: str, output: str | None, output_format: str | None, overwrite: bool, **options: Any
) -> None:
    """Convolve each IMAGE with a kernel. IMAGE is PNG, JPEG, TIFF, .npy, JSON, a text matrix, or a directory.

    With - or no IMAGE, the command reads standard input. Without -o, it prints the result: as a grid on a
    terminal, and as CSV in a pipe. A .png is for viewing; the other formats hold the exact, unrounded values.

    \b
    Examples:
      ringjump conv photo.png -k sobel-x -s 2 -p 1 -o edges.png
      ringjump conv matrix.csv -k "[[1,0],[0,-1]]" -s 2x3
      ringjump conv photo.png -k laplace -p same --dilation 2 --border reflect -o wide.npy
      ringjump conv scans/ -k gaussian:2 -p same --grey -o results/ --format tif
    """
    if not images and sys.stdin.isatty():
        raise click.UsageError("give an IMAGE, or pipe one in")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding removes the temporary file.
    settings = parse_settings(options)
    inputs, skip_notes = expand_directories(images or ["-"], options["kernel"])
    invocation = _Invocation(settings, None if rounding == "none" else int(rounding), len(inputs))
    protected_files = InputFiles([*inputs, options["kernel"]])
    target = Path(output) if output and output != "-" else None
    is_batch = target and (target.is_dir() or str(output).endswith(("/", os.sep)))
    if len(images) > 1 or any(map(os.path.isdir, images)):
        if not target or (not is_batch and target.suffix.lower() in OUTPUT_SUFFIXES):
            remedy = "give -o DIRECTORY, and optionally --format"
            raise click.UsageError(f"several inputs need a directory, not {target or 'standard output'}: {remedy}")
        is_batch = True
    if target and is_batch:
        if target in InputFiles(images):
            raise ValueError(f"{target} is the input directory; give -o another directory for the results")
        output_paths = build_output_paths(inputs, target, f".{output_format or 'npy'}")
        protected_files.validate_outputs(output_paths)
        validate_new_files([] if overwrite else output_paths)
        with prefix_errors(f"cannot create the directory {target}"):
            target.mkdir(parents=True, exist_ok=True)
        for note in skip_notes:
            click.echo(escape_unprintable(note), err=True)
        if failure_count := _process_batch(inputs, output_paths, invocation):
            raise ValueError(f"{failure_count} of {len(inputs)} inputs failed")
        return
    if output_format and (not target or target.suffix.lower() != f".{output_format}"):
        raise click.UsageError(f"--format {output_format} is for a directory; a single file's format is its suffix")
    if target:
        if target.suffix.lower() not in OUTPUT_SUFFIXES:
            raise click.UsageError(f"-o {target}: end it with {', '.join(OUTPUT_SUFFIXES)}, or / for a directory")
        protected_files.validate_outputs([target])
    click.echo(_process_input(inputs[0], target, invocation), err=True)
