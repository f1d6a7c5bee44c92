"""Submits a schedule's runs."""

from datetime import date
from pathlib import Path

from skillrail.client.backend import Backend
from skillrail.client.inputs import as_raw_input
from skillrail.client.submission import submit
from skillrail.engine.plan import RunRequest
from skillrail.runs.submit import Key, new_run_id, submit_refused
from skillrail.sdk.errors import Refusal
from skillrail.settings import Schedule, canonical_name


def submit_scheduled(
    backend: Backend,
    schedule: Schedule,
    key: str,
    day: date,
    file: Path | None = None,
    key_if_refused: str | None = None,
) -> Refusal | None:
    """Nobody is there to see a refusal, so a failed run keeps it."""
    inputs = {name: as_raw_input(value) for name, value in schedule.inputs.items()}
    try:
        submit(
            backend,
            schedule.request,
            schedule.skills,
            inputs | ({"file": file} if file else {}),
            Key(key),
            today=day,
            priority=schedule.priority,
            labels=schedule.labels,
            notify=schedule.notify,
            actor="schedule",
        )
    except Refusal as refusal:
        if refusal.code in ("KEY_REUSED", "ALREADY_SUBMITTED"):
            return None  # it has fired, with the file as it was then
        if file and str(file) not in refusal.message:
            refusal.message = f"{file}: {refusal.message}"
        # A file's name need not be UTF-8.
        refusal.message = refusal.message.encode(errors="replace").decode()
        channels = backend.settings.channels.keys() & map(canonical_name, schedule.notify)
        refused = RunRequest(
            request=schedule.request,
            skills=schedule.skills,
            today=day,
            labels=schedule.labels,
            notify=sorted(channels),
            actor="schedule",
        )
        submit_refused(backend.store, new_run_id(), refused, refusal, Key(key_if_refused or key))
        return refusal
    return None
