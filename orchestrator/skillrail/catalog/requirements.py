"""The packages that a skill pins."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement


def pinned(files: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """The requirements, and the lines that cannot be checked. Raises ValueError for bad TOML."""
    lines = files.get("requirements.txt", "").replace("\\\n", " ").splitlines()
    pyproject = tomllib.loads(files.get("pyproject.toml", ""))
    project = pyproject.get("project", {})
    listed = project.get("dependencies", []) if isinstance(project, dict) else None
    if not isinstance(listed, list):
        raise ValueError("project.dependencies must be a list")
    requirements, unreadable = [], []
    for line in (*lines, *map(str, listed), *_of_poetry(pyproject)):
        text = re.split(r"(?:^|\s)(?:#|--|-i\s|-f\s)", line)[0].strip()
        try:
            requirements += [str(Requirement(text))] if text else []
        except InvalidRequirement:
            unreadable.append(text)
    return requirements, unreadable


def _of_poetry(pyproject: Mapping[str, Any]) -> list[str]:
    """Poetry's ranges are not pip's, so only an exact version is held to."""
    match pyproject:
        case {"tool": {"poetry": {"dependencies": dict(listed)}}}:
            return [
                f"{name}=={pin}" if re.fullmatch(r"\d[\d.]*", str(pin)) else name
                for name, pin in listed.items()
                if name != "python" and isinstance(pin, str)
            ]
    return []
