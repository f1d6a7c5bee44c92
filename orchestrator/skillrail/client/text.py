"""Values, times and progress as the terminal and the console write them."""

import json
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

SECONDS_BETWEEN_LINES = 2

#: What a step does, and how its deadline follows.
_WAITS = {
    "time": ("sleeps", "until"),
    "signal": ("waits for the signal {signal}", "until"),
    "approval": ("waits for approval", "until"),
    "start": ("starts", "at"),
    "snooze": ("is snoozed", "until"),
    "throttle": ("waits for a rate limit", "until"),
    "concurrency": ("is held by the concurrency of {held_by}", ""),
    "rate_limit": ("is held by the rate_limit of {held_by}", ""),
    "paused": ("is held while {held_by} is paused", ""),
    "retry": ("tries again", "at"),
    "reconcile": ("asks whether it took effect", "at"),
}


def pretty(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def duration(milliseconds: float) -> str:
    seconds = milliseconds / 1000
    if seconds < 60:
        return f"{milliseconds:.0f} ms" if seconds < 0.1 else f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min {seconds} s"


def local_time(timestamp: str, zone: tzinfo | None = None, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    try:
        return datetime.fromisoformat(timestamp).astimezone(zone).strftime(form)
    except (OverflowError, ValueError):  # a sleep until the last hours of the year 9999
        return timestamp


def wait_in_words(wait: Mapping[str, Any], zone: tzinfo | None = None) -> str:
    """To follow a step's name, as in "waits for the signal paid until 2027-01-31 09:00:00 UTC"."""
    doing, link = _WAITS[wait["reason"]]
    until = wait["until"] and local_time(wait["until"], zone, "%Y-%m-%d %H:%M:%S %Z")
    return doing.format_map(wait) + (f" {link} {until}" if until else "")


def send_time(words: str, time: str | datetime) -> str:
    """How a request's time was understood."""
    at = datetime.fromisoformat(str(time))
    read = f"“{words}” is read as {at:%A %F %T} ({timezone(at.utcoffset() or timedelta())})."
    if at < datetime.now(UTC):
        return f"{read} That has passed, so nothing waits for it."
    return f"{read} Nothing is sent before then."


def as_lines(tell: Callable[[str], None]) -> Callable[[float, float | None, str | None], None]:
    """For work with no run to follow. Tells of each new label, and of the same now and then."""
    last, last_at = "", 0.0

    def report(done: float, total: float | None, label: str | None) -> None:
        nonlocal last, last_at
        label, now = label or "Progress", time.monotonic()
        if label != last or now - last_at > SECONDS_BETWEEN_LINES:
            last, last_at = label, now
            tell(f"{label}: {done / total:.0%}" if total else f"{label}…")

    return report
