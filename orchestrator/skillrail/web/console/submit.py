"""The form for a new run, and the plan that it would get."""

import re
import threading
import uuid

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client.client import RawInput
from skillrail.engine.plan import RunRequest
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.placeholders import stand_in
from skillrail.planning.planner import MAX_REQUEST_CHARS
from skillrail.runs.inputs import take_in
from skillrail.sdk.errors import Refusal
from skillrail.sdk.secrets import masked
from skillrail.sdk.values import Json
from skillrail.web.api.skills import loaded_skills
from skillrail.web.auth import CallersClient
from skillrail.web.console.editor import fields_of
from skillrail.web.console.render import fragment, page
from skillrail.web.forms import Form, FormBody

router = APIRouter(prefix="/console")

#: So that two previews do not each load the encoder.
_planning = threading.Lock()


@router.get("/new")
def new_run(request: Request, client: CallersClient, skill: str = "") -> HTMLResponse:
    manifests = [one.manifest for one in loaded_skills(client)]
    return page(
        request,
        "new.html",
        skills=[one for one in manifests if not one.internal or one.name == skill],
        chosen=skill,
        key=uuid.uuid4().hex,
        max_request_chars=MAX_REQUEST_CHARS,
    )


@router.post("/new")
def submit(client: CallersClient, form: FormBody) -> RedirectResponse:
    run = client.submit(
        form.text("request"),
        skills=_skills(form),
        inputs=_typed(form) | _files(form),
        key=form.text("key") or None,  # a form that is sent twice makes one run
    )
    return RedirectResponse(f"/console/runs/{run.id}", 303)


@router.post("/plan")
def preview(request: Request, client: CallersClient, form: FormBody) -> HTMLResponse:
    settings = client._settings
    run_request = RunRequest(
        request=form.text("request").strip() or None,
        skills=_skills(form),
        inputs=take_in(_files(form), stand_in, settings.max_file_mb),
        typed=_typed(form),
        today=settings.today(),
        permissions=settings.permissions,
    )
    if not (run_request.request or run_request.skills):
        raise Refusal("There is nothing to plan.", suggestion="Give a request, or choose a skill.")
    error = None
    try:
        with _planning:
            plan = client._plan_at_once(run_request) or client._planner.plan(run_request)
    except IncompletePlan as incomplete:
        plan, error = incomplete.plan, incomplete.as_dict()
    schema = client._catalog.get(plan.skills[0]).manifest.input_schema
    others = [field for field in fields_of({}, schema, "") if field.label not in plan.inputs]
    plan = plan.model_copy(update={"inputs": masked(plan.inputs)})
    return fragment(request, "plan.html", plan=plan, error=error, others=others)


def _skills(form: Form) -> list[str]:
    return [form.text("skill")] if form.text("skill") else []


def _files(form: Form) -> Json:
    return {"file": form["file"]} if form.get("file") and not form.text("file") else {}


def _typed(form: Form) -> Json:
    typed = {}
    for line in filter(str.strip, form.text("inputs").split("\n")):
        if not (pair := re.fullmatch(r"([^=＝:：]+)[=＝:：](.*)", line.strip())):
            raise Refusal(
                f"{line!r:.100} does not name an input.",
                suggestion="Write one on each line, such as title=Weekly sync.",
            )
        typed[pair[1].strip()] = RawInput(pair[2].strip())
    return typed
