"""The columns of a project table, and how each is put into words."""

from itertools import islice

from skillrail import DataError
from skillrail.sdk.tables import Column, Table, as_text, dates, is_blank
from skillrail.sdk.tables.values.dates import read_date
from skillrail.sdk.tables.values.number_text import guess_number

FIELDS = {
    "id": (
        "project id, project code, project no, project #, project number, project key, id, code, "
        "key, 项目编号, 项目ID, 项目代码, 项目号, 编号, project, 项目, project name, 项目名称, "
        "name",
        "project, id",
    ),
    "name": ("project name, name, title, project, 项目名称, 项目名, 名称, 项目", "project"),
    "status": (
        "status, project status, state, health, rag, phase, stage, 状态, 项目状态, 阶段",
        "status, 状态",
    ),
    "progress": (
        "progress, percent complete, % complete, completion, complete, % done, 进度, 项目进度, "
        "完成度, 完成率",
        "progress, complete, 进度, 完成度",
    ),
    "owner": (
        "owner, project owner, manager, project manager, lead, pm, 负责人, 项目负责人, 项目经理, "
        "责任人",
        "owner, 负责人",
    ),
    "due": (
        "due, due date, deadline, end date, target date, 截止日期, 截止时间, 到期日, "
        "计划完成日期, 结束日期",
        "due date, deadline, 截止日期, 计划完成时间, 预计完成时间, 预计完成日期",
    ),
    "updated": (
        "updated, last updated, updated at, last update, as of, date, 更新日期, 更新时间, 日期",
        "updated, 更新时间",
    ),
    "notes": ("notes, note, comment, comments, remarks, summary, 备注, 说明", "notes, 备注"),
}


def project_at(table: Table, position: int) -> dict[str, object]:
    cells = {column: column.take([position])[0] for column in table.columns}
    texts = {column: as_text(cell) for column, cell in cells.items() if not is_blank(cell)}
    project = dict.fromkeys(FIELDS) | {field: texts.get(c) for field, c in table.found.items()}
    for field in ("due", "updated"):
        if project[field] and read_date(cells[table.found[field]]):
            project[field] = _day(table, table.found[field], position) or project[field]
    if progress := project["progress"]:
        project["progress"] = _percentage(progress, table.found["progress"])
    known = table.found.values()
    return project | {"other": {c.name: text for c, text in texts.items() if c not in known}}


def _day(table: Table, column: Column, position: int) -> str | None:
    try:
        return str(next(islice(dates(table, column, lenient=True), position, None)))
    except DataError as error:  # the date as it is written still answers the question
        table.notes.append(f"{error.message} {error.suggestion}")
        return None


def _percentage(text: str, column: Column) -> str:
    number = guess_number(text)
    if number is None:
        return text
    # A spreadsheet stores 65% as 0.65; a column that goes well past 1 is in percent already.
    is_fraction = text[-1] in "%％" or all((guess_number(c) or 0) < 2 for c in column.values())
    return f"{as_text(round(number * 100.0 if is_fraction else number, 2))}%"
