"""A cell of a table."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal

#: Text without surrounding space, or a number that the file stored as one. Empty is "".
Cell = str | float | Decimal
#: A row's number in the file, and its cells.
Row = tuple[int, list[Cell]]

BLANKS = frozenset({"", "-", "--", "–", "—", "——", "－", "/"})


class Spanned(str):
    """The text of a merged cell, in the rows below its first. As a number it counts once."""

    __slots__ = ()


#: Stands for a formula that was saved without its value.
UNCALCULATED = "#UNCALCULATED!"


def is_blank(cell: Cell) -> bool:
    return cell in BLANKS


def as_decimal(number: float | Decimal) -> Decimal:
    if not isinstance(number, float):
        return Decimal(number)
    # A long fraction ends in noise, as in 0.30000000000000004. A spreadsheet shows 15 digits.
    is_noisy = len(repr(number).partition(".")[2]) > 6 and not number.is_integer()
    return Decimal(f"{number:.15g}" if is_noisy else repr(number))


def as_text(cell: Cell) -> str:
    """Text as it is, and a number in full, with no exponent and no trailing zeros."""
    if isinstance(cell, str):
        return str(cell)
    digits = f"{as_decimal(cell) or 0:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def fold(text: str) -> str:
    """The same for texts that differ only in letter case, letter width or spacing."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("’", "'")
    return " ".join(text.casefold().split())


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))


def lines(cells: Sequence[Cell]) -> str:
    """The cells as one text, which a pattern searches far more quickly than it would each."""
    try:
        return "\n".join(cells)  # type: ignore[arg-type]
    except TypeError:
        return "\n".join(map(str, cells))
