"""Every error says what went wrong, under a stable code, and what to do next."""

import traceback
from collections.abc import Mapping
from datetime import timedelta
from typing import Any, ClassVar

from skillrail.sdk.durations import seconds_in

#: What to do next, as actions and their arguments: `{"retry": {"force": True}}`. A suggestion
#: names no flag, route or tool; `client/hints.py` writes these as one where the error is shown.
Hints = Mapping[str, Mapping[str, Any]]


class SkillrailError(Exception):
    """The base of every error that Skillrail raises: a `code`, a `message` and a `suggestion`."""

    default_code: ClassVar[str] = "ERROR"
    default_suggestion: ClassVar[str] = "Try again."
    #: False asserts that the step took no effect beyond its checkpoints.
    applied: bool | None = None

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        suggestion: str | None = None,
        hints: Hints | None = None,
    ) -> None:
        super().__init__(message)
        self.message = str(message)
        self.code = str(code or self.default_code)
        self.suggestion = str(suggestion or self.default_suggestion)
        self.hints: Hints = hints or {}

    def as_dict(self) -> dict[str, Any]:
        """As it is stored. `SkillrailError(**fields)` makes it again."""
        fields = {"code": self.code, "message": self.message, "suggestion": self.suggestion}
        return {**fields, "hints": self.hints} if self.hints else fields


class SkillError(SkillrailError):
    """A business error: the run fails. Asserts that nothing was applied beyond checkpoints."""

    default_code = "SKILL_ERROR"
    default_suggestion = "Correct the input and retry the run."
    applied: bool | None = False


class DataError(SkillrailError):
    """The data is unusable: a fallback runs, else the run fails. Asserts as `SkillError` does."""

    default_code = "DATA_ERROR"
    default_suggestion = "Check the data that the step reads, then retry the run."
    applied: bool | None = False


class TransientError(SkillrailError):
    """Trying again may work. Pass `applied=False` when you know that nothing took effect."""

    default_code = "TRANSIENT_ERROR"
    default_suggestion = "Retry the run once the service is back."

    def __init__(
        self,
        message: str,
        *,
        code: str | None = None,
        suggestion: str | None = None,
        hints: Hints | None = None,
        applied: bool | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message, code=code, suggestion=suggestion, hints=hints)
        self.applied = applied
        self.retry_after = None if retry_after is None else float(retry_after)


class Snooze(BaseException):
    """Runs the skill again after `duration`, at no cost of an attempt or a slot.

    Asserts that nothing was applied beyond finished checkpoints. It is no failure, so
    `except Exception` lets it through.
    """

    #: Only a rate limit sets it, in a step that is safe to repeat.
    may_have_applied = False

    def __init__(self, duration: float | str | timedelta) -> None:
        super().__init__(duration)
        self.seconds = seconds_in(duration)


class Throttled(Snooze):
    """`ctx.throttle` gives up the step's slot."""

    def __init__(self, seconds: float, *, may_have_applied: bool) -> None:
        super().__init__(seconds)
        self.may_have_applied = may_have_applied


class Refusal(SkillrailError):
    """Skillrail turned a call down, and changed nothing."""

    default_code = "INVALID_INPUT"
    default_suggestion = "Correct the input and try again."


class Unavailable(SkillrailError):
    """Redis, the file store or another part that Skillrail needs cannot be used."""

    default_code = "UNAVAILABLE"
    default_suggestion = "Check the service, then try again."


class Unreadable(Unavailable):
    """A part of one run is missing or damaged, though Redis and the file store answer."""

    default_code = "RUN_DAMAGED"
    default_suggestion = "Restore a backup, or cancel the run and submit it again."


def rules_out_effect(error: BaseException) -> bool:
    """Whether raising `error` asserts that nothing took effect."""
    return isinstance(error, SkillrailError) and error.applied is False


def is_from_sdk(error: BaseException) -> bool:
    """Whether Skillrail's code raised it, and not the skill's own."""
    if "is_from_sdk" in vars(error):  # as the process that it comes from saw it
        return bool(vars(error)["is_from_sdk"])
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return not frames or frames[-1].f_globals.get("__name__", "").startswith("skillrail.")
