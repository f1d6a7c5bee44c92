"""`runs`, `logs` and `workers`."""

import textwrap
from typing import Annotated

import typer

from skillrail.cli import options
from skillrail.cli.connect import connected
from skillrail.cli.format import View, state_of
from skillrail.cli.output import print_json, report, say, table
from skillrail.client.text import local_time, wait_in_words

MAX_REQUEST_COLUMNS = 50
_NOT_SHOWN = ("time", "event", "run", "step", "message", "traceback", "error", "task", "level")


def runs(
    state: Annotated[str | None, typer.Option(help="Only runs in this state.")] = None,
    skill: Annotated[str | None, typer.Option(help="Only runs that use this skill.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 20,
    as_json: options.AsJson = False,
) -> None:
    """List runs, newest first."""
    with connected(as_json) as client:
        found = client.runs(state=state, skill=skill, limit=limit)
    header = "RUN STATE SUBMITTED SKILLS REQUEST"
    if any(run["state"] == "sleeping" for run in found):
        rows = table(f"{header} WAITS", lambda run: [*_row(run), _first_wait(run)])
    else:
        rows = table(header, _row)
    report(found, as_json, rows, "No runs.")


def logs(run_id: options.RunId, as_json: options.AsJson = False) -> None:
    """Show a run's log: a line for each attempt, and what its skills wrote."""
    with connected(as_json) as client:
        lines = client.logs(run_id)
    print_json(lines) if as_json else say("\n".join(map(_in_words, lines)))


def workers(as_json: options.AsJson = False) -> None:
    """List the live workers."""
    with connected(as_json) as client:
        found = client.workers()
    rows = table("WORKER BUSY SKILLS QUEUES", _worker_row)
    report(found, as_json, rows, "No worker is running. Start one with `skillrail worker`.")


def _row(run: View) -> list[object]:
    state = state_of(run) + (" (blocked)" if run["blocked_reason"] else "")
    request = (run["request"] or "")[:MAX_REQUEST_COLUMNS]
    return [run["id"], state, local_time(run["created_at"]), ", ".join(run["skills"]), request]


def _worker_row(worker: View) -> list[object]:
    busy = f"{worker['running']}/{worker['concurrency']}"
    return [worker["id"], busy, len(worker["skills"]), ",".join(worker["queues"])]


def _first_wait(run: View) -> str:
    return next((f"{wait['step']} {wait_in_words(wait)}" for wait in run["waiting_for"]), "")


def _in_words(line: View) -> str:
    head = (local_time(line["time"]), line.get("step"), line.get("message") or line["event"])
    fields = (f"{name}={value}" for name, value in line.items() if name not in _NOT_SHOWN)
    text = "  ".join(filter(None, (*head, *fields)))
    if error := line.get("error"):
        is_ours = line["event"] in ("attempt", "reconcile")
        told = f"{error['code']}: {error['message']}" if is_ours else str(error)
        text += f"\n    {told}"
    if traceback := line.get("traceback"):
        text += f"\n{textwrap.indent(str(traceback).rstrip(), '    ')}"
    return text
