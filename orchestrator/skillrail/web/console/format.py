"""Values as pages show them. Plain text is escaped by the template, and Markup here."""

import re
from datetime import datetime

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from skillrail.client.text import duration, pretty

MAX_SHOWN_CHARS = 200_000

_STATES = {"waiting": "Needs approval", "dead_lettered": "Dead letter"}
# Raw HTML stays text, and an image would tell its server who is reading.
_MARKDOWN = MarkdownIt("js-default", {"html": False}).disable("image")


def markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.render(_cut(text)))


def with_code(sentence: str) -> Markup:
    """Messages put commands and names between backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def state_name(state: str) -> str:
    return _STATES.get(state, state.capitalize())


def shown(value: object) -> str:
    return _cut(pretty(value))


def took(run: dict[str, str]) -> str:
    if not run["finished_at"]:
        return ""
    began, ended = (datetime.fromisoformat(run[name]) for name in ("created_at", "finished_at"))
    return duration((ended - began).total_seconds() * 1000)


def _cut(text: str) -> str:
    if len(text) <= MAX_SHOWN_CHARS:
        return text
    return f"{text[:MAX_SHOWN_CHARS]}\n\n… The rest is in the run's JSON."
