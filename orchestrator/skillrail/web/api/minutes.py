"""The API's routes for a run's minutes."""

from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import Field

from skillrail.client import models
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json
from skillrail.web.api.requests import RouteBody
from skillrail.web.api.runs import accepted
from skillrail.web.auth import CallersClient
from skillrail.web.forms import Body, Form, read_json

router = APIRouter(tags=["minutes"])


class Correction(RouteBody):
    corrections: Json = Field({}, examples=[{"owner": {"A2": "Ana"}, "confirm": ["L1"]}])
    template: str | None = Field(None, description="A built-in one's name; in a form, also a file.")
    post: list[str] | str = Field([], description="The channels to post the new minutes to.")
    tickets: list[str] | str = Field([], description="The action items to open a ticket for.")
    force: bool = Field(False, description="Open one even for an item that has a ticket.")

    @classmethod
    def _from_form(cls, form: Form) -> Json:
        fields: Json = {name: form[name] for name in form if form[name] != ""}
        if isinstance(written := fields.get("corrections"), str):
            fields["corrections"] = read_json(written, "`corrections`")
        if isinstance(fields.get("template"), Path):  # so that no text can name a path here
            del fields["template"]
        return fields | {name: form.getlist(name) for name in ("post", "tickets") if name in fields}


@router.get("/runs/{run_id}/minutes", response_model=models.Minutes)
def get_minutes(client: CallersClient, run_id: str) -> JSONResponse:
    """The run's minutes as last corrected, with the transcript."""
    return JSONResponse(client.minutes(run_id))


@router.post(
    "/runs/{run_id}/correct",
    status_code=202,
    response_model=models.Run,
    openapi_extra=Correction.documented(),
)
def correct(request: Request, client: CallersClient, run_id: str, body: Body) -> JSONResponse:
    """Corrects minutes that are finished or wait for review, and returns the run that has them."""
    client.admin.to_settle(run_id)
    if request.query_params:
        raise Refusal("This route takes no query.", suggestion="Send its fields as JSON.")
    asked = Correction.read(body)
    upload = body.get("template") if isinstance(body, Form) else None
    template = upload if isinstance(upload, Path) else asked.template
    return accepted(
        client.correct(
            run_id,
            asked.corrections,
            template=template,
            post=asked.post,
            tickets=asked.tickets,
            force=asked.force,
        )
    )
