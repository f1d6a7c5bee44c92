"""The form for a new run, and the plan that it would get."""

import re
import uuid

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client.details.editor import fields_of
from skillrail.client.hints import shown
from skillrail.client.inputs import RawInput
from skillrail.sdk.errors import Refusal
from skillrail.sdk.inputs import MAX_REQUEST_CHARS
from skillrail.sdk.values import Json
from skillrail.web.auth import CallersClient
from skillrail.web.console.render import fragment, page
from skillrail.web.forms import Form, FormBody

router = APIRouter(prefix="/console")


@router.get("/new")
def new_run(request: Request, client: CallersClient, skill: str = "") -> HTMLResponse:
    return page(
        request,
        "new.html",
        skills=[one for one in client.skills() if not one["internal"] or one["name"] == skill],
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
    inputs = _typed(form) | _files(form)
    plan, refusal = client.admin.preview(form.text("request"), _skills(form), inputs)
    error = refusal and shown(refusal, "console")
    schema = client.skill(plan.skills[0])["input_schema"]
    others = [field for field in fields_of({}, schema, "") if field.label not in plan.inputs]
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
