"""Trades a token for a cookie, since a browser cannot send an `Authorization` header."""

import time

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from skillrail.sdk.errors import Refusal
from skillrail.web.auth import COOKIE, SIGN_IN_SECONDS
from skillrail.web.console.render import fragment
from skillrail.web.forms import as_form, read_text_body

#: Anyone may send this form.
MAX_FORM_BYTES = 16_384

router = APIRouter(prefix="/console")


@router.get("/sign-in")
def sign_in_page(request: Request) -> Response:
    if not request.app.state.callers.need_a_token:
        return RedirectResponse("/")
    return fragment(request, "sign_in.html", was_tried=False)


@router.post("/sign-in")
async def sign_in(request: Request) -> RedirectResponse:
    form = as_form(await read_text_body(request, MAX_FORM_BYTES))
    caller = request.app.state.callers.with_token(form.text("token").encode())
    if not caller:
        raise Refusal(
            "That is not one of this server's tokens.",
            code="UNAUTHORIZED",
            suggestion="Use SKILLRAIL_API_TOKEN, or a token under api_tokens in the settings.",
        )
    wanted = form.text("next")
    is_a_page = wanted.startswith("/console/") and wanted != "/console/sign-in"
    response = RedirectResponse(wanted if is_a_page else "/", 303)
    response.set_cookie(
        COOKIE,
        caller.cookie(time.time()),
        max_age=SIGN_IN_SECONDS,
        httponly=True,
        samesite="lax",  # so that a link in a chat opens signed in
        secure=request.headers.get("origin", request.scope["scheme"]).startswith("https"),
    )
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> RedirectResponse:
    request.app.state.callers.sign_out(request.cookies.get(COOKIE, ""))
    response = RedirectResponse("/console/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response
