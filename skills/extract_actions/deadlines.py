"""Finds the times that a text names, and which of them can be a deadline."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto

from skillrail.sdk.dates.calendar import end_of
from skillrail.sdk.dates.numerals import CARDINAL, HAN_NUMBER, ONES
from skillrail.sdk.dates.relative import find_phrases, simplified, whole_phrase, without_overlap
from skillrail.sdk.dates.relative.chinese import WEEK
from skillrail.sdk.dates.relative.english import DAY_NAME


class Kind(Enum):
    DAY = auto()
    #: A time of day or a bare span ("by noon", "two days"): it yields to a day named with it.
    LOOSE = auto()
    VAGUE = auto()
    #: Past or recurring: matched only so that no part of it is read as a deadline.
    NO_DEADLINE = auto()


@dataclass(frozen=True)
class Time:
    """A phrase such as "by noon on Friday", at `start:end` of its text."""

    start: int
    end: int
    text: str
    day: date | None
    kind: Kind


_CLOCK = (
    rf"(?:(?:\d\d?(?::\d\d)?|{ONES}) ?(?:[ap]\.?m|o'clock)|\d\d?:\d\d|noon|midday|midnight"
    r"|lunch(?:time)?|(?:the )?(?:end|close) of (?:the )?(?:day|play|business)|eod|cob)"
)
#: Times that name no date. The loose ones mean today, unless a day is named with them.
_UNDATED = {
    Kind.NO_DEADLINE: whole_phrase(
        rf"(?:last|every|each|since|this past) (?:{DAY_NAME}|week|month|night|year|quarter|time)"
        rf"|{DAY_NAME}(?: (?:of )?last week|(?<=day)s)|(?:the day before )?yesterdays?"
        rf"|(?:{CARDINAL} )?(?:day|week|month|year)s? ago"
        rf"|(?:(?<![晚早马线])上上?|每)一?个?(?:{WEEK}[一二三四五六日天末1-7]?|月(?:底|{HAN_NUMBER}[号日])?)"
        rf"|昨[天晚日]|(?<![之以提目])大?前(?:天|两天|几天)|{HAN_NUMBER}天前|去年|上次|上回|刚才"
    ),
    Kind.VAGUE: whole_phrase(
        r"(?:as soon as|when(?:ever)?|if|once) (?:possible|(?:i|you|we) (?:can|(?:get|have|find) "
        r"(?:a|the|some) (?:chance|gap|minute|moment|sec(?:ond)?|time)|(?:get|have) time))|asap"
        r"|soon(?:er rather than later)?|shortly|eventually|at some (?:point|stage)"
        r"|one of these days|in due course|(?:right|straight) away"
        r"|(?:(?:with)?in|over) (?:the next |the coming |a )(?:few |couple (?:of )?)?"
        r"(?:days|weeks|months)|in a (?:day|week) or (?:two|so)"
        r"|(?:early|mid|later?|some ?time) (?:in )?(?:this|next) (?:week|month|year)"
        r"|next (?:month|quarter|year)|some ?(?:time|day)"
        r"|尽快|尽早|回头|改天|抽空|找时间|有空(?:的时候)?|有时间|近期|稍后|晚点|越快越好|马上|立刻"
        r"|[这过][两几]天|过一?[段阵](?:时间|子)|(?:一两|两三|三四|三五|几)(?:天|周)|下个?月[初中]?"
        rf"|下个?{WEEK}初|月初"
    ),
    Kind.LOOSE: whole_phrase(
        rf"(?:by|before) {_CLOCK}|(?:the )?(?:end|close) of (?:the )?(?:day|play|business)|eod|cob"
        r"|after lunch|(?:straight |right )?after (?:this|the) (?:call|meeting)"
        r"|(?:straight|right) after this|before (?:i|you|we) (?:leave|go home)"
        rf"|下班之?前|(?:中午|下午|晚上)(?:{HAN_NUMBER}点半?)?之?前|(?<=我)(?:下午|晚上)|散会[后就]|开完会"
    ),
}
#: "Next week" can be a deadline, while "March" and "week 3" are more often what is talked about.
_NEAR_PERIOD = re.compile(r"(?:this|next|within the) (?:week|month)$|after next|^[这本下].*[^度]$")
#: Words around a day that belong to the deadline as it was said.
_BEFORE = re.compile(
    r"\b(?:(?:by|before|until|till|no later than|on or before|on|for|due) )?"
    rf"(?:(?:first thing|{_CLOCK}|the (?:morning|afternoon|evening) of) (?:on )?)?$(?<= )"
    r"|最[晚迟]$",
    re.IGNORECASE,
)
_AFTER = re.compile(
    rf"(?: (?:morning|afternoon|evening|night)\b)?(?: (?:at |by |before )?{_CLOCK}\b)?"
    rf" ?(?:一?早上?|上午|中午|下午|傍晚|晚上|下班|上班)?(?: ?{HAN_NUMBER} ?点[半钟]?)?"
    r"(?:之前|以前|前(?![台端面期往])|之内|以内|内(?![部容]))?",
    re.IGNORECASE,
)


def find_times(text: str, today: date) -> list[Time]:
    plain = simplified(text)
    times: list[Time] = []
    for time in without_overlap(_phrases(plain, today)):
        start, end = time.start, time.end
        floor = times[-1].end if times else 0
        if start < floor:
            continue
        if lead := _BEFORE.search(plain, max(start - 40, floor), start):
            start = lead.start()
        if tail := _AFTER.match(plain, end):
            end += len(tail[0].rstrip())
        if times and times[-1].kind is Kind.LOOSE and plain[floor:start] in ("", " "):
            start = times.pop().start  # "by noon" and "on Friday" are one phrase
        times.append(Time(start, end, text[start:end], time.day, time.kind))
    return times


def resolve(phrase: str, today: date) -> date | None:
    """The date that a deadline means, or None where its words are vague."""
    times = [time for time in find_times(phrase, today) if time.day]
    return min(times, key=lambda time: time.kind is Kind.LOOSE).day if times else None


def _phrases(text: str, today: date) -> Iterator[Time]:
    for kind, pattern in _UNDATED.items():
        day = today if kind is Kind.LOOSE else None
        yield from (Time(*match.span(), match[0], day, kind) for match in pattern.finditer(text))
    for start, end, readings in find_phrases(text, today, ahead=True):
        period = readings[0] if len(readings) == 1 else None
        words = text[start:end]
        if not period or period.unit == "day":
            yield Time(start, end, words, period.last if period else None, Kind.DAY)
        elif period.unit == "duration" or _NEAR_PERIOD.search(words.lower()):
            yield Time(start, end, words, end_of(period, today), Kind.LOOSE)
