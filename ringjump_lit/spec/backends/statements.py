"""Splitting source code into top-level statements, so that a syntax error affects only its own statement."""

import ast
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from ringjump_lit.spec.backends.errors import format_exception

_IPYTHON_SYNTAX = re.compile(r"(\s*+)(?:(?:[\w, ]++= *+)?[%!]|\?|[\w.*]++\?\??\s*+$)")
_STARTS_STATEMENT = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
# Python reports these characters without a line number.
_INVALID_CHARACTER = re.compile(r"[\0\ud800-\udfff]")
_MAX_UNCLOSED_LINE_COUNT = 50  # Each may be scanned to the end of the code. After these, physical lines are used.


class InvalidStatement(NamedTuple):
    """Lines that are not valid Python: where the error is, the `reason`, and the statement's `code`."""

    line_number: int
    reason: str
    code: str = ""


def _find_logical_line_end(lines: list[str], start: int) -> int | None:
    """Return the index after the logical line at `start`; None if a bracket or string is never closed."""
    remaining = (_INVALID_CHARACTER.sub("_", lines[index]) + "\n" for index in range(start, len(lines)))
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(remaining.__next__):
            if token.type == tokenize.NEWLINE:
                return start + token.end[0]
            if token.type == tokenize.NAME and token.string in ("def", "class") and token.start[0] > 1:
                break
    return None


def _parse_block(code: str, line_offset: int) -> list[ast.stmt] | InvalidStatement:
    if invalid := _INVALID_CHARACTER.search(code):
        line_number = line_offset + code.count("\n", 0, invalid.start()) + 1
        return InvalidStatement(line_number, f"SyntaxError: source code cannot contain U+{ord(invalid[0]):04X}", code)
    try:
        return ast.increment_lineno(ast.parse(code), line_offset).body
    except SyntaxError as error:
        reason = re.sub(r"(?<= line )\d+", lambda number: str(int(number[0]) + line_offset), format_exception(error))
        return InvalidStatement(line_offset + (error.lineno or 1), reason, code)
    except (ValueError, MemoryError, RecursionError) as error:  # Such as an expression that is nested too deeply.
        return InvalidStatement(line_offset + 1, format_exception(error), code)


def _parse_separately(lines: list[str]) -> Iterator[ast.stmt | InvalidStatement]:
    """Parse each top-level statement alone. IPython's lines become `pass`, which preserves line numbers."""
    starts, index, unclosed_count, follows_decorator = [0], 0, 0, False
    while index < len(lines):
        line, end = lines[index], index + 1
        if line.strip() and not line.lstrip().startswith("#"):
            if _STARTS_STATEMENT.match(line) and not follows_decorator:
                starts.append(index)
            follows_decorator = line.startswith("@")
            if magic := _IPYTHON_SYNTAX.match(line):
                yield InvalidStatement(index + 1, "it is IPython syntax")
                while end < len(lines) and lines[end - 1].endswith("\\"):
                    end += 1
                lines[index:end] = [f"{magic[1]}pass", *[""] * (end - index - 1)]
            elif unclosed_count < _MAX_UNCLOSED_LINE_COUNT:
                logical_end = _find_logical_line_end(lines, index)
                unclosed_count += logical_end is None
                end = logical_end or end
        index = end
    for start, end in pairwise([*starts, len(lines)]):
        parsed = _parse_block("\n".join(lines[start:end]), start)
        yield from [parsed] if isinstance(parsed, InvalidStatement) else parsed


def parse_statements(code: str) -> Iterator[ast.stmt | InvalidStatement]:
    """Yield the top-level statements of `code`, whose line endings are LF, and the parts that cannot be parsed."""
    parsed = _parse_block(code, 0)
    for statement in _parse_separately(code.split("\n")) if isinstance(parsed, InvalidStatement) else parsed:
        if isinstance(statement, ast.Import):  # `import cv2, numpy` must bind numpy even if cv2 is missing.
            yield from (ast.copy_location(ast.Import([alias]), alias) for alias in statement.names)
        else:
            yield statement
