"""The one way in: a file becomes a `Table`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from skillrail.sdk.errors import DataError
from skillrail.sdk.file_kinds import Kind, kind_of
from skillrail.sdk.tables.cells import Row, fold
from skillrail.sdk.tables.formats.delimited import delimited_sheets
from skillrail.sdk.tables.formats.json_rows import is_json, json_sheets
from skillrail.sdk.tables.formats.markup import markup_sheets
from skillrail.sdk.tables.formats.workbooks import workbook_sheets
from skillrail.sdk.tables.layout.body import read_body
from skillrail.sdk.tables.layout.footers import leave_out_footers
from skillrail.sdk.tables.layout.headers import Header, Wanted, find_header, locate, no_column
from skillrail.sdk.tables.layout.side_tables import leave_out_side_tables
from skillrail.sdk.tables.layout.subtotals import leave_out_subtotals
from skillrail.sdk.tables.layout.summaries import leave_out_summaries
from skillrail.sdk.tables.layout.totals import leave_out_totals
from skillrail.sdk.tables.table import MAX_COLUMNS, ReadOptions, Sheet, Table, too_large, unreadable
from skillrail.sdk.tables.values.signs import read_sign_marks
from skillrail.sdk.text import decode

MAX_FILE_MB = 256
HEADER_WITHIN_ROWS = 100
_MARKUP = re.compile(r"\s*<(?:!|\?xml|html|head|meta|body|style|table)", re.IGNORECASE)


def read_table(
    path: Path,
    name: str,
    wanted: Mapping[str, Wanted],
    options: ReadOptions | None = None,
    *,
    keep_totals: bool = False,
) -> Table:
    """The table that has the `wanted` columns, without its titles, totals and footnotes."""
    options = options or ReadOptions()
    notes: list[str] = []
    sheets = _sheets(path, name, options, notes)
    sheet, header, others = _choose(sheets, name, wanted, options.sheet)
    if lacking := [key for key in header.lacks(wanted) if not wanted[key].is_hint]:
        raise no_column(name, lacking, header.names, wanted[lacking[0]].named_by)
    table = Table(name, options, [], prefers_point=sheet.prefers_point, notes=notes)
    if others:
        table.notes.append(f"Read the sheet {sheet.name!r}, and not {', '.join(others)}.")
    read_body(table, header.names, sheet)
    header = leave_out_side_tables(table, header, wanted)
    table.found = {key: table.columns[at] for key, at in locate(header, wanted, name).items()}
    for key, column in table.found.items():
        if key in header.guessed and wanted[key].required:
            table.notes.append(f"Took the column {column.name!r} for {key!r}.")
    table.is_partial = sheet.is_partial
    if sheet.is_partial:
        table.notes.append("The data says that it is one page of several. The rest is missing.")
    if not keep_totals:
        read_sign_marks(table)
        leave_out_footers(table)
        leave_out_subtotals(table)
        leave_out_summaries(table)
        leave_out_totals(table)
    return table


def _sheets(path: Path, name: str, options: ReadOptions, notes: list[str]) -> Iterable[Sheet]:
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        raise too_large(name, f"{MAX_FILE_MB} MB")
    kind = kind_of(path, name)
    if kind in (Kind.SPREADSHEET, Kind.OLD_OFFICE, Kind.ARCHIVE):
        return workbook_sheets(path, name)
    if kind not in (Kind.TEXT, Kind.MARKUP):
        raise unreadable(name, f"it is {kind.value}")
    text = decode(path.read_bytes(), name, options.encoding, notes.append)
    if _MARKUP.match(text):
        return markup_sheets(text, name)
    if text.startswith("```"):  # as copied from a chat; the fence's line stays, and is counted
        text = text[text.find("\n") :].rstrip().removesuffix("```")
    return json_sheets(text, name) if is_json(text) else delimited_sheets(text, name)


def _choose(
    sheets: Iterable[Sheet], name: str, wanted: Mapping[str, Wanted], chosen: str | None
) -> tuple[Sheet, Header, list[str]]:
    """The sheet that fits, with its rows from below the header, and the others' names."""
    best: tuple[Sheet, Header] | None = None
    titles: list[str] = []
    rivals: list[str] = []
    fitting: dict[str, bool] = {}  # whether the sheet has the very names, as a pivot table has not
    for sheet in sorted(sheets, key=lambda sheet: sheet.is_hidden):
        titles += [repr(sheet.name)] if sheet.name else []
        if chosen and sheet.name and fold(sheet.name) != fold(chosen):
            continue
        if best and not best[1].lacks(wanted) and (sheet.is_hidden or not sheet.name):
            continue
        if not (head := list(islice(_filled(sheet.rows), HEADER_WITHIN_ROWS))):
            continue
        if max(len(cells) for _, cells in head) > MAX_COLUMNS:
            raise too_large(name, f"{MAX_COLUMNS:,} columns")
        header = find_header(head, wanted)
        body = head[header.position + 1 :]
        if body and not header.lacks(wanted):
            fitting[repr(sheet.name)] = not any(wanted[key].required for key in header.guessed)
        rivals = [title for title in fitting if fitting[title]] or list(fitting)
        outranks = not best or (not rivals and header.rank(wanted) > best[1].rank(wanted))
        if outranks or rivals == [repr(sheet.name)]:
            best = replace(sheet, rows=chain(body, sheet.rows)), header
    if chosen and titles and not (best and best[0].name):
        raise _which_sheet(f"{name} has no table in {chosen!r}", titles, "SHEET_NOT_FOUND")
    if len(rivals) > 1:
        raise _which_sheet(f"Several sheets of {name} have the columns", rivals, "AMBIGUOUS_SHEET")
    if not best:
        raise DataError(f"{name} has no rows.", code="NO_ROWS", suggestion="Export it again.")
    is_asked = chosen or not best[0].name
    return *best, [] if is_asked else [title for title in titles if title != repr(best[0].name)]


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if row[1].count("") < len(row[1]))


def _which_sheet(problem: str, titles: list[str], code: str) -> DataError:
    return DataError(
        f"{problem}. Choose from {', '.join(titles)}.",
        code=code,
        suggestion="Name one with the input `sheet`.",
    )
