"""What a person must decide about a run, with all that its form shows."""

from dataclasses import dataclass
from functools import cached_property

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.workflow.contract import BUILT_IN
from skillrail.client import models
from skillrail.client.dead_letters import (
    EXPLANATIONS,
    can_be_resolved,
    error_of,
    holds_up_undo,
    name_if_needed,
    outline_of,
)
from skillrail.client.details.editor import Editor
from skillrail.client.details.timeline import file_name_of, title_of
from skillrail.client.hints import shown
from skillrail.client.text import pretty
from skillrail.client.views import confirmation_view, error_view, timestamp, undo_view
from skillrail.engine.ids import groups_around, item_around
from skillrail.engine.state import PLANNING, RunState, StepState
from skillrail.runs.control import steps_in
from skillrail.sdk.errors import Unavailable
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
    catalog: Catalog

    @property
    def run_title(self) -> str:
        return title_of(self.run)

    @property
    def file_name(self) -> str:
        return file_name_of(self.run)

    @property
    def title(self) -> str:
        plan = if_readable(lambda: self.run.plan)
        if not (self.step and plan) or self.step.id == PLANNING:
            return self.run_title
        if self.step.undoes:
            return f"Undo of {self.step.undoes}"
        if item_around(self.step.id):
            return self.step.id
        title = plan.step(self.step.parent or self.step.id).title
        item = f", item {self.step.index + 1}" if self.step.index is not None else ""
        return f"{title}{item}" if title else self.step.id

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

    @cached_property
    def editor(self) -> Editor:
        return Editor.of(self.run, self.step)

    @cached_property
    def damage(self) -> models.Error | None:
        """Why its forms cannot be made."""
        try:
            _ = self.editor, self.confirmation, self.outline
        except Unavailable as error:
            return shown(error, "console")
        return None

    @property
    def confirmation(self) -> models.Confirmation | None:
        return confirmation_view(self.run)

    @property
    def error(self) -> models.Error | None:
        if self.step and self.step.state is StepState.DEAD_LETTERED:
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
    def effects(self) -> dict[str, str]:
        """What a forced retry may repeat: each skill, with its description."""
        skills = self.catalog.skills
        names = (step.fallback_for or step.skill for step in self._steps)
        return {n: skills[n].manifest.description if n in skills else "" for n in names}

    @property
    def outline(self) -> str | None:
        """The output to fill in, for a step that may have taken effect."""
        if not (self.step and can_be_resolved(self.step)):
            return None
        return pretty(outline_of(self.run.ready(self.step.id).contract.output_schema))

    @property
    def _steps(self) -> list[StepRecord]:
        return [self.step] if self.step else steps_in(self.run, *STOPPED)


def _is_edited_alone(step: StepRecord) -> bool:
    """A `for_each` step's items are retried together, and a wait has no input of its own."""
    return not (groups_around(step.id) or step.total or step.undoes or step.version == BUILT_IN)


def cases_of(run: RunRecord, catalog: Catalog) -> list[Case]:
    if run.state in (RunState.FAILED, RunState.CANCELLED):
        stopped = [step for step in steps_in(run, *STOPPED) if step.id != run.replanned]
        is_one = len(stopped) == 1 and _is_edited_alone(stopped[0])
        return [Case(run, stopped[0] if is_one else None, catalog)]
    steps = steps_in(run, StepState.WAITING, StepState.DEAD_LETTERED)
    return [Case(run, step, catalog) for step in steps[:MAX_CASES]]
