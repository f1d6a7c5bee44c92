"""One reading of a run, as its page needs it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from skillrail.catalog.typecheck.shapes import Shape
from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.details import timeline
from skillrail.client.details.decisions import Case, cases_of
from skillrail.client.details.diagram import laid_out
from skillrail.client.details.fields import Field, form_for
from skillrail.client.details.heading import current_inputs, file_name_of, title_of
from skillrail.client.events import Changes
from skillrail.client.graph import graph_view
from skillrail.client.minutes import CORRECT, RENDER, later_correction
from skillrail.client.views import log_view, run_view, summary_view
from skillrail.engine.plan import Plan
from skillrail.engine.state import StepState
from skillrail.runs.control import steps_in, wrong_state
from skillrail.runs.idempotency import with_current_idempotency
from skillrail.sdk.errors import DataError, Refusal, SkillrailError
from skillrail.sdk.files import File, files_in
from skillrail.sdk.lazy import lazy
from skillrail.sdk.values import Json, digest
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

HAS_CHANGED = "This run has changed since the page showed it, so nothing was done."


def has_changed(suggestion: str = "Reload the page, and look again.") -> Refusal:
    return wrong_state(HAS_CHANGED, suggestion)


@dataclass(frozen=True)
class AwaitedSignal:
    name: str
    form: Field
    #: The same while the same steps wait, so that a form that is sent twice counts once.
    key: str


@dataclass(frozen=True)
class Asked:
    """What a run was submitted with, for a form that starts another like it."""

    request: str
    #: With its secrets.
    whole_request: str
    skills: list[str]
    planned: list[str]
    inputs: Json
    shown: Json
    options: Json


class RunDetails:
    def __init__(self, backend: Backend, run: RunRecord) -> None:
        self._backend = backend
        self._run = run
        self.id = run.id
        self.is_at_rest, self.has_ended = run.state.is_at_rest, run.state.has_ended
        #: False for a token that may only signal it.
        self.is_visible = backend.sees(run)
        self.title = title_of(run)
        self.file_name = file_name_of(run)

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
    def plans_an_undo(self) -> bool:
        return bool(self.plan and any(step.undo for step in self.plan.root.all_steps()))

    @property
    def has_minutes(self) -> bool:
        """Laid out. Those that wait for review have a card."""
        own = (step for step in self._run.steps.values() if "[" not in step.id and not step.total)
        return any(s.skill == RENDER and s.state == "succeeded" for s in own)

    @property
    def has_later_minutes(self) -> bool:
        with suppress(SkillrailError):
            return self.has_minutes and bool(later_correction(self._backend, self._run))
        return False

    @property
    def can_run_again(self) -> bool:
        """A correction is made on the minutes page, which sees that no ticket is opened twice."""
        return self.is_at_rest and CORRECT not in self._run.skills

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
        timeline.with_spans(rows, run, graph := graph_view(plan.root) if plan else [])
        inputs = _corrected_inputs(run)
        if CORRECT in run.skills:  # the rest are the minutes and their whole transcript
            inputs = {k: inputs[k] for k in ("corrects", "channel", "to_open") if k in inputs}
        view["inputs"] = run.masked(inputs)
        states = {row.step["id"]: row.step["state"] for row in rows}
        parts = {"result": result, "plan": plan, "view": view, "log": log, "rows": rows}
        return parts | {"boxes": laid_out(graph, states), "states": states}

    def cases(self) -> list[Case]:
        catalog = self._backend.catalog
        return cases_of(with_current_idempotency(self._run, lambda: catalog), self._backend)

    def minutes_review(self) -> Case | None:
        """Other steps may wait beside it."""
        waiting = (
            Case(self._run, s, self._backend) for s in steps_in(self._run, StepState.WAITING)
        )
        return next((case for case in waiting if case.is_minutes_review), None)

    def signals(self) -> list[AwaitedSignal]:
        """Those that steps wait for now, each name once."""
        sleepers, found = self._run.sleepers, []
        for name in dict.fromkeys(step.signal_name for step in sleepers if step.signal_name):
            listeners = [(step.id, step.revision) for step in sleepers if step.signal_name == name]
            found.append(AwaitedSignal(name, self._signal_form(name), digest(sorted(listeners))))
        return found

    def signal(self, key: str) -> AwaitedSignal:
        """The one that a form was made for. Sent late, it would answer the next wait instead."""
        if not (found := next((one for one in self.signals() if one.key == key), None)):
            raise has_changed()
        return found

    def _signal_form(self, name: str) -> Field:
        steps = self.plan.root.all_steps() if self.plan else ()
        schema = next(
            (s.signal_schema for s in steps if s.wait_for == name and s.signal_schema), {}
        )
        if schema.get("type", "object") == "object" and schema:
            return form_for("data", schema)
        return Field("data", Shape.of(schema or {"type": "object"}), key="data")

    def step(self, step_id: str) -> tuple[Json | None, Json | None]:
        """Its input and its output."""
        run = self._run
        if step_id not in run.steps:
            raise Refusal(f"Run {run.id} has not reached that step.", code="NOT_FOUND")
        given = timeline.input_of(run, run.steps[step_id])
        return run.masked(given), run.masked_output(run.result_of(step_id))

    def case(self, step_id: str, seal: str) -> Case:
        """The one that a form was made for. Refuses if the run is no longer as that showed it."""
        case = Case(self._run, self._run.steps.get(step_id), self._backend)
        if case.seal != seal:
            raise has_changed()
        return case

    @lazy
    def asked(self) -> Asked:
        run, request = self._run, self._run.run_request
        inputs, plan = _corrected_inputs(run), self.plan
        options: Json = {"priority": request.priority, "labels": request.labels}
        options |= {"notify": list(request.notify)} if request.notify else {}
        # What the planner read from the request it reads afresh, unless a person corrected it.
        sources, first = plan.sources if plan else {}, if_readable(lambda: run.inputs) or {}
        inputs = {
            name: value
            for name, value in inputs.items()
            if sources.get(name, "given") == "given" or value != first.get(name)
        }
        failed_at = ((run.error or {}).get("hints", {}).get("skill") or {}).get("name")
        planned = run.skills or request.skills or ([failed_at] if failed_at else [])
        whole = request.request or ""
        shown = run.without_secrets(whole).replace("\r\n", "\n")
        return Asked(shown, whole, request.skills, planned, inputs, run.masked(inputs), options)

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


def _corrected_inputs(run: RunRecord) -> Json:
    """With each edit of a value that a step took straight from them."""
    inputs, given = current_inputs(run), if_readable(lambda: run.inputs) or {}
    for step in run.steps.values():
        if step.edits and not (step.parent or step.undoes or step.total):
            inputs |= if_readable(partial(_edits_of_given, run, step, given)) or {}
    return {k: v for k, v in inputs.items() if v is not None or given.get(k) is None}


def _edits_of_given(run: RunRecord, step: StepRecord, given: Json) -> Json:
    ready = run.as_it_was_ready(step.id)
    built = ready.params() if ready and ready.items is None else {}
    return {k: v for k, v in run.edits_of(step).items() if k in given and built.get(k) == given[k]}
