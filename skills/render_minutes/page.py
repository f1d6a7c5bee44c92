"""What the minutes say, in order. Markdown, Word and the chat message each lay this out."""

import datetime
import re
from dataclasses import dataclass
from typing import Literal, TypeVar

from pydantic import BaseModel

from _shared.minutes import ActionItem, Decision

from .wording import Wording

Item = TypeVar("Item", ActionItem, Decision)

_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]")


class Minutes(BaseModel):
    title: str | None = None
    date: datetime.date
    language: str | None = None
    method: Literal["llm", "extractive"]
    speakers: list[str] = []
    guessed_names: dict[str, str] = {}
    summary: str | None = None
    decisions: list[Decision]
    action_items: list[ActionItem]


@dataclass(frozen=True)
class Page:
    """Every string is plain text on one line."""

    words: Wording
    title: str
    #: The date and attendees, as label and value.
    facts: list[tuple[str, str]]
    notes: list[str]
    summary: list[str]
    #: Each decision, and where it was said.
    decisions: list[tuple[str, str]]
    #: Column headings with their cells, a cell for each action.
    actions: dict[str, list[str]]

    @property
    def action_rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.actions.values(), strict=True))


def page_of(minutes: Minutes, notes: list[str], words: Wording) -> Page:
    names = minutes.guessed_names
    facts = [(words.date, minutes.date.isoformat())]
    if minutes.speakers:
        # A guessed name keeps its label here, so that a reader can check it in the transcript.
        attendees = (words.aside.format(names[s], s) if s in names else s for s in minutes.speakers)
        facts.append((words.attendees, one_line(words.comma.join(attendees))))
    items = [_named(item, names) for item in minutes.action_items]
    decisions = [_named(decision, names) for decision in minutes.decisions]
    columns = {
        words.task: [item.task for item in items],
        words.owner: [item.owner or words.no_owner for item in items],
        words.deadline: [_deadline(item, words) for item in items],
        words.quote: [_said(item, words) for item in items],
    }
    if any(item.start is not None for item in items):
        columns[words.time] = [clock(item.start) for item in items]
    return Page(
        words=words,
        title=one_line(minutes.title or ""),
        facts=facts,
        notes=[one_line(note) for note in notes],
        summary=[one_line(line) for line in (minutes.summary or "").splitlines() if line.strip()],
        decisions=[(one_line(d.text), one_line(_source(d, words))) for d in decisions],
        actions={heading: [*map(one_line, cells)] for heading, cells in columns.items()},
    )


def one_line(text: str) -> str:
    return " ".join(_NOT_IN_XML.sub("", text).split())


def clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, second = divmod(max(0, int(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute:02}:{second:02}"


def _named(item: Item, names: dict[str, str]) -> Item:
    people = item.model_dump(include={"speaker", "owner"})
    return item.model_copy(update={role: names.get(who, who) for role, who in people.items()})


def _deadline(item: ActionItem, words: Wording) -> str:
    if item.deadline:
        return str(item.deadline)
    # Vague words give no date, but still tell the reader something.
    return words.quoted.format(item.deadline_text) if item.deadline_text else words.no_deadline


def _said(item: ActionItem | Decision, words: Wording) -> str:
    quoted = words.quoted.format(item.quote.strip()) if item.quote else ""
    return words.field.format(item.speaker, quoted) if item.speaker and quoted else quoted


def _source(decision: Decision, words: Wording) -> str:
    is_verbatim = (decision.quote or "").strip() == decision.text.strip()
    signed = f"— {decision.speaker}" if decision.speaker else ""
    said = signed if is_verbatim else _said(decision, words)
    time = clock(decision.start)
    return words.aside.format(said, time) if said and time else said or time
