"""Durations such as `90s` and `3d`, and ISO 8601 times. Bad ones raise ValueError."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo

#: A hundred years. Anything longer is a mistake, such as a Unix time in milliseconds.
MAX_SECONDS = 100 * 365 * 86_400

_UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_NUMBER = r"-?\d+(?:\.\d+)?"
_UNIT = "ms|w(?:eeks?)?|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?"
_PART = rf"({_NUMBER})\s*({_UNIT})\s*"


def seconds_in(duration: object) -> float:
    """From seconds, a `timedelta`, or a text such as `90s`, `5m`, `2h`, `1h30m` or `3 days`."""
    match duration:
        case timedelta():
            parts = [duration.total_seconds()]
        case int() | float() if not isinstance(duration, bool):
            parts = [duration]
        case str() if re.fullmatch(_NUMBER, duration.strip()):
            parts = [float(duration)]
        case str() if re.fullmatch(f"({_PART})+", duration.strip()):
            written = re.findall(_PART, duration)
            parts = [float(n) * (_UNITS.get(unit) or _UNITS[unit[0]]) for n, unit in written]
        case _:
            raise ValueError(f"{duration!r:.60} is not a duration such as 90s, 5m, 2h or 3d")
    if min(parts) < 0:
        raise ValueError(f"{duration!r:.60} is a negative duration; give 0 or more")
    if not sum(parts) <= MAX_SECONDS:  # also NaN
        raise ValueError(f"{duration!r:.60} is not a duration of at most 100 years")
    return float(sum(parts))


def time_in(time: object, zone: tzinfo | None) -> datetime:
    """In UTC. A time with no offset is in `zone`, which None makes this machine's."""
    text = time.isoformat() if isinstance(time, date) else time
    with suppress(ValueError, OverflowError):
        if isinstance(text, str) and _is_dated(text):
            read = datetime.fromisoformat(text.strip())
            return read.replace(tzinfo=read.tzinfo or zone).astimezone(UTC)
    raise ValueError(f"{text!r:.60} is not a time such as 2027-01-31T09:00")


def duration_or_time(value: object, zone: tzinfo | None) -> float | datetime:
    is_time = isinstance(value, date) or (isinstance(value, str) and _is_dated(value))
    if not is_time and isinstance(value, str) and not re.fullmatch(r"\s*-?\d[\w\s.]*", value):
        raise ValueError(
            f"{value!r:.60} is not a duration such as 90s or 3d, or a time such as 2027-01-31T09:00"
        )
    return time_in(value, zone) if is_time else seconds_in(value)


def _is_dated(text: str) -> bool:
    return re.match(r"\s*(\d{4}-\d|\d{8}T)", text) is not None
