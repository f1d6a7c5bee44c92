"""Runs and plans as the JSON that users see."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf
from typing import Any, cast

from skillrail.catalog.workflow.contract import Node
from skillrail.client import models
from skillrail.client.hints import Surface, in_words, shown
from skillrail.engine.plan import Plan
from skillrail.engine.state import PLANNING, RunState, StepState
from skillrail.sdk.values import Json
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord
from skillrail.store.versions import Held
from skillrail.store.workers import WorkerInfo, blocked_reason, held_reason

MAX_WAITS = 20
#: The end of the year 9999. A deadline of `datetime.max` is rounded up past it.
LAST_MILLISECOND = 253_402_300_799_000

_SUSPENDED = (StepState.SLEEPING, StepState.WAITING, StepState.RETRYING)
_MASKED_OUTPUT = (
    "An output repeats a secret input, which shows here as ***. Later steps get it whole, "
    "and so does a program that asks for the output alone."
)


@dataclass(frozen=True)
class Viewer:
    surface: Surface
    #: Called only when a step is queued, since it costs a trip to Redis.
    workers: Callable[[], list[WorkerInfo]]
    #: Likewise, with a version and a project.
    held: Callable[[str, str], Held]


def summary_view(run: RunRecord, viewer: Viewer) -> models.RunSummary:
    """The run without its steps and output."""
    request = run.shown(lambda: run.run_request)
    return {
        "id": run.id,
        "state": run.state.value,
        "request": run.without_secrets(request.request if request else None),
        "title": run.without_secrets(run.title),
        "skills": run.skills,
        "priority": request.priority if request else "normal",
        "labels": run.without_secrets(request.labels) if request else {},
        "key": request.key if request else None,
        "created_at": timestamp(run.created_at),
        "finished_at": timestamp(run.finished_at) if run.finished_at else None,
        "blocked_reason": why_blocked(run, viewer) or _why_held(run, run.steps.values(), viewer),
        "waiting_for": _waits(run),
        "undoing": run.is_undoing,
        "error": error_view(run, run.error, viewer.surface),
    }


def run_view(run: RunRecord, viewer: Viewer, *, with_results: bool = True) -> models.Run:
    """A part that cannot be read is null, and a warning says why."""
    plan = run.shown(lambda: run.plan)
    in_order = _steps_in_order(run, plan)
    steps = [_step_view(run, step, node, viewer, with_results) for step, node in in_order]
    planning = run.steps.get(PLANNING) if run.state is RunState.PLANNING else None
    view: models.Run = {
        **summary_view(run, viewer),
        "inputs": run.masked(run.shown(lambda: run.inputs) or {}),
        "unused": plan.unused if plan else [],
        "send_at": _send_at(plan),
        "confirmation": run.shown(lambda: confirmation_view(run)),
        "progress": _decoded(planning and planning.progress),
        "output": run.masked_output(run.shown(lambda: run.output)) if with_results else None,
        "warnings": [],
        "steps": steps,
        "to_undo": run.shown(lambda: undo_view(run)) or [],
        "notify": run.shown(lambda: run.run_request.notify) or [],
        "history": run.shown(lambda: _history(run)) or [],
    }
    damage = (in_words(error, viewer.surface, run.id) for error in run.damage)
    of_steps = (step["meta"].get("warning") for step in steps)
    masking = _MASKED_OUTPUT if run.has_masked_output else None
    warnings = filter(None, [*(plan.warnings if plan else []), *of_steps, *damage, masking])
    view["warnings"] = list(dict.fromkeys(warnings))
    return view


def _history(run: RunRecord) -> list[models.HistoryEntry]:
    """Older runs do not say who submitted them."""
    actor, at = run.run_request.actor, timestamp(run.created_at)
    submitted: list[Json] = [{"at": at, "actor": actor, "action": "submit", "step": None}]
    return cast(list[models.HistoryEntry], (submitted if actor else []) + run.history)


def undo_view(run: RunRecord) -> list[models.Undo]:
    if not any(step.has_undo for step in run.steps.values()):
        return []
    from skillrail.runs.undo import preview

    undos = preview(run)
    inputs = run.masked([undo.input for undo in undos])
    return [
        {"step": undo.step, "skill": undo.skill, "input": given, "sure": undo.is_sure}
        for undo, given in zip(undos, inputs, strict=True)
    ]


def _waits(run: RunRecord) -> list[models.Wait]:
    waits = filter(None, map(_wait_view, run.steps.values()))
    return sorted(waits, key=lambda w: (not w["until"], w["until"], w["step"]))[:MAX_WAITS]


def _wait_view(step: StepRecord) -> models.Wait | None:
    if not (step.waits_for and step.state in _SUSPENDED):
        return None
    until = timestamp(step.due_at) if step.due_at else None
    wait: models.Wait = {
        "step": step.id,
        "reason": step.waits_for,
        "signal": step.signal_name,
        "until": until,
    }
    if step.held_by:
        wait["held_by"] = step.held_by
    return wait


def error_view(run: RunRecord, stored: Json | None, surface: Surface) -> models.Error | None:
    return run.without_secrets(shown(stored, surface, run.id)) if stored else None


def is_attempt(line: Json) -> bool:
    """Whether a line of the log says how an attempt ended, or what `reconcile` made of one."""
    return line.get("event") in ("attempt", "reconcile")


def log_view(run: RunRecord, lines: list[Json], surface: Surface) -> list[Json]:
    for line in lines:
        if is_attempt(line) and isinstance(line.get("error"), dict):
            line["error"] = shown(line["error"], surface, run.id)
    return run.without_secrets(lines)


def confirmation_view(run: RunRecord) -> models.Confirmation | None:
    """While a run waits to be confirmed: its unused words, and the effects still to come."""
    waiting = next((s.id for s in run.steps.values() if s.state is StepState.WAITING), None)
    if not (waiting and run.plan and run.needs_confirmation(waiting)):
        return None
    later: list[models.LaterEffect] = [
        {"id": step.node.id, "skill": step.node.choices[0].name, "input": run.masked(known)}
        for step in run.plan.upcoming(run.outputs)
        if step.is_effect and step.node.id != waiting
        for known in step.known_inputs()
    ]
    view: models.Confirmation = {"step": waiting, "unused": run.plan.unused, "later_effects": later}
    if send_at := _send_at(run.plan):
        view["send_at"] = send_at
    return view


def plan_view(plan: Plan) -> models.Plan:
    from skillrail.client.graph import graph_view, mermaid

    return {
        "skills": plan.skills,
        "steps": [{"id": step.id, "skill": step.choices[0].name} for step in plan.root.steps()],
        "conditions": {step.id: said for step in plan.root.steps() if (said := _condition(step))},
        "graph": (graph := graph_view(plan.root)),
        "mermaid": mermaid(graph),
        "send_at": _send_at(plan),
        "inputs": plan.inputs,
        "reason": plan.reason,
        "layer": plan.layer,
        "candidates": [candidate.model_dump() for candidate in plan.candidates],
        "sources": plan.sources,
        "warnings": plan.warnings,
        "unused": plan.unused,
        "confirm": plan.confirm,
    }


def _send_at(plan: Plan | None) -> models.SendTime | None:
    if not (plan and plan.send_at):
        return None
    return {"words": plan.send_at.words, "time": plan.send_at.time.isoformat()}


def _condition(step: Node) -> str:
    tests = {"when": step.when, "unless": step.unless}
    return ", ".join(f"{word} {test}" for word, test in tests.items() if test is not None)


def why_blocked(run: RunRecord, viewer: Viewer) -> str | None:
    queued = next((s for s in run.steps.values() if s.state is StepState.QUEUED), None)
    return _why_blocked(run, queued, viewer) if queued else None


def _why_blocked(run: RunRecord, step: StepRecord, viewer: Viewer) -> str | None:
    reason = blocked_reason(step, viewer.workers(), run.project, viewer.held)
    return in_words(reason, viewer.surface, run.id) if reason else None


def _why_held(run: RunRecord, steps: Iterable[StepRecord], viewer: Viewer) -> str | None:
    held = next((step for step in steps if step.held_by), None)
    return in_words(held_reason(held), viewer.surface, run.id) if held else None


def timestamp(milliseconds: float) -> str:
    seconds = min(milliseconds, LAST_MILLISECOND) / 1000
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def _steps_in_order(run: RunRecord, plan: Plan | None) -> list[tuple[StepRecord, Node | None]]:
    if not plan:  # there are steps only if it cannot be read
        begun = sorted(run.steps.values(), key=lambda step: step.started_at or inf)
        return [(step, None) for step in begun if step.id != PLANNING]
    ordered = [
        (_as_planned(step, node), None if step.parent else node) if node else (step, None)
        for step, node in run.listed_steps()
    ]
    replaced = run.steps.get(run.replanned or "")
    if replaced and all(step.id != replaced.id for step, _ in ordered):
        began = replaced.started_at or 0
        earlier = [n for n, (s, _) in enumerate(ordered, 1) if 0 < (s.started_at or 0) <= began]
        ordered.insert(max(earlier, default=0), (replaced, None))
    return ordered


def _as_planned(step: StepRecord, node: Node) -> StepRecord:
    """A step that has not started names the skill that the plan has for it."""
    if step.state is not StepState.PENDING:
        return step
    first = node.choices[0]
    return step.model_copy(update={"skill": first.name, "version": first.version})


def _step_view(
    run: RunRecord, step: StepRecord, node: Node | None, viewer: Viewer, with_results: bool
) -> models.Step:
    state = StepState.SKIPPED if run.is_skipped(step.id) else step.state
    is_queued = state is StepState.QUEUED
    unmeasured: models.Meta = {"version": step.version, "duration_ms": None, "degraded": False}
    result = run.shown(lambda: run.result_of(step.id)) if with_results else None
    view: models.Step = {
        "id": step.id,
        "skill": step.fallback_for or step.skill,
        "title": node.title if node else None,
        "state": state.value,
        "attempts": step.attempts,
        "result": run.masked_output(result),
        "error": error_view(run, _decoded(step.error), viewer.surface),
        "meta": _decoded(step.meta) or unmeasured,
        "progress": _decoded(step.progress),
        "blocked_reason": _why_held(run, [step], viewer)
        or (_why_blocked(run, step, viewer) if is_queued else None),
        "needs": None if not node or node.needs is None else list(node.needs),
        "waiting_for": _wait_view(step),
        "undoes": step.undoes,
    }
    if state is StepState.WAITING and not step.is_group:
        view["input"] = run.masked(run.shown(lambda: run.input_of(step)))
    return view


def _decoded(written: object) -> Any:
    with suppress(ValueError):
        return json.loads(written) if isinstance(written, str) else None
    return None
