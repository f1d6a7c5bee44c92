"""The routes that monitors call."""

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, PlainTextResponse

from skillrail.monitoring.metrics import CONTENT_TYPE, exposition
from skillrail.sdk.errors import Unavailable
from skillrail.web.auth import CallersClient

router = APIRouter(tags=["monitoring"])
open_router = APIRouter(tags=["monitoring"])


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(client: CallersClient) -> PlainTextResponse:
    """In Prometheus's text format."""
    client.admin.stack.ensure()
    return PlainTextResponse(exposition(client), media_type=CONTENT_TYPE)


@open_router.get("/healthz")
@open_router.head("/healthz", include_in_schema=False)  # as uptime monitors ask
def health(request: Request) -> JSONResponse:
    """200 while Redis answers. Needs no token."""
    try:
        workers = request.app.state.callers.own.workers()
    except Unavailable as error:  # whose message is not for strangers: it names addresses
        raise Unavailable(
            "Redis cannot be used.", code=error.code, suggestion="Run `skillrail doctor`."
        ) from error
    return JSONResponse({"status": "ok", "workers": len(workers)})
