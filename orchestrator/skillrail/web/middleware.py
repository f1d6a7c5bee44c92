"""What every request passes before any of its body is read, and what every response carries."""

from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from skillrail.sdk.errors import SkillrailError
from skillrail.web.auth import COOKIE, Callers, unauthorized
from skillrail.web.origins import check_direct, check_host, check_origin

_OPEN_PATHS = ("/healthz", "/openapi.json", "/console/sign-in")
_OPEN_FOLDER = "/console/static/"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; media-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        callers: Callers,
        on_loopback: bool,
        refuse: Callable[[Request, Exception], Response],
    ) -> None:
        self._app = app
        self._callers = callers
        self._on_loopback = on_loopback
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        answerer = self._app
        if scope["type"] == "http":
            request = Request(scope)
            try:
                await self._admit(request)
            except SkillrailError as error:
                answerer = self._refuse(request, error)
        await answerer(scope, receive, send_with_headers)

    async def _admit(self, request: Request) -> None:
        callers, path = self._callers, request.scope["path"]
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        is_bearer = scheme.lower() == "bearer"
        bearer = callers.with_token(token.encode("latin-1")) if is_bearer else None
        # Elsewhere the server's names are unknown; a token is required there, and a browser
        # sends the cookie only to the name that gave it.
        if self._on_loopback and not bearer:
            check_host(request.headers)
        check_origin(request.method, request.headers)
        is_open = path in _OPEN_PATHS or path.startswith(_OPEN_FOLDER)
        caller = bearer
        if not (caller or is_open) and (cookie := request.cookies.get(COOKIE)):
            caller = await run_in_threadpool(callers.with_cookie, cookie)
        if caller:
            request.state.client = caller.client
        elif not callers.need_a_token:
            if not is_open:
                check_direct(request.headers)
            request.state.client = callers.own
        elif not is_open:
            raise unauthorized()
