"""Which of a later attempt's requests repeat an earlier one with no protection."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from skillrail.catalog.workflow.contract import Idempotency
from skillrail_worker.crash_test.recorder import Call

Kind = Literal["repeated", "key_changed", "body_changed", "false_not_applied", "not_judged"]

#: What each fault is, and what to do about it.
FAULTS: dict[Kind, tuple[str, str]] = {
    "repeated": (
        "is sent again, since the skill says `idempotent: true`",
        "Say `idempotent: false`, or `keyed` if the receiver drops repeats. If the request "
        "changes nothing, send it with `ctx.http.with_options(read_only=True)`.",
    ),
    "key_changed": (
        "is sent again under another key or none, so the receiver cannot drop it",
        "Make the key from `ctx.idempotency_key`, or let `ctx.http` send it. Give each checkpoint "
        "the same name in every attempt.",
    ),
    "body_changed": (
        "is sent again under its key with another body or address",
        "Make times and random values in a `ctx.checkpoint` of their own, so that they stay. "
        "Sort what comes from a set.",
    ),
    "false_not_applied": (
        "is sent again, since the skill said that nothing had taken effect",
        "Put the request in a `ctx.checkpoint`. While it may have gone through, raise "
        "`TransientError` with no `applied=False`; `SkillError`, `DataError`, `Snooze` and "
        "`nothing_applied=True` say that too.",
    ),
}
#: The same request again changes nothing more, by HTTP's own rules.
_REPEATABLE = ("PUT", "DELETE")


@dataclass(frozen=True)
class Finding:
    kind: Kind
    skill: str
    request: str | None
    message: str
    suggestion: str


def unprotected(
    idempotent: Idempotency, earlier: list[Call], later: list[Call], surplus: int | None
) -> Iterator[tuple[Kind, Call]]:
    """`surplus` is by how many the writes exceed an undisturbed run's; None if that is unknown."""
    for first, again in _repeats(earlier, later, surplus, idempotent == "keyed"):
        if again.method in _REPEATABLE and again.url == first.url:
            continue
        if idempotent != "keyed":
            yield "repeated" if idempotent else "false_not_applied", again
        elif again.keys != first.keys or not again.keys:
            yield "key_changed", again
        elif (again.url, again.body) != (first.url, first.body):
            yield "body_changed", again


def _repeats(
    earlier: list[Call], later: list[Call], surplus: int | None, is_keyed: bool
) -> Iterator[tuple[Call, Call]]:
    """Pairs them by the surest likeness first. A keyed step's key goes by position in any case."""
    earlier, later = list(earlier), list(later)
    likenesses: list[Callable[[Call], object]] = [
        lambda call: (call.position, call.url, call.body),
        lambda call: call.position,
        lambda call: (call.method, call.url, call.body),
        lambda call: call.method,
    ]
    found = 0
    for rank, likeness in enumerate(likenesses):
        for again in list(later):
            is_due = rank < 2 if surplus is None else found < surplus or (rank < 2 and is_keyed)
            first = next((call for call in earlier if likeness(call) == likeness(again)), None)
            if first and is_due:
                earlier.remove(first)
                later.remove(again)
                found += 1
                yield first, again
