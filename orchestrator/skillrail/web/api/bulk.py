"""The API's routes that act on many runs."""

from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import Field

from skillrail.client import models
from skillrail.client.bulk import Action
from skillrail.client.filters import Filters
from skillrail.sdk.errors import Refusal
from skillrail.web.api.requests import Labels, RouteBody
from skillrail.web.auth import CallersClient
from skillrail.web.forms import Body

router = APIRouter(tags=["runs"])


class Selection(RouteBody):
    all: bool = Field(False, description="Must be true where no filter and no `ids` is given.")
    ids: list[str] | None = None
    state: models.RunState | None = None
    skill: str | None = None
    labels: Labels | None = None
    key: str | None = None
    search: str | None = None
    since: str | None = None
    until: str | None = None
    priority: str | None = None
    dry_run: bool = Field(False, description="Only list the runs.")
    force: bool = Field(False, description="For a retry.")
    upgrade: bool = Field(False, description="For a retry.")
    undo: bool = Field(True, description="For a cancel.")


def _offer(action: Action) -> None:
    def route(request: Request, client: CallersClient, body: Body) -> JSONResponse:
        if request.query_params:  # or a filter in the query would go unheeded
            raise Refusal("This route takes no query.", suggestion="Send its fields as JSON.")
        fields: dict[str, Any] = dict(Selection.read(body))
        is_narrowed = fields["ids"] is not None or any(map(fields.get, Filters.__annotations__))
        if not (fields.pop("all") or is_narrowed):
            raise Refusal("Which runs?", suggestion='Give `ids`, a filter, or `"all": true`.')
        return JSONResponse(client.bulk(action, **fields))

    router.post(
        f"/runs/{action}",
        name=f"{action}_many",
        description=f"{action.capitalize()}s each run that the filters find, as it would alone.",
        response_model=list[models.Outcome],
        openapi_extra=Selection.documented(),
    )(route)


_offer("retry")
_offer("cancel")
_offer("delete")
