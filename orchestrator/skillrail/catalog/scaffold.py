"""`skillrail skills new`: a folder that runs, and passes its tests, as it is."""

from importlib.resources import files
from pathlib import Path
from string import Template

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import valid_name
from skillrail.sdk.errors import Refusal

_TEMPLATES = ("SKILL.md", "README.md", "main.py", "tests/test_$name.py")


def scaffold(name: str, catalog: Catalog, root: Path | None = None) -> Path:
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
    folder = root.expanduser().resolve() / name
    try:
        folder.mkdir(parents=True)
        for path in _TEMPLATES:
            template = files("skillrail.catalog") / "templates" / f"{path}.in".replace("_$name", "")
            file = folder / Template(path).substitute(name=name)
            file.parent.mkdir(exist_ok=True)
            text = Template(template.read_text(encoding="utf-8"))
            file.write_text(text.substitute(name=name, words=name.replace("_", " ")), "utf-8")
    except OSError as error:
        exists = isinstance(error, FileExistsError)
        raise Refusal(
            f"{folder} exists already." if exists else f"{folder}: {error.strerror}.",
            code="SKILL_EXISTS" if exists else "INVALID_INPUT",
            suggestion="Choose another name, or another folder with --dir.",
        ) from error
    return folder
