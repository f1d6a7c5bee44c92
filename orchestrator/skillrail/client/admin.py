"""What Skillrail's own server, commands and triggers need beyond `Client`'s public methods."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from skillrail.catalog.catalog import Catalog
from skillrail.client import models, submission
from skillrail.client.backend import CATALOG_MAX_AGE_SECONDS, Backend
from skillrail.client.call import Note, call_inline, plan_for_call
from skillrail.client.dead_letters import find_dead_letters
from skillrail.client.details.decisions import Case
from skillrail.client.details.run import RunDetails
from skillrail.client.filters import Filters
from skillrail.client.inputs import Inputs
from skillrail.client.run import Run
from skillrail.client.scheduled import submit_scheduled
from skillrail.engine.plan import Plan
from skillrail.runs import logs
from skillrail.runs.submit import KEY_MEMORY_DAYS, Key
from skillrail.sdk.errors import Refusal, SkillrailError, Unavailable
from skillrail.sdk.models import Progress
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json, digest
from skillrail.settings import canonical_name
from skillrail.store.messages import Origin
from skillrail.store.outbox import Event
from skillrail.store.workers import Load, WorkerInfo


class Admin:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._store = backend.store
        self.stack, self.actor = backend.stack, backend.store.actor
        self.outbox = backend.store.outbox
        self.rate_limit = backend.store.rate_limit
        self.alerts = backend.store.alerts
        self.undelivered = backend.store.outbox.pending
        self.schedule_cursor = backend.store.schedule
        self.submit_scheduled = partial(submit_scheduled, backend)
        self.watched = partial(backend.store.watched, remember_days=KEY_MEMORY_DAYS)

    @property
    def catalog(self) -> Catalog:
        return self._backend.catalog

    def old_versions(self) -> list[models.SkillVersion]:
        """And withdrawn ones. It starts no Redis, and knows none while Redis is away."""
        from skillrail.client.versions import list_versions

        try:
            versions = list_versions(self._backend, fail_fast=True)
        except Unavailable:
            return []
        return [one for one in versions if one["withdrawn"] or not one["current"]]

    def install(self, names: list[str], note: Note) -> list[Json]:
        from skillrail.client.install import install_skills

        return install_skills(self._backend, names, note)

    def prune_environments(self) -> list[str]:
        from skillrail.client.install import prune_environments

        self.stack.ensure(with_worker=False)
        return prune_environments(self._backend)

    def counters(self) -> dict[str, int]:
        self.stack.ensure(with_worker=False)
        return self._store.counters()

    def load(self) -> tuple[Load, list[WorkerInfo]]:
        return self._backend.started().load(), self._store.workers()

    def counts(self, states: Sequence[str], skill: str = "") -> dict[str, int]:
        return self._backend.started().index.counts(
            canonical_name(skill), self._backend.scope, states
        )

    def made_between(self, bounds: Sequence[datetime]) -> dict[str, list[int]]:
        return self._backend.started().index.made_between(bounds, self._backend.scope)

    def skill_names(self) -> list[str]:
        self.catalog.refresh(CATALOG_MAX_AGE_SECONDS)
        return sorted(self.catalog.skills)

    def schemas_of(self, chain: Sequence[str]) -> list[Json]:
        """Each skill's input schema, less the fields that the skills before it give."""
        self.catalog.refresh(CATALOG_MAX_AGE_SECONDS)
        schemas, given = [], set[str]()
        for skill in filter(None, map(self.catalog.skills.get, map(canonical_name, chain))):
            schema = skill.manifest.input_schema
            wanted = {name: part for name, part in properties(schema).items() if name not in given}
            schemas.append(schema | {"properties": wanted})
            given |= properties(skill.manifest.output_schema).keys()
        return schemas

    def runs(self, filters: Filters, limit: int, before: str) -> list[RunDetails]:
        records = self._backend.runs(filters, limit, before)
        return [RunDetails(self._backend, record) for record in records]

    def dead_letters(self, reason: str | None = None) -> Iterator[Case]:
        letters = find_dead_letters(self._backend, reason=reason)
        return (Case(run, step, self._backend) for run, step, _ in letters)

    def to_settle(self, run_id: str) -> RunDetails:
        """Refuses a caller who may not decide about the run, before their form is looked at."""
        return RunDetails(self._backend, self._backend.read(run_id))

    def preview(self, request: str, skills: list[str], inputs: Json) -> tuple[Plan, Refusal | None]:
        return submission.preview(self._backend, request, skills, inputs)

    def call(self, skill: str, inputs: Inputs, out: Path | None, note: Note) -> Json:
        return call_inline(self._backend, skill, inputs, out, note)

    def crash_test(self, skill: str, inputs: Inputs, replies: Path | None, note: Note) -> Json:
        from skillrail.client.crash_test import crash_test, read_replies

        plan = plan_for_call(self._backend, skill, inputs, note)
        return crash_test(plan, self._backend.settings, read_replies(replies), note)

    def workflow_from(self, run_id: str, name: str) -> str:
        from skillrail.client.from_run import workflow_from

        self.stack.ensure(with_worker=False)
        return workflow_from(self._backend.get(run_id), name, self._store.redact)

    def evaluate(self, cases: Path, *, execute: bool, progress: Progress) -> Json:
        from skillrail.planning.cases import read_cases
        from skillrail.planning.evaluate import evaluate

        def run_to_its_end(request: str, inputs: Json) -> tuple[str, Json | None]:
            run = submission.submit(self._backend, request, (), inputs, None).wait()
            return run.state, run.output

        planner, today = self._backend.planner, self._backend.settings.today()
        runner = run_to_its_end if execute else None
        return evaluate(read_cases(cases), planner, today, runner, progress)

    def submit_in_batch(self, *, key: str | None, **submitted: Any) -> Run:
        """As `Client.submit`, but its key is remembered beyond its run."""
        own = None if key is None else Key(key, self._backend.caller, is_batched=True)
        return submission.submit(self._backend, key=own, **submitted)

    def submit_alert(self, skill: str, inputs: Json, key: str, about: str) -> None:
        own = Key(key, origin=Origin(about))
        submission.submit(self._backend, None, [skill], inputs, own, is_alert=True, actor="alert")

    def settle_event(
        self, event: Event, error: SkillrailError | None = None, again_in: float | None = None
    ) -> None:
        """Records a try at sending it in its run's log."""
        told = {"channel": event.channel, "type": f"run.{event.state}"}
        told |= {"outcome": "failed", "error": error.message} if error else {"outcome": "sent"}
        line = logs.written(logs.entry("notify", event.run, **told), self._store.redact)
        self.outbox.settle(event, line, again_in)

    def is_signed_out(self, cookie: str) -> bool:
        self.stack.ensure(with_worker=False)
        return self._store.is_signed_out(digest(cookie))

    def sign_out(self, cookie: str, seconds: int) -> None:
        self._store.sign_out(digest(cookie), seconds)
