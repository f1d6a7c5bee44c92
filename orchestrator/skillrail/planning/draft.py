"""What a layer has chosen, before it is frozen and checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from skillrail.catalog.manifest import Manifest
from skillrail.engine.plan import Candidate, Plan, RunRequest
from skillrail.planning.text.excerpt import Excerpt
from skillrail.planning.text.words import Span
from skillrail.sdk.errors import Hints, Refusal
from skillrail.sdk.files import is_file


@dataclass(frozen=True)
class Value:
    """An input that the planner found. It is always data, whatever it looks like."""

    value: Any
    source: str


@dataclass(frozen=True)
class Finding:
    """A value for an input, and where the request says it."""

    name: str
    value: Any
    said: Span
    #: The words that lead to it, such as "except" or "post".
    cues: Sequence[Span] = ()
    #: Whether the words are a message or a title, which may say anything.
    is_content: bool = False
    #: Whether the words may instead say when to act.
    is_doubtful: bool = False


@dataclass
class Call:
    skill: Manifest
    values: dict[str, Value] = field(default_factory=dict)
    #: References to what earlier steps make.
    bindings: dict[str, str] = field(default_factory=dict)
    #: Inputs that the request calls for, whether or not the schema requires them.
    needs: list[str] = field(default_factory=list)
    #: The part of the request that is about it; None for the whole.
    words: Excerpt | None = None


@dataclass
class Draft:
    calls: list[Call]
    layer: Literal["named", "rule", "recall", "llm"]
    reason: str
    candidates: list[Candidate] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: How a rule matched the request.
    match: re.Match[str] | None = None


class Declined(Refusal):
    """No skill fits the request, or several fit equally."""

    default_code = "NO_MATCHING_SKILL"

    def __init__(self, why: str, candidates: list[Candidate]) -> None:
        nearest = [candidate.skill for candidate in candidates[:3]]
        super().__init__(
            f"{why} The nearest: {', '.join(nearest)}." if nearest else why,
            suggestion="Say it another way, or name a skill.",
            hints={"add": {"skills": ["NAME"]}, "skills": {}},
        )
        self.candidates = candidates


class IncompletePlan(Refusal):
    """The chain is chosen, but cannot run on these inputs."""

    def __init__(
        self,
        plan: Plan,
        message: str,
        *,
        suggestion: str,
        code: str | None = None,
        hints: Hints | None = None,
        missing: Sequence[str] = (),
    ) -> None:
        super().__init__(message, code=code, suggestion=suggestion, hints=hints)
        self.plan = plan
        #: The absent inputs, when their absence is all that is wrong.
        self.missing = list(missing)


def file_name_of(run_request: RunRequest) -> str | None:
    """The name of the attached file, which is all that planning reads of it."""
    return run_request.inputs["file"]["name"] if is_file(run_request.inputs.get("file")) else None
