"""A spec case: one call of `conv2d` or of a layer, and its expected result."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from ringjump_lit.reference.types import Float64Array
from ringjump_lit.spec.cases.layer import LayerCall, generate_layer_call
from ringjump_lit.spec.cases.plane import PlaneCall
from ringjump_lit.spec.cases.sizes import LayerSizes


@dataclass(frozen=True, eq=False)
class Case[CallType: PlaneCall | LayerCall]:
    """`source` is the call with its expected result, or the sizes of a layer whose values are generated on use."""

    id: str
    rule: str
    why: str
    tier: str
    source: tuple[CallType, Float64Array | None] | LayerSizes

    @cached_property
    def call(self) -> CallType:
        if isinstance(self.source, LayerSizes):
            return cast(CallType, generate_layer_call(self.source))
        call, _ = self.source
        return call

    @property
    def expects_error(self) -> bool:
        """Whether the call is invalid, so that a backend must raise an error."""
        if isinstance(self.source, LayerSizes):
            return False
        _, expected = self.source
        return expected is None

    @cached_property
    def expected(self) -> Float64Array:
        """The expected result of a case that does not expect an error."""
        if isinstance(self.source, LayerSizes):
            return cast(LayerCall, self.call).compute_expected()
        _, expected = self.source
        if expected is None:
            raise ValueError(f"case {self.id} expects an error, and has no result")
        return expected

    @cached_property
    def sizes(self) -> LayerSizes:
        """The sizes of a layer's call, without generating its values."""
        return self.source if isinstance(self.source, LayerSizes) else cast(LayerCall, self.call).sizes

    @property
    def _geometry(self) -> PlaneCall | LayerSizes:
        return self.sizes if self.is_layer else cast(PlaneCall, self.call)

    @property
    def is_layer(self) -> bool:
        return isinstance(self.source, LayerSizes) or isinstance(self.call, LayerCall)

    @cached_property
    def complexity(self) -> int:
        """A measure of size by which the simplest failing case is selected."""
        return cast(PlaneCall, self.call).input_element_count if self.expects_error else self._geometry.complexity

    @cached_property
    def shape_rules(self) -> tuple[str, ...]:
        """The rules that the call's sizes exercise, the most specific first."""
        return () if self.expects_error else self._geometry.shape_rules

    @property
    def is_generated(self) -> bool:
        """Whether the case comes from a generator and not from a case file."""
        return self.id.startswith("generated/")


PlaneCase = Case[PlaneCall]
LayerCase = Case[LayerCall]
AnyCase = Case[Any]


def find_shared_shape_rule(cases: Sequence[AnyCase]) -> str | None:
    """Return the most specific rule that all of `cases` exercise."""
    shared = (rule for rule in cases[0].shape_rules if all(rule in case.shape_rules for case in cases))
    return next(shared, None)
