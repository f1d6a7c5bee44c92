"""Fires the schedules in the settings."""

from datetime import UTC, datetime
from functools import cache

from cronsim import CronSim

from skillrail.client.client import Client
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.values import digest
from skillrail.settings import Schedule
from skillrail.triggers.folders import WatchedFolder


def fire_schedules(client: Client) -> None:
    """One that fails, say on a folder that cannot be reached, holds up no other."""
    errors = []
    for name, schedule in client.settings.schedules.items():
        try:
            _fire(client, name, schedule)
        except (SkillrailError, OSError) as error:
            errors.append(error)
    if errors:
        raise errors[0]


def _fire(client: Client, name: str, schedule: Schedule) -> None:
    """Of the times that passed while no worker ran, only the latest fires, late."""
    folder = _folder(client, name) if schedule.each else None
    zone = client.settings.zone_of(schedule)
    # With its timing in its name, an edited schedule starts afresh and owes nothing.
    cursor = f"{name} {digest(schedule.cron, str(zone))}"
    fired_ms, now_ms = client.admin.schedule_cursor(cursor)
    now = datetime.fromtimestamp(now_ms / 1000, zone)
    due = next(CronSim(schedule.cron, now, reverse=True), None)
    due_ms = round(due.timestamp() * 1000) if due else 0
    is_due = fired_ms < due_ms <= now_ms
    if folder:
        if not folder.tend(fired_ms, due_ms):  # still due, should this worker be restarted
            return
    elif due and is_due:
        key = f"schedule {name} {due.astimezone(UTC).isoformat()}"
        # Dated the day it was due, so that a late "last week" means the same week.
        client.admin.submit_scheduled(schedule, key, due.date())
    if is_due:
        client.admin.schedule_cursor(cursor, due_ms)


@cache
def _folder(client: Client, name: str) -> WatchedFolder:
    return WatchedFolder(client, name, client.settings.schedules[name])
