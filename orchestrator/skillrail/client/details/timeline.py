"""A run as the rows of its timeline."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from skillrail.client import models
from skillrail.client.views import is_attempt
from skillrail.engine.ids import groups_around
from skillrail.sdk.values import Json
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

#: Of one step's items; those that have not succeeded come first.
MAX_ITEMS = 50

_AT_REST = ("pending", "skipped", "succeeded", "undone", "failed", "dead_lettered", "cancelled")


@dataclass
class Row:
    step: models.Step
    #: The log's line for each attempt that has ended.
    attempts: list[Json]
    record: StepRecord | None
    #: A `for_each` step's items, or the steps of an item's workflow.
    items: list["Row"] = field(default_factory=list)
    #: What it did or whether it waited, from when and until when; see `with_spans`.
    spans: list[tuple[str, float, float]] = field(default_factory=list)

    @property
    def is_item(self) -> bool:
        return self.step["id"].endswith("]")

    @property
    def progress(self) -> models.Progress | None:
        if self.step["state"] not in ("running", "sleeping") or (self.items and self.is_item):
            return None
        done = sum(item.step["state"] == "succeeded" for item in self.items)
        counted: models.Progress = {"done": done, "total": len(self.items), "label": "items"}
        return counted if self.items else self.step["progress"]

    @property
    def shown_items(self) -> list["Row"]:
        if len(self.items) <= MAX_ITEMS:
            return self.items
        quiet = ("pending", "succeeded")
        return sorted(self.items, key=lambda item: item.step["state"] in quiet)[:MAX_ITEMS]


def rows_of(run: RunRecord, steps: list[models.Step], log: list[Json]) -> list[Row]:
    attempts = defaultdict(list)
    for line in log:
        if is_attempt(line):
            attempts[line["step"]].append(line)
    rows: list[Row] = []
    by_id: dict[str, Row] = {}
    for step in steps:
        row = by_id[step["id"]] = Row(step, attempts[step["id"]], run.steps.get(step["id"]))
        groups = [] if step["undoes"] else groups_around(step["id"])
        (by_id[groups[-1]].items if groups and groups[-1] in by_id else rows).append(row)
    return rows


def with_spans(rows: list[Row], run: RunRecord, graph: list[models.PlanNode]) -> None:
    """Places each row's attempts and waits on the run's time, from 0 to 1."""
    end = run.finished_at or time.time() * 1000
    needs, ends = {node["id"]: node["needs"] for node in graph}, dict[str, float]()

    def place(row: Row, since: float | None) -> None:
        spans = []
        for line in row.attempts:
            ended = datetime.fromisoformat(line["time"]).timestamp() * 1000
            spans.append((line["outcome"], ended - line["duration_ms"], ended))
        state, record = row.step["state"], row.record
        if state == "running" and record and record.token and record.started_at:
            spans.append((state, record.started_at, end))
        elif state not in _AT_REST:
            spans.append(("waited", spans[-1][2] if spans else since or end, end))
        for kind, start, stop in spans:
            row.spans += [("waited", share(since), share(start))] if since and since < start else []
            row.spans.append((kind, share(start), share(since := stop)))
        ends[row.step["id"]] = since or 0
        for item in row.shown_items:
            place(item, None)

    def share(at: float) -> float:
        return min(1, max(0, (at - run.created_at) / max(1, end - run.created_at)))

    for row in rows:
        before = [ends.get(id, 0) for id in needs.get(row.step["id"], [])]
        place(row, None if row.step["undoes"] else max([run.created_at, *before]))


def result_so_far(run: RunRecord) -> Json | None:
    """The run's output; or, until it has one, the last report that one of its steps wrote."""
    if run.output is not None or not (run.plan and run.state.is_at_rest):
        return run.output
    results = (run.result_of(node.id) for node in reversed(list(run.plan.root.steps())))
    return next((one for one in results if one and isinstance(one.get("markdown"), str)), None)


def input_of(run: RunRecord, step: StepRecord) -> Json | None:
    """Inputs are not stored, so a past step's is built again from the outputs before it."""
    if not run.plan:
        return None
    ready = run.ready(step.id) if step.undoes else run.as_it_was_ready(step.id)
    return run.input_of(step, ready) if ready and (ready.items is None or step.parent) else None
