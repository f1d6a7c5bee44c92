"""Fires the cron entries in the settings."""

from datetime import UTC, datetime

from cronsim import CronSim

from skillrail.client.client import Client, as_raw_input
from skillrail.engine.plan import RunRequest
from skillrail.runs.submit import Key, new_run_id, submit_refused
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import digest
from skillrail.settings import Schedule


def fire_schedules(client: Client) -> None:
    """Of the times that passed while no worker ran, only the latest fires, late."""
    for name, schedule in client._settings.schedules.items():
        zone = client._settings.zone_of(schedule)
        # With its timing in its name, an edited schedule starts afresh and owes nothing.
        cursor = f"{name} {digest(schedule.cron, str(zone))}"
        fired_ms, now_ms = client._store.schedule(cursor)
        now = datetime.fromtimestamp(now_ms / 1000, zone)
        due = next(CronSim(schedule.cron, now, reverse=True), None)
        if due and fired_ms < (due_ms := round(due.timestamp() * 1000)) <= now_ms:
            key = Key(f"schedule {name} {due.astimezone(UTC).isoformat()}")
            _fire(client, schedule, key, due)
            client._store.schedule(cursor, due_ms)


def _fire(client: Client, schedule: Schedule, key: Key, due: datetime) -> None:
    """The run's date is the day it was due, so that a late "last week" means the same week."""
    inputs = {name: as_raw_input(value) for name, value in schedule.inputs.items()}
    try:
        client._submit(schedule.request, schedule.skills, inputs, key, today=due.date())
    except Refusal as refusal:
        if refusal.code != "KEY_REUSED":  # else it has fired, with the file as it was then
            run_request = RunRequest(
                request=schedule.request, skills=schedule.skills, today=due.date()
            )
            submit_refused(client._store, new_run_id(), run_request, refusal, key)
