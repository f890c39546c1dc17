"""The `ringjump` command."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

COMMANDS = ["conv", "show", "plan", "check", "export", "tutorial"]


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            # Without a context, Click prints one line instead of the usage as well.
            raise click.UsageError(" ".join(error.format_message().split())) from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name == "conv":
            # Importing NumPy starts BLAS threads, which `conv` does not use.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            atexit.register(gc.freeze)  # Skips the garbage collection at exit.
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ringjump-lit")
def main() -> None:
    """Learn, run, draw, plan and test the padding and stride of conv2d."""
    # On Windows, a pipe's code page cannot encode most of Unicode.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
