"""What a prompt skill's model may do: read its folder and inputs, save files, run its scripts."""

import posixpath
import re
import time
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import BaseModel, Field, ValidationError, model_validator

from skillrail.catalog.resources import INTERPRETERS, is_script, names_a_script, resources_in
from skillrail.catalog.skill import Skill
from skillrail.sdk.context import Context
from skillrail.sdk.errors import DataError, SkillError, TransientError
from skillrail.sdk.files import File
from skillrail.sdk.schemas import describe
from skillrail.sdk.text import read_text
from skillrail.sdk.values import Json
from skillrail_worker.handlers.prompt import scripts

MAX_TEXT_BYTES = 8 * 2**20
#: Of one tool's answer, if the model's window has room for that.
MAX_RESULT_CHARS, MIN_RESULT_CHARS = 24_000, 200
MAX_LISTED_FILES = 150
MAX_NAME_BYTES = 200

_CODE = (*INTERPRETERS, ".pyc", ".pth", ".so")


class _Arguments(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: object) -> object:
        """Some models send null for what they leave out."""
        return {k: v for k, v in given.items() if v is not None} if type(given) is dict else given


class ReadFile(_Arguments):
    """Read a file of this skill's folder, or list one of its folders."""

    path: str = Field(description="Such as references/guide.md")
    offset: int = Field(0, ge=0, description="The character to start at.")


class ReadInput(_Arguments):
    """Read an input file, or one that was saved."""

    name: str
    offset: int = Field(0, ge=0, description="The character to start at.")


class SaveFile(_Arguments):
    """Save an output file for the user."""

    name: str
    content: str


class RunScript(_Arguments):
    """Run one of this skill's scripts, beside the input files. What it writes is saved."""

    path: str = Field(description="Such as scripts/fill.py")
    arguments: list[str] = []


_TOOLS: dict[str, type[_Arguments]] = {
    "read_file": ReadFile,
    "read_input": ReadInput,
    "save_file": SaveFile,
    "run_script": RunScript,
}


class Mistake(Exception):
    """The model is told of it, and may try again."""


