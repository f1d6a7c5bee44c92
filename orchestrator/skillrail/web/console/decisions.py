"""What a person must decide about a run, with all that its form shows."""

from dataclasses import dataclass
from functools import cached_property

from skillrail.catalog.catalog import Catalog
from skillrail.engine.state import PLANNING, RunState, StepState
from skillrail.runs.control import steps_in
from skillrail.runs.dead_letters import EXPLANATIONS, _outline, error_of
from skillrail.runs.views import confirmation_view, timestamp
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import Json
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord, StepRecord
from skillrail.web.console.editor import Editor
from skillrail.web.console.format import pretty
from skillrail.web.console.timeline import title_of

MAX_CASES = 20
STOPPED = (StepState.FAILED, StepState.DEAD_LETTERED, StepState.CANCELLED)


@dataclass(frozen=True)
class Case:
    run: RunRecord
    #: None for a run that stopped at no single step.
    step: StepRecord | None
    catalog: Catalog

    @property
    def title(self) -> str:
        plan = if_readable(lambda: self.run.plan)
        if not (self.step and plan) or self.step.id == PLANNING:
            return title_of(self.run)
        title = plan.step(self.step.parent or self.step.id).title
        item = f", item {self.step.index + 1}" if self.step.index is not None else ""
        return f"{title}{item}" if title else self.step.id

    @cached_property
    def editor(self) -> Editor:
        return Editor.of(self.run, self.step)

    @cached_property
    def damage(self) -> Json | None:
        """Why its forms cannot be made."""
        try:
            _ = self.editor, self.confirmation, self.outline
        except Unavailable as error:
            return error.as_dict()
        return None

    @property
    def confirmation(self) -> Json | None:
        return confirmation_view(self.run)

    @property
    def error(self) -> Json | None:
        if self.step and self.step.state is StepState.DEAD_LETTERED:
            return error_of(self.run, self.step)
        return self.run.error

    @property
    def submitted(self) -> str | None:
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
        if not (self.step and self.step.applied) or self.step.id == PLANNING:
            return None
        return pretty(_outline(self.run.ready(self.step.id).contract.output_schema))

    @property
    def _steps(self) -> list[StepRecord]:
        return [self.step] if self.step else steps_in(self.run, *STOPPED)


def cases_of(run: RunRecord, catalog: Catalog) -> list[Case]:
    if run.state in (RunState.FAILED, RunState.CANCELLED):
        stopped = [step for step in steps_in(run, *STOPPED) if step.id != run.replanned]
        # A `for_each` step's items are retried together.
        is_one = len(stopped) == 1 and not stopped[0].parent and not stopped[0].total
        return [Case(run, stopped[0] if is_one else None, catalog)]
    steps = steps_in(run, StepState.WAITING, StepState.DEAD_LETTERED)
    return [Case(run, step, catalog) for step in steps[:MAX_CASES]]
