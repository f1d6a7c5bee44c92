"""The ways of writing a day or a period, each with its meaning. Weeks start on Monday."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from skillrail.planning.text.numerals import WORDS, read_number
from skillrail.sdk.errors import Refusal

Days = tuple[date, date]


@dataclass(frozen=True)
class Now:
    today: date
    #: Whether "Friday" and "3 March" lie ahead, as for a deadline, or behind, as for a report.
    ahead: bool


_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = "mon tue wed thu fri sat sun".split()  # noqa: SIM905
_SHIFTS = {
    **dict.fromkeys(["last", "previous", "prior", "past", "上", "去", "昨"], -1),
    **dict.fromkeys(["this", "current", "本", "这", "今"], 0),
    **dict.fromkeys(["next", "下", "明"], 1),
    **{"上上": -2, "前": -2, "下下": 2, "后": 2, "yesterday": -1, "today": 0, "tomorrow": 1},
    **{"the day before yesterday": -2, "the day after tomorrow": 2},
}
_UNITS = {"天": "day", "日": "day", "周": "week", "星期": "week", "礼拜": "week", "wk": "week"}
_UNITS |= {"月": "month", "季度": "quarter", "年": "year"}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_HAN = r"[\d一二两三四五六七八九十]{1,3}"
_HAN_MONTH = rf"(?:(?:{_YEAR}|(?P<years>[去今明]))\s?年\s?)?(?P<month>{_HAN})\s?月"
_HAN_WEEK = "(?:周|星期|礼拜)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(WORDS)}|a)"
_AFTER_A_PREPOSITION = "|".join(
    rf"(?<=\b{word} )" for word in ["in", "for", "of", "from", "to", "since"]
)
TO = r"\s?(?:-|–|—|~|\.\.|to|through|thru|until|till|到|至)\s?"


def _month_of(parts: dict[str, str]) -> int:
    word = parts["month"]
    return _MONTHS.index(word[:3]) + 1 if word[:3] in _MONTHS else read_number(word)


def _year_of(parts: dict[str, str], month: int, day: int, now: Now) -> int:
    today = now.today
    if "year" in parts or "years" in parts:
        return int(parts.get("year") or today.year + _SHIFTS[parts["years"]])
    if now.ahead:
        return today.year + ((month, day) < (today.month, today.day))
    # A day later this month is still this year's.
    return today.year - (month > today.month)


def _months(year: int, month: int, count: int) -> Days:
    def start(months_on: int) -> date:
        years, index = divmod(month - 1 + months_on, 12)
        return date(year + years, index + 1, 1)

    return start(0), start(count) - timedelta(1)


def _around(day: date, unit: str, shift: int) -> Days:
    """The calendar unit that lies `shift` units from the one holding `day`."""
    if unit == "day":
        return day + timedelta(shift), day + timedelta(shift)
    if unit == "week":
        monday = day + timedelta(7 * shift - day.weekday())
        return monday, monday + timedelta(6)
    length = {"month": 1, "quarter": 3, "year": 12}[unit]
    return _months(day.year, day.month - (day.month - 1) % length + shift * length, length)


def _unit_of(parts: dict[str, str]) -> str:
    unit = parts.get("unit", "day")
    return _UNITS.get(unit, unit)


def _calendar_days(parts: dict[str, str], now: Now) -> Days:
    month, day = _month_of(parts), read_number(parts["day"])
    year = _year_of(parts, month, day, now)
    return date(year, month, day), date(year, month, read_number(parts.get("until", parts["day"])))


def _year_last(parts: dict[str, str], now: Now) -> Days:
    a, b, year = int(parts["a"]), int(parts["b"]), parts["year"]
    if a != b and max(a, b) <= 12:
        raise Refusal(
            f"{parts['whole']} can be read day first or month first.",
            suggestion=f"Write it as {year}-{b:02}-{a:02} or {year}-{a:02}-{b:02}.",
        )
    return _calendar_days(parts | {"month": str(min(a, b)), "day": str(max(a, b))}, now)


def _whole_month(parts: dict[str, str], now: Now) -> Days:
    month = _month_of(parts)
    return _around(date(_year_of(parts, month, 31, now), month, 1), "month", 0)


def _whole_year(parts: dict[str, str], now: Now) -> Days:
    return _months(int(parts["year"]), 1, 12)


def _so_far(parts: dict[str, str], now: Now) -> Days:
    return _around(now.today, parts.get("unit", "year"), 0)[0], now.today


def _quarter(parts: dict[str, str], now: Now) -> Days:
    month = 3 * read_number(parts["count"]) - 2
    return _around(date(_year_of(parts, month, 31, now), month, 1), "quarter", 0)


def _numbered_week(parts: dict[str, str], now: Now) -> Days:
    week, this = read_number(parts["count"]), now.today.isocalendar()
    year = int(parts.get("year") or this.year - (week > this.week and not now.ahead))
    return _around(date.fromisocalendar(year, week, 1), "week", 0)


def _week_of(parts: dict[str, str], now: Now) -> Days:
    return _around(_calendar_days(parts, now)[0], "week", 0)


def _weekday(parts: dict[str, str], now: Now) -> Days:
    word, today = parts["weekday"], now.today
    index = _WEEKDAYS.index(word[:3]) if word.isascii() else "一二三四五六日天".index(word)
    days = min(index, 6) - today.weekday()
    if parts.get("shift") == "last":
        days = -(-days % 7 or 7)
    elif "shift" in parts:
        days += 7 * _SHIFTS[parts["shift"]]
    else:
        days = days % 7 if now.ahead else -(-days % 7)
    return _around(today, "day", days)


def _shifted(parts: dict[str, str], now: Now) -> Days:
    return _around(now.today, _unit_of(parts), _SHIFTS[parts["shift"]])


def _ago(parts: dict[str, str], now: Now) -> Days:
    return _around(now.today, _unit_of(parts), -read_number(parts.get("count", "2")))


def _recent(parts: dict[str, str], now: Now) -> Days:
    count, unit, today = read_number(parts.get("count", "1")), _unit_of(parts), now.today
    if unit == "month":
        first, last = _around(today, unit, -count)
        return min(first + timedelta(today.day - 1), last) + timedelta(1), today
    return today - timedelta(count * (7 if unit == "week" else 1) - 1), today


#: The longer forms come first, and claim their words.
FORMS: list[tuple[str, Callable[[dict[str, str], Now], Days]]] = [
    (rf"week of {_YEAR}-(?P<month>\d\d)-{_DAY}", _week_of),
    (rf"week of {_MONTH} {_DAY}(?:,? {_YEAR})?", _week_of),
    (rf"week of {_DAY} {_MONTH}(?:,? {_YEAR})?", _week_of),
    (rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}", _calendar_days),
    (rf"(?P<whole>(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.]{_YEAR})", _year_last),
    (
        rf"{_HAN_MONTH}\s?(?P<day>{_HAN})\s?[日号]?{TO}(?P<until>{_HAN})\s?[日号]",
        _calendar_days,
    ),
    (rf"{_HAN_MONTH}\s?(?P<day>{_HAN})\s?[日号]", _calendar_days),
    (
        rf"{_MONTH} {_DAY}{TO}(?P<until>\d\d?)(?:st|nd|rd|th)?(?:,? {_YEAR})?",
        _calendar_days,
    ),
    (
        rf"{_DAY}(?:{TO}(?P<until>\d\d?)(?:st|nd|rd|th)?)?(?: of |[ -]){_MONTH}(?:,?[ -]{_YEAR})?",
        _calendar_days,
    ),
    (rf"{_MONTH} {_DAY}(?:,? {_YEAR})?", _calendar_days),
    (rf"{_MONTH} {_YEAR}", _whole_month),
    (rf"(?:{_AFTER_A_PREPOSITION}|(?!may|jan\b|mar\b)|(?<=.)(?=(?-i:May))){_MONTH}", _whole_month),
    (rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])", _whole_month),
    (rf"(?:{_YEAR}[ -]?)?q(?P<count>[1-4])(?! \d{{4}})", _quarter),
    (rf"q(?P<count>[1-4]) {_YEAR}", _quarter),
    (rf"(?P<count>first|second|third|fourth) quarter(?:(?: of)? {_YEAR})?", _quarter),
    (rf"(?:(?:{_YEAR}|(?P<years>[去今明]))年)?第?(?P<count>[1-4一二三四])季度", _quarter),
    (rf"{_YEAR}-?w(?P<count>\d\d)", _numbered_week),
    (rf"week (?P<count>\d\d?)(?:(?:,| of)? {_YEAR})?", _numbered_week),
    (rf"(?:{_YEAR}年)?第(?P<count>{_HAN})周", _numbered_week),
    (
        rf"(?:最近|过去|近)(?P<count>{_HAN})个?(?P<unit>天|周|星期|月)",
        _recent,
    ),
    (r"(?P<shift>上上|下下|[上本这下])一?个?(?P<unit>月|季度)", _shifted),
    (rf"{_HAN_MONTH}份?", _whole_month),
    (
        rf"(?:(?P<shift>上上|下下|[上本这下])个?)?{_HAN_WEEK}"
        r"(?P<weekday>[一二三四五六日天])(?![共起下])",
        _weekday,
    ),
    (
        r"(?:(?P<shift>last|this|next) )?(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?",
        _weekday,
    ),
    (rf"(?:last|past) {_COUNT} (?P<unit>day|week|month)s?", _recent),
    (r"past (?P<unit>week|month)", _recent),
    (rf"{_COUNT} (?P<unit>day|week|month)s? ago", _ago),
    (rf"(?P<count>{_HAN})个?(?P<unit>天|周|星期|月)前", _ago),
    (r"(?P<unit>week|month) before last", _ago),
    (
        r"(?P<shift>last|previous|prior|this|current|next) (?P<unit>week|wk|month|quarter|year)s?",
        _shifted,
    ),
    (rf"(?P<shift>上上|下下|[上本这下])一?个?(?P<unit>{_HAN_WEEK})", _shifted),
    (r"(?P<shift>[去今明])(?P<unit>年)", _shifted),
    (rf"(?<![-#/.]){_YEAR}(?![-/.]\d)(?: ?年度?)?", _whole_year),
    (r"(?P<unit>year|month)[ -]to[ -]date|ytd", _so_far),
    (r"(?P<shift>[昨今明]|[前后](?=天))[天日]", _shifted),
    (
        r"(?P<shift>the day before yesterday|the day after tomorrow|yesterday|today|tomorrow)s?",
        _shifted,
    ),
]
