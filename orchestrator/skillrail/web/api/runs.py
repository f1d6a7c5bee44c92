"""The API's routes for runs and dead letters."""

import mimetypes
from collections.abc import Callable
from inspect import signature
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.responses import FileResponse, JSONResponse

from skillrail.client import models
from skillrail.client.client import Client
from skillrail.client.filters import labels_in
from skillrail.client.run import Run
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json
from skillrail.web.api.requests import Approval, Ending, Resolution, Retry, RouteBody, Submission
from skillrail.web.auth import CallersClient
from skillrail.web.forms import AnyJson, Body
from skillrail.web.uploads import own_name

MAX_PAGE = 1000

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Key = Annotated[
    str | None, Header(alias="Idempotency-Key", description="A repeat returns the first run.")
]
TraceParent = Annotated[str | None, Header(description="The trace that the run joins.")]

router = APIRouter(tags=["runs"])


def accepted(run: Run) -> JSONResponse:
    return JSONResponse(run.to_dict(), 202, {"Location": f"/runs/{run.id}"})


@router.post(
    "/runs", status_code=202, response_model=models.Run, openapi_extra=Submission.documented()
)
def submit(
    client: CallersClient, body: Body, key: Key = None, traceparent: TraceParent = None
) -> JSONResponse:
    """Creates a run, and returns it at once."""
    return accepted(client.submit(**dict(Submission.read(body)), key=key, traceparent=traceparent))


@router.get("/runs", response_model=list[models.RunSummary])
def list_runs(
    request: Request,
    client: CallersClient,
    state: models.RunState | None = None,
    skill: str | None = None,
    label: Annotated[list[str] | None, Query(description="KEY=VALUE; may be repeated.")] = None,
    key: str | None = None,
    search: Annotated[str | None, Query(description="In the request, title or file names.")] = None,
    since: Annotated[str | None, Query(description="A time, or how long ago.")] = None,
    until: str | None = None,
    priority: str | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
    before: Annotated[str | None, Query(description="The last id of the page before.")] = None,
) -> JSONResponse:
    """Newest first. While there are more, the `Link` header names the next page."""
    if unknown := request.query_params.keys() - signature(list_runs).parameters.keys():
        raise Refusal(f"{min(unknown)!r:.60} is no filter.", suggestion="/openapi.json lists them.")
    runs = client.runs(
        state=state,
        skill=skill,
        labels=labels_in(label),
        key=key,
        search=search,
        since=since,
        until=until,
        priority=priority,
        limit=limit + 1,
        offset=offset,
        before=before or None,
    )
    more = _link(request, before=runs[limit - 1]["id"]) if runs[limit:] else None
    return JSONResponse(runs[:limit], headers=more)


@router.get("/runs/{run_id}", response_model=models.Run)
def get_run(client: CallersClient, run_id: str) -> JSONResponse:
    return JSONResponse(client.get(run_id).to_dict())


@router.delete("/runs/{run_id}", status_code=204)
def delete_run(client: CallersClient, run_id: str) -> None:
    """Removes an ended run for good, with the files that only it holds."""
    client.delete(run_id)


@router.get("/runs/{run_id}/logs", response_model=list[Json])
def get_logs(
    request: Request,
    client: CallersClient,
    run_id: str,
    limit: Limit = MAX_PAGE,
    offset: Offset = 0,
) -> JSONResponse:
    """Oldest first. While there are more, the `Link` header names the next page."""
    lines = client.logs(run_id, limit=limit + 1, offset=offset)
    more = _link(request, offset=offset + limit) if lines[limit:] else None
    return JSONResponse(lines[:limit], headers=more)


@router.get(
    "/runs/{run_id}/files/{file}",
    response_class=FileResponse,
    responses={200: {"content": {"application/octet-stream": {}}}},
)
def get_file(client: CallersClient, run_id: str, file: str) -> FileResponse:
    """A file that the run made or was given, by its `name` or its `sha256`. It takes `Range`."""
    name, path = client.get(run_id).details.file(file)
    # So that a browser saves it, and never runs it.
    sandbox = {"Content-Security-Policy": "default-src 'none'; sandbox"}
    kind = mimetypes.guess_type(name)[0] or ""
    kind = kind if kind.startswith(("audio/", "video/")) else "application/octet-stream"
    return FileResponse(path, 200, sandbox, kind, filename=own_name(name))


def _offer(decide: Callable[..., Run], takes: type[RouteBody]) -> None:
    """A method of the client as a route of the same name, with its keywords as the fields."""

    def route(request: Request, client: CallersClient, run_id: str, body: Body) -> JSONResponse:
        client.admin.to_settle(run_id)
        if request.query_params:  # or `?undo=false` would undo
            raise Refusal("This route takes no query.", suggestion="Send its fields as JSON.")
        return JSONResponse(decide(client, run_id, **dict(takes.read(body))).to_dict())

    router.post(
        f"/runs/{{run_id}}/{decide.__name__}",
        name=decide.__name__,
        description=decide.__doc__,
        response_model=models.Run,
        openapi_extra=takes.documented(),
    )(route)


_offer(Client.retry, Retry)
_offer(Client.resolve, Resolution)
_offer(Client.approve, Approval)
_offer(Client.reject, Ending)
_offer(Client.cancel, Ending)


@router.post(
    "/runs/{run_id}/signals/{name}",
    response_model=models.Run | models.Outcome,
    openapi_extra={"requestBody": {"content": {"application/json": {"schema": {}}}}},
)
def signal(
    client: CallersClient,
    run_id: str,
    name: str,
    data: AnyJson,
    key: Annotated[
        str | None, Header(alias="Idempotency-Key", description="A repeat counts once.")
    ] = None,
) -> JSONResponse:
    """For the step that waits for `name`, now or later. The body is the signal's data."""
    run = client.signal(run_id, name, data, key=key)
    return JSONResponse(
        run.to_dict() if run.details.is_visible else {"id": run.id, "state": run.state}
    )


@router.get("/dead-letters", response_model=list[models.DeadLetter])
def list_dead_letters(
    request: Request,
    client: CallersClient,
    run_id: str | None = None,
    skill: str | None = None,
    reason: str | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> JSONResponse:
    """Newest first. While there are more, the `Link` header names the next page."""
    letters = client.dead_letters(
        run_id=run_id, skill=skill, reason=reason, limit=limit + 1, offset=offset
    )
    more = _link(request, offset=offset + limit) if letters[limit:] else None
    return JSONResponse(letters[:limit], headers=more)


def _link(request: Request, **page: object) -> dict[str, str]:
    url = request.url.remove_query_params("offset").include_query_params(**page)
    return {"Link": f'<{url.path}?{url.query}>; rel="next"'}
