"""Shows a run's progress on standard error: live on a terminal, line by line elsewhere."""

import time
from collections import Counter
from contextlib import nullcontext, suppress

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from skillrail import Client, Run
from skillrail.cli.format import View, remark, what_sleeps
from skillrail.cli.output import note, printable
from skillrail.sdk.errors import Unavailable

REFRESH_SECONDS = 0.2
REFRESH_SECONDS_ASLEEP = 1.0
#: A worker that is just starting is no reason to worry anyone.
BLOCKED_NOTICE_SECONDS = 8.0
#: Elsewhere than on a terminal, progress is told in steps of this share.
PLAIN_PROGRESS_STEP = 0.25

_MARKS = {
    "succeeded": ("✓", "green"),
    "failed": ("✗", "red"),
    "dead_lettered": ("✗", "red"),
    "cancelled": ("✗", "yellow"),
    "waiting": ("?", "yellow"),
    "undone": ("↶", "yellow"),
}


def follow(client: Client, run: Run) -> Run:
    """Returns the run once it has ended or needs a person."""
    note(f"Run {run.id}")
    console = Console(stderr=True)
    told: set[object] = set()
    blocked_since, is_asleep = time.monotonic(), False
    with Live(console=console, transient=False) if console.is_terminal else nullcontext() as live:
        while True:
            with suppress(TimeoutError):
                run.wait(REFRESH_SECONDS_ASLEEP if is_asleep else REFRESH_SECONDS)
            try:
                run = client.get(run.id)
                view = run.to_dict(with_results=False)
            except Unavailable as outage:
                if outage.code != "REDIS_UNAVAILABLE" or not client.settings.redis_url:
                    raise
                _once(told, outage.code, f"{outage.message} Waiting for it; Ctrl-C detaches.")
                continue
            if not view["blocked_reason"]:
                blocked_since = time.monotonic()
            elif time.monotonic() - blocked_since > BLOCKED_NOTICE_SECONDS:
                _once(told, view["blocked_reason"], view["blocked_reason"])
            for warning in view["warnings"]:
                _once(told, warning, f"Warning: {warning}")
            live.update(_table(_rows(view))) if live else _tell_changes(_rows(view), told)
            if is_asleep := view["state"] == "sleeping":
                for line in [*what_sleeps(view).splitlines(), "Ctrl-C detaches; the run goes on."]:
                    _once(told, line, line)
            if run.is_at_rest:
                return run


def _rows(run: View) -> list[View]:
    """The steps worth a line. A fan-out's items become its progress."""
    if run["state"] == "planning":
        planning = {"id": "planning", "state": "running", "attempts": 1, "meta": {}, "error": None}
        return [planning | {"progress": run["progress"], "waiting_for": None}]
    items = [step for step in run["steps"] if step["id"].endswith("]")]
    totals = Counter(item["id"].rpartition("[")[0] for item in items)
    done = Counter(item["id"].rpartition("[")[0] for item in items if item["state"] == "succeeded")
    rows = []
    undos = [step for step in run["steps"] if step["undoes"] and "[" in step["id"]]
    for step in run["steps"]:
        if (total := totals[step["id"]]) and step["state"] in ("running", "sleeping"):
            step = {
                **step,
                "progress": {"done": done[step["id"]], "total": total, "label": "items"},
            }
        if step["state"] != "skipped" and "[" not in step["id"]:
            rows.append(step)
    # Of the undo steps of items, which may be thousands, only the newest to have begun.
    return rows + [step for step in undos if step["state"] != "pending"][-1:]


def _table(steps: list[View]) -> Table:
    table = Table.grid(padding=(0, 1))
    for step in steps:
        mark: RenderableType = Text(*_MARKS.get(step["state"], ("·", "dim")))
        if step["state"] in ("running", "retrying"):
            mark = _SPINNER
        elif step["state"] == "sleeping":
            mark = Text("…", "cyan")
        said = Text(printable(remark(step)), "dim")
        cells: list[RenderableType] = [said]
        if (progress := step["progress"]) and progress["total"]:
            cells.insert(0, ProgressBar(progress["total"], progress["done"], width=30))
        table.add_row(mark, Text(step["id"], "dim" if step["state"] == "pending" else ""), *cells)
    return table


_SPINNER = Spinner("dots", style="cyan")


def _tell_changes(steps: list[View], told: set[object]) -> None:
    for step in steps:
        progress = step["progress"]
        if step["state"] == "running" and progress and progress["total"]:
            stage = progress["done"] / progress["total"] // PLAIN_PROGRESS_STEP
            _once(told, (step["id"], progress["label"], stage), f"· {step['id']}  {remark(step)}")
        elif step["state"] in (*_MARKS, "retrying"):
            mark = _MARKS.get(step["state"], "·")[0]
            key = (step["id"], step["state"], step["attempts"])
            _once(told, key, f"{mark} {step['id']}  {remark(step)}".rstrip())


def _once(told: set[object], key: object, text: str) -> None:
    if key not in told:
        told.add(key)
        note(text)
