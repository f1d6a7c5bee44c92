"""Fills in the templates."""

from collections.abc import Mapping
from functools import cache, partial
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from skillrail.client.client import Client
from skillrail.client.hints import shown
from skillrail.client.text import duration
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.files import files_in, is_file
from skillrail.sdk.values import Json
from skillrail.web.console import format
from skillrail.web.console.languages import language_of, translate


@cache
def templates(language: str) -> Environment:
    """`_()` takes a template's own words, and `| translated` a sentence that comes from code."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
    )
    translated = partial(translate, language)
    environment.install_gettext_callables(translated, None, newstyle=True)  # type: ignore[attr-defined]
    environment.globals["language"] = language
    environment.tests["file"] = is_file
    environment.tests["files"] = lambda v: isinstance(v, list) and v and all(map(is_file, v))
    environment.filters |= {
        "columns": format.columns,
        "duration": duration,
        "files": lambda value: list(dict.fromkeys(files_in(value))),
        "markdown": format.markdown,
        "shown": format.shown,
        "time": format.time,
        "took": format.took,
        "translated": translated,
        "with_code": format.with_code,
    }
    return environment


def fragment(request: Request, template: str, /, **values: object) -> HTMLResponse:
    callers = request.app.state.callers
    settings, client = callers.own.settings, getattr(request.state, "client", None)

    def here_with(**changes: object) -> str:
        query = {name: v for name, v in {**request.query_params, **changes}.items() if v}
        return f"{request.scope['path']}?{urlencode(query)}".rstrip("?")

    common = {
        "here_with": here_with,
        "flower_url": settings.flower_url.rstrip("/"),
        "channels": list(settings.channels) if client else [],
        "signed_in_as": client.admin.actor if client and callers.need_a_token else None,
    }
    html = templates(_language(request)).get_template(template).render(common | values)
    return HTMLResponse(html.encode(errors="replace"))


def page(request: Request, template: str, /, **values: object) -> HTMLResponse:
    """With the numbers that the navigation shows."""
    client: Client = request.state.client
    counts = client.admin.counts(["waiting", "dead_lettered"])
    return fragment(request, template, counts=counts, **values)


def is_for_the_console(request: Request) -> bool:
    path = request.scope["path"]
    return bool(path == "/" or path.startswith("/console/"))


def error_answer(
    request: Request, error: SkillrailError, status: int, headers: Mapping[str, str]
) -> Response:
    """A page; or JSON for the script, which puts it beside the form."""
    if "text/html" not in request.headers.get("accept", ""):
        say = partial(translate, _language(request))
        told: Json = {name: say(str(text)) for name, text in shown(error, "console").items()}
        if fields := getattr(error, "fields", None):
            told["fields"] = {name: say(text) for name, text in fields.items()}
        return JSONResponse({"error": told}, status, headers)
    template = "sign_in.html" if status == 401 else "error.html"
    was_tried = request.method == "POST"
    response = fragment(
        request, template, error=shown(error, "console"), counts={}, was_tried=was_tried
    )
    response.status_code = status
    response.headers.update(headers)
    return response


def _language(request: Request) -> str:
    return language_of(request.headers.get("accept-language", ""))
