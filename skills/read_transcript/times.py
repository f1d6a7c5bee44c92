"""Times as transcripts write them."""

import re
from itertools import pairwise

from _shared.segments import Segment

_HALF_DAY = 12 * 3600
_CLOCK = r"\d{1,3}[:：]\d{1,2}(?:[:：]\d{1,2})?(?:[.,]\d{1,9})?(?!\d)"
_DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2})(?:T|,? )"
    r"|(?:[A-Z][a-z]{2,8} \d\d?,|\d\d? [A-Z][a-z]{2,8}) \d{4},? "
    r"|\d{4}年\d\d?月\d\d?日 ?"
)
_PART_OF_DAY = "凌晨|早上|上午|下午|晚上"
_ZONE = r"Z|(?<=:\d\d:\d\d)[+-]\d\d:?\d\d(?![:\d])|\+\d\d:?\d\d| UTC"
#: One time, as a pattern with no groups: `0:03`, `0:1:7.500`, `2:00 PM`, `2026-03-10 14:00:03`.
TIME = rf"(?:{_DATE})?(?:(?:{_PART_OF_DAY}) ?)?{_CLOCK}(?: ?[AaPp][Mm]\b|{_ZONE})?"
#: A start with an optional end.
SPAN = rf"(?P<start>{TIME})(?:\s{{0,3}}(?:--?>|[-–—~])\s{{0,3}}(?P<end>{TIME}))?"

_UNITS = (
    r"h(?:ours?|rs?|eures?|oras?)?|stunden?|std|小[时時]|時間|时",
    r"m(?:in(?:s|ut[eoi][sn]?)?)?|分[钟鐘]?",
    r"s(?:e[ckg](?:s|[ou]nd[eoi]?[sn]?)?)?|秒[钟鐘]?",
)
_AND = r"(?:,? ?(?:and )?(?=\d))?"
#: A time such as `1 minute 5 seconds`, `1m5s` or `1分5秒`. Its groups are those three units.
IN_WORDS = (
    r"(?i:(?=\d)"
    + "".join(rf"(?:(\d{{1,4}}(?:\.\d+)?) ?(?:{unit})(?![a-z]){_AND})?" for unit in _UNITS)
    + r"(?<=[^\W\d]))"
)

_PARTS = re.compile(
    rf"({_DATE})?({_PART_OF_DAY})? ?({_CLOCK}) ?([ap]m)?(?:Z|UTC|[+-]\d\d:?\d\d)?", re.IGNORECASE
)
_NUMBER = re.compile(r"(\d{1,12}(?:[.,]\d+)?) ?s?")
_LENGTH = re.compile(rf"(?:PT)?{IN_WORDS}")


def to_seconds(written: str | None, *, is_time_of_day: bool = False) -> float | None:
    """`written` as a time or a number of seconds; None if it is neither."""
    written = (written or "").strip(" []()")
    if number := _NUMBER.fullmatch(written):
        return float(number[1].replace(",", "."))
    if length := _LENGTH.fullmatch(written):
        hours, minutes, seconds = (float(part or 0) for part in length.groups())
    elif time := _PARTS.fullmatch(written):
        day, part_of_day, clock, half = time.groups()
        half = half or part_of_day
        parts = [float(part) for part in re.split("[:：]", clock.replace(",", "."))]
        if len(parts) == 2:
            parts = [*parts, 0] if day or half or is_time_of_day else [0, *parts]
        hours, minutes, seconds = parts
        if half:
            hours = hours % 12 + (12 if half.lower() in ("pm", "下午", "晚上") else 0)
    else:
        return None
    return round(hours * 3600 + minutes * 60 + seconds, 3)


def count_from_start(segments: list[Segment], first_written: str, earliest_hour: int = 6) -> None:
    """Turns times of day into seconds since the first segment.

    They are times of day if the first is written with a date, AM or PM, or is at `earliest_hour`
    or later: no meeting opens with so long a silence.
    """
    starts = [segment.start for segment in segments if segment.start is not None]
    if not starts:
        return
    parts = _PARTS.fullmatch(first_written.strip(" []()"))
    is_marked = bool(parts and (parts[1] or parts[2] or parts[4]))
    # Minutes never go from 12:59 to 1:00, so those are hours.
    scale = 60 if not is_marked and passes_twelve([start * 60 for start in starts]) else 1
    first = latest = starts[0] * scale
    if not (is_marked or scale > 1 or first >= earliest_hour * 3600 or passes_twelve(starts)):
        return

    def since_first(time: float | None) -> float | None:
        nonlocal latest
        if time is None:
            return None
        time *= scale
        while time < latest - _HALF_DAY / 2:  # the clock passed noon or midnight
            time += _HALF_DAY
        latest = time
        return round(max(0, time - first), 3)

    for segment in segments:
        segment.start, segment.end = since_first(segment.start), since_first(segment.end)


def passes_twelve(starts: list[float]) -> bool:
    """Whether the times go back once, from the last hour of a clock to its first, and go on."""
    back = [(a // 3600, b // 3600) for a, b in pairwise(starts) if b < a - _HALF_DAY / 2]
    return back in ([(12, 1)], [(23, 0)]) and starts[-1] < starts[0]
