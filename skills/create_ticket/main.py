"""Opens a ticket at an HTTP endpoint of the tracker, or of an adapter before it."""

from typing import Any

import httpx
from pydantic import BaseModel, Field, SecretStr

from skillrail import Context, SkillError, TransientError, bearer
from skillrail.sdk.http import json_object

FIELDS = ("title", "description", "assignee", "due_date", "priority")


class Config(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    url: str = Field(examples=["https://tracker.example.com/api/tickets"])
    token: SecretStr | None = Field(None, examples=["YOUR_TOKEN"], description="if it needs one")
    #: Read by the engine: see `keyed_if` in SKILL.md.
    drops_repeats: bool = False
    #: Where the tracker says what became of an idempotency key.
    lookup_url: str | None = None
    http_timeout: float = Field(30, gt=0)


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    config = ctx.config_as(Config)
    http = ctx.http.with_options(service="the tracker", expect=[409])
    reply = http.post(
        config.url, json=_fields(params), headers=_headers(config), timeout=config.http_timeout
    )
    if reply.status_code == 409:
        raise TransientError(
            "Got HTTP 409 from the tracker: an earlier attempt may still be opening this ticket.",
            code="TICKET_PENDING",
            suggestion="Look for the ticket in the tracker, then retry or resolve the run.",
        )
    return _output(json_object(reply), params)


def reconcile(params: dict[str, Any], ctx: Context) -> dict[str, Any] | None:
    """Only an answer that names this key counts: a wrong URL gives a 404 too, or another ticket."""
    config, key = ctx.config_as(Config), ctx.idempotency_key
    if not config.lookup_url:
        return None
    url = httpx.URL(config.lookup_url).copy_merge_params({"idempotency_key": key})
    http = ctx.http.with_options(service="the tracker", expect=[404])
    reply = http.get(url, headers=_headers(config), timeout=config.http_timeout)
    answer = json_object(reply)
    if answer.get("idempotency_key") == key:
        output = _output(answer, params)
        if output["ticket_id"] and reply.is_success and answer.get("found", True):
            return output
        if answer.get("found") is False and not output["ticket_id"]:
            raise TransientError("The tracker has no such ticket.", applied=False)
    raise SkillError(
        "The tracker's look-up did not say whether it has a ticket for this key.",
        code="LOOKUP_UNCLEAR",
        suggestion="Check `lookup_url`, and look for the ticket in the tracker.",
    )


def _fields(params: dict[str, Any]) -> dict[str, Any]:
    return {name: params[name] for name in FIELDS if name in params}


def _headers(config: Config) -> dict[str, str]:
    return {"Accept": "application/json", **bearer(config.token)}


def _output(answer: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    ticket_id, url = _first(answer, "ticket_id", "id"), _first(answer, "ticket_url", "url")
    text = f"Opened ticket {ticket_id}: {params['title']}\n{url or ''}".strip()
    return {"ticket_id": ticket_id, "ticket_url": url, "text": text, "ticket": _fields(params)}


def _first(answer: dict[str, Any], *names: str) -> str | None:
    values = (answer.get(name) for name in names)
    return next((str(value) for value in values if type(value) in (str, int)), None)
