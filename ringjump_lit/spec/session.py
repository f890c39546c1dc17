"""Running the cases of one suite on one backend."""

from collections.abc import Sequence

from ringjump_lit.spec.backends.base import NOT_RUN, Backend
from ringjump_lit.spec.backends.call_strategy import accepts_case
from ringjump_lit.spec.backends.environment import format_environment
from ringjump_lit.spec.backends.reproducer_script import format_reproducer_script
from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.cases.precision import compute_tolerance
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.compare import compare_outcome
from ringjump_lit.spec.results import Failure, Outcome, SuiteResults
from ringjump_lit.spec.status import Status


class Session:
    """A backend with a suite. Each case runs when its outcome is first needed, and the outcome is cached."""

    def __init__(self, backend: Backend, suite: Suite) -> None:
        self.backend, self.suite = backend, suite
        self._outcomes: dict[str, Outcome] = {}
        self.was_aborted = False  # Unlike the backend's `abort_reason`, a restart does not reset it.

    def can_run(self, case: AnyCase) -> bool:
        """Whether the options select `case`, and the function has the parameters that it needs."""
        return self.suite.includes_case(case) and accepts_case(self.backend.load_strategy().convention, case)

    def run_cases(self, cases: Sequence[AnyCase]) -> list[Outcome]:
        if pending := [case for case in cases if case.id not in self._outcomes and self.can_run(case)]:
            self._outcomes.update(zip([case.id for case in pending], self.backend.run_cases(pending)))
            self.was_aborted |= bool(self.backend.abort_reason)
        return [self._outcomes.get(case.id, NOT_RUN) for case in cases]

    def compare_outcome(self, case: AnyCase, outcome: Outcome) -> Failure | None:
        """Return how `outcome` fails `case` under the options; None if it passes, or the case was not run."""
        if not outcome.was_run:
            return None
        options = self.suite.options
        return compare_outcome(case, outcome, compute_tolerance(case, options), "untouched" not in options.waive)

    def find_failures(self, cases: Sequence[AnyCase]) -> list[Failure]:
        return list(filter(None, map(self.compare_outcome, cases, self.run_cases(cases))))

    def is_stale(self, entry: str) -> bool:
        """Whether every case that the known-failure `entry` matches now passes."""
        cases = [case for case in self.suite.cases if case.id in self.suite.known_failure_entries[entry]]
        return all(outcome.was_run for outcome in self.run_cases(cases)) and not self.find_failures(cases)

    def run_suite(self) -> SuiteResults:
        """Run every case of the suite, and group the cases by their result."""
        suite, results = self.suite, SuiteResults()
        for case, outcome in zip(suite.cases, self.run_cases(suite.cases)):
            if failure := self.compare_outcome(case, outcome):
                (results.known_failures if case.id in suite.known_failure_ids else results.failures).append(failure)
            elif outcome.status is Status.UNSUPPORTED:
                results.unsupported.setdefault(outcome.message, []).append(case)
            else:
                (results.passes if outcome.was_run else results.not_run).append(case)
        results.stale_entries.extend(filter(self.is_stale, suite.known_failure_entries))
        return results

    def format_script(self, failure: Failure, *notes: str) -> str:
        """Return a script that reproduces `failure` without this package, with `notes` in its header."""
        backend, convention = self.backend, self.backend.load_strategy().convention
        header = [f"{backend.name} {failure.message}", *notes, format_environment(backend.environment)]
        return format_reproducer_script(failure.case, failure.tolerance, backend.loadable_name, convention, header)
