"""`skillrail skills new`: a folder that runs, and passes its tests, as it is."""

from importlib import resources
from pathlib import Path
from string import Template

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import valid_name
from skillrail.sdk.errors import Refusal

_TEMPLATES = ("SKILL.md", "README.md", "main.py", "tests/test_$name.py")
_ANOTHER = "Choose another name, or another folder with --dir."


def place_for(name: str, catalog: Catalog, root: Path | None = None) -> Path:
    """The folder of a new skill, which is not there yet."""
    try:
        name = valid_name(name)
    except ValueError as error:
        raise Refusal(f"{error}.", code="BAD_NAME", suggestion="Try word_count.") from error
    if root is None:
        if name in catalog.skills:
            raise Refusal(
                f"A skill named {name} exists already, in {catalog.skills[name].folder}.",
                code="SKILL_EXISTS",
                suggestion="Choose another name. To replace a built-in skill, give --dir.",
            )
        # A skill's own folder is not searched for more skills.
        roots = (r for r in catalog.settings.skills_path if not (r / "SKILL.md").exists())
        root = next(roots, Path("skills"))
    if (folder := root.expanduser().resolve() / name).exists():
        raise Refusal(f"{folder} exists already.", code="SKILL_EXISTS", suggestion=_ANOTHER)
    return folder


def example_files(name: str) -> dict[str, str]:
    files = {}
    for path in _TEMPLATES:
        template = (
            resources.files("skillrail.catalog") / "templates" / f"{path}.in".replace("_$name", "")
        )
        text = Template(template.read_text(encoding="utf-8"))
        files[path.replace("$name", name)] = text.substitute(
            name=name, words=name.replace("_", " ")
        )
    return files


def write_folder(folder: Path, files: dict[str, str]) -> None:
    """SKILL.md comes last, since a worker loads the folder as soon as it is there."""
    try:
        folder.mkdir(parents=True)
        for path in sorted(files, key=lambda path: path == "SKILL.md"):
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(files[path], "utf-8", errors="replace")
    except OSError as error:
        raise Refusal(f"{folder}: {error.strerror}.", suggestion=_ANOTHER) from error
