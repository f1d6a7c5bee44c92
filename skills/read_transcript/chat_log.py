"""Logs of IRC and its kin: `[14:00:10] <wren> hello`."""

import re

from _shared.segments import Segment

from .heading import with_day_of
from .records import Transcript
from .times import TIME, count_from_start, to_seconds

_STAMP = rf"(?:[\[(]?(?:[A-Z][a-z]{{2}} +\d\d? )?(?P<time>{TIME})[\])]?[\s|:-]*)?"
# The sign before a nickname is a rank in the channel.
_MESSAGE = re.compile(
    rf"{_STAMP}[<＜] ?[@+%~&]?(?P<name>[^<>＜＞/]{{1,40}}?) ?[>＞][:：]?(?P<text>.*)"
)
_ACTION = re.compile(rf"{_STAMP}\*\s+(?P<text>(?P<name>\S+) .*)")
_NOTICE = re.compile(
    rf"{_STAMP}(?:\*{{3,}}|-!-|-{{2,3}}>?|<--|===|[→←⇐])\s.*"
    rf"|.*\b(?:has (?:joined|left|quit)|is now known as|sets mode)\b.*"
)


def read_chat_log(lines: list[str]) -> Transcript | None:
    messages = {at: said for at, line in enumerate(lines) if (said := _MESSAGE.fullmatch(line))}
    body = [at for at, line in enumerate(lines) if at in messages or not _is_notice(line)]
    first = min(messages, default=0)
    has_tags = any(f"</{said['name'].split(' ')[0]}>" in said[0] for said in messages.values())
    if has_tags or len(messages) < max(2, sum(at >= first for at in body) / 2):
        return None
    names = {said["name"] for said in messages.values()}
    segments: list[Segment] = []
    for at in (at for at in body if at >= first):
        said = messages.get(at) or _ACTION.fullmatch(lines[at])
        if said:
            speaker = said["name"] if said["name"] in names else None
            start = to_seconds(said["time"], is_time_of_day=True)
            segments.append(Segment(speaker=speaker, text=said["text"].strip(), start=start))
        else:
            segments[-1].text += f" {lines[at]}"
    first_time = messages[first]["time"] or ""
    count_from_start(segments, first_time, earliest_hour=0)
    return Transcript(segments, with_day_of(first_time, [lines[at] for at in body if at < first]))


def _is_notice(line: str) -> bool:
    return not line or bool(_NOTICE.fullmatch(line))
