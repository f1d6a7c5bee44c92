"""What to do after a failed attempt."""

import random
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from skillrail.catalog.workflow.contract import Contract
from skillrail.sdk.errors import SkillError, SkillrailError, TransientError

#: Unless `backoff` itself is longer.
DEFAULT_MAX_BACKOFF_SECONDS = 300.0
MAX_RETRY_AFTER_SECONDS = 86_400.0


class Kind(StrEnum):
    #: A `TransientError`, a time-out or a lost worker.
    TRANSIENT = "transient"
    #: A `DataError`.
    DATA = "data"
    #: An empty output that the skill's policy forbids.
    EMPTY = "empty"
    #: A `SkillError`.
    BUSINESS = "business"
    #: Stopped before the skill was called: invalid input, a missing permission, broken code.
    REJECTED = "rejected"
    #: Any other exception, a returned error object, or invalid output.
    DEFECT = "defect"
    #: The skill's `reconcile` says that the attempt before surely took no effect.
    DID_NOT_APPLY = "did_not_apply"


@dataclass(eq=False)
class Failure(Exception):
    kind: Kind
    error: SkillrailError
    #: False only when it is known that the attempt took no effect.
    may_have_applied: bool
    traceback: str | None = None


@dataclass(frozen=True)
class Retry:
    delay: float

    def __str__(self) -> str:
        return f"retry in {self.delay:.1f} s"


@dataclass(frozen=True)
class FallBack:
    to: Contract

    def __str__(self) -> str:
        return f"fall back to {self.to.name}"


@dataclass(frozen=True)
class DeadLetter:
    reason: Literal["retries_exhausted", "outcome_unknown", "undo_failed"]

    def __str__(self) -> str:
        return f"dead letter: {self.reason}"


@dataclass(frozen=True)
class FailRun:
    #: The model that planned the run is first asked for another way.
    replan: bool = False
    #: The steps whose ids start with this are undone.
    undo: str | None = None

    def __str__(self) -> str:
        return "fail" if self.undo is None else "fail and undo"


Decision = Retry | FallBack | DeadLetter | FailRun


def decide(
    contract: Contract,
    failure: Failure,
    tries: int,
    applied_earlier: bool,
    may_replan: bool = False,
) -> Decision:
    """`tries` counts the attempts with this skill since a person last started the step.

    `applied_earlier` covers earlier attempts and finished checkpoints.
    """
    if contract.idempotent is False and failure.may_have_applied:
        return DeadLetter("outcome_unknown")
    if failure.kind in (Kind.BUSINESS, Kind.REJECTED, Kind.DEFECT):
        return FailRun(replan=may_replan and failure.kind is Kind.BUSINESS)
    transient = failure.kind in (Kind.TRANSIENT, Kind.DID_NOT_APPLY)
    if transient and tries <= contract.max_retries:
        return Retry(_backoff(contract, failure.error, tries))
    # A fallback goes to another receiver, which cannot drop a repeat.
    is_safe = contract.idempotent is True or not (failure.may_have_applied or applied_earlier)
    triggers = (failure.error.code.lower(), "transient" if transient else "data")
    for fallback in contract.fallbacks:
        if is_safe and fallback.when.lower() in triggers:
            return FallBack(fallback.then)
    return DeadLetter("retries_exhausted") if transient else FailRun()


def rejected(error: SkillrailError) -> Failure:
    return Failure(Kind.REJECTED, error, may_have_applied=False)


def timed_out(seconds: float) -> Failure:
    error = TransientError(
        f"The step ran past its time limit of {seconds:g} s and was stopped.",
        code="TIMEOUT",
        suggestion="Raise `skills.<name>.timeout` in the settings, then upgrade the run.",
        hints={"retry": {"upgrade": True}},
    )
    return Failure(Kind.TRANSIENT, error, may_have_applied=True)


def worker_lost(how: str) -> Failure:
    error = TransientError(
        f"The worker was lost in mid-step: {how}.",
        code="WORKER_LOST",
        suggestion="Look in the worker's log for a crash or a lack of memory, then retry.",
        retry_after=0,  # no service is asking for a pause
    )
    return Failure(Kind.TRANSIENT, error, may_have_applied=True)


def lease_lost() -> Failure:
    error = SkillError(
        "The step was cancelled or taken over before this attempt ended.", code="LEASE_LOST"
    )
    return Failure(Kind.REJECTED, error, may_have_applied=True)


def _backoff(contract: Contract, error: SkillrailError, tries: int) -> float:
    if isinstance(error, TransientError) and error.retry_after is not None:
        return min(max(0.0, error.retry_after), MAX_RETRY_AFTER_SECONDS)
    longest = contract.max_backoff
    if longest is None:
        longest = max(DEFAULT_MAX_BACKOFF_SECONDS, contract.backoff)
    doubled = contract.backoff * 2.0 ** min(tries - 1, 64)
    ceiling = min(doubled * 4 / 3, longest)
    return random.uniform(min(max(ceiling * 0.75, contract.backoff), ceiling), ceiling)
