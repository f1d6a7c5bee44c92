"""`runs`, `logs` and `workers`."""

import textwrap
from collections.abc import Callable
from typing import Annotated

import typer

from skillrail.cli import options
from skillrail.cli.connect import connected, filters_from
from skillrail.cli.format import View, labels_of, state_of
from skillrail.cli.output import note, print_json, report, say, table
from skillrail.client.text import local_time, wait_in_words

MAX_REQUEST_COLUMNS = 50
_NOT_SHOWN = ("time", "event", "run", "step", "message", "traceback", "error", "task", "level")


def runs(
    state: options.State = None,
    skill: options.OfSkill = None,
    label: options.HasLabels = None,
    key: options.HasKey = None,
    search: options.Search = None,
    since: options.Since = None,
    until: options.Until = None,
    priority: options.HasPriority = None,
    limit: Annotated[int, typer.Option(min=1)] = 20,
    before: Annotated[
        str | None, typer.Option(metavar="RUN", help="The page after that run.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List runs, newest first."""
    with connected(as_json) as client:
        filters = filters_from(state, skill, label, key, search, since, until, priority)
        found = client.runs(limit=limit, before=before, **filters)
    more: dict[str, Callable[[View], str]] = {}
    if any(run["labels"] for run in found):
        more["LABELS"] = labels_of
    if any(run["state"] == "sleeping" for run in found):
        more["WAITS"] = _first_wait
    header = " ".join(["RUN STATE SUBMITTED SKILLS REQUEST", *more])
    rows = table(header, lambda run: [*_row(run), *(cell(run) for cell in more.values())])
    report(found, as_json, rows, "No runs.")


def logs(
    run_id: options.RunId,
    limit: Annotated[int | None, typer.Option(min=1, help="At most this many lines.")] = None,
    offset: Annotated[int, typer.Option(help="From this line; -20 gives the last 20.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Show a run's log: a line for each attempt, and what its skills wrote."""
    with connected(as_json) as client:
        lines = client.logs(run_id, limit=limit, offset=offset)
    print_json(lines) if as_json else say("\n".join(map(_in_words, lines)))


def workers(as_json: options.AsJson = False) -> None:
    """List the live workers."""
    with connected(as_json) as client:
        found, paused = client.workers(), [pause["skill"] for pause in client.paused()]
    rows = table("WORKER BUSY SKILLS QUEUES", _worker_row)
    report(found, as_json, rows, "No worker is running. Start one with `skillrail worker`.")
    if paused:
        note(f"Paused: {', '.join(paused)}. `skillrail pause` has the details.")


def _row(run: View) -> list[object]:
    state = state_of(run) + (" (blocked)" if run["blocked_reason"] else "")
    request = (run["request"] or run["title"] or "")[:MAX_REQUEST_COLUMNS]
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
