"""The form for a new run, and the plan that it would get."""

import re
import threading
import uuid

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client import Typed
from skillrail.planning.draft import IncompletePlan
from skillrail.planning.planner import MAX_REQUEST_CHARS
from skillrail.planning.stand_ins import stand_in
from skillrail.runs.inputs import take_in
from skillrail.runs.plan import Ask
from skillrail.sdk.errors import Refusal
from skillrail.sdk.secrets import masked
from skillrail.sdk.values import Json
from skillrail.web.bodies import Form, FormBody
from skillrail.web.callers import CallersClient
from skillrail.web.console.editing import fields_of
from skillrail.web.console.rendering import fragment, page
from skillrail.web.skill_routes import loaded_skills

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
    ask = Ask(
        request=form.text("request").strip() or None,
        skills=_skills(form),
        inputs=take_in(_files(form), stand_in, settings.max_file_mb),
        typed=_typed(form),
        today=settings.today(),
        permissions=settings.permissions,
    )
    if not (ask.request or ask.skills):
        raise Refusal("There is nothing to plan.", suggestion="Give a request, or choose a skill.")
    error = None
    try:
        with _planning:
            plan = client._plan_at_once(ask) or client._planner.plan(ask)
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
        typed[pair[1].strip()] = Typed(pair[2].strip())
    return typed
