"""Renders totalled hours as Markdown or a workbook."""

from typing import Any

from skillrail import Context
from skillrail.sdk.tables import write_workbook

from .layouts import as_markdown, as_worksheets
from .report import Report


def run(params: Report, ctx: Context) -> dict[str, Any]:
    markdown = as_markdown(params)
    if params.format == "markdown":
        report = ctx.save("weekly_report.md", markdown)
    else:
        report = ctx.save("weekly_report.xlsx", write_workbook(as_worksheets(params)))
    return {"markdown": markdown, "report": report}
