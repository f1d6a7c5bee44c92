"""What Skillrail's own server, commands and triggers need beyond `Client`'s public methods."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from skillrail.catalog.catalog import Catalog
from skillrail.client import submission
from skillrail.client.backend import Backend
from skillrail.client.call import Note, call_inline
from skillrail.client.dead_letters import find_dead_letters
from skillrail.client.details.decisions import Case
from skillrail.client.details.run import RunDetails
from skillrail.client.inputs import Inputs, as_raw_input
from skillrail.client.permissions import check_may_settle
from skillrail.client.run import Run
from skillrail.engine.plan import Plan, RunRequest
from skillrail.runs.submit import Key, new_run_id, submit_refused
from skillrail.sdk.errors import Refusal
from skillrail.sdk.models import Progress
from skillrail.sdk.values import Json, digest
from skillrail.settings import Schedule
from skillrail.store.messages import Alert
from skillrail.store.workers import Load, WorkerInfo


class Admin:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._store = backend.store
        self.stack = backend.stack

    @property
    def catalog(self) -> Catalog:
        return self._backend.catalog

    def counters(self) -> dict[str, int]:
        self.stack.ensure(with_worker=False)
        return self._store.counters()

    def load(self) -> tuple[Load, list[WorkerInfo]]:
        self.stack.ensure()
        return self._store.load(), self._store.workers()

    def runs(self, state: str | None, skill: str, limit: int, before: str) -> list[RunDetails]:
        records = self._backend.runs(state, skill, limit, before or None)
        return [RunDetails(self._backend, record) for record in records]

    def dead_letters(self, reason: str | None = None) -> Iterator[Case]:
        letters = find_dead_letters(self._backend, reason=reason)
        return (Case(letter.run, letter.step, self.catalog) for letter in letters)

    def to_settle(self, run_id: str) -> RunDetails:
        """Raises a Refusal unless this caller may decide what becomes of the run."""
        run = self._backend.read(run_id)
        check_may_settle(run, self._backend.permissions)
        return RunDetails(self._backend, run)

    def preview(
        self, request: str, skills: Sequence[str], inputs: Inputs
    ) -> tuple[Plan, Refusal | None]:
        return submission.preview(self._backend, request, skills, inputs)

    def call(self, skill: str, inputs: Inputs, out: Path | None, note: Note) -> Json:
        return call_inline(self._backend, skill, inputs, out, note)

    def evaluate(self, cases: Path, *, execute: bool, progress: Progress) -> Json:
        from skillrail.planning.cases import read_cases
        from skillrail.planning.evaluate import evaluate

        def run_to_its_end(request: str, inputs: Json) -> tuple[str, Json | None]:
            run = submission.submit(self._backend, request, (), inputs, None).wait()
            return run.state, run.output

        planner, today = self._backend.planner, self._backend.settings.today()
        runner = run_to_its_end if execute else None
        return evaluate(read_cases(cases), planner, today, runner, progress)

    def submit_in_batch(
        self,
        request: str | None,
        skills: Sequence[str],
        inputs: Inputs,
        key: str | None,
        confirmed: bool,
    ) -> Run:
        """Its key is remembered beyond its run."""
        own = None if key is None else Key(key, self._backend.caller, is_batched=True)
        return submission.submit(self._backend, request, skills, inputs, own, confirmed=confirmed)

    def submit_scheduled(self, schedule: Schedule, key: str, day: date) -> None:
        """Nobody is there to see a refusal, so a failed run keeps it."""
        request, skills = schedule.request, schedule.skills
        inputs = {name: as_raw_input(value) for name, value in schedule.inputs.items()}
        try:
            submission.submit(self._backend, request, skills, inputs, Key(key), today=day)
        except Refusal as refusal:
            if refusal.code != "KEY_REUSED":  # else it has fired, with the file as it was then
                refused = RunRequest(request=request, skills=skills, today=day)
                submit_refused(self._store, new_run_id(), refused, refusal, Key(key))

    def schedule_cursor(self, name: str, fired_ms: int | None = None) -> tuple[int, int]:
        """When it last fired, and Redis's time. `fired_ms` moves it."""
        return self._store.schedule(name, fired_ms)

    def submit_alert(self, skill: str, inputs: Json, key: str) -> None:
        submission.submit(self._backend, None, [skill], inputs, Key(key), is_alert=True)

    def alerts(self, sent: Alert | None = None) -> list[Alert]:
        """The outbox, once `sent` is removed from it."""
        return self._store.alerts(sent)

    def is_signed_out(self, cookie: str) -> bool:
        self.stack.ensure(with_worker=False)
        return self._store.is_signed_out(digest(cookie))

    def sign_out(self, cookie: str, seconds: int) -> None:
        self._store.sign_out(digest(cookie), seconds)
