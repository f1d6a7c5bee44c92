"""The pages of skills: the list, and one skill with a form to run it."""

from collections import Counter
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client.client import Client
from skillrail.monitoring.stats import skill_stats
from skillrail.sdk.values import Json
from skillrail.web.auth import CallersClient
from skillrail.web.console.new_run import NewRun
from skillrail.web.console.render import page
from skillrail.web.forms import FormBody

router = APIRouter(prefix="/console/skills")


@router.get("")
def skills(request: Request, client: CallersClient) -> HTMLResponse:
    listed = {"skills": client.skills(), "broken": client.admin.catalog.broken}
    return page(request, "skills.html", **listed, **_condition(request, client))


@router.post("/check")
def check(request: Request) -> RedirectResponse:
    request.app.state.checkup.start(max_age=0)
    return RedirectResponse("/console/skills", 303)


@router.get("/{name}")
def skill(request: Request, client: CallersClient, name: str) -> HTMLResponse:
    described = client.skill(name)
    new_run = NewRun(client, [described["name"]])
    return page(
        request, "skill.html", skill=described, new_run=new_run, **_condition(request, client)
    )


@router.post("/{name}/{how}")
def pause_or_resume(
    client: CallersClient, name: str, how: Literal["pause", "resume"], form: FormBody
) -> RedirectResponse:
    getattr(client, how)(name)
    return RedirectResponse("/" if form.text("back") else f"/console/skills/{quote(name)}", 303)


def _condition(request: Request, client: Client) -> Json:
    (checkup := request.app.state.checkup).start()
    return {
        "is_checking": checkup.is_under_way,
        "health": checkup.found,
        "stats": {row["name"]: row for row in skill_stats(client)},
        "holders": Counter(name for worker in client.workers() for name in worker["skills"]),
        "paused": {pause["skill"] for pause in client.paused()},
    }
