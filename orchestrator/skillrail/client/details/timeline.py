"""A run as the rows of its timeline."""

from collections import defaultdict
from dataclasses import dataclass, field

from skillrail.client import models
from skillrail.client.views import is_attempt
from skillrail.engine.ids import groups_around
from skillrail.sdk.files import files_in
from skillrail.sdk.values import Json
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

#: Of one step's items; those that have not succeeded come first.
MAX_ITEMS = 50


@dataclass
class Row:
    step: models.Step
    #: The log's line for each attempt that has ended.
    attempts: list[Json]
    record: StepRecord | None
    #: A `for_each` step's items, or the steps of an item's workflow.
    items: list["Row"] = field(default_factory=list)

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


def title_of(run: RunRecord) -> str:
    if not (run_request := if_readable(lambda: run.run_request)):
        return " → ".join(run.skills) or f"Run {run.id}"
    if run_request.is_alert:
        return f"Alert to {run_request.inputs['channel']}"
    return run.without_secrets(run_request.request) or " → ".join(run.skills or run_request.skills)


def file_name_of(run: RunRecord) -> str:
    return next((file.name for file in files_in(if_readable(lambda: run.inputs))), "")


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
