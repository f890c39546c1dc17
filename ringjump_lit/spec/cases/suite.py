"""The cases that a set of options selects."""

from functools import cache

from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.cases.generated import (
    generate_fresh_cases,
    generate_plane_cases,
    generate_unequal_cases,
    make_exact_in_bfloat16,
)
from ringjump_lit.spec.cases.generated_layers import generate_fresh_layer_cases, generate_layer_cases
from ringjump_lit.spec.cases.known import read_known_failures
from ringjump_lit.spec.cases.precision import is_in_range
from ringjump_lit.spec.cases.reading import load_user_cases, load_written_cases, load_written_layer_cases
from ringjump_lit.spec.options import LAYER_TIERS, Options, UsageError


def _generate_cases(options: Options) -> list[AnyCase]:
    if options.is_layer_tier:
        fresh_cases = generate_fresh_layer_cases(options.tier, options.fresh, options.seed)
        return [*generate_layer_cases(options.tier), *fresh_cases]
    cases = generate_plane_cases() + (generate_unequal_cases() if options.includes_tier("extended") else [])
    cases += generate_fresh_cases(options.fresh, options.seed)
    return list(map(make_exact_in_bfloat16, cases)) if options.precision in ("float16", "bfloat16") else cases


def _list_built_in_ids() -> set[str]:
    plane_cases = load_written_cases() + generate_plane_cases() + generate_unequal_cases()
    layer_groups = load_written_layer_cases(), *map(generate_layer_cases, LAYER_TIERS)
    return {case.id for case in plane_cases} | {case.id for cases in layer_groups for case in cases}


class Suite:
    """The cases and known failures for `options`, loaded once and shared by every backend of a run."""

    def __init__(self, options: Options) -> None:
        self.options = options
        written: list[AnyCase] = load_written_layer_cases() if options.is_layer_tier else load_written_cases()
        generated, user_cases = _generate_cases(options), load_user_cases(options.cases)
        if user_cases and not options.is_layer_tier and all(case.is_layer for case in user_cases):
            raise UsageError(f"every case in --cases is a layer case; give --tier {user_cases[0].tier}")
        self.written_cases = list(filter(self.includes_case, written + user_cases))
        self.generated_cases = list(filter(self.includes_case, generated))
        self.cases = self.written_cases + self.generated_cases
        if not self.cases:
            raise UsageError(f"waive is {list(options.waive)}, which excludes every case of tier {options.tier}")
        # The fault model assumes the core rules, which users' cases need not satisfy.
        self.modelled_cases = {case for case in written + generated if case.tier == "core"}
        self.known_failure_entries: dict[str, set[str]] = {}
        if path := options.known_failures:
            # Generating the other tiers' cases is slow, and most lists name none of them.
            list_all_ids = cache(lambda: _list_built_in_ids() | {case.id for case in user_cases})
            self.known_failure_entries = read_known_failures(path, {case.id for case in self.cases}, list_all_ids)
        self.known_failure_ids = set().union(*self.known_failure_entries.values())

    def includes_case(self, case: AnyCase) -> bool:
        """Whether `case` is in the tier and in the precision's range, and tests no waived rule."""
        waived_rules = self.options.waive
        return (
            self.options.includes_tier(case.tier)
            and not (waived_rules and any(rule in waived_rules for rule in (case.rule, *case.shape_rules)))
            and is_in_range(case, self.options.precision)
        )
