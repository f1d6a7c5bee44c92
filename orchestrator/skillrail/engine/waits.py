"""What a step gives up its slot for, and the steps that do nothing but wait."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any, Literal

from skillrail.catalog.workflow.built_in import WAKE_AFTER
from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.catalog.workflow.problems import did_you_mean
from skillrail.engine.failures import rejected
from skillrail.sdk.durations import duration_or_time
from skillrail.sdk.errors import Refusal, SkillError
from skillrail.sdk.schemas import violation
from skillrail.sdk.values import Json, to_json

MAX_SIGNAL_BYTES = 64 * 1024
MAX_SIGNALS_PER_RUN = 1000

HoldReason = Literal["concurrency", "rate_limit", "paused"]
#: "time" is a `sleep` step, and "start" a run that was submitted for later.
Reason = Literal[
    "time", "signal", "approval", "start", "snooze", "throttle", "retry", "reconcile", HoldReason
]


@dataclass(frozen=True)
class Wait:
    """It ends with its time or its signal, whichever comes first."""

    reason: Reason
    #: Seconds or a time. None for no limit.
    wake_after: float | datetime | None = None
    signal: str | None = None
    #: The attempt that it cuts short may have taken effect.
    may_have_applied: bool = False


def wait_of(node: Node, params: Json, zone: tzinfo | None) -> Wait:
    """For a `sleep` or `wait_for` step. Raises `Failure` if it cannot tell when to wake."""
    if node.wait_for:
        limit = None if params.get(WAKE_AFTER) is None else wake_after(params, zone)
        return Wait("signal", limit, node.wait_for)
    return Wait("time", wake_after(params, zone))


def wake_after(params: Json, zone: tzinfo | None) -> float | datetime:
    try:
        return duration_or_time(params.get(WAKE_AFTER), zone)
    except ValueError as error:
        unreadable = SkillError(
            f"The step cannot tell how long to wait: {error}.",
            code="INVALID_INPUT",
            suggestion="Correct the input that it reads.",
            hints={"retry": {"inputs": ["KEY"]}},
        )
        raise rejected(unreadable) from None


def output_of(node: Node, received: bool, data: Any = None) -> Json:
    return {"received": received, "data": data} if node.wait_for else {}


def check_signal(root: Workflow | None, name: str, data: Any) -> None:
    """Raises `Refusal` unless each step that waits for this name could take the signal.

    With no plan yet, only the data's size is known.
    """
    try:
        size = len(to_json(data).encode(errors="replace"))
    except (TypeError, ValueError, RecursionError) as error:
        raise _invalid(name, f"is not JSON: {error}") from None
    if size > MAX_SIGNAL_BYTES:
        raise _invalid(name, f"has {size:,} bytes, and the limit is {MAX_SIGNAL_BYTES:,}")
    if not root:
        return
    waits = [step for step in root.all_steps() if step.wait_for]
    if name not in (names := sorted({str(step.wait_for) for step in waits})):
        raise Refusal(
            f"No step of the run waits for a signal {name!r:.100}.{did_you_mean(name, names)}",
            code="UNKNOWN_SIGNAL",
            suggestion=f"Its signals are: {', '.join(names) or 'none'}.",
        )
    for step in waits:
        if step.wait_for == name and (problem := violation(data, step.signal_schema)):
            raise _invalid(name, f"does not fit the schema of step {step.id}: {problem}")


def _invalid(name: str, problem: str) -> Refusal:
    return Refusal(
        f"The data of the signal {name:.100} {problem}",
        code="INVALID_SIGNAL",
        suggestion="Correct the data, and send the signal again.",
    )
