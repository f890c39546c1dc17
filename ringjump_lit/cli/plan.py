"""`ringjump plan`: the output sizes, receptive fields and unseen pixels of a network."""

import json
from pathlib import Path

import click

from ringjump_lit.cli.common import PAIR, report_expected_errors
from ringjump_lit.core.atomic_write import InputFiles
from ringjump_lit.core.validation import parse_pair
from ringjump_lit.planner.chains import Layer, knobs_for
from ringjump_lit.planner.formatting import Pair
from ringjump_lit.planner.notation import parse_notation
from ringjump_lit.planner.sources import MISSING_SIZE_MESSAGE, is_model_path
from ringjump_lit.stacks import plan as plan_network


def _format_solutions(text: str, size: Pair | None, output_size: Pair, as_json: bool) -> str:
    match [] if is_model_path(text) else parse_notation(text):
        case [Layer() as layer] if layer == Layer(layer.kernel, (1, 1), (0, 0)):
            kernel = parse_pair("kernel", layer.kernel, 1)
        case _:
            raise click.UsageError(f"--to solves one layer, not {text!r}; give only its kernel, such as k3")
    if size is None:
        raise click.UsageError("--to requires --size")
    lines, records = [], {}
    for name, axis_input_size, axis_output_size, kernel_size in zip(("rows", "columns"), size, output_size, kernel):
        solutions = knobs_for(axis_input_size, axis_output_size, kernel_size)
        records[name] = [{"stride": row.stride, "padding": row.padding, "leftover": row.leftover} for row in solutions]
        note = "" if solutions else " no solution with padding less than the kernel size"
        lines.append(f"{name}, {axis_input_size} to {axis_output_size}:{note}")
        lines += [f"  stride {row.stride}, padding {row.padding}, remainder {row.leftover}" for row in solutions]
    return json.dumps(records) if as_json else "\n".join(lines)


@click.command()
@click.argument("tokens", nargs=-1, required=True, metavar="NETWORK")
@click.option("--size", type=PAIR, help="The input size, N or HEIGHTxWIDTH. Default: the model's declared size.")
@click.option("--to", "output_size", type=PAIR, help="Instead, list the strides and paddings for this output size.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@click.option("--output", "-o", type=Path, help="Also draw the plan, as .png, .svg or .html.")
@report_expected_errors()
def plan(tokens: list[str], size: Pair | None, output_size: Pair | None, as_json: bool, output: Path | None) -> None:
    """Show each layer's output size, receptive field and remainder.

    NETWORK is an ONNX file; or lenet5, alexnet, vgg16, resnet18, vit-b16 or unet; or layers:

    \b
      k7s2p3          kernel, stride and padding; pairs such as k1x7 are rows first
      k3d2  k3s2ceil  dilation; ceiling mode
      k3psame  k3p0+1 named padding; asymmetric padding
      t4s2p1  u2      a transposed convolution; upsampling
      crop4           removes 4 elements from each edge
      "(k3p1 | )"     branches that join; an empty one is a skip connection

    \b
    Examples:
      ringjump plan model.onnx -o plan.png
      ringjump plan resnet18 --size 224
      ringjump plan k7s2p3 k3s2p1 k1x7p0x3 --size 480x640 --json
      ringjump plan k3 --size 224 --to 112
    """
    text = " ".join(tokens)
    if output_size:
        if output:
            raise click.UsageError(f"--to draws no figure; omit --output {output}")
        click.echo(_format_solutions(text, size, output_size, as_json))
        return
    if size is None and not is_model_path(text) and parse_notation(text):
        raise click.UsageError(MISSING_SIZE_MESSAGE)
    InputFiles([text] if is_model_path(text) else []).validate_outputs([output] if output else [])
    result = plan_network(text, size)
    if output:
        result.figure.save(output)
    click.echo(json.dumps(result.as_json()) if as_json else result)
    if result.unfollowed:
        raise ValueError(f"the plan is incomplete: unsupported operator {result.unfollowed[0]}")
