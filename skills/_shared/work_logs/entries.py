"""Reads the entries of a work log that fall in a period, for some teams, people or projects."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from _shared.table_source import Opened, TableInput
from skillrail import DataError
from skillrail.sdk.tables import Table, as_text, labels
from skillrail.sdk.tables.layout.duplicates import repeated_rows
from skillrail.sdk.tables.query.lookup import Values
from skillrail.sdk.tables.query.phrases import Language, Texts, language_of, vocabulary, words_of
from skillrail.sdk.tables.query.selection import Selection, in_period, span
from skillrail.sdk.tables.values.dates import date_reader, day_numbers
from skillrail.sdk.tables.values.numbers import Special, note_empty_numbers

from .hours import hours_reader

#: Past this many, entries are merged: nobody reads so many, and an output should stay small.
MAX_LISTED = 10_000
_WORK = vocabulary("hour work time log 工时 工作")
#: The words that may stand beside a name, as in "the Web team" and 研发部.
_TITLES = {
    "person": _WORK | vocabulary("person employee 员工"),
    "team": _WORK | vocabulary("team department dept group squad 团队 小组 部门 组 部"),
    "project": _WORK | vocabulary("project on 项目"),
}


FIELDS = {
    "date": (
        "date, work date, log date, entry date, spent on, start date, day, datum, 日期, "
        "工作日期, 填报日期, 记录日期, 时间",
        "date, 日期",
    ),
    "person": (
        "person, employee, employee name, staff, member, team member, user, user name, author, "
        "assignee, worker, who, full name, name, owner, mitarbeiter, 姓名, 人员, 员工, 员工姓名, "
        "人员姓名, 成员, 填报人, 执行人, 名字, 负责人, 人員, 員工",
        "employee, person, member, staff, 姓名, 人员, 员工",
    ),
    "team": (
        "team, team name, department, dept, group, squad, abteilung, 团队, 所属团队, 团队名称, "
        "部门, 所属部门, 小组, 组别, 组, 團隊, 部門",
        "team, department, 团队, 部门",
    ),
    "project": (
        "project, project name, project id, project code, projekt, 项目, 项目名称, 项目名, "
        "所属项目, 项目编号, 專案, 項目",
        "project, 项目, 專案",
    ),
    "hours": (
        "hours, hour, hrs, hours worked, work hours, worked hours, hours spent, logged hours, "
        "total hours, time spent, duration (decimal), duration, effort, minutes, stunden, 工时, "
        "小时, 小时数, 工时数, 工作时长, 工作小时, 时长, 耗时, 用时, 工時, 時數",
        "hours, hrs, duration, 工时, 时长, 工時",
    ),
    "detail": (
        "detail, details, description, work, work done, task, activity, summary, notes, note, "
        "comment, comments, beschreibung, 工作内容, 内容, 详情, 工作详情, 明细, 描述, 工作描述, "
        "说明, 任务, 备注, 工作內容, 內容",
        "description, details, 内容, 事项, 描述",
    ),
}


class LogQuery(TableInput):
    start: date | None = None
    end: date | None = None
    team: Texts = ()
    only: Texts = ()
    exclude: Texts = ()
    language: Language | None = None
    fill_down: bool = False


class Entry(NamedTuple):
    date: date | None
    person: str
    team: str
    project: str
    hours: Decimal
    detail: str


def read_log(opened: Opened, query: LogQuery) -> Table:
    required = {"date", "person", "project", "hours", *(["team"] if query.team else [])}
    table = opened.read(FIELDS, required)
    for field in table.found.keys() - {"hours", "detail"} if query.fill_down else ():
        table.found[field].fill_down()
    return table


def select(table: Table, query: LogQuery) -> dict[str, Any]:
    """The output of a skill that reads logs."""
    found = table.found
    read_day = date_reader(table, found["date"], near=query.start or query.end)
    read_hours = hours_reader(table, found["hours"])
    days = day_numbers(found["date"], read_day)
    _check_undated(table, days, read_hours)
    selection = _selection(table, query, days)
    if not (period := span(days[selection.rows])):
        raise _no_rows(table, query, selection, days)
    table.keep(selection.rows)
    note_empty_numbers(table, found["hours"])
    for field in ("person", "project"):
        table.note_empty(found[field], "listed as (blank)")
    who = zip(*(_names(table, field) for field in ("person", "team", "project")), strict=True)
    spent = found["hours"].map(lambda cell: read_hours(cell) or Decimal(0))
    if len(table) > MAX_LISTED:
        listed = _merged(who, spent)
        table.notes.append(f"With over {MAX_LISTED:,} entries, only their totals are shown.")
    else:
        details = found["detail"].map(as_text) if "detail" in found else repeat("", len(table))
        rows = zip(found["date"].map(read_day), who, spent, details, strict=True)
        listed = [Entry._make([day, *names, hours, detail]) for day, names, hours, detail in rows]
    if repeats := repeated_rows(table).sum():
        table.notes.append(f"Entries identical to an earlier one: {repeats:,}. They all count.")
    language = query.language or language_of({entry.person for entry in listed})
    return {
        "log_items": [entry._asdict() | {"hours": float(entry.hours)} for entry in listed],
        "start": query.start or period[0],
        "end": query.end or period[1],
        "selection": selection.describe(language),
        "teams": sorted({entry.team for entry in listed} - {""}) if selection.describe() else [],
        "notes": table.notes,
    }


def _selection(table: Table, query: LogQuery, days: NDArray[np.int32]) -> Selection:
    selection = Selection(table)
    selection.rows &= in_period(days, query.start, query.end)
    if not len(table):
        return selection
    titles = {
        column: words | {words_of(column.name)}
        for field, words in _TITLES.items()
        if (column := table.found.get(field))
    }
    values = Values(table, titles, named=[table.found["person"], table.found["project"]])
    teams = values.within(table.found["team"]) if query.team else values
    selection.keep_only(teams.require(query.team, "team") + values.require(query.only, "only"))
    selection.exclude(values.require(query.exclude, "exclude"))
    return selection


def _check_undated(table: Table, days: NDArray[np.int32], read_hours: Special) -> None:
    undated = table.row_numbers[days == 0]
    if (has_hours := table.found["hours"].part(days == 0).mask(read_hours)).any():
        raise DataError(
            f"{table.name}, row {undated[has_hours][0]}: there are hours but no date.",
            code="BAD_DATE",
            suggestion="Fill in the date, or set `fill_down` if it is the same as above.",
        )
    table.note("Left out for having neither a date nor hours", undated)


def _names(table: Table, field: str) -> Iterator[str]:
    return labels(table, table.found[field]) if field in table.found else repeat("", len(table))


def _merged(who: Iterator[tuple[str, ...]], spent: Iterator[Decimal]) -> list[Entry]:
    totals: dict[tuple[str, ...], Decimal] = defaultdict(Decimal)
    for names, hours in zip(who, spent, strict=True):
        totals[names] += hours
    return [
        Entry(None, person, team, project, total, "")
        for (person, team, project), total in totals.items()
    ]


def _no_rows(
    table: Table, query: LogQuery, selection: Selection, days: NDArray[np.int32]
) -> DataError:
    asked = [("for", selection.describe()), ("from", query.start), ("to", query.end)]
    message = " ".join([f"{table.name} has no entries", *(f"{a} {b}" for a, b in asked if b)]) + "."
    if period := span(days):
        message += " It runs from {} to {}.".format(*period)
    others = ", `team`, `only` and `exclude`" if selection.describe() else ""
    return DataError(
        message, code="EMPTY_OUTPUT", suggestion=f"Check the period (`start` and `end`){others}."
    )
