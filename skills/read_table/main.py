"""Reads the rows of a table that are to be grouped and measured."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from skillrail import Context, DataError
from skillrail.sdk.tables import Column, ReadOptions, Table, as_text, fold, is_blank
from skillrail.sdk.tables.columns import Mask
from skillrail.sdk.tables.formats.row_files import REPEAT_MARK, save_rows
from skillrail.sdk.tables.layout.duplicates import Speller, repeated_rows
from skillrail.sdk.tables.query.phrases import language_of
from skillrail.sdk.tables.values.labels import label_reader
from skillrail.sdk.tables.values.numbers import note_empty_numbers, number_reader
from skillrail.sdk.tables.values.signs import debit_rows, speaks_of_sides

from .query import Query, Resolved
from .spelling import as_days, as_found, as_numbers, holds_days
from .subjects import is_money

_NAMELESS_FIRST = ("Column 1", "Unnamed: 0")
_CURRENCY = re.compile(r"(?i)currency(?: code)?|ccy|币种|币别|货币")
_CONVERTED = re.compile(
    r"(?i)(?<![a-z])(?:usd|eur|gbp|cny|rmb|base|home|converted)(?![a-z])|[$€£¥]|本币|折|人民币"
)


def run(params: Query, ctx: Context) -> dict[str, Any]:
    options = params.model_dump(include=set(ReadOptions.model_fields))
    table = ctx.read_table(params.file, params.hints(), **options)
    if not len(table):
        return {"table": None}  # which `empty_output_policy` makes a failure
    asked = Resolved(params, table)
    groups, summed, measures = asked.groups, asked.summed, asked.measures
    measured = [c for c in table.columns if c.name in {m.column for m in measures}]
    _drop_row_index(table, groups + measured)
    rows_read = len(table)
    spellers = _select(table, asked, [c for c in measured if c not in summed])
    speller = cache(lambda column: spellers.get(column) or as_found(table, column))
    is_repeat = repeated_rows(table, speller)
    repeats = int(is_repeat.sum())
    if params.keep_duplicates and repeats:
        table.notes.append(
            f"Rows identical to an earlier one: {repeats:,}. They all count; "
            "keep_duplicates=false drops them."
        )
    if summed:
        _check_currencies(table, groups, summed)
    saved = table.columns if params.keep_duplicates is None else groups + measured
    texts = {column: column.map(speller(column)) for column in saved}
    for column in summed:
        is_total = all(m.aggregate == "sum" for m in measures if m.column == column.name)
        if is_total and (debits := _debits(table, column, groups)) is not None:
            texts[column] = _signed(texts[column], debits)
    if params.keep_duplicates is False or not texts:
        texts[Column(REPEAT_MARK)] = map(["", "yes"].__getitem__, is_repeat.tolist())
    language = language_of(column.name for column in groups + measured or table.columns)
    return {
        "table": save_rows(ctx, [c.name for c in texts], zip(*texts.values(), strict=True)),
        "group_columns": [column.name for column in groups],
        "sum_columns": [column.name for column in summed],
        "measures": [measure.model_dump() for measure in measures],
        "selection": asked.selection.describe(language),
        "rows_read": rows_read,
        "rows_selected": len(table),
        "identical_rows": repeats,
        "notes": table.notes,
    }


def _select(table: Table, asked: Resolved, counted: list[Column]) -> dict[Column, Speller]:
    """Keeps the selected rows, and gives the spelling of the columns that the result rests on."""
    # The rows that go may be the ones that show what 03/04 and 1,234 mean.
    spellers = {c: as_days(table, c) for c in asked.groups + counted if holds_days(c)}
    for column in () if asked.selection.rows.all() else asked.summed:
        with suppress(DataError):
            number_reader(table, column)
    table.keep(asked.selection.rows)
    for column in asked.groups + counted:
        table.note_empty(column, "not counted" if column in counted else "grouped as (blank)")
        spellers[column] = spellers.get(column) or label_reader(table, column)
    for column in asked.summed:
        spellers[column] = as_numbers(table, column, asked.groups)
        note_empty_numbers(table, column)
    return spellers


def _debits(table: Table, amounts: Column, groups: list[Column]) -> Mask | None:
    """The rows to subtract, where the amounts have no sign and another column gives it."""
    sides = {c: rows for c in table.columns if (rows := debit_rows(c)) is not None}
    doubtful = [] if sides else list(filter(speaks_of_sides, table.columns))
    if not (sides or doubtful) or any(column in groups for column in [*sides, *doubtful]):
        return None
    read = number_reader(table, amounts)
    if amounts.mask(lambda cell: (read(cell) or 0) < 0).any():
        return None
    if doubtful:
        table.notes.append(
            f"{doubtful[0].name!r} speaks of debits and credits, but may not give the sign of "
            f"{amounts.name!r}, so all were added. Add it to group_by to see them apart."
        )
        return None
    column, rows = next(iter(sides.items()))
    # A column of debits alone, beside one of credits, is empty in the other rows.
    is_filled = amounts.mask(read)
    if not (is_filled[rows].any() and is_filled[~rows].any()):
        return None
    table.notes.append(
        f"{column.name!r} gives the sign of {amounts.name!r}, so the debits "
        f"({column.take([int(rows.argmax())])[0]}) were subtracted. "
        "Add it to group_by to see both sides."
    )
    return rows


def _signed(numbers: Iterator[str], negative: Mask) -> Iterator[str]:
    pairs = zip(numbers, negative.tolist(), strict=True)
    return (f"-{number}" if number and is_negative else number for number, is_negative in pairs)


def _drop_row_index(table: Table, used: list[Column]) -> None:
    """pandas and R number the rows as they save them, which would hide every duplicate."""
    first = table.columns[0]
    if first.name in _NAMELESS_FIRST and first not in used and len(table.columns) > 1:
        start = 0 if as_text(next(iter(first))) == "0" else 1
        if all(as_text(cell) == str(at) for at, cell in enumerate(first, start)):
            table.columns.remove(first)
            table.notes.append("Left out the first column, which only numbers the rows.")


def _check_currencies(table: Table, groups: list[Column], summed: list[Column]) -> None:
    """A column such as "Amount (USD)" was converted, and a quantity has no currency."""
    amounts = [c for c in summed if is_money(c) and not _CONVERTED.search(c.name)]
    for column in table.columns if amounts else ():
        if column in groups or not _CURRENCY.fullmatch(column.name):
            continue
        codes = column.map(lambda cell: "" if is_blank(cell) else fold(as_text(cell)).upper())
        keys = (group.map(lambda cell: fold(as_text(cell))) for group in groups)
        by_group: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for code, *group in set(zip(codes, *keys, strict=True)):
            by_group[tuple(group)] |= {code} - {""}
        if len(mixed := max(by_group.values(), key=len)) > 1:
            raise DataError(
                f"In {table.name}, {amounts[0].name!r} would mix {', '.join(sorted(mixed))[:100]}.",
                code="MIXED_UNITS",
                suggestion=f"Add {column.name!r} to `group_by`, or pick a currency with `only`.",
            )
        if len(set().union(*by_group.values())) > 1:
            table.notes.append(f"The groups differ in {column.name!r}.")
