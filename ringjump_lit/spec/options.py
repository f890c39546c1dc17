"""The options of a check, which the command line, the pytest plugin and `check` share."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple, Self

from ringjump_lit.spec.rules import LAYER_RULES, PLANE_RULES, RULE_DESCRIPTIONS


class UsageError(ValueError):
    """The check cannot start, because an option, a backend name or a case file is invalid."""


class FloatFormat(NamedTuple):
    significand_bits: int
    max_value: float


class OptionSpec(NamedTuple):
    """The option `--NAME`, or `--conv2d-NAME` under pytest. `value_type` is bool for a flag, and list if it repeats."""

    name: str
    value_type: type
    metavar: str | None
    help: str


LAYER_TIERS = {"layers": "conv_layer", "transposed": "conv_transpose_layer"}  # The function that each tier tests.
TIERS = ("core", "strict", "extended", "all", *LAYER_TIERS)
DEFAULT_TOLERANCE, UNROUNDED_TOLERANCE = 1e-6, 1e-4
MAX_FRESH_CASE_COUNT = 100_000
PRECISIONS = {"float32": FloatFormat(24, 3.4e38), "float16": FloatFormat(11, 65504), "bfloat16": FloatFormat(8, 3.3e38)}
_FLOAT64_ONLY_RULES = ("rounding", "ties", "order", "negative-zero")

# The command-line option for each field of `Options`.
SETTINGS = {
    "file": OptionSpec("file", str, "PATTERN", "The file to check in each submission, such as conv.py or src/*.py."),
    "function": OptionSpec("function", str, "NAME", "The function to check, if a file defines several."),
    "lists": OptionSpec("lists", bool, None, "Call Python functions with lists, and do not detect the input type."),
    "arrays": OptionSpec("arrays", bool, None, "Call Python functions with NumPy arrays."),
    "tier": OptionSpec("tier", str, "TIER", f"The cases to run: {', '.join(TIERS)} (default: core)."),
    "precision": OptionSpec("precision", str, "TYPE", "Allow the rounding error of float32, float16 or bfloat16."),
    "waive": OptionSpec("waive", list, "RULE", "Exclude this rule; rounding accepts unrounded sums. Repeatable."),
    "cases": OptionSpec("cases", list, "PATH", "A case file, or a directory of YAML case files, to add. Repeatable."),
    "atol": OptionSpec("atol", float, "X", "The absolute tolerance (default: 1e-6; strict 0; layers 0.25)."),
    "fresh": OptionSpec("fresh", int, "N", "The number of random cases to add."),
    "seed": OptionSpec("seed", int, "N", "The seed of the random cases (default: 0)."),
    "known_failures": OptionSpec("known-failures", str, "FILE", "A file of case ids or patterns expected to fail."),
    "timeout": OptionSpec("timeout", float, "S", "Seconds for loading the code, and for each call (default: 10)."),
    "time_limit": OptionSpec("time-limit", float, "S", "Seconds for a backend's calls (default: 12 or 60 timeouts)."),
    "memory": OptionSpec("memory", float, "GB", "The memory limit of each backend, in gigabytes (default: 2)."),
}


@dataclass(frozen=True)
class Options:
    """Validated options. The fields are the keyword arguments of `check`, and `SETTINGS` describes them."""

    file: str | None = None
    function: str | None = None
    lists: bool = False
    arrays: bool = False
    tier: str = "core"
    precision: str | None = None
    waive: Sequence[str] = ()
    cases: Sequence[str | PathLike[str]] = ()
    atol: float | None = None
    fresh: int = 0
    seed: int = 0
    known_failures: str | PathLike[str] | None = None
    timeout: float = 10.0
    time_limit: float | None = None
    memory: float = 2.0

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], **defaults: Any) -> Self:
        """Return the options for `settings` that click or pytest parsed. None stands for an omitted option."""
        return cls(**defaults | {field: value for field, value in settings.items() if value is not None})

    def __post_init__(self) -> None:
        for field in ("waive", "cases"):
            if isinstance(value := getattr(self, field), str | PathLike):
                object.__setattr__(self, field, [value])
        if self.tier not in TIERS:
            raise UsageError(f"tier is {self.tier!r}; give one of {', '.join(TIERS)}")
        if unknown_rules := [rule for rule in self.waive if rule not in RULE_DESCRIPTIONS]:
            raise UsageError(f"waive is {unknown_rules[0]!r}; give one of {', '.join(self.rules)}")
        if self.precision not in (None, *PRECISIONS):
            raise UsageError(f"precision is {self.precision!r}; give one of {', '.join(PRECISIONS)}")
        if self.precision and not self.is_layer_tier:
            object.__setattr__(self, "waive", [*self.waive, *_FLOAT64_ONLY_RULES])
        if self.lists and self.is_layer_tier:
            raise UsageError(f"lists is set, but tier {self.tier} always passes arrays; omit lists")
        if {"ring", "no-ring"} <= set(self.waive):
            raise UsageError("waive contains both ring and no-ring, which excludes every case")
        if self.lists and self.arrays:
            raise UsageError("lists and arrays are both set, but are mutually exclusive; omit one")
        for name, number in {"atol": self.atol, "seed": self.seed}.items():
            if number is not None and not 0 <= number < math.inf:
                raise UsageError(f"{name} is {number}; give a finite number, 0 or more")
        for name, number in {"timeout": self.timeout, "time_limit": self.time_limit, "memory": self.memory}.items():
            if number is not None and not 0 < number < math.inf:
                raise UsageError(f"{name} is {number}; give a finite number, above 0")
        if not 0 <= self.fresh <= MAX_FRESH_CASE_COUNT:
            raise UsageError(f"fresh is {self.fresh}; give a count from 0 to {MAX_FRESH_CASE_COUNT}")

    @property
    def is_layer_tier(self) -> bool:
        return self.tier in LAYER_TIERS

    @property
    def rules(self) -> tuple[str, ...]:
        """The rules that the tier may test."""
        return LAYER_RULES if self.is_layer_tier else PLANE_RULES

    @property
    def tolerance(self) -> float | None:
        """The absolute tolerance for a float64 result, or None for a bitwise comparison."""
        if "rounding" in self.waive:
            return max(self.atol or 0, UNROUNDED_TOLERANCE)
        if self.atol is not None:
            return self.atol
        return None if self.tier in ("strict", "all") else DEFAULT_TOLERANCE

    @property
    def time_limit_seconds(self) -> float:
        """The time limit for all of a backend's calls. Each 1000 random cases add 12 timeouts to the default."""
        timeout_count = (60 if self.is_layer_tier else 12) + 12 * self.fresh / 1000
        return self.time_limit or timeout_count * self.timeout

    def includes_tier(self, tier: str) -> bool:
        if self.is_layer_tier or tier in LAYER_TIERS:
            return tier == self.tier
        return self.tier == "all" or tier in ("core", self.tier)
