"""The spec cases as pytest items: one for each written case, and one for each group of generated cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import quote, unquote

import pytest

from ringjump_lit.core.formatting import escape_unprintable
from ringjump_lit.spec.backends.names import validate_tier
from ringjump_lit.spec.cases.case import AnyCase
from ringjump_lit.spec.cases.suite import Suite
from ringjump_lit.spec.grading.roster import Roster
from ringjump_lit.spec.options import SETTINGS, Options, UsageError
from ringjump_lit.spec.pipeline import build_report
from ringjump_lit.spec.reports import text
from ringjump_lit.spec.reports.findings import Finding
from ringjump_lit.spec.results import Failure, select_simplest_failure
from ringjump_lit.spec.rules import RuleStatus
from ringjump_lit.spec.session import Session
from ringjump_lit.spec.status import Status


class _PluginState(NamedTuple):
    roster: Roster
    suite: Suite
    selected_ids: Sequence[str]  # The node ids on the command line. If there are any, only those tests run.


_STATE_KEY = pytest.StashKey[_PluginState]()


def _format_marker(tier_or_rule: str) -> str:
    return "conv2d_" + tier_or_rule.partition("/")[0].replace("-", "_")


def _quote_node_name(name: str) -> str:
    """Percent-encode brackets and double colons, which are syntax in a node id."""
    return "".join(quote(character) if character in "[]%" else character for character in name).replace("::", "%3A%3A")


def _group_cases(suite: Suite) -> Iterator[tuple[str, list[AnyCase]]]:
    yield from ((case.id, [case]) for case in suite.written_cases)
    yield from ((rule, list(cases)) for rule, cases in groupby(suite.generated_cases, lambda case: case.rule))


def configure_run(
    config: pytest.Config, backends: list[str], selected_ids: Sequence[str] = (), **defaults: Any
) -> None:
    """Load the options and the cases, and register a marker for each tier and rule."""
    settings = {field: config.getoption(f"conv2d_{field}") for field in SETTINGS}
    try:
        suite = Suite(Options.from_settings(settings, **defaults))
        config.stash[_STATE_KEY] = _PluginState(Roster(backends), suite, selected_ids)
        for backend in backends:
            validate_tier(backend, suite.options)
    except UsageError as error:
        raise pytest.UsageError(escape_unprintable(str(error))) from error
    for marker in sorted({_format_marker(name) for case in suite.cases for name in (case.tier, case.rule)}):
        config.addinivalue_line("markers", f"{marker}: conv2d spec cases of this tier or rule")


def prepare_session(config: pytest.Config) -> None:
    """Configure the run, and remove the plugin's node ids from the arguments, since pytest treats those as paths."""
    selected_ids = [argument for argument in config.args if argument.startswith("conv2d::")]
    config.args[:] = [argument for argument in config.args if argument not in selected_ids]
    backends = config.getoption("conv2d_backend") or [unquote(node_id.split("::")[1]) for node_id in selected_ids]
    config.option.conv2d_backend = backends
    configure_run(config, backends, selected_ids)
    state = config.stash[_STATE_KEY]
    groups = dict(_group_cases(state.suite))
    backend_names = [_quote_node_name(submission.backend) for submission in state.roster.submissions]
    for node_id in selected_ids:
        backend_name, _, group_name = node_id.removeprefix("conv2d::").partition("::")
        if backend_name not in backend_names or (group_name and group_name not in groups):
            raise pytest.UsageError(f"not found: {node_id}; check --conv2d-backend, --conv2d-tier and --conv2d-cases")


def build_backend_nodes(parent: pytest.Collector) -> Iterator[pytest.Collector | pytest.Item]:
    """Yield a collector for each configured backend, and a failing item for each submission that is not marked."""
    state = parent.config.stash[_STATE_KEY]
    prefix = "conv2d" if parent is parent.session else parent.nodeid
    for submission in state.roster.submissions:
        name = _quote_node_name(submission.backend)
        session = Session(submission.create_backend(state.suite.options), state.suite)
        yield BackendCollector.from_parent(parent, name=name, nodeid=f"{prefix}::{name}", spec_session=session)
    for entry in state.roster.not_marked:
        if entry.may_be_work:
            name = _quote_node_name(entry.name)
            yield NotMarkedItem.from_parent(parent, name=name, nodeid=f"{prefix}::{name}", reason=entry.reason)


