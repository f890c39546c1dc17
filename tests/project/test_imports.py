"""Imports point one way, between modules and between packages."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[2]
# A package imports only from those in earlier rows. docs/development.md draws the same order.
LEVELS = [
    {"ring", "jump", "version"},
    {"sweep"},
    {"reference"},
    {"core"},
    {"engines"},
    {"api"},
    {"kernels", "samples"},
    {"files", "planner"},
    {"figures", "networks"},
    {"stacks", "spec"},
    {"exercises", "course"},
    {"cli"},
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("ringjump_lit/**/*.py")
    if path.stem != "_modidx" and path != ROOT / "ringjump_lit" / "__init__.py"
}


def find_imports(module):
    """Yield the package's modules that `module` imports anywhere, also inside functions."""
    path = MODULES[module]
    package = module if path.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield f"{base}.{alias.name}" if f"{base}.{alias.name}" in MODULES else base
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


GRAPH = {module: {name for name in find_imports(module) if name.startswith("ringjump_lit")} for module in MODULES}


def get_level(module):
    return next(level for level, names in enumerate(LEVELS) if module.split(".")[1] in names)


def test_no_module_imports_the_top_level_namespace():
    assert [module for module, imports in GRAPH.items() if "ringjump_lit" in imports] == []


def test_packages_import_only_from_lower_levels():
    assert "ringjump_lit.jump" in GRAPH["ringjump_lit.reference.geometry"]
    edges = [(module, name) for module, imports in GRAPH.items() for name in imports if name in MODULES]
    crossing = [(module, name) for module, name in edges if module.split(".")[1] != name.split(".")[1]]
    assert [(module, name) for module, name in crossing if get_level(name) >= get_level(module)] == []


def test_modules_have_no_import_cycle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) >= len(MODULES)  # A cycle raises CycleError.
