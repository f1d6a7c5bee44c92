"""What either method finds in a meeting."""

from pydantic import BaseModel

from skillrail.sdk.minutes.record import ActionItem, Decision, Topic


class Content(BaseModel):
    summary: str
    topics: list[Topic]
    decisions: list[Decision]
    likely_decisions: list[Decision]
    action_items: list[ActionItem]
    not_discussed: list[str]
