"""Fills a skill's day or period from a request, and leaves alone a time at which to act."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from skillrail.catalog.typecheck.shapes import Shape
from skillrail.planning.dates import Mention, find_dates
from skillrail.planning.draft import Finding
from skillrail.planning.slots.fields import keywords
from skillrail.planning.text.words import Span, is_negated
from skillrail.sdk.errors import Refusal

_PERIODS = [
    ("start", "end"), ("start_date", "end_date"), ("from_date", "to_date"), ("from", "to"),
    ("date_from", "date_to"), ("since", "until"), ("period_start", "period_end"),
]  # fmt: skip
_AHEAD = re.compile(r"due|deadline|expir|remind|depart|arriv|check_?in|schedul|until")
_BOOKS = re.compile(r"\S*?(?:\S+ )?(?:book|reserv|schedul|预[订定约])", re.IGNORECASE)
#: The words before and after a date that make it one end of a period, or all of it.
_BOUNDS = {
    "since": (r"since|starting(?: from| on| in)?|自从?", r"以来|至今"),
    "from": (r"from|从", r" on(?:wards?)?\b| or later|起|开始|及以后"),
    "after": (r"after", r"[之以]后"),
    "before": (r"before|prior to", r"[之以]前"),
    "until": (
        r"(?:up )?(?:until|till)|up to(?: and including)?|through|截[至止]到?",
        r" or earlier|为止",
    ),
    "during": (
        r"(?:only |just )?(?:during|between|over|covering|dated|held on|in|for)(?: the)?"
        r"(?: month of)?|only|只看|只要|只算|仅",
        r"份|期间| only",
    ),
}
_RECURS = re.compile(r"(?:\b(?:every|each)(?: other)? |每个?)$", re.IGNORECASE)
_TIED_BEFORE = re.compile(
    r"\w (?:(?:minutes|report|hours|totals?|sales|by \w+|team) for|of|from|since|between|covering"
    r"|during|dated|held on|(?:meeting|call) on)"
    r"(?: the)? $",
    re.IGNORECASE,
)
_TIED_AFTER = re.compile(
    r"['’]s\b|(?<=s)\b| (?:sales|orders|totals?|hours|report|meeting|call|minutes)\b"
    r"|份?(?:的|各|每|周报|工[时作]|销|订单|会议)",
    re.IGNORECASE,
)


def find_days(
    fields: dict[str, Shape], words: str, today: date, sent_at: int | None, purpose: str | None
) -> Iterator[Finding]:
    """`sent_at` is where the words begin to ask for an effect, if they do.

    `purpose` describes a skill that may take any date; with None, it reads only past records.
    Raises Refusal for a date that reads two ways.
    """
    days = [name for name, shape in fields.items() if "date" in keywords(shape, "format")]
    period = next((pair for pair in _PERIODS if set(pair) <= set(days)), None)
    if not period and len(days) != 1:
        return
    is_deadline = not period and bool(_AHEAD.search(days[0]))
    ahead = is_deadline or bool(_BOOKS.match(purpose or ""))
    advice, wanted = "Give dates as YYYY-MM-DD.", {"add": {"inputs": list(period or days)}}
    try:
        found = find_dates(words, today, ahead=ahead)
    except Refusal as refusal:
        raise Refusal(refusal.message, suggestion=advice, hints=wanted) from None
    found = [
        m
        for m in found
        if not is_negated(words, m.span[0]) and not _RECURS.search(words[: m.span[0]])
    ]
    untied = [m for m in found if not ahead and not _is_of_the_data(m, words, today, sent_at)]
    if purpose is None:
        found = [m for m in found if m not in untied]
    is_doubtful = bool(purpose and untied) and sent_at is not None
    if period:
        if len(found := _adjoined(found, words)) > 1:  # a default period would pass for these
            named = ", ".join(mention.text for mention in found)
            raise Refusal(
                f"The request names several periods: {named}.", suggestion=advice, hints=wanted
            )
        for mention in found:
            for end in _period(period, mention, words, today):
                yield replace(end, is_doubtful=is_doubtful)
        return
    found = [
        m for m in found if bool(_deadline(words, m.span)) == is_deadline and m.first == m.last
    ]
    if len({mention.first for mention in found}) == 1:
        cues = [*_deadline(words, found[0].span), *_bound(words, found[0].span, ["during"])[1]]
        yield Finding(
            days[0], found[0].first.isoformat(), found[0].span, cues, is_doubtful=is_doubtful
        )


def _is_of_the_data(mention: Mention, words: str, today: date, sent_at: int | None) -> bool:
    """ "Friday's meeting" is, and "post it on Friday" is not. What is surely past always is."""
    start, end = mention.span
    if mention.first > today:
        return False
    if sent_at is None or all(
        m.last < today for m in find_dates(f"for {mention.text}", today, ahead=True)
    ):
        return True
    is_within = (
        start < sent_at and re.search(r"\w in $", words[:start]) and mention.first != mention.last
    )
    return bool(is_within or _TIED_BEFORE.search(words[:start]) or _TIED_AFTER.match(words, end))


def _adjoined(mentions: list[Mention], words: str) -> list[Mention]:
    """ "February and March" is one period, and so is one that is named twice."""
    for one, other in pairwise(mentions):
        is_listed = re.fullmatch(
            r",? (?:and|&) |, |份? ?[和与及、] ?", words[one.span[1] : other.span[0]]
        )
        if is_listed and other.first - one.last == timedelta(1):
            span = one.span[0], other.span[1]
            both = replace(one, text=words[slice(*span)], last=other.last, span=span)
            return _adjoined([both if m is one else m for m in mentions if m is not other], words)
    return mentions


def _period(names: tuple[str, str], mention: Mention, words: str, today: date) -> Iterator[Finding]:
    kind, cues = _bound(words, mention.span, list(_BOUNDS))
    day = timedelta(1)
    ends: dict[str, tuple[date | None, date | None]] = {
        "since": (mention.first, today),
        "from": (mention.first, None),
        "after": (mention.last + day, None),
        "before": (None, mention.first - day),
        "until": (None, mention.last),
    }
    is_one_day = mention.first == mention.last and re.search(r"\d", mention.text)
    if kind != "from" and is_one_day and words[: mention.span[0]].lower().endswith("from "):
        raise Refusal(
            f"“from {mention.text}” can mean that day, or every day since.",
            suggestion=f"Say “on {mention.text}” or “since {mention.text}”.",
        )
    for name, end in zip(names, ends.get(kind, (mention.first, mention.last)), strict=True):
        if end:
            yield Finding(name, end.isoformat(), mention.span, cues)


def _bound(words: str, span: Span, kinds: Sequence[str]) -> tuple[str, list[Span]]:
    for kind in kinds:
        lead, tail = _BOUNDS[kind]
        before = re.search(rf"(?<![a-z])(?:{lead}) ?$", words[: span[0]], re.IGNORECASE)
        after = re.compile(rf"份?(?:{tail})", re.IGNORECASE).match(words, span[1])
        if after or (before and kind != "from"):  # "the log from last week" has no open end
            return kind, [match.span() for match in (before, after) if match]
    return "during", []


def _deadline(words: str, span: Span) -> list[Span]:
    """The words that make the date one, if any do."""
    lead = r"\b(?:due by|by|due|due on|before|deadline:?) $|截止[到至]?$"
    before = re.search(lead, words[: span[0]], re.IGNORECASE)
    after = re.compile("之?前|截止").match(words, span[1])
    return [match.span() for match in (before, after) if match]
