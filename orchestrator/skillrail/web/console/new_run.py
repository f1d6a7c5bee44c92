"""The form for a new run, and the plan that it would get."""

import uuid
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Self

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client.backend import CATALOG_MAX_AGE_SECONDS
from skillrail.client.client import Client
from skillrail.client.details.fields import Field, form_for
from skillrail.client.details.objects import merged
from skillrail.client.details.run import RunDetails
from skillrail.client.details.sent_form import FILL_IN, FormErrors, demand_for, read_form
from skillrail.client.hints import shown
from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import FILE_SCHEMA
from skillrail.sdk.inputs import MAX_REQUEST_CHARS
from skillrail.sdk.values import Json
from skillrail.web.auth import CallersClient
from skillrail.web.console.render import fragment, page
from skillrail.web.forms import Form, FormBody

router = APIRouter(prefix="/console")


@dataclass
class NewRun:
    client: Client
    #: Those that the person named. With none, the request chooses.
    skills: list[str] = field(default_factory=list)
    request: str = ""
    #: The skills whose inputs the form shows, and those that it showed before.
    planned: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)
    #: The run whose inputs it starts from.
    source: RunDetails | None = None
    #: The inputs that were filled in. They stay, even if the plan no longer takes them.
    filled: list[str] = field(default_factory=list)
    #: So that a form which is sent twice makes one run.
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    max_request_chars = MAX_REQUEST_CHARS

    @classmethod
    def like(cls, client: Client, run: RunDetails) -> Self:
        asked = run.asked
        return cls(client, asked.skills, asked.request, asked.planned, source=run)

    @classmethod
    def sent(cls, client: Client, form: Form) -> Self:
        source = client.admin.to_settle(form.text("from")) if form.text("from") else None
        skills, shown_for = form.text("skill").split(), form.text("for").split()
        return cls(client, skills, form.text("request"), shown_for, source=source)

    @property
    def shown_for(self) -> list[str]:
        return list(dict.fromkeys([*(self.planned or self.skills), *self.earlier]))

    @property
    def choices(self) -> list[str]:
        listed = (one["name"] for one in self.client.skills() if not one["internal"])
        return list(filter(None, dict.fromkeys([*listed, " ".join(self.skills)])))

    @cached_property
    def inputs(self) -> Field:
        schema = merged(self._schemas_of(self.planned or self.skills))
        earlier = merged([*self._schemas_of(self.earlier), {"properties": {"file": FILE_SCHEMA}}])
        if not (self.planned or self.skills):
            schema = earlier
        elif schema["properties"] or "file" in self.filled:
            kept = {name: earlier["properties"].get(name, {}) for name in self.filled}
            schema["properties"] = kept | schema["properties"]
        if not self.source:
            return form_for("in", schema)
        return form_for("in", schema, self.source.asked.inputs, self.source.asked.shown)

    @cached_property
    def options(self) -> Field:
        fields: Json = {"priority": {"enum": ["high", "normal", "low"], "default": "normal"}}
        if channels := list(self.client.settings.channels):
            fields["notify"] = {"type": "array", "items": {"enum": channels}}
        fields["labels"] = {"type": "object", "additionalProperties": {"type": "string"}}
        return form_for(
            "options", {"properties": fields}, self.source.asked.options if self.source else None
        )

    def read(self, form: Form) -> Json:
        """The inputs. `file` is there before any skill is known, so it is read in any case."""
        self.filled = ["file"] if form.get("in.file:file") else []
        inputs: Json = read_form(self.inputs, form, is_whole=False)
        return {name: value for name, value in inputs.items() if value is not None}

    def explained(self, refusal: Refusal) -> Refusal:
        """With what is missing marked at its fields, if the form has them all."""
        missing = getattr(refusal, "missing", [])
        errors = {one.name: demand_for(one) for one in self.inputs.fields if one.key in missing}
        return FormErrors(errors) if missing and len(errors) == len(missing) else refusal

    def _schemas_of(self, chain: list[str]) -> list[Json]:
        self.client.admin.catalog.refresh(CATALOG_MAX_AGE_SECONDS)
        return self.client.admin.schemas_of([self._taker_for(name) for name in chain])

    def _taker_for(self, name: str) -> str:
        """A workflow that declares no inputs has those of a first step that takes them as given."""
        skill = self.client.admin.catalog.skills.get(name)
        if not (skill and skill.manifest.main_workflow) or skill.manifest.input_schema:
            return name
        first = skill.manifest.main_workflow[0]
        return first.use[0] if first.use and not (first.bindings or first.for_each) else name


@router.get("/new")
def new_run(
    request: Request, client: CallersClient, skill: str = "", text: str = "", like: str = ""
) -> HTMLResponse:
    if like:
        made = NewRun.like(client, client.admin.to_settle(like))
    else:
        made = NewRun(client, [client.skill(name)["name"] for name in skill.split()], text)
    return page(request, "new.html", new_run=made)


@router.post("/new")
def submit(client: CallersClient, form: FormBody) -> RedirectResponse:
    made = NewRun.sent(client, form)
    if not (made.request.strip() or made.skills):
        raise FormErrors({"request": FILL_IN})
    inputs, options = made.read(form), read_form(made.options, form)
    if made.source and made.request == made.source.asked.request:
        made.request = made.source.asked.whole_request
    try:
        run = client.submit(
            made.request,
            skills=made.skills,
            inputs=inputs,
            key=form.text("key") or None,
            at=_start(form),
            **options,
        )
    except Refusal as refusal:
        raise made.explained(refusal) from refusal
    return RedirectResponse(f"/console/runs/{run.id}", 303)


@router.post("/plan")
def preview(request: Request, client: CallersClient, form: FormBody) -> HTMLResponse:
    """The plan, and the fields of its skills."""
    sent = NewRun.sent(client, form)
    inputs, plan, refusal = sent.read(form), None, None
    try:
        plan, refusal = client.admin.preview(sent.request, sent.skills, inputs)
    except Refusal as declined:
        refusal = declined
    planned = plan.skills if plan else sent.planned
    made = NewRun(client, sent.skills, "", planned, sent.planned, sent.source, list(inputs))
    errors = getattr(refusal and made.explained(refusal), "fields", {})
    error = refusal and not errors and shown(refusal, "console")
    return fragment(request, "plan.html", plan=plan, error=error, errors=errors, new_run=made)


def _start(form: Form) -> datetime | None:
    """The script sends the field as an instant, since only the browser knows its zone."""
    try:
        return datetime.fromisoformat(form.text("at")) if form.text("at") else None
    except ValueError:
        raise FormErrors({"at": FILL_IN}) from None
