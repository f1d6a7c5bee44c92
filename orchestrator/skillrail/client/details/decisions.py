"""What a person must decide about a run, with all that its form shows."""

from dataclasses import dataclass
from functools import cached_property

from skillrail.catalog.workflow.contract import BUILT_IN
from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.dead_letters import (
    EXPLANATIONS,
    can_be_resolved,
    error_of,
    holds_up_undo,
    name_if_needed,
)
from skillrail.client.details.fields import Field, form_for
from skillrail.client.details.heading import file_name_of, title_of
from skillrail.client.details.objects import merged
from skillrail.client.hints import shown
from skillrail.client.minutes import REVIEW
from skillrail.client.views import confirmation_view, error_view, timestamp, undo_view
from skillrail.engine.flow import Ready
from skillrail.engine.ids import groups_around, item_around
from skillrail.engine.state import PLANNING, RunState, StepState
from skillrail.runs import logs
from skillrail.runs.control import steps_in
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import Json, digest
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

MAX_CASES = 20
STOPPED = (StepState.FAILED, StepState.DEAD_LETTERED, StepState.CANCELLED)


@dataclass(frozen=True)
class Case:
    run: RunRecord
    #: None for a run that stopped at no single step.
    step: StepRecord | None
    backend: Backend

    @property
    def seal(self) -> str:
        """Sent back with a form, to show that it was made from the run as it still is."""
        run, revisions = self.run, {step.id: step.revision for step in self._steps}
        ending = run.state.has_ended and [run.state, run.finished_at]
        return digest(run.id, bool(self.step), revisions, ending)

    @property
    def states(self) -> list[str]:
        """Those that the run may be in when the decision reaches it."""
        state = self.run.state
        return [state] if state.has_ended else [one for one in RunState if not one.has_ended]

    @property
    def run_title(self) -> str:
        return title_of(self.run)

    @property
    def file_name(self) -> str:
        return file_name_of(self.run)

    @property
    def labels(self) -> dict[str, str]:
        return self.run.without_secrets(if_readable(lambda: self.run.run_request.labels) or {})

    @property
    def title(self) -> str:
        plan = if_readable(lambda: self.run.plan)
        if not (self.step and plan) or self.step.id == PLANNING:
            return self.run_title
        if self.step.undoes or item_around(self.step.id):
            return self.step.id
        title = plan.step(self.step.parent or self.step.id).title
        item = f" [{self.step.index}]" if self.step.index is not None else ""
        return f"{title}{item}" if title else self.step.id

    @property
    def summary(self) -> str:
        """The start of its input, which tells one case from another."""
        return "" if self.damage else logs.summary(self.form.shown, self.backend.store.redact)

    @property
    def only_step(self) -> str | None:
        """What a retry must name, to reach this case and no other."""
        if not self.step or self.run.state is RunState.CANCELLED:
            return None
        return name_if_needed(self.run, self.step)

    @cached_property
    def to_undo(self) -> list[models.Undo]:
        return if_readable(lambda: undo_view(self.run)) or []

    @property
    def holds_up_undo(self) -> bool:
        return bool(self.step and holds_up_undo(self.step))

    @property
    def deadline(self) -> str | None:
        return timestamp(self.step.due_at) if self.step and self.step.due_at else None

    @property
    def is_fan_out(self) -> bool:
        ready = self._ready
        return bool(self.step and ready and ready.items is not None and not self.step.parent)

    @property
    def is_minutes_review(self) -> bool:
        """Whether it has the minutes page. The items of a `for_each` step have none."""
        step = self.step
        return bool(step and step.skill == REVIEW and not (self.is_fan_out or "[" in step.id))

    @property
    def later_effects(self) -> list[str]:
        """The titles of the steps with an effect that may follow, with nobody asked again."""
        run = self.run
        later = run.plan.upcoming(run.outputs) if run.plan and not run.is_unconfirmed else []
        nodes = (step.node for step in later if step.is_effect and step.node.approval is not True)
        return [node.title or node.id for node in nodes]

    @cached_property
    def form(self) -> Field:
        """For the step's input; with no step, for the run's own."""
        run, schema = self.run, {}
        if self.step and (ready := self._ready):
            given, schema = run.input_of(self.step), ready.contract.input_schema
            if self.is_fan_out:
                rows = {"type": "array", "items": {"type": "object", **schema}}
                schema = merged([schema]) | {"properties": {"items": rows}, "required": []}
        else:
            given, nodes = run.inputs, run.plan.root.nodes if run.plan else []
            schema = merged([(node.workflow or node.choices[0]).input_schema for node in nodes])
        return form_for("in", schema, given, run.masked(given))

    @cached_property
    def output_form(self) -> Field | None:
        """For a step that may have taken effect."""
        if not (self.step and can_be_resolved(self.step)):
            return None
        return form_for("out", self.run.ready(self.step.id).contract.output_schema)

    @cached_property
    def checkpoints(self) -> dict[str, bool]:
        """Whether each part that the step began was finished."""
        if not (self.step and self.step.is_in_doubt):
            return {}
        return self.backend.store.checkpoints(self.run.id, self.step.id)

    @cached_property
    def damage(self) -> models.Error | None:
        """Why its forms cannot be made."""
        try:
            _ = self.form, self.confirmation, self.output_form
        except Unavailable as error:
            return shown(error, "console")
        return None

    @property
    def confirmation(self) -> models.Confirmation | None:
        return confirmation_view(self.run)

    @property
    def error(self) -> models.Error | None:
        if self.step and self.step.error and self.run.state is not RunState.CANCELLED:
            return error_of(self.run, self.step, "console")
        return error_view(self.run, self.run.error, "console")

    @property
    def submitted(self) -> str:
        return timestamp(self.run.created_at)

    @property
    def explanation(self) -> str:
        return EXPLANATIONS.get(str(self.step and self.step.reason), "")

    @property
    def needs_force(self) -> bool:
        return any(step.needs_force for step in self._steps)

    @property
    def effects(self) -> Json:
        """What a forced retry may repeat: each skill, with its description."""
        skills = self.backend.catalog.skills
        names = (step.fallback_for or step.skill for step in self._steps)
        return {n: skills[n].manifest.description if n in skills else "" for n in names}

    @property
    def _steps(self) -> list[StepRecord]:
        return [self.step] if self.step else steps_in(self.run, *STOPPED)

    @cached_property
    def _ready(self) -> Ready | None:
        run, step = self.run, self.step
        if not (run.plan and step) or step.id == PLANNING:
            return None
        if step.undoes:
            return run.ready(step.id)
        return run.position_in(item_around(step.id)).find(step.id)


def _is_edited_alone(step: StepRecord) -> bool:
    """A wait has no input of its own."""
    return not (step.total or step.undoes or step.version == BUILT_IN)


def cases_of(run: RunRecord, backend: Backend) -> list[Case]:
    """A failed run has one for itself, and one for each item that failed."""
    if run.state not in (RunState.FAILED, RunState.CANCELLED):
        steps = steps_in(run, StepState.WAITING, StepState.DEAD_LETTERED)
        return [Case(run, step, backend) for step in steps[:MAX_CASES]]
    stopped = [step for step in steps_in(run, *STOPPED) if step.id != run.replanned]
    items = [step for step in stopped if groups_around(step.id)]
    if len(stopped) == 1 and not items and _is_edited_alone(stopped[0]):
        return [Case(run, stopped[0], backend)]
    failed = [s for s in items if s.state is StepState.FAILED and _is_edited_alone(s)]
    failed = failed if run.state is RunState.FAILED else []
    return [Case(run, step, backend) for step in [*failed[:MAX_CASES], None]]
