"""The console's buttons: approve, reject, retry, resolve, discard, cancel and signal."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import RedirectResponse

from skillrail.sdk.errors import Refusal, SkillrailError, Unreadable
from skillrail.web.auth import CallersClient
from skillrail.web.forms import Form, FormBody, read_json

_LISTS = ("approvals", "dead-letters")

router = APIRouter(prefix="/console")


@router.post("/runs/{run_id}/approve")
def approve(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    step, editor = client.admin.to_settle(run_id).to_approve(form.text("step") or None)
    client.approve(run_id, step=step, inputs=editor.edits(form))
    return _back(run_id, form)


@router.post("/runs/{run_id}/retry")
def retry(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    case = client.admin.to_settle(run_id).to_retry(form.text("step"))
    client.retry(
        run_id,
        step=case.only_step,
        inputs=case.editor.edits(form) if "seal" in form else None,
        force="force" in form,
        upgrade="upgrade" in form,
    )
    return _back(run_id, form)


@router.post("/dead-letters/retry")
def retry_all(client: CallersClient) -> RedirectResponse:
    """Never forced, so the engine keeps back each run with a step that could apply twice."""
    run_ids = dict.fromkeys(case.run.id for case in client.admin.dead_letters())
    kept: list[SkillrailError] = []
    for run_id in reversed(run_ids):
        try:
            # A run that someone has discarded meanwhile would be taken up again.
            if client.admin.to_settle(run_id).has_dead_letters:
                client.retry(run_id)
        except (Refusal, Unreadable) as refusal:
            kept.append(refusal)
    if kept and len(kept) == len(run_ids):
        raise Refusal(
            f"Nothing was retried. {kept[0].message}",
            code=kept[0].code,
            suggestion="Settle each dead letter on its own.",
        )
    return RedirectResponse("/console/dead-letters", 303)


@router.post("/runs/{run_id}/resolve")
def resolve(
    client: CallersClient, run_id: str, form: FormBody, applied: bool = True
) -> RedirectResponse:
    client.admin.to_settle(run_id)
    output = read_json(form.text("output"), "The output") if applied else None
    client.resolve(run_id, output, step=form.text("step") or None, applied=applied)
    return _back(run_id, form)


@router.post("/runs/{run_id}/signal")
def signal(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    data = read_json(form.text("data").strip() or "null", "The data")
    client.signal(run_id, form.text("name"), data, key=form.text("key") or None)
    return _back(run_id, form)


@router.post("/runs/{run_id}/{how}")
def end(
    client: CallersClient,
    run_id: str,
    how: Literal["reject", "discard", "cancel"],
    form: FormBody,
    undo: bool = True,
) -> RedirectResponse:
    getattr(client, how)(run_id, undo=undo)
    return _back(run_id, form)


def _back(run_id: str, form: Form) -> RedirectResponse:
    """To the list that the person is working through, else to the run."""
    place = form.text("back") if form.text("back") in _LISTS else f"runs/{run_id}"
    return RedirectResponse(f"/console/{place}", 303)
