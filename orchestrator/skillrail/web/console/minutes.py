"""The page on which minutes are reviewed and corrected, beside their transcript."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client import models
from skillrail.client.details.run import has_changed
from skillrail.client.details.sent_form import FILL_IN, FormErrors
from skillrail.sdk.errors import Refusal
from skillrail.sdk.minutes.record import clock
from skillrail.sdk.values import Json, digest
from skillrail.web.auth import CallersClient
from skillrail.web.console.render import page
from skillrail.web.forms import Form, FormBody

#: Each list, with the field that an item must have and the others that the page edits.
LISTS = {
    "topics": ("title", ["summary"]),
    "decisions": ("text", ["topic"]),
    "likely_decisions": ("text", []),
    "action_items": ("task", ["owner", "deadline", "topic"]),
}
CARRY_OVER = "A reload loses your changes. Open this page in another window, and make them there."
NOT_YET_SAVED = "No worker has taken the last Save yet, so nothing was done."

router = APIRouter(prefix="/console/runs/{run_id}/minutes")


@router.get("")
def review(request: Request, client: CallersClient, run_id: str, saved: str = "") -> HTMLResponse:
    """`saved` is the run that a Save has just put the minutes in."""
    minutes, run = client.minutes(run_id), client.get(run_id).details
    holder = run if minutes["run_id"] == run.id else client.get(minutes["run_id"]).details
    return page(
        request,
        "minutes.html",
        run=run,
        minutes=minutes,
        seal=_seal(minutes),
        clock=clock,
        saved=saved,
        holder=holder,
        opens_tickets=not minutes["in_review"] and "create_ticket" in client.settings.skills,
    )


@router.post("")
def save(
    client: CallersClient, run_id: str, form: FormBody, approve: bool = False
) -> RedirectResponse:
    review = client.admin.to_settle(run_id).minutes_review()
    if _seal(minutes := client.minutes(run_id)) != form.text("seal"):
        raise has_changed(CARRY_OVER)
    (changes, tickets), channels = _changes(minutes, form), form.text("post").split()
    if approve:
        if not (review and review.step):
            raise Refusal(NOT_YET_SAVED, code="WRONG_STATE", suggestion="Try again in a moment.")
        client.approve(run_id, step=review.step.id, inputs=changes)
        return RedirectResponse(f"/console/runs/{run_id}", 303)
    if channels or tickets:
        made = client.correct(run_id, changes, post=channels, tickets=tickets)
        return RedirectResponse(f"/console/runs/{made.id}", 303)
    saved = client.correct(run_id, changes).id if changes else minutes["run_id"]
    return RedirectResponse(f"/console/runs/{run_id}/minutes?saved={saved}", 303)


def _seal(minutes: models.Minutes) -> str:
    """After review the title is left out, since a default one comes only with the layout."""
    fields: Json = dict(minutes)
    names = ("run_id", "in_review", "date", "speakers", "summary", *LISTS)
    return digest([fields[name] for name in names], minutes["in_review"] and minutes["title"])


def _changes(minutes: models.Minutes, form: Form) -> tuple[Json, list[str]]:
    """What differs, as `correct` and `approve` both take it; and the items to open tickets for."""
    before: Json = dict(minutes)
    errors: dict[str, str] = {}
    after: Json = {name: _items(name, before[name], form, errors) for name in LISTS}
    confirmed = [item for item in after["likely_decisions"] if item.pop("ticked", False)]
    tickets = [
        f"A{n}" for n, item in enumerate(after["action_items"], 1) if item.pop("ticked", False)
    ]
    after["likely_decisions"] = [i for i in after["likely_decisions"] if i not in confirmed]
    after["decisions"] += confirmed
    for name in ("title", "date", "summary"):
        after[name] = _text(form, name, before[name]) or ("" if before[name] else None)
    names = {old: _text(form, f"speaker.{n}", old) for n, old in enumerate(minutes["speakers"])}
    errors |= {f"speaker.{n}": FILL_IN for n, new in enumerate(names.values()) if not new}
    errors |= {name: FILL_IN for name in ("title", "date") if after[name] == ""}
    if errors:
        raise FormErrors(errors)
    changes = {
        name: value for name, value in after.items() if (value or None) != (before[name] or None)
    }
    renamed = {old: new for old, new in names.items() if new != old}
    return changes | ({"speaker_names": renamed} if renamed else {}), tickets


def _items(name: str, before: list[Json], form: Form, errors: dict[str, str]) -> list[Json]:
    """The form lists the keys of its rows. An old row's key is its place."""
    (needed, others), old, items = LISTS[name], {str(n): i for n, i in enumerate(before)}, []
    for key in map(str, form.getlist(name)):
        row, item = f"{name}.{key}", dict(old.get(key, {}))
        for field in (needed, *others):
            if (text := _text(form, f"{row}.{field}", item.get(field))) != item.get(field):
                text = text if field == "summary" else " ".join(text.split())  # it is one line
                is_place = field == "topic" and text and text.isdecimal()
                item[field] = (
                    int(text) if is_place else text or ("" if field == "summary" else None)
                )
                item |= {"deadline_text": None} if field == "deadline" else {}
        if item.get(needed):
            items.append(item | ({"ticked": True} if form.get(f"{row}.ticked") else {}))
        elif key in old or item.get("owner") or item.get("deadline"):
            errors[f"{row}.{needed}"] = FILL_IN
    return items


def _text(form: Form, name: str, was: Any) -> Any:
    """What was left alone stays exactly as it was."""
    text = form.text(name)
    is_same = name not in form or text.split() == str("" if was is None else was).split()
    return was if is_same else text.strip()