class Tools:
    def __init__(self, skill: Skill, ctx: Context, script_timeout: float) -> None:
        self._skill, self._ctx, self._script_timeout = skill, ctx, script_timeout
        self.resources = resources_in(skill.folder)
        self.scripts = list(filter(is_script, self.resources))
        # A step that was planned as safe to repeat must stay so, whatever the settings say now.
        is_allowed = ctx._settings.for_skill(skill.manifest.name).allow_scripts
        self.may_run_scripts = bool(self.scripts) and is_allowed and not ctx._is_repeatable
        self.saved: dict[str, Json] = {}
        self._inputs: dict[str, Json] = {}
        #: What scripts wrote. Unlike what the model saves, it may replace a file of the folder.
        self._written: dict[str, Json] = {}
        self._scripts_run = 0

    def add_input(self, file: File) -> str:
        """Its name for the model, which no other file has."""
        name, given = Path(file.name).name.lstrip(".") or "input", file.model_dump()
        if name.endswith(_CODE):  # or a script might import it
            name = f"inputs/{name}"
        while name in self.resources or self._inputs.setdefault(name, given) != given:
            name = f"{len(self._inputs) + 1}-{name}"
        return name

    def definitions(self) -> list[Json]:
        needs = {"read_file": self.resources, "run_script": self.scripts}
        needs["read_input"] = [*self._inputs, *self.scripts]
        return [_definition(name) for name in _TOOLS if needs.get(name, True)]

    def guide(self) -> str | None:
        if not self.resources:
            return None
        listed = sorted(self.resources, key=lambda path: path.count("/"))[:MAX_LISTED_FILES]
        more = len(self.resources) - len(listed)
        return (
            f"This skill's folder has: {', '.join(listed)}{f', and {more} more' if more else ''}. "
            "Read those that the instructions point to. You have no shell, only the tools. "
            "Never make up what a file says or what a script would print."
        )

    def call(self, checkpoint: str, name: str, arguments: str, room: int) -> str:
        """The answer for the model, in about `room` tokens at most."""
        try:
            if name not in _TOOLS:
                raise Mistake(f"There is no tool {name!r:.60}.")
            asked = _TOOLS[name].model_validate_json(arguments or "{}")
            if isinstance(asked, RunScript):
                done = self._run_script(asked, room)
            else:
                done = self._ctx.checkpoint(checkpoint, partial(self._use, asked, room))
        except (Mistake, ValidationError) as mistake:
            return f"Error: {mistake if isinstance(mistake, Mistake) else describe(mistake)}"
        self.saved |= done.get("files", {})
        return str(done["text"]) or "(Nothing.)"  # some servers refuse an empty message

    def note_what_was_left(self) -> None:
        if not self.may_run_scripts and names_a_script(self._skill.body, self.resources):
            self._ctx.degrade(f"{self.scripts_are_off().message} It answered without them.")

    def scripts_are_off(self) -> SkillError:
        name = self._skill.manifest.name
        return SkillError(
            f"{name} needs its scripts, which are not allowed to run.",
            code="SCRIPTS_NOT_ALLOWED",
            suggestion=f"Read them in {self._skill.folder}. If you trust them, set "
            f"`skills.{name}.allow_scripts: true` here and for the workers.",
            hints={"retry": {"upgrade": True}},
        )

    def _use(self, asked: _Arguments, room: int) -> Json:
        try:
            match asked:
                case SaveFile(name=name, content=content):
                    name = self._free_name(name)
                    file = self._ctx.save(name, content.encode(errors="replace"))
                    return {"text": f"Saved {name}.", "files": {name: file}}
                case ReadInput(name=name, offset=offset):
                    if not (found := (self._inputs | self.saved).get(name)):
                        raise Mistake(f"The files are: {', '.join(self._inputs | self.saved)}.")
                    return {"text": self._page(self._ctx.path(found), name, offset, room)}
                case ReadFile(path=path, offset=offset):
                    return {"text": self._read(_inside(path), offset, room)}
        except Mistake as mistake:
            return {"text": f"Error: {mistake}"}
        raise AssertionError(asked)

    def _free_name(self, name: str) -> str:
        """One that can lie beside the other files."""
        name, others = _inside(name), (*self.resources, *self._inputs, *self.saved)
        is_nested = any(
            f"{a}/" == b[: len(a) + 1] for o in others for a, b in ((o, name), (name, o))
        )
        if name == "." or len(name.encode(errors="replace")) > MAX_NAME_BYTES or is_nested:
            raise Mistake(f"A file cannot be named {name!r:.200}.")
        return name

    def _read(self, path: str, offset: int, room: int) -> str:
        if path in resources_in(self._skill.folder, of_a_skill=False) or path == "SKILL.md":
            return self._page(self._skill.folder / path, path, offset, room)
        if inside := [one for one in self.resources if path == "." or one.startswith(f"{path}/")]:
            return _cut("\n".join(inside), offset, room)
        raise Mistake(f"This skill has no file {path!r:.200}.")

    def _page(self, file: Path, name: str, offset: int, room: int) -> str:
        try:
            if file.stat().st_size > MAX_TEXT_BYTES:
                raise Mistake(f"{name} is too large to read.")
            return _cut(read_text(file, name, None, self._ctx.log), offset, room)
        except (DataError, OSError) as error:
            raise Mistake(f"{name} cannot be read as text.") from error

    def _run_script(self, asked: RunScript, room: int) -> Json:
        if (path := _inside(asked.path)) not in self.scripts:
            raise Mistake(f"The scripts are: {', '.join(self.scripts) or 'none'}.")
        if not self.may_run_scripts:
            raise self.scripts_are_off()
        for argument in asked.arguments:
            if "\0" in argument:
                raise Mistake("An argument cannot hold a NUL.")
            # A path may also follow an option, as in `--out=PATH` and `-oPATH`.
            for part in (argument, argument.rpartition("=")[2], re.sub(r"^-\w", "", argument)):
                _inside(part or ".")
        ctx, number = self._ctx, self._scripts_run + 1
        self._scripts_run = number

        def run() -> Json:
            files = {name: ctx.path(file) for name, file in (self._inputs | self.saved).items()}
            # Code that the model wrote must not run, also not as a module that a script imports.
            files = {n: f for n, f in files.items() if not (n in self.saved and n.endswith(_CODE))}
            files |= {name: self._skill.folder / name for name in self.resources}
            changed = (n for n in self._written.keys() & self.resources if not is_script(n))
            files |= {name: ctx.path(self._written[name]) for name in changed}
            seconds = min(self._script_timeout, ctx._journal.deadline - time.monotonic())
            python = self._skill.environment.python if self._skill.environment else None
            printed, made = scripts.run(path, asked.arguments, files, seconds, ctx.save, python)
            text = _cut(ctx.redact(printed), 0, room, is_paged=False)
            text += f"\nSaved: {', '.join(made)}" if made else ""
            return {"text": text, "files": made, "lack": ctx.redact(scripts.lack_in(printed))}

        ctx.checkpoint(_mark(number, "begins"), lambda: path)
        done: Json = ctx.checkpoint(_mark(number, "runs"), run)
        self._written |= done["files"]
        if lack := done.get("lack"):  # or the model might answer as if it had run
            ctx.degrade(f"{path} lacks a program or a package on this worker: {lack}")
        return done


def reconcile_scripts(_: Json, ctx: Context) -> None:
    """Only a script has an effect. So the step may go on, unless one began and did not end."""

    def is_remembered(name: str) -> bool:
        def absent() -> None:
            raise TransientError("It was not reached.", applied=False)

        try:
            ctx.checkpoint(name, absent)
        except TransientError:
            return False
        return True

    number = 1
    while is_remembered(_mark(number, "begins")):
        if not is_remembered(_mark(number, "runs")):
            return
        number += 1
    raise TransientError("No script was under way.", applied=False)


def _mark(number: int, what: Literal["begins", "runs"]) -> str:
    return f"script {number} {what}"


def _definition(name: str) -> Json:
    schema = _TOOLS[name].model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title")
    function = {"name": name, "description": schema.pop("description"), "parameters": schema}
    return {"type": "function", "function": function}


def _inside(path: str) -> str:
    parts = PurePosixPath(path.replace("\\", "/")).parts
    if ".." in parts or path.startswith(("/", "~")) or "\0" in path or not path:
        raise Mistake(f"{path!r:.200} is outside the folder. Use a relative path.")
    return posixpath.normpath(path)


def _cut(text: str, offset: int, room: int, *, is_paged: bool = True) -> str:
    """A token is taken as three bytes."""
    page = text[offset : offset + MAX_RESULT_CHARS].encode(errors="replace")
    page_text = page[: max(MIN_RESULT_CHARS, 3 * room)].decode(errors="ignore")
    if (end := offset + len(page_text)) >= len(text):
        return page_text
    how = f" Read on with offset={end}." if is_paged else ""
    return f"{page_text}\n[Cut: {len(text) - end:,} more characters.{how}]"
