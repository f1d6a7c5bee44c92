"""One spelling for each value, so that equal rows are equal text."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from skillrail import DataError
from skillrail.sdk.tables import Cell, Column, Table, as_text, is_blank
from skillrail.sdk.tables.cells import lines
from skillrail.sdk.tables.layout.duplicates import Speller
from skillrail.sdk.tables.values.dates import date_reader, has_time, read_date
from skillrail.sdk.tables.values.numbers import number_reader

# 007 and 7 are different codes, and 45000 is more often an amount than a day.
_CODE = re.compile(r"\n(?:\+|0\d|\d+[eE]\d+\n)")
_NAMED_AS_CODE = re.compile(r"\b(?:id|sku|code|version)\b|编[号码]|代码|版本", re.IGNORECASE)
_NAMED_AS_DATE = re.compile(r"date\b|日期", re.IGNORECASE)
_NUMBER = re.compile(r"\d*[.,]?\d*")
_WELL_SPELT = re.compile(r"-?[1-9][0-9]*(?:\.[0-9]?[1-9])?").fullmatch


def as_numbers(table: Table, column: Column, groups: Sequence[Column] = ()) -> Speller:
    read = number_reader(table, column, groups=groups)

    @lru_cache(maxsize=2**17, typed=True)
    def spell(cell: Cell) -> str:
        if type(cell) is str and _WELL_SPELT(cell):
            return cell
        return "" if (number := read(cell)) is None else as_text(number)

    return spell


def as_days(table: Table, column: Column) -> Speller:
    read = date_reader(table, column)
    return lambda cell: str(read(cell) or "")


def as_found(table: Table, column: Column) -> Speller:
    """Numbers or days, if the column plainly holds them. No total rests on it."""
    quiet = replace(table, notes=[])
    with suppress(DataError):
        if holds_days(column):
            return as_days(quiet, column)
        spell = as_numbers(quiet, column)
        if not holds_codes(column):
            # A merged number counts once in a total, but an order's number is on all its rows.
            return lambda cell: spell(str(cell) if isinstance(cell, str) else cell)
    return as_text


def holds_codes(column: Column) -> bool:
    texts = (f"\n{lines(cells)}\n" for cells in column.value_lists())
    return bool(_NAMED_AS_CODE.search(column.name.replace("_", " "))) or any(
        map(_CODE.search, texts)
    )


def holds_days(column: Column, *, with_times: bool = False) -> bool:
    is_plain = bool(_NAMED_AS_DATE.search(column.name))
    for cell in column.values():
        if not is_blank(cell) and (not read_date(cell) or (not with_times and has_time(cell))):
            return False
        is_plain = is_plain or not (is_blank(cell) or _NUMBER.fullmatch(as_text(cell)))
    return is_plain
