"""Puts the API and the console together."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from skillrail.client.hints import shown
from skillrail.local.ports import is_loopback
from skillrail.sdk.errors import Refusal, SkillrailError
from skillrail.settings import Settings
from skillrail.web import console
from skillrail.web.api import bulk, events, minutes, pauses, probes, runs, skills, versions
from skillrail.web.auth import Callers
from skillrail.web.errors import ERRORS, explained, status_of
from skillrail.web.middleware import Gate


def create_app(settings: Settings, host: str) -> FastAPI:
    """For a server that listens on `host`."""
    callers = Callers(settings)
    if not (is_loopback(host) or callers.need_a_token):
        raise Refusal(
            f"With no token, a server on {host} would be open to anyone.",
            suggestion="Set SKILLRAIL_API_TOKEN, or leave out --host.",
        )
    # FastAPI's own pages of documentation load their scripts from a CDN.
    app = FastAPI(title="Skillrail", version=version("skillrail"), docs_url=None, redoc_url=None)
    app.state.callers = callers
    # It only documents the token, which the gate checks.
    bearer = [Depends(HTTPBearer(auto_error=False))] if callers.need_a_token else []
    for routes in (runs, bulk, events, minutes, pauses, versions, skills, probes):
        app.include_router(routes.router, responses=ERRORS, dependencies=bearer)
    app.include_router(probes.open_router, responses=ERRORS)
    console.mount(app, callers.own)
    for kind in (SkillrailError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _answer_error)
    app.add_middleware(Gate, callers, is_loopback(host), _answer_error)
    return app


def _answer_error(request: Request, cause: Exception) -> Response:
    error = explained(cause)
    status = status_of(error)
    headers = dict(cause.headers or {}) if isinstance(cause, HTTPException) else {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if console.is_for_the_console(request):
        return console.error_answer(request, error, status, headers)
    return JSONResponse({"error": shown(error, "http")}, status, headers)
