"""The lines around the speech: title, date, attendees, notices and footers."""

import re
from datetime import date, timedelta

from skillrail.sdk.dates import absolute
from skillrail.sdk.dates.calendar import WEEKDAYS, add

_TITLE_KEYS = (
    r"title|subject|topic|meeting(?: title| name| topic)?|标题|主题|会议(?:主题|名称|标题)?"
)
_DATE_KEYS = (
    r"(?:meeting |start )?(?:date|time)|date ?(?:and|&|/) ?time|when|recorded(?: on)?"
    r"|(?:会议|开始|录制)?(?:日期|时间)"
)
_LIST_KEYS = (
    r"attendees|participants|present|absent|apologies|invited|speakers|(?:summary )?keywords|agenda"
    r"|(?:参会|与会|出席|列席|缺席|参加|参与)(?:人员?|者)?|关键[词字]|议程|议题"
)
_OTHER_KEYS = (
    r"(?:meeting |full )?transcript(?:ion)?|duration|location|venue|place|where|meeting id|language"
    r"|kind|organi[sz]er|(?:会议)?(?:地点|时长)|会议号|记录人|文字记录|转写(?:内容|文本)|原文|正文"
)
_ANY_KEY = f"{_TITLE_KEYS}|{_DATE_KEYS}|{_LIST_KEYS}|{_OTHER_KEYS}"
_FIELD = re.compile(rf"(?i)(?:[-*] )?(?P<key>{_ANY_KEY})\s?(?:[:：\t]\s*(?P<value>.*))?")

_NOTICE = re.compile(
    r"(?i)(?!(?:i|we|you|s?he|they) )[^:：]{0,80} "
    r"(?:(?:started|stopped) (?:transcription|recording)"
    r"|(?:joined|left) the (?:meeting|call))|[^:：]{0,40}(?:开始|停止)了?(?:听录|转录)"
    r"|(?:transcribed|generated|exported|powered) (?:by|with|from) \S+(?: \S+){0,2}(?<![.?!])"
    r"|(?:meeting|transcription|recording) ended after \d.*|end of transcript\.?"
    r"|this (?:\w+ )?transcript (?:was|is|has been) .{0,40}generated.*"
    r"|(?:以上|本)[^:：]{0,10}由[^:：]{1,20}(?:生成|转写).{0,20}|会议已?[在于] ?[\d:]+ ?后结束.*"
)
_SENTENCE_END = re.compile(r"[.?!…。？！][\"'”’)）]?$")
_TIME_OR_LENGTH = re.compile(
    r"(?i)(?:\bat |[上下]午 ?|晚上 ?|T)?\d\d?[:：]\d\d(?::\d\d)?(?: ?[ap]\.?m\b\.?)?"
    r"(?: ?(?:GMT|UTC)[+-]?[\d:]*| (?-i:[A-Z]{1,3}T)\b)?"
    r"|\b(?:\d+ ?(?:h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)\b ?)+$"
    r"|(?:\d+ ?(?:小时|分钟?|秒) ?)+$"
)
_WEEKDAY = (
    r"(?i:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|(?:星期|周)[一二三四五六日天])"
)
_EXPORT_WORDS = re.compile(
    r"(?i)[-–—_|] ?(?:meeting recording|(?:meeting )?transcript|原文|文字记录|转写|会议录制)$"
    r"|^(?:meeting )?transcript(?: of| ?[-–—:：])"
)
_EDGES = " -–—_|,，·•:："
_LONGEST_TITLE = 150


_COMPACT = rf"{absolute.YEAR}[01]\d[0-3]\d(?:[_T-]?\d{{6}})?"  # as in a recording's name
_WITH_YEAR = re.compile(rf"(?<!\d)(?:{absolute.WITH_YEAR}|{_COMPACT})(?!\d)", re.IGNORECASE)
_YEARLESS = re.compile(rf"(?<!\d){absolute.YEARLESS}(?![\d:])", re.IGNORECASE)


