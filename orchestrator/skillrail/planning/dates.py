"""The days and periods that a request names. One that cannot be read is refused."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta

from skillrail.sdk.dates.calendar import add
from skillrail.sdk.dates.relative import Phrase, find_phrases, without_overlap
from skillrail.sdk.dates.relative.english import TO
from skillrail.sdk.errors import Refusal


@dataclass(frozen=True)
class Mention:
    text: str
    first: date
    last: date
    span: tuple[int, int]


def read_date(text: str, today: date | None) -> date | None:
    """The day that all of `text` names. Raises Refusal where it reads two ways."""
    text = unicodedata.normalize("NFKC", text).strip()[:100]
    text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3", text)
    if today is None and not re.search(r"\d{4}", text):
        return None
    found = find_dates(text, today or date.min)
    is_one_day = len(found) == 1 and found[0].text == text and found[0].first == found[0].last
    return found[0].first if is_one_day else None


def find_dates(text: str, today: date, *, ahead: bool = False) -> list[Mention]:
    """Each day or period in `text`, in order; "A to B" is one. Raises as `read_date` does."""
    phrases = without_overlap(find_phrases(text, today, ahead=ahead))
    return _joined([_mention(text, phrase) for phrase in phrases], text)


def date_spans(text: str, today: date) -> list[tuple[int, int]]:
    """Where `text` names a date, even one that cannot be read."""
    try:
        return [mention.span for mention in find_dates(text, today)]
    except Refusal:
        return [(phrase.start, phrase.end) for phrase in find_phrases(text, today)]


def _mention(text: str, phrase: Phrase) -> Mention:
    words, readings = text[phrase.start : phrase.end], phrase.readings
    if len(readings) == 1:
        return Mention(words, readings[0].first, readings[0].last, (phrase.start, phrase.end))
    days = " or ".join(str(reading.first) for reading in readings)
    raise Refusal(
        f"{words} can mean {days}." if days else f"There is no such date as {words}.",
        suggestion=f"Write it as {days or 'YYYY-MM-DD'}.",
    )


def _joined(mentions: list[Mention], text: str) -> list[Mention]:
    joined: list[Mention] = []
    for mention in mentions:
        start, end = joined[-1].span if joined else (0, 0)
        between = text[end : mention.span[0]].lower()
        is_and = between == " and " and text[:start].lower().endswith("between ")
        if joined and (is_and or re.fullmatch(TO, between)):
            before, span = joined.pop(), (start, mention.span[1])
            first, last = before.first, mention.last
            has_year = [bool(re.search(r"\d{4}", side.text)) for side in (before, mention)]
            if has_year == [False, True] and re.search(r"\d", before.text):
                first = _same_day_near(first, last, -1)
            elif re.search(r"\d", mention.text) and not has_year[1]:
                last = _same_day_near(last, first, 1)
            elif first > last and (first - last).days < 7:  # "Monday to Friday", said on Tuesday
                first -= timedelta(7)
            mention = Mention(text[slice(*span)], first, last, span)
        joined.append(mention)
    return joined


def _same_day_near(day: date, anchor: date, direction: int) -> date:
    """`day`, in the first year that puts it on or after (1) or on or before (-1) `anchor`."""
    lead = 31 * (day.month - anchor.month) + day.day - anchor.day
    year = anchor.year + (direction if lead * direction < 0 else 0)
    return add(day, 12 * (year - day.year), "month")
