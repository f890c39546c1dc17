"""The evidence that is required to report a mistake. A false diagnosis is worse than none."""

from ringjump_lit.spec.diagnosis.conv2d.mistakes import MISTAKES, Mistake
from ringjump_lit.spec.diagnosis.conv2d.observation import Fit
from ringjump_lit.spec.diagnosis.conv2d.probing import ProbeRun, count_predicted_outputs
from ringjump_lit.spec.diagnosis.conv2d.search import VARIANTS, Hypothesis, build_fault_model, count_inexact_fits


def _get_mistakes(hypothesis: Hypothesis) -> set[Mistake]:
    return {VARIANTS[variant].mistake for variant in hypothesis}


def find_alternatives(run: ProbeRun, variant: int) -> list[Mistake]:
    """Return the mistakes that explain the observations equally well instead of `variant`."""
    mistake, current = VARIANTS[variant].mistake, _get_mistakes(run.hypothesis)
    ties = (mistakes for mistakes in map(_get_mistakes, run.tied_hypotheses) if mistake not in mistakes)
    alternatives = {other for mistakes in ties for other in mistakes - current}
    # Without a stride or a padding parameter, several formulas for the output size are equivalent.
    if run.has_missing_parameter and {other.rule for other in [mistake, *alternatives]} == {"overhang"}:
        return []
    return [other for other in MISTAKES.values() if other in alternatives]


def is_proved(run: ProbeRun, variant: int) -> bool:
    """Return whether `variant` is proved. Predicted sums suffice; errors and zeros need much more evidence."""
    rule, others = VARIANTS[variant].mistake.rule, run.hypothesis - {variant}
    model, reduced_model = run.fault_model, build_fault_model(others)
    refuting = [o for o in run.counterexamples if not o.is_unmodelled and o.compute_fit(reduced_model) is Fit.EXACT]
    if find_alternatives(run, variant) or len(refuting) > 3:
        return False
    evidence = list(run.find_evidence(variant, run.observations))
    may_raise = [o for o in run.observations if o.is_error_possible(model) and not o.is_error_possible(reduced_model)]
    is_complete = not run.counterexamples and not count_inexact_fits(run.hypothesis, run.observations)
    predicted_count = count_predicted_outputs(model, evidence)
    if is_complete and predicted_count >= 2:
        return True
    if is_complete and not any(find_alternatives(run, other) for other in run.hypothesis):
        return len(evidence) >= max(2, len(may_raise) * 2 // 3)
    # The padding may depend on the kernel size, so both the padded and the unpadded baseline must be explained.
    baseline_failed = any(stage.is_baseline for stage in run.unexplained)
    if baseline_failed and rule in ("ring", "no-ring", "any-size"):
        return False
    # Two mistakes in a size can combine to look like a third.
    shares_rule = any(other.rule == rule for other in _get_mistakes(others))
    if shares_rule and rule in ("overhang", "any-size"):
        return False
    if predicted_count >= 4:
        return True
    # Otherwise errors must occur exactly where the variant predicts them, with no other failure of its rule.
    uncertain_rules = {stage.primary_feature.rule for stage in run.unexplained}
    if not VARIANTS[variant].model.rejects_if and (run.counterexamples or is_complete):
        uncertain_rules.add("overhang")
    is_isolated = not (shares_rule or baseline_failed or model.ignores_shape or rule in uncertain_rules)
    return is_isolated and len(evidence) >= 2 and set(may_raise) <= set(evidence)
