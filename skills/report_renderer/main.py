"""Renders totalled hours as Markdown or a workbook."""

from collections import defaultdict
from typing import Any

from skillrail import Context
from skillrail.sdk.tables import Worksheet, as_text, markdown_table, write_workbook
from skillrail.sdk.tables.formats.markdown import escape

from .report import Report

_PARTS_NAMED = 10


def run(params: Report, ctx: Context) -> dict[str, Any]:
    markdown = as_markdown(params)
    if params.format == "markdown":
        report = ctx.save("weekly_report.md", markdown)
    else:
        report = ctx.save("weekly_report.xlsx", write_workbook(as_worksheets(params)))
    return {"markdown": markdown, "report": report}


def as_markdown(report: Report) -> str:
    words = report.words

    def parts(hours: dict[str, float]) -> str:
        named = [f"{name or words.unnamed} ({as_text(spent)})" for name, spent in hours.items()]
        return ", ".join(named[:_PARTS_NAMED]) + (", …" if len(named) > _PARTS_NAMED else "")

    people = [(t.name or words.unnamed, t.hours, parts(t.parts)) for t in report.by_person]
    projects = [(t.name or words.unnamed, t.hours, parts(t.parts)) for t in report.by_project]
    blocks = [
        f"# {escape(report.title)}",
        *map(escape, report.coverage),
        *(f"> {escape(note)}" for note in report.notes),
        f"**{words.total}: {as_text(report.total_hours)}**",
        f"## {words.by_person}",
        markdown_table([words.person, words.hours, words.projects], people),
        f"## {words.by_project}",
        markdown_table([words.project, words.hours, words.people], projects),
        *_work_done(report),
    ]
    return "\n\n".join(blocks) + "\n"


def _work_done(report: Report) -> list[str]:
    words = report.words
    lines = defaultdict(list)
    for entry in sorted(report.log_items, key=lambda entry: entry.date or ""):
        if entry.detail:
            who = " ".join(filter(None, [entry.date, entry.person]))
            lines[entry.project].append(f"- {escape(who)}: {escape(entry.detail)}")
    sections = [
        f"### {escape(total.name or words.unnamed)}\n\n" + "\n".join(lines[total.name])
        for total in report.by_project
        if total.name in lines
    ]
    return [f"## {words.work}", *sections] if sections else []


def as_worksheets(report: Report) -> list[Worksheet]:
    words = report.words
    people = [(total.name or words.unnamed, total.hours) for total in report.by_person]
    projects = [(total.name or words.unnamed, total.hours) for total in report.by_project]
    entries = [
        (entry.date or "", entry.person, entry.team, entry.project, entry.hours, entry.detail)
        for entry in report.log_items
    ]
    columns = [words.date, words.person, words.team, words.project, words.hours, words.detail]
    total = f"{words.total}: {as_text(report.total_hours)}"
    about = [(line,) for line in [total, *report.coverage, *report.notes]]
    return [
        Worksheet(words.by_person, [words.person, words.hours], people, report.title),
        Worksheet(words.by_project, [words.project, words.hours], projects, report.title),
        Worksheet(words.work, columns, entries),
        Worksheet(words.title, [report.title], about),
    ]
