"""Fills in the templates."""

from collections.abc import Mapping
from functools import partial
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from skillrail.client.client import Client
from skillrail.client.hints import shown
from skillrail.client.text import duration, local_time, send_time, wait_in_words
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.files import files_in, is_file
from skillrail.web.console import format

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "duration": duration,
    "files": lambda value: list(dict.fromkeys(files_in(value))),
    "markdown": format.markdown,
    "send_time": send_time,
    "shown": format.shown,
    "state_name": format.state_name,
    "took": format.took,
    "with_code": format.with_code,
}
_TEMPLATES.tests["file"] = is_file


def fragment(request: Request, template: str, /, **values: object) -> HTMLResponse:
    callers = request.app.state.callers
    settings = callers.own.settings

    def when(timestamp: str, form: str = "%d %b, %H:%M:%S") -> str:
        return local_time(timestamp, settings.timezone, form)

    def here_with(**changes: object) -> str:
        query = {name: v for name, v in {**request.query_params, **changes}.items() if v}
        return f"{request.scope['path']}?{urlencode(query)}".rstrip("?")

    common = {
        "when": when,
        "in_words": partial(wait_in_words, zone=settings.timezone),
        "here_with": here_with,
        "flower_url": settings.flower_url.rstrip("/"),
        "is_signed_in": callers.need_a_token and hasattr(request.state, "client"),
    }
    html = _TEMPLATES.get_template(template).render(common | values)
    return HTMLResponse(html.encode(errors="replace"))


def page(request: Request, template: str, /, **values: object) -> HTMLResponse:
    """With the numbers that the navigation shows."""
    client: Client = request.state.client
    counts = {
        "approvals": client.counts()["waiting"],
        "dead-letters": client.admin.load()[0].dead_letters,
    }
    return fragment(request, template, counts=counts, **values)


def wants_a_page(request: Request) -> bool:
    path = request.scope["path"]
    is_ours = path == "/" or path.startswith("/console/")
    return is_ours and "text/html" in request.headers.get("accept", "")


def error_page(
    request: Request, error: SkillrailError, status: int, headers: Mapping[str, str]
) -> HTMLResponse:
    template = "sign_in.html" if status == 401 else "error.html"
    was_tried = request.method == "POST"
    response = fragment(
        request, template, error=shown(error, "console"), counts={}, was_tried=was_tried
    )
    response.status_code = status
    response.headers.update(headers)
    return response
