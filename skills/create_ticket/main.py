"""Opens a ticket at an HTTP endpoint of the tracker, or of an adapter before it."""

import json
from typing import Any

from pydantic import BaseModel, Field

from _shared.config import config_for, read_config
from _shared.web import Reply, post_configured
from _shared.web_errors import error_for_status
from skillrail import Context, TransientError

SERVICE = "the tracker"
FIELDS = ("title", "description", "assignee", "due_date", "priority")
MAX_REASON_CHARS = 300
EXAMPLE_CONFIG = """
url: https://tracker.example.com/api/tickets
token: YOUR_TOKEN  # if it needs one
"""


class Config(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    url: str
    token: str | None = None
    #: Read by the engine: see `keyed_if` in SKILL.md.
    drops_repeats: bool = False
    http_timeout: float = Field(30, gt=0)


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    config = read_config(Config, config_for(Config, ctx), "create_ticket", EXAMPLE_CONFIG)
    headers = {"Idempotency-Key": ctx.idempotency_key, "Accept": "application/json"}
    if config.token:
        headers["Authorization"] = f"Bearer {config.token.removeprefix('Bearer ')}"
    ticket = {name: params[name] for name in FIELDS if name in params}
    reply = post_configured(
        config.url, SERVICE, ticket, headers=headers, seconds=config.http_timeout
    )
    answer = _answer(reply)
    if reply.status == 409:
        raise TransientError(
            f"Got HTTP 409 from {SERVICE}: an earlier attempt may still be opening this ticket.",
            code="TICKET_PENDING",
            suggestion="Look for the ticket in the tracker, then retry or resolve the run.",
        )
    if reply.status >= 300:
        raise error_for_status(reply.status, reply.headers, SERVICE, _reason(answer))
    ticket_id, url = _first(answer, "ticket_id", "id"), _first(answer, "ticket_url", "url")
    text = f"Opened ticket {ticket_id}: {ticket['title']}\n{url or ''}".strip()
    return {"ticket_id": ticket_id, "ticket_url": url, "text": text}


def _answer(reply: Reply) -> dict[str, Any]:
    try:
        answer = json.loads(reply.content)
    except (ValueError, RecursionError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _first(answer: dict[str, Any], *names: str) -> str | None:
    values = (answer.get(name) for name in names)
    return next((str(value) for value in values if type(value) in (str, int)), None)


def _reason(answer: dict[str, Any]) -> str:
    reasons = (answer.get(name) for name in ("message", "error", "detail", "errors"))
    return str(next(filter(None, reasons), ""))[:MAX_REASON_CHARS]
