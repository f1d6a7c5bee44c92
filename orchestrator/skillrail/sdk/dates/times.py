"""Finds the moments that a text names: "tomorrow at 9", "in two hours", 明天早上九点."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from skillrail.sdk.dates.numerals import CARDINAL, HAN_NUMBER, ONES, read_number
from skillrail.sdk.dates.relative import (
    Phrase,
    find_phrases,
    simplified,
    whole_phrase,
    without_overlap,
)

#: Said with no am or pm, these are hours of the morning or noon. Any other reads two ways.
WORKING_HOURS = range(8, 13)

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "秒": 1, "分": 60, "小": 3600, "钟": 3600}
_DECIMAL = r"(?<![\d.])\d{1,6}(?:\.\d{1,2})?"
_LENGTH = (
    rf"(?P<count>half an?|{_DECIMAL}|{CARDINAL})(?P<half> and a half)? ?"
    r"(?P<unit>h(?:ours?|rs?)?|min(?:ute)?s?|m|sec(?:ond)?s?|s)(?![a-z])(?P<more> and a half)?"
)
_HAN_LENGTH = (
    rf"(?P<count>半|{_DECIMAL}|{HAN_NUMBER}) ?个?(?P<half>半)?(?P<unit>小时|钟头|分钟|秒钟?)"
    "(?P<more>半)?"
)
_ANY_LENGTH, _ANY_HAN_LENGTH = (re.sub(r"\?P<\w+>", "?:", p) for p in (_LENGTH, _HAN_LENGTH))
_LENGTHS = rf"{_ANY_LENGTH}(?:(?: and|,)? {_ANY_LENGTH}){{0,2}}"
_DELAY = whole_phrase(
    rf"in {_LENGTHS}(?:'? time| from now)?|{_LENGTHS} from now"
    rf"|过?(?:{_ANY_HAN_LENGTH}){{1,3}}[之以]?后|过(?:{_ANY_HAN_LENGTH}){{1,3}}"
)
_SOME_TIME = whole_phrase(
    "in (?:a few|a couple(?: of)?|several) (?:hours|min(?:ute)?s)|几个?(?:小时|分钟)[之以]?后"
)
_MINUTES = r"(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d))?)"
_CLOCKS = [
    whole_phrase(pattern)
    for pattern in (
        rf"(?:(?:at|@) )?(?<![:.])(?P<hour>\d\d?|{ONES}){_MINUTES}?(?: o'clock)? ?"
        r"(?P<part>[ap]\.?m|in the (?:morning|afternoon|evening)|at night|noon)",
        rf"(?:(?:at|@) |(?=\d\d?:\d\d|\w+ o'clock))(?<![:.])(?P<hour>\d\d?|{ONES}){_MINUTES}?"
        r"(?: o'clock)?(?![:.,]\d)",
        r"(?:at )?(?P<part>noon|midday|midnight)",
        r"(?P<part>凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上)? ?"
        r"(?!(?<![午晨上])一点(?![钟整半]))"  # 快一点 is "hurry up"
        rf"(?P<hour>{HAN_NUMBER})(?:[:：](?P<minute>\d\d)| ?点(?:钟|整|(?P<past>半|一刻|三刻)"
        rf"|零?(?P<han_minute>{HAN_NUMBER})(?:分|(?<=[\d十五])))?)",
    )
]
_ISO = whole_phrase(r"(?:at |on )?(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?(?:Z|[-+]\d\d:\d\d)?)")
_PART_OF_DAY = "morning|afternoon|evening|night"
#: What stands between a day and its hour, in either order.
_JOINT = re.compile(rf"(?: (?:in the )?(?:{_PART_OF_DAY}))?(?:,? ?(?:on )?|的)", re.IGNORECASE)
_LATE = re.compile("p\\.?m|afternoon|evening|night|下午|晚", re.IGNORECASE)
_EARLY = re.compile("a\\.?m|morning|凌晨|晨|早|上午", re.IGNORECASE)


class Moment(NamedTuple):
    start: int
    end: int
    #: One if it is clear. None for a day with no hour, or a time that does not exist.
    readings: list[datetime]


def find_moments(text: str, now: datetime) -> list[Moment]:
    """In order. An hour with no day is today's. Times are in the zone of `now`."""
    plain = simplified(text)
    days = list(without_overlap(find_phrases(text, now.date(), ahead=True)))
    clocks = [match for pattern in _CLOCKS for match in pattern.finditer(plain)]
    found = [
        *_exact(plain, now),
        *(Moment(*vague.span(), []) for vague in _SOME_TIME.finditer(plain)),
        *(_at_an_hour(clock, days, now) for clock in clocks),
        *(Moment(day.start, day.end, []) for day in days if _lies_ahead(day, now.date())),
    ]
    return list(without_overlap(found))


