"""What release 0.2.0 promised still holds. The files in `released/` were recorded from releases, and never change."""

import hashlib
import inspect
import json
import pkgutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from ringjump_lit.cli import main

RELEASED = Path(__file__).parents[1] / "released"
INTERFACE = json.loads((RELEASED / "interface.json").read_text("utf-8"))


def compute_case_digests(cases):
    """Return a digest for each written case and for each group of generated cases, without their prose."""
    digests = {}
    for case in sorted(cases, key=lambda case: case["id"]):
        key = case["id"].rpartition("/")[0] if case["id"].startswith("generated/") else case["id"]
        values = {field: value for field, value in case.items() if field != "why"}
        digests.setdefault(key, hashlib.sha256()).update(json.dumps(values, sort_keys=True).encode())
    return {key: digest.hexdigest()[:16] for key, digest in digests.items()}


@pytest.mark.parametrize(
    "tier", ["all", pytest.param("layers", marks=pytest.mark.slow), pytest.param("transposed", marks=pytest.mark.slow)]
)
def test_released_case_ids_keep_their_values(tier, tmp_path):
    assert CliRunner().invoke(main, ["export", str(tmp_path), "--tier", tier, "--json-only"]).exit_code == 0
    actual = compute_case_digests(json.loads((tmp_path / "cases.json").read_bytes(), parse_int=float)["cases"])
    expected = json.loads((RELEASED / "case_digests.json").read_bytes())[tier]
    assert {key: actual.get(key) for key in expected} == expected


@pytest.mark.parametrize(("name", "parameters"), INTERFACE["names"].items(), ids=list(INTERFACE["names"]))
def test_published_names_keep_their_path_and_parameters(name, parameters):
    published = pkgutil.resolve_name(name)
    if parameters is not None:
        assert [
            parameter for parameter in inspect.signature(published).parameters if parameter in parameters
        ] == parameters


@pytest.mark.parametrize(("name", "options"), INTERFACE["commands"].items(), ids=list(INTERFACE["commands"]))
def test_commands_keep_their_options(name, options):
    command = main.get_command(None, name)
    assert set(options) <= {
        option for parameter in command.params for option in parameter.opts + parameter.secondary_opts
    }


@pytest.mark.parametrize("catalogue", ["MISTAKES", "LAYER_MISTAKES"])
def test_mistakes_keep_their_ids(catalogue):
    assert set(INTERFACE[catalogue]) <= set(pkgutil.resolve_name(f"ringjump_lit.spec:{catalogue}"))


def test_exercises_keep_their_keys():
    quiz = pkgutil.resolve_name("ringjump_lit.exercises:quiz")
    assert not any(quiz(key, ...) for key in INTERFACE["exercises"])  # An unknown key raises.


@pytest.mark.parametrize("path", sorted(RELEASED.glob("chapters/*.json")), ids=lambda path: path.stem)
def test_copies_of_the_first_chapters_still_run(path):
    namespace = {}
    for source in json.loads(path.read_text("utf-8")):
        exec(source, namespace)
    assert any(getattr(value, "__module__", "").startswith("ringjump_lit") for value in namespace.values())
