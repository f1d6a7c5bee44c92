"""The API's routes for runs and dead letters."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import FileResponse, JSONResponse

from skillrail.client import models
from skillrail.client.client import Run
from skillrail.client.models import gives
from skillrail.engine.state import RunState
from skillrail.runs.dead_letters import dead_letter_view
from skillrail.sdk.errors import Refusal
from skillrail.web.api.requests import Approval, Resolution, Retry, Submission
from skillrail.web.auth import CallersClient
from skillrail.web.downloads import download
from skillrail.web.forms import Body
from skillrail.web.permissions import run_to_settle

MAX_PAGE = 1000

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Key = Annotated[
    str | None, Header(alias="Idempotency-Key", description="A repeat returns the first run.")
]

router = APIRouter(tags=["runs"])
_RUN = gives(models.Run)


def accepted(run: Run) -> JSONResponse:
    return JSONResponse(run.to_dict(), 202, {"Location": f"/runs/{run.id}"})


@router.post(
    "/runs",
    status_code=202,
    responses=gives(models.Run, 202),
    openapi_extra=Submission.documented(),
)
def submit(client: CallersClient, body: Body, key: Key = None) -> JSONResponse:
    """Creates a run, and returns it at once."""
    order = Submission.read(body)
    if not (order.request.strip() or order.skills):
        raise Refusal(
            "There is nothing to run.",
            suggestion="Send `request` or `skills`. Any other field of a form is an input.",
        )
    return accepted(client.submit(**dict(order), key=key))


@router.get("/runs", responses=gives(list[models.RunSummary]))
def list_runs(
    request: Request,
    client: CallersClient,
    state: RunState | None = None,
    skill: str | None = None,
    limit: Limit = 20,
    before: Annotated[str | None, Query(description="The last id of the page before.")] = None,
) -> JSONResponse:
    """Newest first. While there are more, the `Link` header names the next page."""
    runs = client.runs(state=state, skill=skill, limit=limit + 1, before=before or None)
    more = _link(request, before=runs[limit - 1]["id"]) if runs[limit:] else None
    return JSONResponse(runs[:limit], headers=more)


@router.get("/runs/{run_id}", responses=_RUN)
def get_run(client: CallersClient, run_id: str) -> JSONResponse:
    return JSONResponse(client.get(run_id).to_dict())


@router.get(
    "/runs/{run_id}/files/{file}",
    response_class=FileResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def get_file(client: CallersClient, run_id: str, file: str) -> FileResponse:
    """A file that the run made or was given, by its `name` or its `sha256`."""
    return download(client._read(run_id), file)


@router.post("/runs/{run_id}/retry", responses=_RUN, openapi_extra=Retry.documented())
def retry(client: CallersClient, run_id: str, body: Body) -> JSONResponse:
    """Resumes a run. Finished steps are kept."""
    run_to_settle(client, run_id)
    return JSONResponse(client.retry(run_id, **dict(Retry.read(body))).to_dict())


@router.post("/runs/{run_id}/resolve", responses=_RUN, openapi_extra=Resolution.documented())
def resolve(client: CallersClient, run_id: str, body: Body) -> JSONResponse:
    """Records that a dead-lettered step did take effect, and goes on."""
    run_to_settle(client, run_id)
    return JSONResponse(client.resolve(run_id, **dict(Resolution.read(body))).to_dict())


@router.post("/runs/{run_id}/approve", responses=_RUN, openapi_extra=Approval.documented())
def approve(client: CallersClient, run_id: str, body: Body) -> JSONResponse:
    """Lets the waiting step run."""
    run_to_settle(client, run_id)
    return JSONResponse(client.approve(run_id, **dict(Approval.read(body))).to_dict())


@router.post("/runs/{run_id}/reject", responses=_RUN)
def reject(client: CallersClient, run_id: str) -> JSONResponse:
    """Ends a run that waits for approval, as cancelled."""
    run_to_settle(client, run_id)
    return JSONResponse(client.reject(run_id).to_dict())


@router.post("/runs/{run_id}/cancel", responses=_RUN)
def cancel(client: CallersClient, run_id: str) -> JSONResponse:
    """Ends a run, a dead-lettered one too, and stops its running step."""
    run_to_settle(client, run_id)
    return JSONResponse(client.cancel(run_id).to_dict())


@router.get("/dead-letters", responses=gives(list[models.DeadLetter]))
def list_dead_letters(
    request: Request,
    client: CallersClient,
    run_id: str | None = None,
    skill: str | None = None,
    reason: str | None = None,
    limit: Limit = 100,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> JSONResponse:
    """Newest first. While there are more, the `Link` header names the next page."""
    found = client._dead_letters(run_id, skill, reason)
    letters = list(islice(found, offset, offset + limit + 1))
    return JSONResponse(
        [dead_letter_view(client._store, letter) for letter in letters[:limit]],
        headers=_link(request, offset=offset + limit) if letters[limit:] else None,
    )


def _link(request: Request, **page: object) -> dict[str, str]:
    url = request.url.include_query_params(**page)
    return {"Link": f'<{url.path}?{url.query}>; rel="next"'}