def is_field(line: str) -> bool:
    """Whether the line is such as `Date: ...` or `Attendees`."""
    return bool(_FIELD.fullmatch(line))


def is_notice(line: str) -> bool:
    return bool(_NOTICE.fullmatch(line))


def is_sentence(line: str) -> bool:
    if len(line) > _LONGEST_TITLE:
        return True
    return bool(_SENTENCE_END.search(line)) and not re.search(r"(?i)\b[ap]\.m\.$", line)


def title_in(heading: list[str]) -> str | None:
    if titles := _values(heading, _TITLE_KEYS):
        return titles[0]
    heading = [line for line in heading if line]
    days = date_in(heading)[1]
    for line in _free_lines(heading):
        names_another_day = find_date(line)[1] not in ([], days)
        title = line if names_another_day else _without_date(line)
        is_prose = is_sentence(title) and (line != heading[0] or len(title) > _LONGEST_TITLE / 2)
        is_other_field = line != heading[0] and bool(re.search("[:：]", title))
        if re.search(r"[^\W\d_]", title) and not (is_field(title) or is_other_field or is_prose):
            return title
    return None


def date_in(heading: list[str]) -> tuple[str, list[date]]:
    """The meeting's date as written, and its readings."""
    # A line that is only a date comes before a title, which may name another day.
    undecorated = sorted(_free_lines(heading), key=lambda line: bool(_without_date(line)))
    for line in (*_values(heading, _DATE_KEYS), *undecorated, *_values(heading, _ANY_KEY)):
        written, readings = find_date(line)
        if readings:
            return written, readings
    return "", []


def with_year(heading: list[str], today: date) -> list[str]:
    """The heading, with its date in full where it has only one such as `March 10`."""
    if date_in(heading)[1]:
        return heading
    for line in (*_values(heading, _DATE_KEYS), *_free_lines(heading)):
        if found := find_yearless_date(line, today):
            written, day = found
            # Set off from the rest: "Plans for the March 20 launch" names another day.
            before = rf"(?:^|[-–—|,，(（·]|{_WEEKDAY}) ?"
            after = rf"(?:$|[ ,]*(?:[-–—|，()（）·\d]|at |{_WEEKDAY})|(?<=[日号]) )"
            if re.search(
                rf"{before}{re.escape(written)}{after}|[^\0-~] {re.escape(written)}$", line
            ):
                dated = line.replace(written, day.isoformat())
                return [each.replace(line, dated) for each in heading]
    return heading


def with_day_of(first_time: str, heading: list[str]) -> list[str]:
    """The heading, dated by the first turn's time if that has a date and the heading has none."""
    written = find_date(first_time)[0]
    return [*heading, f"Date: {written}"] if written and not date_in(heading)[1] else heading


def _values(heading: list[str], keys: str) -> list[str]:
    fields = filter(None, map(_FIELD.fullmatch, heading))
    return [f["value"] for f in fields if f["value"] and re.fullmatch(keys, f["key"], re.I)]


def _free_lines(heading: list[str]) -> list[str]:
    """The lines that are neither a field nor the list below one."""
    lines = [line for line in heading if line]
    return [
        line
        for above, line in zip(["", *lines], lines, strict=False)
        if len(line) <= _LONGEST_TITLE
        and not (is_field(line) or re.fullmatch(rf"(?i)(?:{_LIST_KEYS})[:：]?", above))
    ]


def _without_date(line: str) -> str:
    if written := find_date(line)[0]:
        line = re.sub(rf"(?:{_WEEKDAY},? ?)?{re.escape(written)}(?: ?{_WEEKDAY})?", "", line)
        line = _TIME_OR_LENGTH.sub("", line)
    elif not _TIME_OR_LENGTH.sub("", line).strip(_EDGES):
        return ""
    line = re.sub(r"[(（\[][\s,–-]*[)）\]]", "", line)
    return " ".join(_EXPORT_WORDS.sub("", line.strip(_EDGES)).strip(_EDGES).split())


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
