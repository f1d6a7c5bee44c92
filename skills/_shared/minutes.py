"""What is found in a meeting."""

from datetime import date

from pydantic import BaseModel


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
    deadline: date | str | None = None
    deadline_text: str | None = None
    quote: str | None = None
    speaker: str | None = None
    start: float | None = None
    #: An index into the topics.
    topic: int | None = None


class Minutes(BaseModel):
    summary: str
    topics: list[Topic] = []
    decisions: list[Decision]
    #: For a reviewer to confirm. They reach no document or post.
    likely_decisions: list[Decision] = []
    action_items: list[ActionItem]
    #: The agenda's items for which no talk was found.
    not_discussed: list[str] = []
