"""The pages that show how things stand."""

from collections import Counter
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client import models
from skillrail.client.client import Client
from skillrail.client.dead_letters import EXPLANATIONS
from skillrail.client.details.run import RunDetails
from skillrail.monitoring.metrics import known_queues
from skillrail.monitoring.stats import skill_stats
from skillrail.web.auth import CallersClient
from skillrail.web.console.render import fragment, page

RUNS_PER_PAGE = 25
CASES_PER_PAGE = 10
MAX_LOG_LINES = 1000
#: The states in which a run may still need something.
COUNTED_STATES = set(models.RUN_STATES) - {"succeeded", "cancelled"}

router = APIRouter()


@router.get("/")
def runs(
    request: Request,
    client: CallersClient,
    state: str | None = None,
    skill: str = "",
    before: str = "",
) -> HTMLResponse:
    found, older = _page_of_runs(client, state, skill, before, RUNS_PER_PAGE)
    return page(
        request,
        "runs.html",
        runs=[(run, run.summary()) for run in found],
        older=older,
        states=models.RUN_STATES,
        in_state={s: n for s, n in client.counts(skill=skill).items() if s in COUNTED_STATES},
        skills=[one["name"] for one in client.skills()],
        asked={"state": state, "skill": skill, "before": before},
    )


@router.get("/console/runs/{run_id}")
def run(request: Request, client: CallersClient, run_id: str) -> HTMLResponse:
    details = client.get(run_id).details
    shown = details.page()
    shown |= {"log": shown["log"][-MAX_LOG_LINES:], "log_length": len(shown["log"])}
    return page(request, "run.html", run=details, cases=details.cases(), **shown)


@router.get("/console/runs/{run_id}/step")
def step(request: Request, client: CallersClient, run_id: str, id: str) -> HTMLResponse:
    """Loaded when a step is opened, since a transcript is too long to send every second."""
    details = client.get(run_id).details
    given, result = details.step(id)
    return fragment(request, "step.html", run=details, input=given, output=result)


@router.get("/console/approvals")
def approvals(request: Request, client: CallersClient, before: str = "") -> HTMLResponse:
    found, older = _page_of_runs(client, "waiting", "", before, CASES_PER_PAGE)
    cases = [case for run in found for case in run.cases()]
    return page(request, "approvals.html", cases=cases, older=older, before=before)


@router.get("/console/dead-letters")
def dead_letters(
    request: Request,
    client: CallersClient,
    reason: str = "",
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> HTMLResponse:
    found = client.admin.dead_letters(reason or None)
    letters = list(islice(found, offset, offset + CASES_PER_PAGE + 1))
    return page(
        request,
        "dead_letters.html",
        cases=letters[:CASES_PER_PAGE],
        older=offset + CASES_PER_PAGE if letters[CASES_PER_PAGE:] else None,
        reasons=list(EXPLANATIONS),
        asked={"reason": reason, "offset": offset},
    )


@router.get("/console/skills")
def skills(request: Request, client: CallersClient) -> HTMLResponse:
    checkup, workers = request.app.state.checkup, client.workers()
    checkup.start()
    return page(
        request,
        "skills.html",
        skills=client.skills(),
        broken=client.admin.catalog.broken,
        is_checking=checkup.is_under_way,
        health=checkup.found,
        stats={row["name"]: row for row in skill_stats(client)},
        holders=Counter(name for worker in workers for name in worker["skills"]),
    )


@router.post("/console/skills/check")
def check_skills(request: Request) -> RedirectResponse:
    request.app.state.checkup.start(max_age=0)
    return RedirectResponse("/console/skills", 303)


@router.get("/console/workers")
def workers(request: Request, client: CallersClient) -> HTMLResponse:
    load, infos = client.admin.load()
    queues = known_queues(load, infos)
    takers = {queue: sum(worker.serves(queue) for worker in infos) for queue in queues}
    return page(request, "workers.html", workers=infos, load=load, queues=queues, takers=takers)


def _page_of_runs(
    client: Client, state: str | None, skill: str, before: str, size: int
) -> tuple[list[RunDetails], str | None]:
    """The runs, and the `before` of the next page if there is one."""
    found = client.admin.runs({"state": state, "skill": skill}, size + 1, before)
    return found[:size], found[size - 1].id if found[size:] else None
