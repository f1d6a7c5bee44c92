"""A skill, made from the files in its folder."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import ValidationError

from skillrail.catalog import folders
from skillrail.catalog.compat import SENTENCE_KEYS, has_our_keys, our_fields, spelled_our_way
from skillrail.catalog.environments import Environment, key_of
from skillrail.catalog.folders import MANIFEST, Files
from skillrail.catalog.frontmatter import line_at, parse_frontmatter
from skillrail.catalog.manifest import Manifest
from skillrail.catalog.workflow.problems import BrokenSkill, KeyPath, Problem, Severity
from skillrail.sdk.packages import ENVIRONMENT_OF, unmet
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json, digest

Kind = Literal["python", "workflow", "remote", "prompt"]

_OUTSIDE_PINS = re.compile(r"^(?:-[rc]|--requirement|--constraint)[ =]*((?:\.\.)?/\S+)", re.M)


@dataclass(frozen=True)
class Shared:
    """A `_shared` folder."""

    folder: Path
    files: Files
    revision: str
    #: What is wrong with the folder now, when this is its last good version.
    bad_edit: Problem | None = None


@dataclass(frozen=True)
class Skill:
    manifest: Manifest
    folder: Path
    body: str
    #: Changes whenever the manifest, a schema, the code or the `_shared` code does.
    revision: str
    #: The text that this revision was made from, which the disk may no longer hold.
    files: Files = field(default_factory=dict, repr=False)
    shared: Shared | None = field(default=None, repr=False)
    #: `input_schema` or `output_schema` -> the JSON file that it was read from.
    schema_files: Mapping[str, str] = field(default_factory=dict)
    requirements: tuple[str, ...] = ()
    #: Of an isolated skill: the hash of its pins, and what the settings make of that.
    environment_key: str | None = None
    environment: Environment | None = None
    warnings: tuple[Problem, ...] = ()
    #: What is wrong with the folder now, when this is its last good version.
    bad_edit: Problem | None = None
    #: It was written for Skillrail, not for another tool that reads SKILL.md.
    is_ours: bool = True
    lines: Mapping[KeyPath, int] = field(default_factory=dict, repr=False, compare=False)

    @property
    def kind(self) -> Kind:
        if self.manifest.main_workflow:
            return "workflow"
        if self.manifest.handler:
            return "remote"
        return "python" if "main.py" in self.files else "prompt"

    @property
    def file(self) -> Path:
        return self.folder / MANIFEST

    def line_of(self, path: KeyPath) -> int:
        return line_at(self.lines, path)

    def problem(self, path: KeyPath, severity: Severity, code: str, message: str) -> Problem:
        """One that names the line at `path`, if there is a path."""
        line = f"line {self.line_of(path)}: " if path else ""
        return Problem(str(self.file), severity, code, line + message)

    @property
    def last_good_notice(self) -> str | None:
        if not (edit := self.bad_edit):
            if self.environment and not self.environment.is_built and self.environment.python:
                return f"{self.manifest.name} runs in its last good environment: a build failed."
            return None
        return f"{self.manifest.name} runs as its last good version: {edit.path}: {edit.message}"

    def sharing(self, shared: Shared | None) -> "Skill":
        if shared is None or self.kind != "python":
            return self
        revision = digest(self.revision, shared.revision)
        bad_edit = self.bad_edit or shared.bad_edit
        return replace(self, shared=shared, revision=revision, bad_edit=bad_edit)

    @property
    def missing_packages(self) -> tuple[str, ...]:
        if self.environment:
            return () if self.environment.python else (ENVIRONMENT_OF + self.manifest.name,)
        return unmet(self.requirements)


def read_skill(folder: Path) -> Skill:
    """The folder as it is now. Raises a Refusal that names the file and the cause."""
    stamp = folders.stamp_of(folder)
    skill = make_skill(folder, folders.read_files(folder, stamp))
    folders.check_code(folder, skill.files)
    if not (shared := folders.shared_folder(folder)):
        return skill
    files = folders.read_files(shared, folders.stamp_of(shared))
    return skill.sharing(Shared(shared, files, digest(files)))


def make_skill(folder: Path, files: Files) -> Skill:
    file, files = folder / MANIFEST, dict(files)
    if MANIFEST not in files:
        raise BrokenSkill(file, "UNREADABLE", "there is no such file")
    front = parse_frontmatter(files[MANIFEST], file, SENTENCE_KEYS)
    warnings = [Problem(str(file), "warning", "YAML_SLIP", slip) for slip in front.slips]

    def warn(key: str, message: str, code: str = "IGNORED_KEY") -> None:
        line = f"line {front.lines[key,]}: " if (key,) in front.lines else ""
        warnings.append(Problem(str(file), "warning", code, f"{line}{key} {message}"))

    is_ours = "main.py" in files or has_our_keys(front.fields)
    fields = our_fields(front.fields, warn, is_ours=is_ours)
    schema_files = {
        key: fields[key]
        for key in ("input_schema", "output_schema")
        if isinstance(fields.get(key), str)
    }
    for key, name in schema_files.items():
        fields[key] = _schema_in(folder, name, files, front.lines.get((key,)))
    if not ("main.py" in files or fields.keys() & {"handler", "main_workflow"}):
        fields.setdefault("idempotent", True)  # a prompt has no effects
    lines = {(spelled_our_way(str(at[0])), *at[1:]): line for at, line in front.lines.items()}
    manifest = _manifest(fields, lines, file)
    if fields["name"].replace("-", "_") != manifest.name or not manifest.name.isascii():
        warn("name", f"is read as {manifest.name}; prefer a-z, digits, `_` and `-`", "BAD_NAME")
    try:
        requirements, unreadable = pinned(files)
    except ValueError as error:
        raise BrokenSkill(folder / "pyproject.toml", "INVALID_REQUIREMENT", str(error)) from error
    pins = _environment_key(folder) if manifest.environment == "isolated" else None
    for line in () if pins else unreadable:  # uv reads more than we do
        message = f"The requirement {line!r:.80} cannot be checked; write NAME==VERSION."
        warnings.append(Problem(str(folder), "warning", "INVALID_REQUIREMENT", message))
    for path in _OUTSIDE_PINS.findall(files.get("requirements.txt", "")) if pins else ():
        message = (
            f"requirements.txt reads {path}, which is outside the skill's folder, so a change to "
            "it builds no new environment. Copy it into the folder."
        )
        warnings.append(Problem(str(folder), "warning", "INVALID_REQUIREMENT", message))
    return Skill(
        manifest,
        folder,
        front.body,
        digest(files, pins) if pins else digest(files),
        files,
        schema_files=schema_files,
        requirements=tuple(requirements),
        environment_key=pins,
        warnings=tuple(warnings),
        is_ours=is_ours,
        lines=lines,
    )


def _environment_key(folder: Path) -> str:
    try:
        return key_of(folder)
    except OSError as error:
        raise BrokenSkill(
            Path(error.filename or folder), "UNREADABLE", str(error.strerror)
        ) from error


def _schema_in(folder: Path, name: str, files: dict[str, str], line: int | None) -> Json:
    """Adds the file's text to `files`."""
    file = folder / name
    if Path(name).is_absolute() or ".." in Path(name).parts or file.suffix != ".json":
        cause = f"{name!r:.60} is neither a schema nor a .json file in the skill's folder"
        raise BrokenSkill(folder / MANIFEST, "INVALID_SCHEMA", cause, line)
    if name not in files:
        files[name] = folders.read_text(file)
    try:
        schema = json.loads(files[name])
    except (ValueError, RecursionError) as error:
        cause, at = getattr(error, "msg", str(error)), getattr(error, "lineno", 1)
        raise BrokenSkill(file, "INVALID_SCHEMA", f"not valid JSON: {cause}", at) from error
    if not isinstance(schema, dict):
        raise BrokenSkill(file, "INVALID_SCHEMA", "a schema must be a JSON object", 1)
    return schema


def _manifest(fields: Json, lines: Mapping[KeyPath, int], file: Path) -> Manifest:
    try:
        return Manifest.model_validate(fields)
    except RecursionError as error:
        raise BrokenSkill(file, "TOO_LARGE", "a schema nests too deeply") from error
    except ValidationError as error:
        cause = describe(error)
        first = error.errors()[0]
        # A rule about several keys opens its message with the one at fault.
        path = (*first["loc"], first["msg"].removeprefix("Value error, ").split()[0])
        is_schema = str(path[0]).endswith("_schema") or first["loc"][2:3] == ("schema",)
        code = "INVALID_SCHEMA" if is_schema else "INVALID_MANIFEST"
        code = "BAD_NAME" if path[0] == "name" else code
        raise BrokenSkill(file, code, cause, line_at(lines, path)) from error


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
