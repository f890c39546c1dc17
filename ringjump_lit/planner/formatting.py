"""Formatting layers and sizes in the notation that `notation.py` parses."""

from collections.abc import Iterable
from fractions import Fraction

from ringjump_lit.core.validation import Padding, Stride, parse_padding, parse_pair

Pair = tuple[int, int]


def convert_fraction(number: Fraction) -> int | float:
    return int(number) if number.denominator == 1 else float(number)


def format_number(number: float) -> str:
    """Return an int in full, and a float to four significant digits."""
    return str(number) if isinstance(number, int) else f"{number:.4g}"


def format_pair(pair: Iterable[object]) -> str:
    """Return text such as "1x7", or "3" if the two values are equal."""
    return "x".join(map(str, dict.fromkeys(pair)))


def format_size(size: Iterable[float], separator: str = "x") -> str:
    return separator.join(map(str, size))


def format_padding(padding: Padding) -> str:
    """Return text such as "same", "1" or, for 0 before and 1 after, "0+1"."""
    if isinstance(padding, str):
        return padding
    return format_pair(before if before == after else f"{before}+{after}" for before, after in parse_padding(padding))


def format_window(kernel: Stride, stride: Stride, padding: Padding, dilation: Stride) -> str:
    """Return the text after a layer's first letter, such as "7s2p3". A `dilation` of 1 is omitted."""
    kernels, strides = parse_pair("kernel", kernel, 1), parse_pair("stride", stride, 1)
    dilations = parse_pair("dilation", dilation, 1)
    text = f"{format_pair(kernels)}s{format_pair(strides)}p{format_padding(padding)}"
    return text if dilations == (1, 1) else f"{text}d{format_pair(dilations)}"
