"""The dead-letter queue: steps that need a person, with all that it takes to settle them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.hints import Surface, command, shown
from skillrail.client.views import error_view, is_attempt, log_view, timestamp
from skillrail.engine.ids import groups_around
from skillrail.engine.state import PLANNING, StepState
from skillrail.runs.control import steps_in
from skillrail.runs.idempotency import with_current_idempotency
from skillrail.sdk.errors import Refusal, Unreadable
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json, to_json
from skillrail.settings import canonical_name
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

EXPLANATIONS = {
    "outcome_unknown": "The step may or may not have taken effect, and is not safe to repeat.",
    "retries_exhausted": "The step kept failing, and has used up its retries.",
    "undo_failed": "The step that takes another back has failed, so the undo has stopped.",
}
_BLANKS: dict[str, Any] = {"integer": 0, "number": 0, "boolean": True, "array": [], "object": {}}

#: A run, its step, and since when.
DeadLetter = tuple[RunRecord, StepRecord, float]


def find_dead_letters(
    backend: Backend, run_id: str | None = None, skill: str | None = None, reason: str | None = None
) -> Iterator[DeadLetter]:
    """Newest first. `skill` is the step's, or one that was chosen for the run."""
    if reason not in (None, *EXPLANATIONS):
        raise Refusal(f"{reason!r} is no reason.", suggestion=f"Use {' or '.join(EXPLANATIONS)}.")
    store = backend.started()

    @lru_cache(maxsize=16)
    def find(run_id: str) -> RunRecord | None:
        run = store.find(run_id)
        return run and with_current_idempotency(run, lambda: backend.catalog)

    for owner, step_id, since in store.index.dead_letters(run_id, backend.scope):
        if not ((run := find(owner)) and backend.sees(run)):
            continue
        if not (step := run.steps.get(step_id)):
            continue
        skills = (step.skill, step.fallback_for, *run.skills)
        is_wanted = reason in (None, step.reason) and (not skill or canonical_name(skill) in skills)
        if is_wanted and step.state is StepState.DEAD_LETTERED:
            yield run, step, since


def dead_letter_view(backend: Backend, letter: DeadLetter) -> models.DeadLetter:
    store, (run, step, since) = backend.store, letter
    history = [e for e in store.log(run.id) if is_attempt(e) and e["step"] == step.id]
    checkpoints = store.checkpoints(run.id, step.id)
    return {
        "run_id": run.id,
        "step": step.id,
        "skill": step.skill,
        "reason": step.reason,
        "explanation": EXPLANATIONS.get(str(step.reason), ""),
        "since": timestamp(since),
        "request": run.without_secrets(if_readable(lambda: run.run_request.request)),
        "input": run.masked(
            if_readable(
                lambda: run.run_request.inputs if step.id == PLANNING else run.input_of(step)
            )
        ),
        "attempts": step.attempts,
        "history": log_view(run, history, backend.surface),
        "error": error_of(run, step, backend.surface),
        "checkpoints": {name: "done" if done else "started" for name, done in checkpoints.items()},
        "needs_force": step.needs_force,
        "commands": _commands(run, step),
    }


def error_of(run: RunRecord, step: StepRecord, surface: Surface) -> models.Error:
    stored = if_readable(lambda: run.payloads.unpack(step.error or "null"))
    error = error_view(run, stored, surface)
    return error or shown(Unreadable(f"The record of step {step.id} is damaged."), surface)


def name_if_needed(run: RunRecord, step: StepRecord) -> str | None:
    """The step's id, where an action on the whole run would reach other steps too."""
    stopped = (StepState.FAILED, StepState.DEAD_LETTERED)
    return step.id if groups_around(step.id) or len(steps_in(run, *stopped)) > 1 else None


def can_be_resolved(step: StepRecord) -> bool:
    """It may have taken effect; or it is an undo, which a person can do by hand."""
    return bool(step.applied or step.is_in_doubt or step.undoes) and step.id != PLANNING


def holds_up_undo(step: StepRecord) -> bool:
    """Whether the run can end only once the step is settled, or with no undo."""
    return bool(step.undoes or (step.has_undo and step.is_in_doubt))


def _commands(run: RunRecord, step: StepRecord) -> dict[str, str]:
    named = name_if_needed(run, step)
    commands = {"retry": command(f"retry {run.id}", step=named, force=step.needs_force)}
    if can_be_resolved(step):
        outline = outline_of(if_readable(lambda: run.ready(step.id).contract.output_schema) or {})
        commands["resolve"] = command(f"resolve {run.id}", step=named, output=to_json(outline))
        if step.is_in_doubt:
            commands["not_applied"] = command(f"resolve {run.id}", step=named, applied=False)
    can_undo = not holds_up_undo(step)
    commands["discard"] = command(f"dlq discard {run.id}", undo=can_undo)
    return commands


def outline_of(schema: Json) -> Json:
    """The required fields, for a person to fill in."""
    fields = properties(schema)
    kinds = {name: str(fields.get(name, {}).get("type")) for name in schema.get("required", [])}
    return {name: _BLANKS.get(kind, "...") for name, kind in kinds.items()}