def _lies_ahead(day: Phrase, today: date) -> bool:
    return any(reading.first >= today for reading in day.readings)


def _exact(text: str, now: datetime) -> Iterator[Moment]:
    for match in _DELAY.finditer(text):
        lengths = re.finditer(_LENGTH if match[0].isascii() else _HAN_LENGTH, match[0].lower())
        later = now.astimezone(UTC) + timedelta(seconds=sum(map(_seconds, lengths)))
        yield Moment(*match.span(), [later.astimezone(now.tzinfo)])
    for match in _ISO.finditer(text):
        readings = []
        with suppress(ValueError, OverflowError):
            read = datetime.fromisoformat(match[1].upper())
            readings = [read.astimezone(now.tzinfo)] if read.tzinfo else _in_zone(read, now)
        yield Moment(*match.span(), readings)


def _seconds(length: re.Match[str]) -> float:
    said = length["count"]
    count = 0.5 if said[:4] in ("half", "半") else float(said) if "." in said else read_number(said)
    return (count + 0.5 * bool(length["half"] or length["more"])) * _SECONDS_IN[length["unit"][0]]


def _at_an_hour(clock: re.Match[str], days: list[Phrase], now: datetime) -> Moment:
    text, (start, end), dates = clock.string, clock.span(), [now.date()]
    before = (day for day in days if day.end <= start and _JOINT.fullmatch(text, day.end, start))
    after = (day for day in days if day.start >= end and _JOINT.fullmatch(text, end, day.start))
    if day := next(before, None) or next(after, None):
        start, end, dates = min(start, day.start), max(end, day.end), _dates(day, text, now.date())
        if part := re.compile(f" (?:{_PART_OF_DAY})", re.IGNORECASE).match(text, end):
            end = part.end()
    readings = []
    with suppress(ValueError):
        for hours in _hours(clock, text[start:end], is_today=dates == [now.date()]):
            wall = (datetime.combine(one, time()) + hours for one in dates)
            readings += [reading for one in wall for reading in _in_zone(one, now)]
    return Moment(start, end, readings)


def _dates(day: Phrase, text: str, today: date) -> list[date]:
    dates = [reading.first for reading in day.readings if reading.first == reading.last]
    said = text[day.start : day.end].lower()
    if re.search(r"weekend|周末|[a-z]days$", said):  # several days, as in "on Fridays"
        return []
    # Said on a Monday, "next Friday" is this week's to some people.
    is_next = re.fullmatch(r"next \w+", said) and dates and (dates[0] - today).days > 7
    return [dates[0] - timedelta(7), *dates] if is_next else dates


def _hours(clock: re.Match[str], phrase: str, *, is_today: bool) -> list[timedelta]:
    """Each time since the day's start that it may mean. Raises ValueError for 25:00."""
    parts = {name: part.lower() for name, part in clock.groupdict().items() if part}
    said = parts.get("hour", "12")
    hour, second = read_number(said), int(parts.get("second", 0))
    past = {"半": 30, "一刻": 15, "三刻": 45}.get(parts.get("past", ""), 0)
    minute = read_number(parts.get("minute") or parts.get("han_minute") or "0") + past
    time(hour, minute, second)
    is_late, is_early = _LATE.search(phrase), _EARLY.search(phrase)
    is_at_night = re.search("night|evening|晚", phrase, re.IGNORECASE)
    if hour in (0, 12) and (is_at_night or is_early):  # midnight: which end of the day?
        hours = [24] if is_today else [0, 24]
    elif hour > 12 or (said.startswith("0") and not is_late):
        hours = [hour]
    elif bool(is_late) != bool(is_early):
        is_small_hours = is_at_night and hour < 5 and "p" not in parts.get("part", "")
        hours = [hour % 12 + 12 * bool(is_late), *([24 + hour] if is_small_hours else [])]
    elif parts.get("part") == "中午" and hour <= 2:
        hours = [hour + 12]
    else:
        hours = [hour] if hour in WORKING_HOURS and not is_late else [hour, hour + 12]
    return [timedelta(hours=one, minutes=minute, seconds=second) for one in hours]


def _in_zone(wall: datetime, now: datetime) -> list[datetime]:
    """Two for an hour that a change of the clocks repeats or leaves out."""
    first, second = (wall.replace(tzinfo=now.tzinfo, fold=fold) for fold in (0, 1))
    return [first] if first.utcoffset() == second.utcoffset() else [first, second]
