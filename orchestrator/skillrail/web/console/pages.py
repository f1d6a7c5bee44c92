"""The pages that show how things stand."""

from collections import Counter
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client.client import Client
from skillrail.engine.state import RunState
from skillrail.monitoring.metrics import known_queues
from skillrail.monitoring.stats import skill_stats
from skillrail.runs.dead_letters import EXPLANATIONS
from skillrail.runs.views import run_view, summary_view
from skillrail.sdk.errors import Refusal
from skillrail.settings import canonical_name
from skillrail.store.records import RunRecord
from skillrail.web.api.skills import loaded_skills
from skillrail.web.auth import CallersClient
from skillrail.web.console.decisions import Case, cases_of
from skillrail.web.console.render import count_runs, fragment, page
from skillrail.web.console.timeline import input_of, result_so_far, rows_of

RUNS_PER_PAGE = 25
CASES_PER_PAGE = 10
MAX_LOG_LINES = 1000
#: The states in which a run may still need something.
COUNTED_STATES = [one for one in RunState if one not in (RunState.SUCCEEDED, RunState.CANCELLED)]

router = APIRouter()


@router.get("/")
def runs(
    request: Request,
    client: CallersClient,
    state: RunState | None = None,
    skill: str = "",
    before: str = "",
) -> HTMLResponse:
    found, older = _page_of_runs(client, state, skill, before, RUNS_PER_PAGE)
    workers = client._workers()
    return page(
        request,
        "runs.html",
        runs=[(run, summary_view(run, workers)) for run in found],
        older=older,
        states=list(RunState),
        in_state={one: count_runs(client._store, one, skill) for one in COUNTED_STATES},
        skills=[one.manifest.name for one in loaded_skills(client)],
        asked={"state": state, "skill": skill, "before": before},
    )


@router.get("/console/runs/{run_id}")
def run(request: Request, client: CallersClient, run_id: str) -> HTMLResponse:
    record = client._read(run_id)
    result, plan = record.shown(lambda: result_so_far(record)), record.shown(lambda: record.plan)
    result = record.masked_output(result)
    view, log = run_view(record, client._workers(), with_results=False), client._store.log(run_id)
    return page(
        request,
        "run.html",
        run=record,
        view=view,
        rows=rows_of(record, view["steps"], log),
        cases=cases_of(record, client._catalog),
        result=result,
        plan=plan,
        log=record.without_secrets(log[-MAX_LOG_LINES:]),
        log_length=len(log),
    )


@router.get("/console/runs/{run_id}/step")
def step(request: Request, client: CallersClient, run_id: str, id: str) -> HTMLResponse:
    """Loaded when a step is opened, since a transcript is too long to send every second."""
    record = client._read(run_id)
    if id not in record.steps:
        raise Refusal(f"Run {run_id} has not reached that step.", code="NOT_FOUND")
    given, result = record.masked(input_of(record, record.steps[id])), record.result_of(id)
    return fragment(
        request, "step.html", run=record, input=given, output=record.masked_output(result)
    )


@router.get("/console/approvals")
def approvals(request: Request, client: CallersClient, before: str = "") -> HTMLResponse:
    found, older = _page_of_runs(client, RunState.WAITING, "", before, CASES_PER_PAGE)
    cases = [case for run in found for case in cases_of(run, client._catalog)]
    return page(request, "approvals.html", cases=cases, older=older, before=before)


@router.get("/console/dead-letters")
def dead_letters(
    request: Request,
    client: CallersClient,
    reason: str = "",
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> HTMLResponse:
    found = client._dead_letters(reason=reason or None)
    letters = list(islice(found, offset, offset + CASES_PER_PAGE + 1))
    return page(
        request,
        "dead_letters.html",
        cases=[Case(one.run, one.step, client._catalog) for one in letters[:CASES_PER_PAGE]],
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
        skills=loaded_skills(client),
        broken=client._catalog.broken,
        is_checking=checkup.is_under_way,
        health=checkup.found,
        stats={row["name"]: row for row in skill_stats(client._store)},
        holders=Counter(name for worker in workers for name in worker["skills"]),
    )


@router.post("/console/skills/check")
def check_skills(request: Request) -> RedirectResponse:
    request.app.state.checkup.start(max_age=0)
    return RedirectResponse("/console/skills", 303)


@router.get("/console/workers")
def workers(request: Request, client: CallersClient) -> HTMLResponse:
    client._stack.ensure()
    infos, load = client._store.workers(), client._store.load()
    queues = known_queues(load, infos)
    takers = {queue: sum(worker.serves(queue) for worker in infos) for queue in queues}
    return page(request, "workers.html", workers=infos, load=load, queues=queues, takers=takers)


def _page_of_runs(
    client: Client, state: RunState | None, skill: str, before: str, size: int
) -> tuple[list[RunRecord], str | None]:
    """The runs, and the `before` of the next page if there is one."""
    client._stack.ensure()
    states = [state] if state else list(RunState)
    found = client._store.runs(states, canonical_name(skill), size + 1, before or None)
    return found[:size], found[size - 1].id if found[size:] else None
