"""Amounts whose sign is a word: beside the number, as in 250.00 Cr, or in a column of its own."""

import re
from itertools import islice

from skillrail.sdk.tables.cells import Cell, as_text, fold, is_blank
from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.table import Table
from skillrail.sdk.tables.values.number_text import guess_number

_MARKED = re.compile(
    r"(?i)(?P<before>(?:dr|db|cr|debit|credit)\b\.?|[借贷貸])?\s*(?P<number>.*?\d.*?)\s*"
    r"(?(before)|\(?(?P<after>dr|db|cr|debit|credit|[借贷貸]|(?<=[.,]\d\d )(?-i:[DCSH]))\.?\)?)"
)
_SAMPLE_VALUES = 1000
# The words for money that goes out, and their opposites.
_SIDES = [
    (set(out.split()), set(into.split()))
    for out, into in [
        (
            "debit debits dr db dbit d 借 借方 soll s débit débito debito debet",
            "credit credits cr crdt c 贷 贷方 貸 haben h crédit crédito credito kredit",
        ),
        ("expense expenses expenditure 支出 支 付款", "income revenue 收入 收 收款"),
        (
            "withdrawal out moneyout outflow outgoing af 转出",
            "deposit in moneyin inflow incoming bij 转入",
        ),
        ("payment", "receipt"),
        ("refund return 退款 退货", "sale 销售"),
        ("-", "+"),
    ]
]
_NAMED_AS_SIDE = re.compile(r"d\W*c|c\W*d|s\W*h|deb|dr\b|soll|sign|side|indicator|type|借")
_NAMED_AS_CARD = re.compile(r"card|method|tender|pay(?:ment|ed|\b)|paid|funding|卡|方式")


def read_sign_marks(table: Table) -> None:
    """Cr is negative beside Dr, and either is negative among plain numbers."""
    for column in table.columns:
        sample = [cell for cell in islice(column.values(), _SAMPLE_VALUES) if not is_blank(cell)]
        if 2 * sum(guess_number(_parts(cell)[0]) is not None for cell in sample) <= len(sample):
            continue
        if not any(_parts(cell)[1] for cell in sample):
            continue
        # Soll and Haben come as a pair. Alone, H is hours and S seconds.
        if len({str(cell)[-2:] for cell in sample} & {" S", " H"}) == 1:
            continue
        parts = {cell: _parts(cell) for cell in column.values()}
        sides = {side for number, side in parts.values() if guess_number(number)}
        negative = "" if len(sides) < 2 else "credit" if "credit" in sides else "debit"
        signed = {c: f"-{n}" if side and side == negative else n for c, (n, side) in parts.items()}
        column.refill(column.map(signed.__getitem__))
        if negative:
            table.notes.append(f"In {column.name!r}, amounts marked as {negative}s are negative.")


def _parts(cell: Cell) -> tuple[Cell, str]:
    """The cell without its mark, and "debit", "credit" or ""."""
    match = isinstance(cell, str) and len(cell) < 60 and _MARKED.fullmatch(cell)
    if not match or guess_number(match["number"]) is None:
        return cell, ""
    is_debit = (match["before"] or match["after"])[0] in "dDS借"
    return match["number"], "debit" if is_debit else "credit"


def debit_rows(column: Column) -> Mask | None:
    """The debits, if the column says of each row whether it is a debit or a credit."""
    name = fold(column.name)
    if column.variety > _SAMPLE_VALUES or _NAMED_AS_CARD.search(name):
        return None
    words = {
        cell: re.sub(r"[ .]", "", fold(as_text(cell))) for cell in column.values() if cell != ""
    }
    held = set(words.values())
    # C and D may be grades.
    if (
        max(map(len, held), default=0) == 1
        and held <= set("cdsh")
        and not _NAMED_AS_SIDE.search(name)
    ):
        return None
    for out, into in _SIDES:
        if held & out and held & into and held <= out | into:
            return column.holding({cell for cell, word in words.items() if word in out})
    return None


def speaks_of_sides(column: Column) -> bool:
    """Whether it has both debits and credits in some sense, as in "ACH Debit" or "Visa credit"."""
    if column.variety > _SAMPLE_VALUES:
        return False
    texts = {fold(as_text(cell)) for cell in column.values()}
    sides = {side for text in texts for side in re.findall(r"\b(debit|credit)\b(?! card)", text)}
    return len(sides) > 1
