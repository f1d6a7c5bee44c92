"""The scripts of flow control. `scripts/lib/limits.lua` explains them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from skillrail.store.messages import Lease

#: The most limits that one call reviews.
BATCH = 200


@dataclass(frozen=True)
class Limit:
    """A skill's `concurrency` or `rate_limit`, for one value of its key."""

    reason: Literal["concurrency", "rate_limit"]
    skill: str
    #: Stands for the key's value, which may be long or secret.
    digest: str
    size: int
    per_ms: int | None
    #: What a held step shows.
    words: str


@dataclass(frozen=True)
class Admission:
    """What a claimed step has to get past before it calls its skill."""

    #: Its skill and the workflows around it, as far as they were paused at its claim.
    skills: Sequence[str]
    limits: Sequence[Limit]


class Limits:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def admit(self, lease: Lease, admission: Admission) -> bool:
        """False when the step is now held."""
        return bool(self._call("admit", lease=lease, **vars(admission)))

    def review(self) -> float | None:
        """Lets held steps in. Returns the seconds until it is next due."""
        due_in_ms = self._call("review_limits", batch=BATCH)
        return None if due_in_ms is False else float(due_in_ms) / 1000

    def pause(self, skill: str, by: str) -> None:
        self._call("pause", skill=skill, by=by)

    def resume(self, skill: str) -> None:
        self._call("pause", skill=skill)
