"""Imports a skill's code as a package of its own, so that two skills can share a module name.

The source comes from the catalogue, not from the disk, where a bad edit may have replaced it.
"""

import builtins
import importlib
import importlib.util
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import TYPE_CHECKING, Any

from skillrail.catalog.folders import SHARED, Files
from skillrail.sdk.values import digest

if TYPE_CHECKING:  # an isolated skill's process has no pydantic to import it with
    from skillrail.catalog.skill import Skill

_PREFIX = "_skill_"
#: For each skill that is imported: its package -> a file's path -> the source.
_sources: dict[str, dict[str, str]] = {}


def load_module(skill: "Skill", module: str) -> ModuleType:
    """One of the skill's modules. An edited skill is imported afresh; others stay warm."""
    package = f"{_PREFIX}{digest(str(skill.folder), skill.revision)[:12]}"
    if package not in sys.modules:
        _unload(skill.folder)
        importlib.invalidate_caches()
        _sources[package] = _by_path(skill.folder, skill.files)
        try:
            if skill.shared:
                _sources[package] |= _by_path(skill.shared.folder, skill.shared.files)
            _add_packages(package, skill)
        except BaseException:
            _unload(skill.folder)
            raise
    return importlib.import_module(f"{package}.{module}")


def _by_path(folder: Path, files: Files) -> dict[str, str]:
    return {str(folder / name): text for name, text in files.items()}


def _unload(folder: Path) -> None:
    for package in list(_sources):
        if str(folder) in getattr(sys.modules.get(package), "__path__", []):
            del _sources[package]
            for name in [name for name in sys.modules if name.startswith(package)]:
                del sys.modules[name]


def _add_packages(package: str, skill: "Skill") -> None:
    """Both exist before either `__init__.py` runs, since the skill's may import `_shared`."""
    places = {f"{package}.{SHARED}": skill.shared.folder} if skill.shared else {}
    places[package] = skill.folder
    for name, folder in places.items():
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = importlib.util.module_from_spec(spec)
    for name, folder in places.items():
        if (init := str(folder / "__init__.py")) in _sources[package]:
            _Loader(name, init).exec_module(sys.modules[name])


def _import_in_skill(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> ModuleType:
    """`import`, where `_shared` and the skill's own modules need no leading dot."""
    top = name.partition(".")[0]
    package = str((globals or {}).get("__name__")).partition(".")[0]
    if level or not _is_own(top, package):
        return builtins.__import__(name, globals, locals, fromlist, level)
    module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
    return module if fromlist else sys.modules[f"{package}.{top}"]


def _is_own(top: str, package: str) -> bool:
    """An installed module of the same name wins; a mere folder on `sys.path` does not."""
    if f"{package}.{top}" in sys.modules and top == SHARED:
        return True
    if top in sys.stdlib_module_names or getattr(sys.modules.get(top), "__file__", None):
        return False
    if not PathFinder.find_spec(top, getattr(sys.modules.get(package), "__path__", [])):
        return False
    installed = None if top in sys.modules else importlib.util.find_spec(top)
    return installed is None or installed.origin is None


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # No bytecode cache: it misses an edit of the same size within one second.
        source = _sources.get(fullname.partition(".")[0], {}).get(self.path)
        return self.source_to_code(
            self.get_data(self.path) if source is None else source, self.path
        )

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import_in_skill}
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


sys.meta_path.insert(0, _Finder)
