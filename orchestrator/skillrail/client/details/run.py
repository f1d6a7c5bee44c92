"""One reading of a run, as its page needs it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.dead_letters import outline_of
from skillrail.client.details import timeline
from skillrail.client.details.decisions import STOPPED, Case, cases_of
from skillrail.client.details.editor import Editor
from skillrail.client.events import Changes
from skillrail.client.text import pretty
from skillrail.client.views import log_view, run_view, summary_view
from skillrail.engine.plan import Plan
from skillrail.engine.state import StepState
from skillrail.runs.control import pick_step, steps_in, wrong_state
from skillrail.runs.idempotency import with_current_idempotency
from skillrail.sdk.errors import DataError, Refusal
from skillrail.sdk.files import File, files_in
from skillrail.sdk.values import Json, digest
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord


@dataclass(frozen=True)
class AwaitedSignal:
    name: str
    #: The data to fill in.
    outline: str
    #: The same while the same steps wait, so that a form that is sent twice counts once.
    key: str


class RunDetails:
    def __init__(self, backend: Backend, run: RunRecord) -> None:
        self._backend = backend
        self._run = run
        self.id = run.id
        self.is_at_rest, self.has_ended = run.state.is_at_rest, run.state.has_ended
        #: False for a token that may only signal it.
        self.is_visible = backend.sees(run)
        self.title = timeline.title_of(run)
        self.file_name = timeline.file_name_of(run)

    @property
    def plan(self) -> Plan | None:
        return self._run.shown(lambda: self._run.plan)

    @property
    def will_ask(self) -> bool:
        """Whether it will wait before its first effect, because of unused words."""
        return bool(self._run.is_unconfirmed and self.plan and self.plan.confirm)

    @property
    def may_have_applied(self) -> bool:
        return self._run.may_have_applied

    @property
    def has_dead_letters(self) -> bool:
        return bool(steps_in(self._run, StepState.DEAD_LETTERED))

    def changes(self) -> Changes:
        return Changes(self._backend, self.id)

    def summary(self) -> models.RunSummary:
        return summary_view(self._run, self._backend.viewer("console"))

    def page(self) -> Json:
        run = self._run
        # These come first, since the view's warnings say what could not be read or was masked.
        result, plan = run.masked_output(run.shown(lambda: timeline.result_so_far(run))), self.plan
        view = run_view(run, self._backend.viewer("console"), with_results=False)
        log = log_view(run, self._backend.store.log(run.id), "console")
        rows = timeline.rows_of(run, view["steps"], log)
        return {"result": result, "plan": plan, "view": view, "log": log, "rows": rows}

    def cases(self) -> list[Case]:
        catalog = self._backend.catalog
        return cases_of(with_current_idempotency(self._run, lambda: catalog), catalog)

    def signals(self) -> list[AwaitedSignal]:
        """Those that steps wait for now, each name once."""
        plan, sleepers, found = self.plan, self._run.sleepers, {}
        for step in sleepers:
            if plan and (name := step.signal_name) and name not in found:
                outline = outline_of(plan.step(step.id).signal_schema or {})
                listeners = [(s.id, s.revision) for s in sleepers if s.signal_name == name]
                key = digest(sorted(listeners))
                found[name] = AwaitedSignal(name, pretty(outline) if outline else "", key)
        return list(found.values())

    def step(self, step_id: str) -> tuple[Json | None, Json | None]:
        """Its input and its output."""
        run = self._run
        if step_id not in run.steps:
            raise Refusal(f"Run {run.id} has not reached that step.", code="NOT_FOUND")
        given = timeline.input_of(run, run.steps[step_id])
        return run.masked(given), run.masked_output(run.result_of(step_id))

    def to_approve(self, step_id: str | None) -> tuple[str, Editor]:
        step = pick_step(self._run, StepState.WAITING, step_id)
        return step.id, Editor.of(self._run, step)

    def to_retry(self, step_id: str) -> Case:
        step = self._run.steps.get(step_id)
        if step_id and not (step and step.state in STOPPED):
            raise wrong_state("The step has been settled meanwhile.", "Reload the page.")
        return Case(self._run, step, self._backend.catalog)

    def file(self, wanted: str) -> tuple[str, Path]:
        """Its name and its path. Of several files with one name, the output's comes first."""
        file = next((f for f in self._files() if wanted in (f.sha256, f.name)), None)
        if not (file and self._backend.may_use(file.sha256)):
            raise Refusal(
                f"Run {self.id} has no file {wanted!r:.200}.",
                code="NOT_FOUND",
                suggestion="Give the `name` or the `sha256` of a file in the run.",
            )
        try:
            return file.name, self._run.payloads.files.local_path(file)
        except DataError as error:
            raise Refusal(error.message, code="NOT_FOUND", suggestion=error.suggestion) from error

    def _files(self) -> Iterator[File]:
        run = self._run
        yield from files_in(if_readable(lambda: run.output))
        for step in run.steps.values():
            yield from files_in(if_readable(partial(run.result_of, step.id)))
            yield from files_in(if_readable(partial(run.edits_of, step)))
        yield from files_in(if_readable(lambda: [run.inputs, run.run_request.inputs]))
