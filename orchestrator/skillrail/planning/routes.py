"""Route files: rules that choose a skill outright, and hints that help recall and fill inputs."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from skillrail.catalog.manifest import SkillName
from skillrail.planning.text.words import EDGE
from skillrail.sdk.errors import Refusal
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json
from skillrail.settings import BUNDLED

RULES = BUNDLED / "config" / "routes.yaml"
VOCABULARY = BUNDLED / "config" / "route_vocabulary.yaml"
#: Apart, so that the submit path does not read what only recall needs.
EXAMPLES = BUNDLED / "config" / "route_examples.yaml"


def _compiled(pattern: object) -> object:
    try:
        return re.compile(pattern, re.IGNORECASE) if isinstance(pattern, str) else pattern
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def _compiled_as_words(pattern: object) -> object:
    return _compiled(f"{EDGE}(?:{pattern}){EDGE}" if isinstance(pattern, str) else pattern)


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Patterns = Annotated[
    list[Annotated[re.Pattern[str], BeforeValidator(_compiled)]], BeforeValidator(_listed)
]
Phrases = Annotated[
    list[Annotated[re.Pattern[str], BeforeValidator(_compiled_as_words)]], BeforeValidator(_listed)
]
SkillNames = Annotated[list[SkillName], BeforeValidator(_listed), Field(min_length=1)]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Rule(_Entry):
    use: SkillNames
    #: Each must match the whole request; its named groups become inputs.
    patterns: Patterns
    inputs: Json = Field({}, alias="with")


class Hint(_Entry):
    skills: SkillNames = Field(alias="for")
    #: Searched for once the skill is chosen; their named groups become inputs.
    slots: Patterns = []
    #: The same, searched for with the request's numbers written in digits.
    number_slots: Patterns = []
    #: What a slot of this hint sets, beside its named groups.
    inputs: Json = Field({}, alias="with")
    #: All the words in which the job is asked for. With it, any other word is refused.
    vocabulary: Phrases = []
    #: What its result is called, which is what a request may have sent.
    result: Phrases = []
    #: Words that change nothing in the result, but might in what is sent.
    harmless: Phrases = []
    #: A request in which one of these is found leans strongly towards the skill.
    cues: Patterns = []
    #: A request in which one of these is found never chooses the skill.
    never: Patterns = []
    #: Recall reads these beside the skill's own. No prompt holds them, so they may be many.
    examples: list[str] = []
    not_for: list[str] = []
    #: How the names of the files that the skill takes end.
    files: list[str] = []


class Routes(_Entry):
    rules: list[Rule] = []
    hints: list[Hint] = []

    def hints_for(self, skill: str) -> list[Hint]:
        return [hint for hint in self.hints if skill in hint.skills]

    def calls_for(self, skill: str, request: str) -> bool | None:
        """False by one of the skill's `never`, else true by a cue, else None."""
        hints = self.hints_for(skill)
        if any(never.search(request) for hint in hints for never in hint.never):
            return False
        return any(cue.search(request) for hint in hints for cue in hint.cues) or None

    def suits(self, skill: str, file_name: str | None) -> bool | None:
        """Whether the skill takes such a file; None when there is no telling."""
        if not file_name or not any(hint.files for hint in self.hints_for(skill)):
            return None
        ending = file_name.rpartition(".")[2].lower()
        takers = [
            h.skills for h in self.hints if ending in (e.lstrip(".").lower() for e in h.files)
        ]
        return any(skill in skills for skills in takers) if takers else None


class RouteFiles:
    """Several files as one, the first taking precedence. Follows edits."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files = [file.expanduser() for file in files]
        self._stamps: list[tuple[int, int]] = []
        self._routes = Routes()

    def read(self) -> Routes:
        """The same object until a file changes. Raises Refusal for a file that is not valid."""
        try:
            stamps = [(stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, self._files)]
            if stamps != self._stamps:
                parts = [_parse(file) for file in self._files]
                self._stamps, self._routes = (
                    stamps,
                    Routes(
                        rules=[rule for part in parts for rule in part.rules],
                        hints=[hint for part in parts for hint in part.hints],
                    ),
                )
        except OSError as error:
            raise _invalid(error.filename, str(error.strerror)) from None
        return self._routes


def _parse(file: Path) -> Routes:
    loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        written = yaml.load(file.read_bytes(), loader) or {}
        if isinstance(written, dict):
            return Routes.model_validate(written)
        cause = "it must hold `rules:` or `hints:`"
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = f"line {line}: {error.problem}"
    except yaml.YAMLError:
        cause = "it is not saved as UTF-8"
    except ValidationError as error:
        cause = describe(error)
    raise _invalid(file, cause)


def _invalid(file: object, cause: str) -> Refusal:
    return Refusal(
        f"The route file {file} is not valid: {cause}",
        code="INVALID_ROUTES",
        suggestion="Correct it, or take it out of planning.routes in the settings.",
    )
