"""The pytest plugin's hooks. Every pytest run loads this module, so it imports neither NumPy nor the cases."""

from collections.abc import Generator
from typing import Any

import pytest

from ringjump_lit.spec.options import SETTINGS


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conv2d", "checking a conv2d against the ringjump spec")
    backend_help = "Add the spec cases as tests of this backend. Repeatable."
    group.addoption("--conv2d-backend", action="append", metavar="BACKEND", help=backend_help)
    for field, option in SETTINGS.items():
        attributes: dict[str, Any] = {"type": option.value_type, "metavar": option.metavar}
        if option.value_type is bool:
            attributes = {"action": "store_true"}
        elif option.value_type is list:
            attributes = {"action": "append", "metavar": option.metavar}
        group.addoption(f"--conv2d-{option.name}", dest=f"conv2d_{field}", help=option.help, **attributes)


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if config.getoption("conv2d_backend") or any(argument.startswith("conv2d::") for argument in config.args):
        from ringjump_lit.spec.plugin.nodes import prepare_session

        prepare_session(config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, pytest.Session) and collector.config.getoption("conv2d_backend"):
        from ringjump_lit.spec.plugin.nodes import build_backend_nodes

        report.result.extend(build_backend_nodes(collector))
    return report
