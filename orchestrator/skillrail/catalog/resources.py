"""The files that come with a prompt skill, such as its references, assets and scripts."""

import os
import re
from pathlib import Path, PurePosixPath

INTERPRETERS = {
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), "node"),
    **{".py": "python", ".sh": "bash", ".rb": "ruby", ".pl": "perl", ".R": "Rscript"},
    ".ps1": "pwsh",
}

#: A hidden file, or the settings: a project's folder may itself be a skill.
_PRIVATE = re.compile(r"(^|/)(\.|skillrail\.yaml$)")
_TO_READ = re.compile("(asset|example|reference|template)s?/")
_NOT_SEARCHED = {"__pycache__", "node_modules", "venv"}
#: At the top of a skill's folder, these are for Skillrail or for people.
_NOT_FOR_A_MODEL = re.compile(
    r"skill\.md|(licen[cs]e|readme)(\.\w+)?|health_check\.py|tests/.*|requirements\.txt", re.I
)


def resources_in(folder: Path, *, of_a_skill: bool = True) -> list[str]:
    """Relative paths. Never a private file, nor a link that leads out of the folder or to one."""
    root, found = folder.resolve(), []
    for parent, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_SEARCHED]
        for file in (Path(parent, name) for name in names):
            real, path = Path(os.path.realpath(file)), file.relative_to(root).as_posix()
            is_inside = real.is_relative_to(root) and not any(
                _PRIVATE.search(one) for one in (path, real.relative_to(root).as_posix())
            )
            is_wanted = not (of_a_skill and _NOT_FOR_A_MODEL.fullmatch(path))
            if is_inside and is_wanted and real.is_file():
                found.append(path)
    return sorted(found)


def is_script(path: str) -> bool:
    suffix = PurePosixPath(path).suffix
    if path.startswith("scripts/"):
        return suffix in INTERPRETERS or not suffix
    return suffix in (".py", ".sh", ".js", ".mjs")


def names_a_script(body: str, resources: list[str]) -> bool:
    """Code among the references and templates is there to be read."""
    scripts = [path for path in resources if is_script(path) and not _TO_READ.match(path)]
    return any(word in body for path in scripts for word in ("scripts/", PurePosixPath(path).name))
