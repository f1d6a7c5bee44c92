"""The pages that show how the whole stands: the overview, and the workers."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from cronsim import CronSim
from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from skillrail.client.client import Client
from skillrail.monitoring.metrics import known_queues
from skillrail.sdk.values import Json
from skillrail.settings import Schedule
from skillrail.web.auth import CallersClient
from skillrail.web.console.render import page

HOURS = 24
LISTED_RUNS = 5

router = APIRouter()


@dataclass(frozen=True)
class Hour:
    start: str
    runs: int
    failures: int


@router.get("/")
def overview(request: Request, client: CallersClient) -> Response:
    if request.query_params:  # filters are for the list
        return RedirectResponse(f"/console/runs?{request.url.query}")
    admin = client.admin
    stopped = (admin.runs({"state": s}, LISTED_RUNS, "") for s in ("dead_lettered", "waiting"))
    return page(
        request,
        "overview.html",
        needy=[run for runs in stopped for run in runs],
        latest=admin.runs({}, LISTED_RUNS, ""),
        hours=_last_day(client),
        schedules=[
            (n, one, _next_time(client, one)) for n, one in client.settings.schedules.items()
        ],
        **_work(client),
    )


@router.get("/console/workers")
def workers(request: Request, client: CallersClient) -> HTMLResponse:
    return page(request, "workers.html", **_work(client))


def _work(client: Client) -> Json:
    load, infos = client.admin.load()
    queues = known_queues(load, infos)
    takers = {queue: sum(worker.serves(queue) for worker in infos) for queue in queues}
    return {"workers": infos, "load": load, "queues": queues, "takers": takers}


def _last_day(client: Client) -> list[Hour]:
    """Runs count in the hour in which they were submitted."""
    end = datetime.now(UTC).replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
    bounds = [end - timedelta(hours=ago) for ago in range(HOURS, -1, -1)]
    made = client.admin.made_between(bounds)
    return [
        Hour(
            start.isoformat(),
            sum(counts[hour] for counts in made.values()),
            made["failed"][hour] + made["dead_lettered"][hour],
        )
        for hour, (start, _) in enumerate(pairwise(bounds))
    ]


def _next_time(client: Client, schedule: Schedule) -> str | None:
    due = next(CronSim(schedule.cron, datetime.now(client.settings.zone_of(schedule))), None)
    return due.isoformat() if due else None
