"""What is found in a meeting."""

from datetime import date

from pydantic import BaseModel


class Decision(BaseModel):
    text: str
    quote: str | None = None
    speaker: str | None = None
    start: float | None = None


class ActionItem(BaseModel):
    owner: str | None = None
    task: str
    #: Only a caller of render_minutes may give one in words.
    deadline: date | str | None = None
    deadline_text: str | None = None
    quote: str | None = None
    speaker: str | None = None
    start: float | None = None


class Minutes(BaseModel):
    summary: str
    decisions: list[Decision]
    action_items: list[ActionItem]
