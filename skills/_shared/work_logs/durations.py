"""Time spent, as people and trackers write it: 7:30, 22:30 min, 1h + 30m, half an hour."""

import re
from decimal import Decimal
from functools import lru_cache

from skillrail.sdk.dates.numerals import HAN_NUMBER, ONES, TENS, read_number
from skillrail.sdk.tables import Cell, fold
from skillrail.sdk.tables.values.number_text import PLAIN

HOUR, MINUTE, SECOND = 3600, 60, 1

_UNITS = {
    HOUR: r"hours?|hrs?|h|std|stunden?|heures?|horas?|時間|个?(?:小时|小時|钟头)|[时時]",
    MINUTE: r"minut[eo][ns]?|mins?|m|'|分[钟鐘]?",
    SECOND: r"seconds?|secs?|s|秒钟?",
}
_UNIT = f"(?:{'|'.join(_UNITS.values())})"
_TERM = re.compile(
    rf"(?P<number>\d{{1,9}}(?::[0-5]\d){{1,2}}(?:\.\d+)?|\d{{1,9}}(?:[.,]\d{{1,2}}|\.\d{{4,}})?|\.\d+)"
    rf" ?(?:(?P<unit>{_UNIT})(?![a-z])\.?)?(?P<joint>\s*(?:\+|(?:[,&:]|and|plus|und|又|零)?)\s*)"
)
_FRACTIONS = {"½": "1/2", "¼": "1/4", "¾": "3/4"}
# Applied in turn, these leave only digits and units.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^(?:~|≈|approx\.?|about|ca\.?|大?约) ?(?=.*[a-z时分])", ""),
        # A day may be 8 hours or 24, but no days are no time.
        (r"^(?:0 ?(?:w|weeks?|d|days?|天),? ?)+(?=\d)|^p(?:0d)?t(?=\d)", ""),
        (rf"\b(?:{ONES}|{TENS})\b|(?!\d){HAN_NUMBER}", lambda m: str(read_number(m[0]))),
        (r"\b([2-9])0[ -](\d)\b(?= ?m)", r"\1\2"),
        (r"(\d) and a half h(?:ou)?rs?", r"\1.5h"),
        (r"(?:an? )?half(?: an |[ -])h(?:ou)?r|(?<![\d个])半个?(?:小时|钟头)", "30m"),
        (r"(\d)个?半个?(?:小时|钟头)", r"\1.5h"),
        (
            r"(?:an? |([13]) )?quarters?(?: of)?(?: an)?[ -]hour|([13])刻钟",
            lambda m: f"{15 * int(m[1] or m[2] or 1)}m",
        ),
        (r"^(?:an? )?hour\b", "1h"),
        (r"(h|hrs?|hours?) and a quarter$", r"\1 15m"),
        (r"(h|hrs?|hours?) and a half$|(小时)半$", r"\1\2 30m"),
        (
            r"(?:(\d+) )?\b([13])[/⁄]([24])(?= ?h)",
            lambda m: str(int(m[1] or 0) + int(m[2]) / int(m[3])),
        ),
    ]
]
_LONGEST = 80


@lru_cache(maxsize=2**14)
def duration(cell: Cell, clock: int = HOUR) -> Decimal | None:
    """In hours, or None for a plain number and for what is no duration.

    `clock` is what the 7 counts in a bare 7:30.
    """
    if not isinstance(cell, str) or len(cell) > _LONGEST or PLAIN.fullmatch(cell):
        return None
    text = fold("".join(f" {_FRACTIONS[c]}" if c in _FRACTIONS else c for c in cell))
    sign, text = (-1, text[1:]) if text.startswith("-") else (1, text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)  # type: ignore[call-overload]
    terms = list(_TERM.finditer(text))
    if not terms or "".join(term[0] for term in terms) != text or terms[-1]["joint"]:
        return None
    seconds = _seconds(terms, clock)
    return None if seconds is None else sign * seconds / HOUR


def _seconds(terms: list[re.Match[str]], clock: int) -> Decimal | None:
    is_bare = [not term["unit"] and ":" not in term["number"] for term in terms]
    if all(is_bare) and all("+" in term["joint"] for term in terms[:-1]) and len(terms) > 1:
        return sum(
            (Decimal(term["number"].replace(",", ".")) * clock for term in terms), Decimal(0)
        )
    total, larger = Decimal(0), 0
    for term, bare in zip(terms, is_bare, strict=True):
        parts = [Decimal(part) for part in term["number"].replace(",", ".").split(":")]
        named = (size for size, unit in _UNITS.items() if re.fullmatch(unit, term["unit"] or ""))
        size = HOUR if len(parts) == 3 else next(named, clock)
        if bare:  # the 30 of 1h30
            if larger < MINUTE or parts[0] >= 60 or not re.fullmatch(r"\d\d?", term["number"]):
                return None
            size = larger // 60
        total += sum(part * size / 60**place for place, part in enumerate(parts))
        larger = 0 if "+" in term["joint"] or len(parts) > 1 else size
    return total
