"""Calendar arithmetic. Weeks start on Monday."""

from datetime import date, timedelta
from typing import NamedTuple

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
FRIDAY, SUNDAY = 4, 6
_HOURS_IN = {"hour": 1, "day": 24, "week": 7 * 24, "fortnight": 14 * 24}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


class Period(NamedTuple):
    first: date
    last: date
    #: "day", "week", "month", "quarter" or "year"; "days" up to today; a "duration" from it.
    unit: str


def period_of(day: date, unit: str = "day", shift: int = 0) -> Period:
    """The calendar unit that lies `shift` units from the one holding `day`."""
    if unit == "day":
        return Period(day + timedelta(shift), day + timedelta(shift), unit)
    if unit == "week":
        monday = day + timedelta(7 * shift - day.weekday())
        return Period(monday, monday + timedelta(6), unit)
    length = _MONTHS_IN[unit]
    start = ((12 * day.year + day.month - 1) // length + shift) * length
    first, after = (date(month // 12, month % 12 + 1, 1) for month in (start, start + length))
    return Period(first, after - timedelta(1), unit)


def add(day: date, count: int, unit: str) -> date:
    """`unit` may also be "hour", "fortnight" or "working day". Holidays are not known."""
    if unit == "month":
        last = period_of(day, unit, count).last
        return last.replace(day=min(day.day, last.day))
    if unit == "working day":
        while count > 0:
            day += timedelta(1)
            count -= day.weekday() <= FRIDAY
        return day
    return day + timedelta(hours=count * _HOURS_IN[unit])


def end_of(period: Period, today: date) -> date:
    """The day on which work for a period is due: a week ends on Friday, unless that is past."""
    return max(today, period.first + timedelta(FRIDAY)) if period.unit == "week" else period.last