def _fail_test(lines: list[str]) -> NoReturn:
    pytest.fail("\n".join(map(escape_unprintable, lines)), pytrace=False)


class NotMarkedItem(pytest.Item):
    """A file or directory that may be a submission, and cannot be checked."""

    def __init__(self, *, reason: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._reason = reason

    def runtest(self) -> None:
        _fail_test([f"Not marked: {self.name} ({self._reason})"])

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


class BackendCollector(pytest.Collector):
    """The tests of one backend, which share its process."""

    def __init__(self, *, spec_session: Session, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.spec_session, self.has_failed = spec_session, False
        self.get_report = cache(partial(build_report, spec_session))  # It runs every case, so only a failure calls it.

    def collect(self) -> Iterator[CaseGroupItem]:
        selected_ids = self.config.stash[_STATE_KEY].selected_ids
        for name, cases in _group_cases(self.spec_session.suite):
            if not selected_ids or self.nodeid in selected_ids or f"{self.nodeid}::{name}" in selected_ids:
                yield CaseGroupItem.from_parent(self, name=name, cases=cases)

    def teardown(self) -> None:
        self.spec_session.backend.close()


class CaseGroupItem(pytest.Item):
    """One written case, or one group of generated cases."""

    parent: BackendCollector

    def __init__(self, *, cases: list[AnyCase], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._spec_session, self._cases = self.parent.spec_session, cases
        self.add_marker(_format_marker(cases[0].tier))
        self.add_marker(_format_marker(cases[0].rule))

    def runtest(self) -> None:
        session, case_ids = self._spec_session, {case.id for case in self._cases}
        failed_ids = {failure.case.id for failure in session.find_failures(self._cases)}
        if failed_ids - session.suite.known_failure_ids:
            # The report omits the failures that a waived rule explains.
            failures = [failure for failure in self.parent.get_report().failures if failure.case.id in case_ids]
            if failures:
                self._report_failure(select_simplest_failure(failures))
        if not any(outcome.was_run for outcome in session.run_cases(self._cases)):
            self._report_not_run()
        for entry, matched_ids in session.suite.known_failure_entries.items():
            if matched_ids & case_ids and session.is_stale(entry):
                _fail_test([text.format_stale_entry(entry)])
        if failed_ids & session.suite.known_failure_ids:
            pytest.xfail("a known failure")

    def _report_failure(self, failure: Failure) -> NoReturn:
        session, backend, report = self._spec_session, self._spec_session.backend, self.parent.get_report()
        finding = Finding("", rules=tuple(report.get_rules(RuleStatus.BROKEN)), example=failure)
        if session.suite.options.is_layer_tier:
            finding = replace(finding, script=session.format_script(failure))
        else:
            reproduction = backend.format_reproduction(failure.case, backend.load_strategy().convention)
            finding = replace(finding, reproduction=reproduction)
        headline, *details = text.format_example(finding)
        self.parent.has_failed = True
        _fail_test([headline, *text.format_findings(report), *details])

    def _report_not_run(self) -> NoReturn:
        """Skip the test. A backend that cannot start, was aborted or supports no case fails one test instead."""
        session, strategy = self._spec_session, self._spec_session.backend.load_strategy()
        if (outcome := session.run_cases(self._cases)[0]).status is Status.UNSUPPORTED:
            if any(session.run_cases([case])[0].was_run for case in session.suite.cases):
                pytest.skip(escape_unprintable(f"unsupported: {outcome.message}"))
        elif not strategy.call_error and not session.was_aborted:
            pytest.skip(f"the function has no {' and no '.join(strategy.convention.missing_parameters)} parameter")
        if not self.parent.has_failed:
            self.parent.has_failed = True
            _fail_test(repr(self.parent.get_report()).splitlines())
        pytest.skip("not run, because of the backend's earlier failure")

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self._spec_session.backend.name}: {self.name}"
