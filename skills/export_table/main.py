"""Writes the figures as a workbook with a chart, and as Markdown."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import BaseModel

from skillrail import Context
from skillrail.sdk.tables import Cell, Worksheet, markdown_table, write_workbook
from skillrail.sdk.tables.formats.markdown import escape
from skillrail.sdk.tables.query.measures import Measure, sums_of
from skillrail.sdk.tables.query.phrases import language_of

MAX_SHOWN = 1000


class Words(NamedTuple):
    grouped: str = "{measures} by {groups}"
    comma: str = ", "
    blank: str = "(blank)"
    all_rows: str = "all rows"
    some_rows: str = "{:,} of {:,} rows"
    removed: str = "Duplicate rows removed: {:,}."
    totals: str = "Totals"
    notes: str = "Notes"
    aggregates: Mapping[str, str] = {
        "sum": "total {}",
        "mean": "average {}",
        "count": "count of rows",
        "distinct": "count of different {} values",
        "min": "minimum {}",
        "max": "maximum {}",
    }
    periods: Mapping[str, str] = {}


_WORDS = {
    "en": Words(),
    "zh": Words(
        *("按{groups}{measures}", "、", "（空白）", "全部行", "{1:,} 行中的 {0:,} 行"),
        *("已删除重复行：{:,}。", "汇总", "说明"),
        {
            "sum": "汇总{}",
            "mean": "求{}的平均值",
            "count": "统计行数",
            "distinct": "统计不同{}的个数",
            "min": "求{}的最小值",
            "max": "求{}的最大值",
        },
        {"day": "日", "week": "周", "month": "月", "quarter": "季度", "year": "年"},
    ),
}


class Params(BaseModel):
    rows: list[dict[str, str | None]]
    group_columns: list[str]
    sum_columns: list[str]
    measures: list[Measure] = []
    selection: str = ""
    rows_read: int = 0
    rows_selected: int = 0
    duplicates_removed: int | None = None
    notes: list[str] = []


def run(params: Params, ctx: Context) -> dict[str, Any]:
    groups, measures = params.group_columns, params.measures or sums_of(params.sum_columns)
    names = [measure.name for measure in measures]
    words = _WORDS[language_of([*groups, *(measure.column for measure in measures)])]
    title = _title(params, measures, words)
    rows: list[list[Cell]] = [
        [
            *(row[name] or words.blank for name in groups),
            *(Decimal(figure) if (figure := row[name]) else "" for name in names),
        ]
        for row in params.rows
    ]
    removed = params.duplicates_removed
    notes = [*([] if removed is None else [words.removed.format(removed)]), *params.notes]
    sheets = [
        Worksheet(words.totals, groups + names, rows, title if groups else None, len(names)),
        Worksheet(words.notes, [words.notes], [[note] for note in [title, *notes]]),
    ]
    if len(rows) > MAX_SHOWN:
        notes.append(f"These are the first {MAX_SHOWN:,} of the workbook's {len(rows):,} groups.")
    blocks = [
        f"# {escape(title)}",
        markdown_table(groups + names, rows[:MAX_SHOWN]),
        "\n".join(f"- {escape(note)}" for note in notes),
    ]
    return {
        "workbook": ctx.save("table_report.xlsx", write_workbook(sheets)),
        "markdown": "\n\n".join(filter(None, blocks)) + "\n",
    }


def _title(params: Params, measures: list[Measure], words: Words) -> str:
    """What was computed, and over which rows."""
    what = words.comma.join(words.aggregates[m.aggregate].format(m.column) for m in measures)
    if params.group_columns:
        groups = (words.periods.get(group, group) for group in params.group_columns)
        what = words.grouped.format(measures=what, groups=words.comma.join(groups))
    counted = params.rows_selected - (params.duplicates_removed or 0)
    is_part = 0 < counted < params.rows_read
    extent = words.some_rows.format(counted, params.rows_read) if is_part else words.all_rows
    return " · ".join(filter(None, [what[0].upper() + what[1:], params.selection, extent]))
