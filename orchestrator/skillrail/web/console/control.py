"""The console's buttons: approve, reject, retry, resolve, discard and cancel."""

from fastapi import APIRouter
from fastapi.responses import RedirectResponse

from skillrail.engine.state import StepState
from skillrail.runs.control import pick_step, steps_in, wrong_state
from skillrail.sdk.errors import Refusal, SkillrailError
from skillrail.store.payloads import Unreadable
from skillrail.web.auth import CallersClient
from skillrail.web.console.decisions import STOPPED
from skillrail.web.console.editor import Editor
from skillrail.web.forms import Form, FormBody, read_json
from skillrail.web.permissions import run_to_settle

_LISTS = ("approvals", "dead-letters")

router = APIRouter(prefix="/console")


@router.post("/runs/{run_id}/approve")
def approve(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    run = run_to_settle(client, run_id)
    step = pick_step(run, StepState.WAITING, form.text("step") or None)
    client.approve(run_id, step=step.id, inputs=Editor.of(run, step).edits(form))
    return _back(run_id, form)


@router.post("/runs/{run_id}/retry")
def retry(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    run = run_to_settle(client, run_id)
    step = run.steps.get(form.text("step"))
    if form.text("step") and not (step and step.state in STOPPED):
        raise wrong_state("The step has been settled meanwhile.", "Reload the page.")
    client.retry(
        run_id,
        step=step.id if step and step.parent else None,
        inputs=Editor.of(run, step).edits(form) if "seal" in form else None,
        force="force" in form,
        upgrade="upgrade" in form,
    )
    return _back(run_id, form)


@router.post("/dead-letters/retry")
def retry_all(client: CallersClient) -> RedirectResponse:
    """Never forced, so the engine keeps back each run with a step that could apply twice."""
    run_ids = dict.fromkeys(letter.run.id for letter in client._dead_letters())
    kept: list[SkillrailError] = []
    for run_id in reversed(run_ids):
        try:
            # A run that someone has discarded meanwhile would be taken up again.
            if steps_in(run_to_settle(client, run_id), StepState.DEAD_LETTERED):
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
def resolve(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    run_to_settle(client, run_id)
    output = read_json(form.text("output"), "The output")
    client.resolve(run_id, output, step=form.text("step") or None)
    return _back(run_id, form)


@router.post("/runs/{run_id}/reject")
def reject(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    client.reject(run_to_settle(client, run_id).id)
    return _back(run_id, form)


@router.post("/runs/{run_id}/discard")
def discard(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    client.discard(run_to_settle(client, run_id).id)
    return _back(run_id, form)


@router.post("/runs/{run_id}/cancel")
def cancel(client: CallersClient, run_id: str, form: FormBody) -> RedirectResponse:
    client.cancel(run_to_settle(client, run_id).id)
    return _back(run_id, form)


def _back(run_id: str, form: Form) -> RedirectResponse:
    """To the list that the person is working through, else to the run."""
    place = form.text("back") if form.text("back") in _LISTS else f"runs/{run_id}"
    return RedirectResponse(f"/console/{place}", 303)
