"""Dates that name a month and a day: the patterns that find one, and what it means."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from skillrail.sdk.dates.numerals import HAN_NUMBER, ORDINAL, ORDINAL_WORD, read_number

#: The day under each order of day, month and year that gives one.
Readings = dict[str, date]
ORDERS = ("dmy", "mdy", "ymd")

_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_OTHER_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl")
_LONGEST = 60

MONTH = rf"(?<![a-z])(?:{'|'.join([*_MONTHS, 'sept', *(name[:3] for name in _MONTHS)])})(?![a-z])"
YEAR = r"(?:19|20)\d\d"
DAY = rf"(?:{ORDINAL}|\d\d?(?![\d:]| ?[ap]m\b))"
MONTH_DAY = rf"{MONTH}\.? (?:the )?{DAY}"
# In "5 may be enough", "may" is a verb.
DAY_MONTH = rf"{DAY}\.?(?: of |[ -])?{MONTH}(?! (?:be|have|not|need)\b)"
HAN_YEAR = rf"(?:{YEAR}|二[〇零][〇零一二三四五六七八九]{{2}}) ?年 ?"
HAN_MONTH_DAY = rf"{HAN_NUMBER} ?月 ?{HAN_NUMBER}"

YEARLESS = rf"(?:{MONTH_DAY}|{DAY_MONTH}|{HAN_MONTH_DAY}(?: ?[日号]|(?=之?前)))"
WITH_YEAR = (
    rf"(?:{YEAR} ?[-/._] ?\d\d? ?[-/._] ?\d\d?|{HAN_YEAR}{HAN_MONTH_DAY}(?: ?[日号])?"
    rf"|{MONTH_DAY},? {YEAR}|{DAY_MONTH}\.?,?[ -]?{YEAR}|\d\d?-{MONTH}-\d\d"
    rf"|\d\d?\. ?\d\d?\. ?{YEAR}|\d\d?[-/]\d\d?[-/](?:19|20)?\d\d)"
)

_TIME = re.compile(
    r"(?:(?<=\d)t|[ ,]+|(?<=日))(?:at |[上下]午 ?)?\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?"
    r" ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt|[ecmpbij][sd]t|ces?t)? ?(?:[-+]\d\d:?(?:\d\d)?)?"
    r"|(?<=[日 ])(?:[上下]午 ?)?\d{1,2}[时時点](?:\d{1,2}分)?(?:\d{1,2}秒)?"
)
_WEEKDAY = re.compile(
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b"
    r"|(?:星期|周|週|礼拜)[一二三四五六日天]"
)
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:the|of|de)\b|[年月日号號]")
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:[_t-]?\d{6})?$")
_ORDINAL_WORD = re.compile(rf"\b{ORDINAL_WORD}\b")
_TOKEN = re.compile(r"\d+|[^\W\d_]+")


def read_date(text: str) -> Readings:
    """What `text` means if it is one date with a year. A weekday or a time may go with it."""
    if len(text) > _LONGEST:
        return {}
    text = _COMPACT.sub(r"\1-\2-\3", unicodedata.normalize("NFKC", text).casefold())
    text = _ORDINAL_WORD.sub(lambda word: str(read_number(word[0])), text)
    parts = _TOKEN.findall(_FILLER.sub(" ", _WEEKDAY.sub(" ", _TIME.sub(" ", text))))
    if len(parts) != 3:
        return {}
    first, second, third = parts
    if (len(first) == 4 and first.isdecimal()) or "年" in text:
        return in_any_order(_day(first, second, third))
    if not first.isdecimal():
        return in_any_order(_day(third, first, second))
    if not second.isdecimal():
        return in_any_order(_day(third, second, first))
    readings = {
        "dmy": _day(third, second, first),
        "mdy": _day(third, first, second),
        "ymd": _day(first, second, third) if len(third) <= 2 else None,
    }
    return {order: day for order, day in readings.items() if day}


def read_yearless(text: str, since: date) -> Readings:
    """What a date such as "4 March" means in the year that begins on `since`."""
    years = (since.year + 1, since.year)  # the earlier one wins
    spelt = (f"{year}年{text}" if "月" in text else f"{text} {year}" for year in years)
    return {
        order: day
        for readings in map(read_date, spelt)
        for order, day in readings.items()
        if since <= day < since + timedelta(366)
    }


def in_any_order(day: date | None) -> Readings:
    return dict.fromkeys(ORDERS, day) if day else {}


def read_month(text: str) -> int:
    """A month's number or name, in lower case. Raises ValueError or KeyError for the rest."""
    if text[0].isnumeric():
        return read_number(text)
    english = (n for n, name in enumerate(_MONTHS, 1) if text in (name, name[:3]))
    return next(english, None) or _foreign_months()[text]


def _day(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError, KeyError, OverflowError):
        full = read_number(year)
        if len(year) == 2 and year.isdecimal():
            full += 2000 if full < 70 else 1900
        if 1900 <= full < 2200 and day[0].isnumeric():
            return date(full, read_month(month), read_number(day))
    return None


@cache
def _foreign_months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in _OTHER_LANGUAGES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=language).items()
    }
