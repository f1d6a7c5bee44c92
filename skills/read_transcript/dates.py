"""Dates as headings write them."""

import re
from datetime import date, timedelta

from skillrail.sdk.dates import absolute
from skillrail.sdk.dates.calendar import WEEKDAYS, add

_COMPACT = rf"{absolute.YEAR}[01]\d[0-3]\d(?:[_T-]?\d{{6}})?"  # as in a recording's name
_WITH_YEAR = re.compile(rf"(?<!\d)(?:{absolute.WITH_YEAR}|{_COMPACT})(?!\d)", re.IGNORECASE)
_YEARLESS = re.compile(rf"(?<!\d){absolute.YEARLESS}(?![\d:])", re.IGNORECASE)


def find_date(line: str) -> tuple[str, list[date]]:
    """The first date in `line` as written, and its readings: two for `03/10/2026`."""
    for found in _WITH_YEAR.finditer(line):
        readings = absolute.read_date(found[0])
        # Nobody puts the month first between dots, and no meeting app a short year first.
        orders = ["dmy"] if "." in found[0] else ["dmy", "mdy"]
        if days := sorted({readings[order] for order in orders if order in readings}):
            return found[0], [d for d in days if WEEKDAYS[d.weekday()] in line.lower()] or days
    return "", []


def find_yearless_date(line: str, today: date) -> tuple[str, date] | None:
    """A date such as `March 10` as written, and the latest such day that has come."""
    # Tomorrow counts as come, since the meeting's time zone may not be ours.
    since = add(today + timedelta(2), -12, "month")
    for found in _YEARLESS.finditer(line):
        for day in absolute.read_yearless(found[0], since).values():
            return found[0], day
    return None
