"""Parameter types, options and error reporting that several commands share."""

import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from ringjump_lit.core.formatting import escape_unprintable


def create_progress_bar(step_count: int, label: str) -> Any:
    """Return a progress bar on standard error, hidden unless that is a terminal and `step_count` exceeds 1."""
    hidden = step_count < 2 or not sys.stderr.isatty()
    return click.progressbar(length=step_count, label=label, file=sys.stderr, hidden=hidden, show_pos=True)


def add_spec_options[Command: Callable[..., Any]](*names: str) -> Callable[[Command], Command]:
    """Return a decorator that adds an option for each of these keys of `SETTINGS`."""
    from ringjump_lit.spec.options import SETTINGS

    def add_options(command: Command) -> Command:
        keywords_by_type: dict[type, dict[str, Any]] = {bool: {"is_flag": True}, list: {"multiple": True}}
        for name in reversed(names):
            option = SETTINGS[name]
            keywords = keywords_by_type.get(option.value_type, {"type": option.value_type})
            add_option = click.option(f"--{option.name}", name, metavar=option.metavar, help=option.help, **keywords)
            command = add_option(command)
        return command

    return add_options


class _PairType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """`3`, or `2x3` with the rows first, or one of `keywords`."""

    name = "n[xn]"

    def __init__(self, *keywords: str) -> None:
        self._keywords = keywords

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        text = str(value).strip().lower()
        if text in self._keywords:
            return text
        if match := re.fullmatch(r"(\d{1,30})(?:[x×](\d{1,30}))?", text):
            return int(match[1]), int(match[2] or match[1])
        choices = ", ".join(["an integer", "ROWSxCOLUMNS such as 2x3", *self._keywords])
        self.fail(f"{value!r}; give one of: {choices}", param, ctx)


class _ScaleType(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """`0,255`, or the keyword `full`."""

    name = "low,high"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        with suppress(ValueError):
            low, high = map(float, value.split(","))
            if -math.inf < low < high < math.inf:
                return low, high
        if value != "full":
            self.fail(f"{value!r}; give full, or two numbers such as 0,255", param, ctx)
        return value


PAIR, PADDING, SCALE = _PairType(), _PairType("valid", "same", "full"), _ScaleType()

# Raised by invalid input and by exhausted memory or disk space. Any other exception is a bug, and keeps its traceback.
EXPECTED_ERRORS = (ValueError, TypeError, OSError, MemoryError)


def format_error(error: BaseException) -> str:
    """Return the message of an expected error as one printable line."""
    if isinstance(error, MemoryError):
        return f"not enough memory. {error}".strip()
    return escape_unprintable(" ".join((getattr(error, "strerror", None) or str(error)).split()))


@contextmanager
def prefix_errors(prefix: str) -> Iterator[None]:
    """Re-raise any expected error as a ValueError whose message starts with `prefix`."""
    try:
        yield
    except BrokenPipeError:
        raise
    except EXPECTED_ERRORS as error:
        raise ValueError(f"{prefix}: {format_error(error)}") from error


@contextmanager
def report_expected_errors() -> Iterator[None]:
    """Report `EXPECTED_ERRORS` without a traceback."""
    try:
        yield
    except BrokenPipeError:
        raise  # Click exits silently when a reader such as `head` closes the pipe.
    except EXPECTED_ERRORS as error:
        raise click.ClickException(format_error(error)) from error
