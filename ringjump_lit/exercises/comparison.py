"""Comparing a reader's answer with the expected one."""

import math
import re
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

# It returns a hint for an incorrect answer, and None for a correct one.
type AnswerCheck = Callable[[Any], str | None]

_TYPE_BY_DEPTH: dict[int | None, str] = {0: "a number", 1: "a list of numbers", 2: "a list of rows of numbers"}


def as_nested_lists(value: Any) -> Any:
    """Return `value` with lists in place of arrays, tuples, sets, ranges and iterators."""
    value = value.tolist() if hasattr(value, "tolist") else value
    is_collection = isinstance(value, Iterable) and not isinstance(value, str | bytes | dict)
    return [as_nested_lists(item) for item in value] if is_collection else value


def get_depth(value: Any) -> int | None:
    """Return 0 for a number, 1 for a list of numbers, and so on; None for any other value."""
    if not isinstance(value, list):
        return 0 if isinstance(value, Real) and not isinstance(value, bool) else None
    depth, *other_depths = set(map(get_depth, value)) or {0}
    return None if other_depths or depth is None else depth + 1


def _describe_type(value: Any) -> str:
    if isinstance(value, str):
        return "a string in quotes"
    other_type = "a mixed list" if isinstance(value, list) else f"a {type(value).__name__}"
    return _TYPE_BY_DEPTH.get(get_depth(value), other_type)


def _is_equal(answer: Any, expected: Any) -> bool:
    if isinstance(expected, list):
        return isinstance(answer, list) and len(answer) == len(expected) and all(map(_is_equal, answer, expected))
    if isinstance(expected, str):
        return re.findall("[a-z]+", answer.lower()) == expected.split("-")
    return isinstance(answer, Real) and math.isclose(answer, expected, abs_tol=1e-9)


def expect_value(expected: Any, default_hint: str, *mistakes: tuple[Any, str], any_order: bool = False) -> AnswerCheck:
    """Return a check that accepts `expected`. Each of `mistakes` is a likely incorrect answer and its hint."""

    def check_answer(answer: Any) -> str | None:
        if get_depth(answer) != get_depth(expected) or isinstance(answer, str) != isinstance(expected, str):
            return f"The answer must be {_describe_type(expected)}, not {_describe_type(answer)}."
        answer = sorted(answer) if any_order else answer
        hints = (hint for mistake, hint in mistakes if _is_equal(answer, mistake))
        return None if _is_equal(answer, expected) else next(hints, default_hint)

    return check_answer
