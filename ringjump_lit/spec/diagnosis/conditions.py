"""Selecting the conditions that separate failed cases from passed ones."""

from collections.abc import Callable

type Predicate[T] = Callable[[T], object]
type Conditions[T] = dict[str, Predicate[T]]  # Keyed by description, such as "stride > kernel".


def build_comparison[T](metric: Callable[[T], int], compare: Callable[[int, int], bool], limit: int) -> Predicate[T]:
    return lambda case: compare(metric(case), limit)


def select_conditions[T](conditions: Conditions[T], failed: list[T], passed: list[T], max_count: int) -> str | None:
    """Return "only when ..." with up to `max_count` conditions that all of `failed` and the fewest of `passed` meet."""
    conditions = {text: predicate for text, predicate in conditions.items() if all(map(predicate, failed))}
    selected: list[str] = []
    while passed and conditions and len(selected) < max_count:
        matches = {description: list(filter(predicate, passed)) for description, predicate in conditions.items()}
        best = min(matches, key=lambda description: len(matches[description]))
        if len(matches[best]) > len(passed) * (0.2 if len(selected) == max_count - 1 else 0.8):
            break
        selected.append(best)
        passed = matches[best]
    return f"only when {' and '.join(selected)}" if selected else None
