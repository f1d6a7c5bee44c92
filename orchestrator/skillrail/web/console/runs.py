"""The pages of runs: the lists, and one run."""

from itertools import islice
from typing import Annotated, cast

from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse

from skillrail.client import hints, models
from skillrail.client.client import Client
from skillrail.client.dead_letters import EXPLANATIONS
from skillrail.client.details.run import RunDetails
from skillrail.client.filters import Filters, labels_in
from skillrail.sdk.errors import Refusal
from skillrail.web.auth import CallersClient
from skillrail.web.console.new_run import NewRun
from skillrail.web.console.render import fragment, page

RUNS_PER_PAGE = 25
CASES_PER_PAGE = 10
MAX_LOG_LINES = 1000
#: The states in which a run may still need something.
COUNTED_STATES = [state for state in models.RUN_STATES if state not in ("succeeded", "cancelled")]
FILTERS = ("state", "skill", "search", "since", "until", "priority", "key")

router = APIRouter(prefix="/console")


@router.get("/runs")
def runs(
    request: Request, client: CallersClient, label: str = "", before: str = ""
) -> HTMLResponse:
    asked = {name: request.query_params.get(name, "").strip() for name in FILTERS}
    filters = cast(Filters, {name: value for name, value in asked.items() if value})
    is_counted = filters.keys() <= {"state", "skill"} and not label.strip()
    try:
        filters["labels"] = labels_in([label] if label.strip() else [])
        (found, older), error = _page_of_runs(client, filters, before, RUNS_PER_PAGE), None
    except Refusal as refusal:  # told below the filters, so that they can be corrected
        found, older, error = [], None, hints.shown(refusal, "console")
    return page(
        request,
        "runs.html",
        runs=found,
        error=error,
        older=older,
        states=models.RUN_STATES,
        in_state=client.admin.counts(COUNTED_STATES, asked["skill"]) if is_counted else {},
        skills=[(name, name) for name in client.admin.skill_names()],
        asked=asked | {"label": label, "before": before},
    )


@router.get("/runs/{run_id}")
def run(request: Request, client: CallersClient, run_id: str) -> HTMLResponse:
    details = client.get(run_id).details
    shown = details.page()
    shown |= {"log": shown["log"][-MAX_LOG_LINES:], "log_length": len(shown["log"])}
    has_no_plan = details.has_ended and not shown["plan"]
    return page(
        request,
        "run.html",
        run=details,
        cases=details.cases(),
        has_workers=details.is_at_rest or bool(client.workers()),
        new_run=NewRun.like(client, details) if has_no_plan else None,
        **shown,
    )


@router.get("/runs/{run_id}/step")
def step(request: Request, client: CallersClient, run_id: str, id: str) -> HTMLResponse:
    """Loaded when a step is opened, since a transcript is too long to send every second."""
    details = client.get(run_id).details
    given, result = details.step(id)
    return fragment(request, "step.html", run=details, input=given, output=result)


@router.get("/approvals")
def approvals(request: Request, client: CallersClient, before: str = "") -> HTMLResponse:
    found, older = _page_of_runs(client, {"state": "waiting"}, before, CASES_PER_PAGE)
    cases = [case for run in found for case in run.cases()]
    return page(request, "approvals.html", cases=cases, older=older, before=before)


@router.get("/dead-letters")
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


def _page_of_runs(
    client: Client, filters: Filters, before: str, size: int
) -> tuple[list[RunDetails], str | None]:
    """The runs, and the `before` of the next page if there is one."""
    found = client.admin.runs(filters, size + 1, before)
    return found[:size], found[size - 1].id if found[size:] else None
