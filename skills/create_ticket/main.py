"""Opens a ticket at an HTTP endpoint of the tracker, or of an adapter before it."""

from typing import Any

from pydantic import BaseModel, Field, SecretStr

from skillrail import Context, TransientError, bearer
from skillrail.sdk.http import json_object

FIELDS = ("title", "description", "assignee", "due_date", "priority")


class Config(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    url: str = Field(examples=["https://tracker.example.com/api/tickets"])
    token: SecretStr | None = Field(None, examples=["YOUR_TOKEN"], description="if it needs one")
    #: Read by the engine: see `keyed_if` in SKILL.md.
    drops_repeats: bool = False
    http_timeout: float = Field(30, gt=0)


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    config = ctx.config_as(Config)
    ticket = {name: params[name] for name in FIELDS if name in params}
    headers = {"Accept": "application/json", **bearer(config.token)}
    http = ctx.http.with_options(service="the tracker", expect=[409])
    reply = http.post(config.url, json=ticket, headers=headers, timeout=config.http_timeout)
    if reply.status_code == 409:
        raise TransientError(
            "Got HTTP 409 from the tracker: an earlier attempt may still be opening this ticket.",
            code="TICKET_PENDING",
            suggestion="Look for the ticket in the tracker, then retry or resolve the run.",
        )
    answer = json_object(reply)
    ticket_id, url = _first(answer, "ticket_id", "id"), _first(answer, "ticket_url", "url")
    text = f"Opened ticket {ticket_id}: {ticket['title']}\n{url or ''}".strip()
    return {"ticket_id": ticket_id, "ticket_url": url, "text": text}


def _first(answer: dict[str, Any], *names: str) -> str | None:
    values = (answer.get(name) for name in names)
    return next((str(value) for value in values if type(value) in (str, int)), None)
