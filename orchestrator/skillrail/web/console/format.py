"""Values as pages show them. Plain text is escaped by the template, and Markup here."""

import re
from datetime import UTC, datetime

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from skillrail.client.text import duration, local_time, pretty

MAX_SHOWN_CHARS = 200_000
MAX_TABLE_ROWS, MAX_TABLE_COLUMNS, MAX_CELL_CHARS = 200, 8, 1000

# Raw HTML stays text, and an image would tell its server who is reading.
_MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("image")


def markdown(text: str) -> Markup:
    """A column's alignment becomes a class, since the page's policy allows no inline style."""
    html = _MARKDOWN.render(_cut(text))
    return Markup(re.sub(r'<(t[hd]) style="text-align:(\w+)"', r'<\1 class="\2"', html))


def with_code(sentence: str) -> Markup:
    """Messages put commands and names between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def time(timestamp: object, form: str = "moment") -> Markup:
    """The script writes it again in the browser's zone: as a `moment`, a `clock` or an `hour`."""
    at = str(timestamp)
    in_utc = local_time(at, UTC, "%Y-%m-%d %H:%M:%S UTC" if form == "moment" else "%H:%M")
    return Markup('<time datetime="{}" data-form="{}">{}</time>').format(at, form, in_utc)


def shown(value: object) -> str:
    return _cut(pretty(value))


def columns(value: object) -> list[str]:
    """Those of a list of flat objects that is small enough for a table; else none."""
    rows = value if isinstance(value, list) and len(value) <= MAX_TABLE_ROWS else []
    if not all(isinstance(row, dict) and all(map(_fits_a_cell, row.values())) for row in rows):
        return []
    names = list(dict.fromkeys(name for row in rows for name in row))
    return names if len(names) <= MAX_TABLE_COLUMNS else []


def took(run: dict[str, str]) -> str:
    if not run["finished_at"]:
        return ""
    began, ended = (datetime.fromisoformat(run[name]) for name in ("created_at", "finished_at"))
    return duration((ended - began).total_seconds() * 1000)


def _fits_a_cell(value: object) -> bool:
    return not isinstance(value, dict | list) and len(str(value)) <= MAX_CELL_CHARS


def _cut(text: str) -> str:
    if len(text) <= MAX_SHOWN_CHARS:
        return text
    return f"{text[:MAX_SHOWN_CHARS]}\n\n… The rest is in the run's JSON."
