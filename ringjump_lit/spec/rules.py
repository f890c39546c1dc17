"""The rules that cases test. Their ids are published, and a report prints each with its description."""

from collections.abc import Iterable
from enum import StrEnum

RULE_DESCRIPTIONS = {
    "rectangle": "height and width may differ",
    "ring": "padding applies to all four sides",
    "no-ring": "padding 0 adds nothing",
    "jump": "the window moves by the stride",
    "overhang": "a last window that does not fit is dropped",
    "as-given": "inputs times weights are summed, with the kernel not flipped",
    "any-size": "the kernel size may be even or odd",
    "rounding": "each sum is rounded to 4 decimal places",
    "untouched": "the inputs are not modified",
    "ties": "rounding ties follow Python's round",
    "order": "products are added in row-major order",
    "negative-zero": "the output has no -0.0",
    "non-finite": "NaN and infinity propagate",
    "refusal": "invalid arguments raise an error",
    "pairs": "stride and padding may differ by axis",
    "rectangular-kernel": "the kernel need not be square",
    "named-padding": "padding may be valid, same or full",
    "dilation": "weights are spaced by the dilation",
    "batch": "each image of a batch has its own output",
    "channels": "each filter sums its input channels",
    "groups": "each filter reads only its group's channels",
    "bias": "the bias is added once to each output element",
    "overlap": "overlapping contributions are summed",
    "output-padding": "output_padding extends the bottom and the right",
}
CORE_RULES = ("rectangle", "ring", "no-ring", "jump", "overhang", "as-given", "any-size", "rounding", "untouched")
PLANE_RULES = (
    *CORE_RULES, "ties", "order", "negative-zero", "non-finite", "refusal", "pairs", "rectangular-kernel",
    "named-padding",
)  # fmt: skip
LAYER_RULES = (
    "as-given", "ring", "jump", "dilation", "batch", "channels", "groups", "bias", "overlap", "output-padding",
    "untouched",
)  # fmt: skip


class RuleStatus(StrEnum):
    """What a run established about one rule. The values are those of the JSON key `verdicts`."""

    BROKEN = "broken"
    NOT_SHOWN = "not shown"
    KEPT = "kept"
    WAIVED = "waived"

    __repr__ = str.__repr__  # `Report.rules` prints as a dict of strings.


def format_rules(rules: Iterable[str]) -> str:
    """Return the ids in `rules`, each with its description in parentheses."""
    return ", ".join(f"{rule} ({RULE_DESCRIPTIONS[rule]})" for rule in rules)
