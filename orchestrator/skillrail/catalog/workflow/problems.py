"""What a check found."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from skillrail.sdk.errors import Refusal

Severity = Literal["error", "warning"]
#: The keys and list places that lead to a value in a manifest: `("main_workflow", 2, "needs")`.
KeyPath = tuple[str | int, ...]


@dataclass(frozen=True)
class Problem:
    #: The file at fault; in a frozen plan, which has no files, the skill's name.
    path: str
    severity: Severity
    code: str
    message: str
    #: The run's input that is missing or wrong, where that is the problem.
    field: str | None = None
    #: Where in that skill's manifest.
    at: KeyPath = ()

    def as_dict(self) -> dict[str, str]:
        return {key: getattr(self, key) for key in ("path", "severity", "code", "message")}

    def __str__(self) -> str:
        return f"{self.path}: {self.severity} {self.code}: {self.message}"


class BrokenSkill(Refusal):
    """A skill's folder cannot be loaded."""

    def __init__(self, file: Path, code: str, cause: str, line: int | None = None) -> None:
        self.problem = Problem(str(file), "error", code, f"line {line}: {cause}" if line else cause)
        super().__init__(
            f"{file}, {self.problem.message}" if line else f"{file}: {cause}",
            code="BROKEN_SKILL",
            suggestion="Mend the file.",
            hints={"check": {}},
        )


class BadStep(Refusal):
    """A step of a workflow cannot be frozen."""

    def __init__(self, file: Path, line: int, cause: Refusal) -> None:
        said = f"line {line}: {cause.message}"
        advice = f"{said} {cause.suggestion}"
        self.problem = Problem(str(file), "error", "INVALID_WORKFLOW", advice)
        super().__init__(
            f"{file}, {said}", code=cause.code, suggestion=cause.suggestion, hints=cause.hints
        )


def step_path(place: int, *keys: str) -> KeyPath:
    return ("main_workflow", place, *keys)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    nearest = difflib.get_close_matches(name, list(known), cutoff=0.7)
    return f" Did you mean {' or '.join(nearest)}?" if nearest else ""
