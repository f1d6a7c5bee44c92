"""Sends a signal to a run."""

from typing import Any

from skillrail.engine.waits import MAX_SIGNALS_PER_RUN
from skillrail.runs import history, logs
from skillrail.runs.control import wrong_state
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import digest
from skillrail.store.records import RunRecord
from skillrail.store.store import Store


def send_signal(store: Store, run: RunRecord, name: str, data: Any, key: str | None) -> bool:
    """For data that has passed `check_signal`. False for a repeat, which changes nothing."""
    if key == "":
        raise Refusal("The key is empty.", suggestion="Give a key, or leave it out.")
    line = logs.written(logs.entry("signal", run.id, name=name), store.redact)
    listener = next((step.id for step in run.sleepers if step.signal_name == name), None)
    entry = history.written(store.actor, "signal", listener, name=name)
    answer = store.actions.signal(run.id, name, data, key and digest(name, key), line, entry)
    if answer == "ended":
        now = store.state(run.id) or "gone"
        why = (
            f"has ended ({now})"
            if now in ("succeeded", "failed", "cancelled", "gone")
            else "is being undone"
        )
        raise wrong_state(
            f"Run {run.id} {why}, so it takes no signal.",
            "If a retry takes it up again, send the signal after that.",
            status={},
        )
    if answer == "full":
        raise Refusal(
            f"Run {run.id} has had {MAX_SIGNALS_PER_RUN:,} signals, which is the limit.",
            code="TOO_MANY_SIGNALS",
            suggestion="Give repeats the same key, or split the work over several runs.",
        )
    return answer == "sent"
