"""Fires the cron entries in the settings."""

from datetime import UTC, datetime

from cronsim import CronSim

from skillrail.client.client import Client
from skillrail.sdk.values import digest


def fire_schedules(client: Client) -> None:
    """Of the times that passed while no worker ran, only the latest fires, late."""
    for name, schedule in client.settings.schedules.items():
        zone = client.settings.zone_of(schedule)
        # With its timing in its name, an edited schedule starts afresh and owes nothing.
        cursor = f"{name} {digest(schedule.cron, str(zone))}"
        fired_ms, now_ms = client.admin.schedule_cursor(cursor)
        now = datetime.fromtimestamp(now_ms / 1000, zone)
        due = next(CronSim(schedule.cron, now, reverse=True), None)
        if due and fired_ms < (due_ms := round(due.timestamp() * 1000)) <= now_ms:
            key = f"schedule {name} {due.astimezone(UTC).isoformat()}"
            # Dated the day it was due, so that a late "last week" means the same week.
            client.admin.submit_scheduled(schedule, key, due.date())
            client.admin.schedule_cursor(cursor, due_ms)
