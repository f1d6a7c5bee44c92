"""The ways to read one cell as a number."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple, cast

from skillrail.sdk.tables.cells import Cell
from skillrail.sdk.tables.values.units import PERCENT, SCALES, meanings

POINT, COMMA = "decimal_point", "decimal_comma"

_LONGEST = 60
#: The common case, which has one reading and needs no more thought.
PLAIN = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,2})?")
_PLAIN_LINES = re.compile(rf"(?:{PLAIN.pattern}\n)*+")
_PARTS = re.compile(r"(\D*?)([.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d{1,2})?)\.?(\D*)")
_NO_CENTS = re.compile(r"(?<=\d)([.,])--?")  # 1.200,-
_SIGNS = str.maketrans("−–—’", "---'")
_SPELLINGS = {
    style: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?P<group>[{group}' ])(?:\d{{3}}(?P=group))*\d{{3}}"
        rf"|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"  # as in India: 12,34,567
        rf"(?:{mark}(?P<fraction>\d+))?(?P<exponent>[eE][-+]?\d+)?"
    )
    for style, mark, group in [(POINT, r"\.", ","), (COMMA, ",", r"\.")]
}


class Reading(NamedTuple):
    #: The value under each number format that the text fits.
    values: dict[str, Decimal]
    unit: str = ""
    is_grouped: bool = False


def guess_number(cell: Cell) -> float | None:
    """The likeliest value of a cell on its own: for telling rows apart, never for totals."""
    if not isinstance(cell, str) or PLAIN.fullmatch(cell):
        return float(Decimal(cell))
    values = read_number(cell).values.values()
    return float(max(values, key=abs)) if values else None


def are_plain(cells: Sequence[Cell]) -> bool:
    """Whether all are text that fits `PLAIN`: many times quicker than to ask of each."""
    if set(map(type, cells)) != {str}:
        return False
    lines = "\n".join(cast(Sequence[str], cells)) + "\n"
    return lines.count("\n") == len(cells) and _PLAIN_LINES.fullmatch(lines) is not None


def is_unit(text: str) -> bool:
    return bool(meanings(unicodedata.normalize("NFKC", text).strip("()[]")))


@lru_cache(maxsize=2**14)
def read_number(text: str) -> Reading:
    """Every way to read `text`. It has no values if it is not a number."""
    plain = unicodedata.normalize("NFKC", text).translate(_SIGNS).lstrip("'")
    plain = _NO_CENTS.sub(r"\g<1>00", plain)
    if len(plain) > _LONGEST or not (parts := _PARTS.fullmatch(plain)):
        return Reading({})
    before, digits, after = parts.groups()
    signs = re.sub(r"[^-+()]", "", f"{before}{after}")
    prefix, suffix = (re.sub(r"[-+()\s]", "", side) for side in (before, after))
    scale = next((name for name in SCALES if suffix.startswith(name)), "")
    units = [unit for unit in (prefix, suffix.removeprefix(scale)) if unit]
    if signs not in ("", "+", "-", "()") or not all(map(meanings, units)):
        return Reading({})
    if signs == "()" and "(" not in before:  # 12 (kg)
        signs = ""
    unit = units[-1] if units else ""
    power = SCALES.get(scale, 0) - (2 if unit == PERCENT else 0)
    values, is_grouped = {}, False
    for style, spelling in _SPELLINGS.items():
        if match := spelling.fullmatch(digits):
            whole, exponent = re.sub(r"\D", "", match[1]), int((match["exponent"] or "e0")[1:])
            sign = "-" if signs in ("-", "()") else ""
            values[style] = Decimal(f"{sign}0{whole}.{match['fraction'] or ''}e{exponent + power}")
            is_grouped |= bool(match["group"])
    return Reading(values, unit, is_grouped)
