"""Minutes as data, from which every document is laid out."""

import datetime
import re
from typing import Literal

from pydantic import BaseModel, Field

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class Topic(BaseModel):
    title: str
    summary: str = ""
    #: Verbatim from the segment at which the topic begins.
    quote: str | None = None
    start: float | None = None


class Decision(BaseModel):
    text: str
    quote: str | None = None
    speaker: str | None = None
    start: float | None = None
    #: An index into the topics.
    topic: int | None = None


class ActionItem(BaseModel):
    owner: str | None = None
    task: str
    #: Only a caller of render_minutes may give one in words.
    deadline: datetime.date | str | None = None
    deadline_text: str | None = None
    quote: str | None = None
    speaker: str | None = None
    start: float | None = None
    #: An index into the topics.
    topic: int | None = None
    #: The id of the ticket that was opened for it.
    ticket: str | None = Field(None, exclude_if=lambda ticket: ticket is None)


class Minutes(BaseModel):
    title: str | None = None
    date: datetime.date
    language: str | None = None
    method: Literal["llm", "extractive"]
    speakers: list[str] = []
    guessed_names: dict[str, str] = {}
    summary: str | None = None
    topics: list[Topic] = []
    decisions: list[Decision] = []
    #: For a person to confirm. They reach no document or post.
    likely_decisions: list[Decision] = []
    action_items: list[ActionItem] = []
    #: The agenda's items for which no talk was found.
    not_discussed: list[str] = []
    notes: list[str] = []
    date_assumed: bool = False
    llm_failed: bool = False
    #: What each label of the transcript is called here. Empty until one is renamed.
    renamed: dict[str, str] = {}
    #: The parts that a person wrote. They are shown even where a draft's would be left out.
    rewritten: list[Literal["summary", "topics"]] = []
    is_reviewed: bool = False

    @property
    def items(self) -> list[Decision | ActionItem]:
        return [*self.decisions, *self.likely_decisions, *self.action_items]

    @property
    def is_chinese(self) -> bool:
        return (self.language or "").lower().startswith(("zh", "yue"))

    @property
    def summary_repeats_topics(self) -> bool:
        """A draft's summary is made of its topics' sentences, and of a few that join them."""
        told = "\n".join(topic.summary for topic in self.topics)
        if "summary" in self.rewritten:
            return told == self.summary
        sentences = [*filter(None, map(str.strip, _SENTENCE_END.split(self.summary or "")))]
        return 3 * sum(sentence in told for sentence in sentences) >= len(sentences)


def wording_of(part: Topic | Decision | ActionItem) -> str:
    return str(getattr(part, _worded_in(part)))


def reword(part: Topic | Decision | ActionItem, text: str) -> None:
    setattr(part, _worded_in(part), text)


def clock(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, second = divmod(max(0, int(seconds)), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute:02}:{second:02}"


def _worded_in(part: BaseModel) -> str:
    return {Topic: "title", Decision: "text", ActionItem: "task"}[type(part)]
