"""The console's buttons: approve, reject, retry, resolve, discard, cancel, delete and signal."""

from functools import partial
from typing import Literal

from fastapi import APIRouter
from fastapi.responses import RedirectResponse

from skillrail.client.bulk import Action, apply_to_each
from skillrail.client.client import Client
from skillrail.client.details.decisions import Case
from skillrail.client.details.sent_form import edits_in, read_form
from skillrail.client.models import Outcome
from skillrail.sdk.errors import Refusal
from skillrail.web.auth import CallersClient
from skillrail.web.forms import Form, FormBody

MAX_LISTED_REFUSALS = 5

#: A run that someone has discarded meanwhile must not be taken up again.
_UNENDED = ("dead_lettered", "waiting", "queued", "running", "sleeping")
_LISTS = ("approvals", "dead-letters")

router = APIRouter(prefix="/console")


@router.post("/runs/{run_id}/approve")
def approve(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    case = _case(client, run_id, form)
    client.approve(
        run_id, step=case.step.id if case.step else None, inputs=edits_in(case.form, form)
    )
    return _back(run_id, form)


@router.post("/runs/{run_id}/retry")
def retry(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    case = _case(client, run_id, form)
    client.retry(
        run_id,
        step=case.only_step,
        inputs=edits_in(case.form, form) if "in" in form else None,
        force="force" in form,
        upgrade="upgrade" in form,
        if_state=case.states,
    )
    return _back(run_id, form)


@router.post("/runs/{run_id}/resolve")
def resolve(
    client: CallersClient, run_id: str, form: FormBody, applied: bool = True
) -> RedirectResponse:
    fields = _case(client, run_id, form).output_form
    output = (read_form(fields, form) if fields else {}) if applied else None
    client.resolve(run_id, output, step=form.text("step") or None, applied=applied)
    return _back(run_id, form)


@router.post("/runs/{run_id}/signal")
def signal(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    awaited = client.admin.to_settle(run_id).signal(form.text("key"))
    client.signal(run_id, awaited.name, read_form(awaited.form, form), key=awaited.key)
    return _back(run_id, form)


@router.post("/runs/{run_id}/delete")
def delete(client: CallersClient, run_id: str) -> RedirectResponse:
    client.delete(run_id)
    return RedirectResponse("/console/runs", 303)


@router.post("/runs/{run_id}/{how}")
def end(
    client: CallersClient,
    run_id: str,
    how: Literal["reject", "discard", "cancel"],
    form: FormBody,
    undo: bool = True,
) -> RedirectResponse:
    if "seal" in form:
        _case(client, run_id, form)
    # A step may have taken effect since the page was made. Its undo is left for the run's page.
    is_unlisted = "lists_no_undo" in form and client.admin.to_settle(run_id).plans_an_undo
    ended = getattr(client, how)(run_id, undo=undo and not is_unlisted)
    return _back(run_id, Form() if is_unlisted and ended.to_dict()["to_undo"] else form)


@router.post("/selected/{action}", status_code=204)
def act_on_selected(client: CallersClient, action: Action, form: FormBody) -> None:
    if not (ids := list(map(str, form.getlist("run")))):
        raise Refusal("No run is selected.", suggestion="Tick the runs first.")
    _tell_of_refusals(client.bulk(action, ids=ids))


@router.post("/dead-letters/retry")
def retry_all(client: CallersClient) -> RedirectResponse:
    """Never forced, so the engine keeps back each run with a step that could apply twice."""
    ids = [case.run.id for case in client.admin.dead_letters()]
    outcomes = apply_to_each(client.surface, ids[::-1], partial(client.retry, if_state=_UNENDED))
    if not any("state" in outcome for outcome in outcomes):
        _tell_of_refusals(outcomes)
    return RedirectResponse("/console/dead-letters", 303)


def _case(client: Client, run_id: str, form: Form) -> Case:
    return client.admin.to_settle(run_id).case(form.text("step"), form.text("seal"))


def _tell_of_refusals(outcomes: list[Outcome]) -> None:
    if refused := [(one["id"], one["error"]) for one in outcomes if "error" in one]:
        lines = [f"{id}: {error['message']}" for id, error in refused[:MAX_LISTED_REFUSALS]]
        more = len(refused) - len(lines)
        raise Refusal(
            "\n".join(lines) + (f"\n… +{more}" if more else ""),
            code=refused[0][1]["code"],
            suggestion="These runs were left as they are. Open each to settle it.",
        )


def _back(run_id: str, form: Form) -> RedirectResponse:
    """To the list that the person is working through, else to the run."""
    place = form.text("back") if form.text("back") in _LISTS else f"runs/{run_id}"
    return RedirectResponse(f"/console/{place}", 303)
