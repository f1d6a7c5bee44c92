"""What a phrase means, from the named groups of its pattern. Both languages use these names."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from skillrail.sdk.dates.absolute import read_date, read_month, read_yearless
from skillrail.sdk.dates.calendar import SUNDAY, WEEKDAYS, Period, add, end_of, period_of
from skillrail.sdk.dates.numerals import read_number


class Now(NamedTuple):
    today: date
    ahead: bool


Parts = dict[str, str]
Meaning = Callable[[Parts, Now], Period]


def _table(words: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, listed in words.items() for word in listed.split("|")}


_SHIFTS = _table(
    {
        "-3": "大前",
        "-2": "the day before yesterday|before last|上上|前",
        "-1": "last|previous|prior|yesterday|上|去|昨",
        "0": "this|current|today|本|这|今",
        "1": "next|following|tomorrow|下|明",
        "2": "day after tomorrow|after next|下下|后",
        "3": "大后",
    }
)
_UNITS = _table(
    {
        "hour": "小时",
        "day": "calendar day|天|日",
        "working day": "business day|work day|工作日",
        "week": "w|wk|周|星期|礼拜",
        "month": "m|月",
        "quarter": "q|季度|季",
        "year": "y|年",
    }
)


def interpret(meaning: Meaning, parts: Parts, now: Now) -> list[Period]:
    """A phrase that holds a `date` is read as if said on it. One with an `end` is its last day."""
    days = [now.today]
    if written := parts.get("date"):
        readings = read_date(written) or read_yearless(written, _earliest(parts, now))
        days = sorted(set(readings.values()))
    periods = [meaning(parts, now._replace(today=day)) for day in days]
    return [period_of(end_of(each, now.today)) for each in periods] if "end" in parts else periods


def shifted(parts: Parts, now: Now) -> Period:
    """As in "today", "next week", 上个月."""
    return period_of(now.today, _unit(parts), _shift(parts))


def ago(parts: Parts, now: Now) -> Period:
    return period_of(now.today, _unit(parts), -_count(parts))


def later(parts: Parts, now: Now) -> Period:
    """As in "in three days", "a week on Friday"."""
    start = add(now.today, _shift(parts), "day")
    start = weekday(parts, now).first if "weekday" in parts else start
    return period_of(add(start, _count(parts), _unit(parts)))


def duration(parts: Parts, now: Now) -> Period:
    """As in "give me two days"."""
    return Period(now.today, later(parts, now).last, "duration")


def recent(parts: Parts, now: Now) -> Period:
    """As in "the past 7 days"."""
    return Period(add(now.today, -_count(parts), _unit(parts)) + timedelta(1), now.today, "days")


def so_far(parts: Parts, now: Now) -> Period:
    return Period(shifted(parts, now).first, now.today, "days")


def weekday(parts: Parts, now: Now) -> Period:
    """With no weekday named, the weekend's last day."""
    word = parts.get("weekday", "sun")[:3]
    if word in WEEKDAYS:
        index = WEEKDAYS.index(word)
    else:
        index = SUNDAY if word in "日天" else read_number(word) - 1
    days = index - now.today.weekday()
    if parts.get("shift") == "last" and "unit" not in parts:
        days = -(-days % 7 or 7)
    elif "shift" in parts:
        days += 7 * _shift(parts)
    else:
        days = days % 7 if now.ahead else -(-days % 7)
    return period_of(now.today, "day", days)


def day_of_month(parts: Parts, now: Now) -> Period:
    """As in "the 5th of next month". With no month named, the next one that has such a day."""
    day = read_number(parts["day"])
    shifts = [_shift(parts)] if "shift" in parts else range(day < now.today.day, 3)
    months = [period_of(now.today, "month", shift).last for shift in shifts]
    return period_of(next((last for last in months if last.day >= day), months[0]).replace(day=day))


def day_range(parts: Parts, now: Now) -> Period:
    """As in "March 2-8": the `date` is one end, and a bare number the other."""
    ends = (read_number(parts.get(end, str(now.today.day))) for end in ("since", "until"))
    first, last = (now.today.replace(day=day) for day in ends)
    return Period(first, last, "day")


def named_month(parts: Parts, now: Now) -> Period:
    return period_of(_in_month(read_month(parts["month"]), parts, now), "month")


def numbered_quarter(parts: Parts, now: Now) -> Period:
    month = 3 * _count(parts) - (0 if now.ahead else 2)  # either way, this quarter counts
    return period_of(_in_month(month, parts, now), "quarter")


def numbered_week(parts: Parts, now: Now) -> Period:
    week, this = _count(parts), now.today.isocalendar()
    year = int(parts.get("year") or this.year - (week > this.week and not now.ahead))
    return period_of(date.fromisocalendar(year, week, 1), "week")


def numbered_year(parts: Parts, now: Now) -> Period:
    return period_of(_earliest(parts, now), "year")


def _earliest(parts: Parts, now: Now) -> date:
    """The start of the twelve months in which a day or a month is looked for."""
    if "year" in parts:
        word = parts["year"]
        return date(now.today.year + int(_SHIFTS[word]) if word in _SHIFTS else int(word), 1, 1)
    # Looking back, a day later this month is still this year's.
    return now.today if now.ahead else period_of(now.today, "month", -11).first


def _in_month(month: int, parts: Parts, now: Now) -> date:
    earliest = _earliest(parts, now)
    return date(earliest.year + (month < earliest.month), month, 1)


def _shift(parts: Parts) -> int:
    return int(_SHIFTS[parts.get("shift", "this")])


def _count(parts: Parts) -> int:
    return 15 if "half" in parts else read_number(parts.get("count", "1"))


def _unit(parts: Parts) -> str:
    unit = parts.get("unit", "day")
    return _UNITS.get(unit, unit)
