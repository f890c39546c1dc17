"""Importing a submitted file as a module of its project, so that its imports resolve in any common layout."""

import re
import sys
import zlib
from collections.abc import Iterable, Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

from ringjump_lit.spec.backends.script import ScriptRunner, read_code

MODULE_NAME = "__submission__"


def find_project_root(path: Path) -> Path:
    """Return the git repository that holds `path`; else the current directory, if that does; else its parent."""
    parents, current = path.resolve().parents, Path.cwd().resolve()
    repositories = (directory for directory in parents if (directory / ".git").exists())
    return next(repositories, current if current in parents else parents[0])


class _HelperLoader(SourceFileLoader):
    """Helper modules are often scripts too, so their statements also run one at a time."""

    def __init__(self, name: str, path: str, runner: ScriptRunner) -> None:
        super().__init__(name, path)
        self._runner = runner

    def exec_module(self, module: ModuleType) -> None:
        self._runner.run_file(Path(self.path), vars(module))


class _DirectoryFinder(FileFinder):
    """Finds the helper modules in one directory, and installs itself for the packages among them."""

    def __init__(self, directory: str, runner: ScriptRunner) -> None:
        super().__init__(directory, (ExtensionFileLoader, EXTENSION_SUFFIXES), (SourceFileLoader, [".py"]))
        self._runner = runner

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = super().find_spec(fullname, target)
        return spec and _use_helper_loader(spec, self._runner)


class _PackageFinder:
    """Finds the directories that enclose the submitted file as packages, with or without `__init__.py`."""

    def __init__(self, directories: dict[str, Path], runner: ScriptRunner) -> None:
        self._directories, self._runner = directories, runner

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not (directory := self._directories.get(name)):
            return None
        init = directory / "__init__.py"
        spec = (init.is_file() and spec_from_file_location(name, init)) or ModuleSpec(name, None)
        spec.submodule_search_locations = [str(directory)]
        return _use_helper_loader(spec, self._runner)


def _install_finders(directories: Iterable[str], runner: ScriptRunner) -> None:
    sys.path_importer_cache.update({directory: _DirectoryFinder(directory, runner) for directory in directories})


def _use_helper_loader(spec: ModuleSpec, runner: ScriptRunner) -> ModuleSpec:
    if isinstance(spec.loader, SourceFileLoader):
        spec.loader = _HelperLoader(spec.name, spec.loader.path, runner)
    _install_finders(spec.submodule_search_locations or (), runner)
    return spec


def import_submission(path: Path, root: Path, runner: ScriptRunner) -> ModuleType:
    """Run the file at the resolved `path`, which is below the project's `root`, and return its module."""
    directories = [directory for directory in path.parents if directory.is_relative_to(root)]
    # A notebook's `%%writefile` helpers are in the working directory.
    preferred = [str(Path.cwd()), str(path.parent)] if path.suffix.lower() == ".ipynb" else [str(path.parent)]
    # Enclosing directories come last, so that nothing in them shadows an installed package.
    enclosing = [str(directory) for directory in directories if directory != path.parent]
    sys.path[:] = [*preferred, *sys.path, *enclosing]
    _install_finders([*preferred, *enclosing], runner)

    # Relative imports resolve in packages with generated names, since a directory's name may be no identifier.
    packages, package = {}, ""
    for directory in reversed(directories):
        package = f"{package}._{zlib.crc32(bytes(directory)):08x}".lstrip(".")
        packages[package] = directory
    # `from src.utils import` may name any enclosing directory, also one above `root`.
    imported = re.findall(r"(?m)^[ \t]*+(?:from|import) +(\w+)", read_code(path))
    named = {directory.name: directory for directory in reversed(path.parents) if directory.name in imported}
    sys.meta_path.append(_PackageFinder(named, runner))
    if path.stem in named and path.stem == path.parent.name:  # In conv/conv.py, `conv` is the package.
        packages[path.stem] = path.parent
    sys.meta_path.insert(0, _PackageFinder(packages, runner))

    module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
    module.__file__, module.__package__ = str(path), package
    module.__spec__ = ModuleSpec(f"{package}.{MODULE_NAME}", None, origin=str(path))
    runner.run_file(path, vars(module))
    return module
