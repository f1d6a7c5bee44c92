"""The one way in. The command line, the HTTP API and the MCP server are shells over it."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.client.files import save_files
from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.state import RunState, StepState
from skillrail.local.stack import Stack
from skillrail.planning.planner import Planner
from skillrail.planning.slots.coerce import coerce_inputs
from skillrail.runs import control
from skillrail.runs.adopt import adopt
from skillrail.runs.dead_letters import DeadLetter, dead_letter_view, find_dead_letters
from skillrail.runs.idempotency import with_todays_risks
from skillrail.runs.inputs import check_request, take_in
from skillrail.runs.retry.retry import RetryRequest, retry
from skillrail.runs.retry.upgrade import upgraded
from skillrail.runs.rollouts import with_rollouts
from skillrail.runs.submit import Key, new_run_id, submit, submitted_before
from skillrail.runs.views import Workers, run_view, summary_view, why_blocked
from skillrail.runs.wait import wait_for_rest
from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.files import File
from skillrail.sdk.lazy import lazy
from skillrail.sdk.values import Json
from skillrail.settings import Settings, canonical_name, load_settings
from skillrail.store.records import RunRecord

CATALOG_MAX_AGE_SECONDS = 1.0


class RawInput(str):
    """An input as a person typed it, to be read by the type that its schema gives."""


def as_raw_input(value: object) -> object:
    """A value from the settings, where text means what it would after `-i KEY=`."""
    if not isinstance(value, str):
        return value
    is_file = value.startswith("@") and not value.startswith("@@")
    return Path(value[1:]) if is_file else RawInput(value.removeprefix("@"))


class Run:
    """A run as it was when it was read. `wait` and `Client.get` read it again."""

    def __init__(self, client: "Client", run_id: str, record: RunRecord | None = None) -> None:
        self.id = run_id
        self._client = client
        if record:
            self._record = record

    @lazy
    def _record(self) -> RunRecord:
        return self._client._store.run(self.id)

    @property
    def state(self) -> str:
        return self._record.state.value

    @property
    def request(self) -> str | None:
        return self._record.run_request.request

    @property
    def output(self) -> Json | None:
        return self._record.output

    @property
    def error(self) -> Json | None:
        """`code`, `message` and `suggestion`."""
        return self._record.error

    @property
    def steps(self) -> list[Json]:
        return list(self.to_dict()["steps"])

    def to_dict(self) -> Json:
        """The object that `skillrail status --json` prints."""
        return run_view(self._record, self._client._workers())

    def wait(self, timeout: float | None = None) -> "Run":
        """The run once it has ended or needs a person. Raises only `TimeoutError`."""
        client = self._client
        self._record = wait_for_rest(
            client._store, self.id, timeout, partial(client._revive, self.id)
        )
        return self

    def save(self, folder: str | Path) -> list[Path]:
        """Copies the files in the output to `folder`."""
        return save_files(self.output or {}, self._client._store.payloads.files, Path(folder))

    def __repr__(self) -> str:
        return f"Run({self.id!r})"


class Client:
    """Uses the same settings as the command line. Safe to share between threads.

    A call that is turned down raises `Refusal`; one that cannot reach Redis, `Unavailable`.
    """

    def __init__(self, *, _settings: Settings | None = None, _caller: str = "") -> None:
        #: The name of the token that it acts for, whose keys are its own.
        self._caller = _caller
        self._settings = _settings or load_settings()
        self._stack = Stack(self._settings, tell=partial(print, file=sys.stderr))
        self._store = self._stack.store()

    def submit(
        self,
        request: str | None = None,
        *,
        skills: Sequence[str] = (),
        inputs: Mapping[str, Any] | None = None,
        key: str | None = None,
        confirmed: bool = False,
    ) -> Run:
        """Creates a run and returns at once. A `Path` among the inputs is stored as a file.

        If its plan leaves part of the request unused, the run waits before its first effect,
        unless it is `confirmed`.
        """
        chain = [skills] if isinstance(skills, str) else skills
        own_key = None if key is None else Key(key, self._caller)
        return self._submit(request, chain, inputs, own_key, confirmed=confirmed)

    def get(self, run_id: str) -> Run:
        return Run(self, run_id, self._read(run_id))

    def runs(
        self,
        *,
        state: str | None = None,
        skill: str | None = None,
        limit: int = 20,
        before: str | None = None,
    ) -> list[Json]:
        """Summaries, newest first. `before`, a run's id, gives the page after that run."""
        if state not in (None, *RunState):
            raise Refusal(f"{state!r} is no state.", suggestion=f"Use {', '.join(RunState)}.")
        self._stack.ensure()
        states = [RunState(state)] if state else list(RunState)
        records = self._store.runs(states, skill and canonical_name(skill), max(limit, 0), before)
        workers = self._workers()
        return [summary_view(record, workers) for record in records]

    def logs(self, run_id: str) -> list[Json]:
        run = self._read(run_id)
        return run.without_secrets(self._store.log(run.id))

    def workers(self) -> list[Json]:
        self._stack.ensure()
        return [info.model_dump() for info in self._store.workers()]

    def dead_letters(
        self,
        *,
        run_id: str | None = None,
        skill: str | None = None,
        reason: str | None = None,
        limit: int | None = None,
    ) -> list[Json]:
        """Newest first, each with its input, attempts, error and the commands that settle it."""
        letters = islice(self._dead_letters(run_id, skill, reason), limit)
        return [dead_letter_view(self._store, letter) for letter in letters]

    def retry(
        self,
        run_id: str,
        *,
        from_step: str | None = None,
        step: str | None = None,
        inputs: Mapping[str, Any] | None = None,
        force: bool = False,
        upgrade: bool = False,
    ) -> Run:
        """Resumes a run. Repeating a non-idempotent step that may have applied needs `force`."""
        self._stack.ensure(with_these_settings=True)
        control.await_stop(self._store, run_id)
        run = self._read(run_id, to_resume=True)
        edits, typed = self._take_in(run_id, inputs)
        order = RetryRequest(
            permissions=self._settings.permissions,
            from_step=from_step,
            only_step=step,
            edits=edits | (coerce_inputs(typed, run.plan.root) if run.plan else {}),
            typed=typed,
            force=force,
            upgrade=(lambda plan: upgraded(plan, self._catalog, run_id)) if upgrade else None,
        )
        retry(self._store, run, order)
        return self.get(run_id)

    def resolve(self, run_id: str, output: Mapping[str, Any], *, step: str | None = None) -> Run:
        """Records that a dead-lettered step did take effect, with this output, and goes on."""
        run = self._read(run_id, to_resume=True)
        control.resolve(self._store, run, self._take_in(run_id, output)[0], step)
        return self.get(run_id)

    def approve(
        self, run_id: str, *, step: str | None = None, inputs: Mapping[str, Any] | None = None
    ) -> Run:
        """Lets a waiting step run; `inputs` corrects its input first."""
        run = self._read(run_id, to_resume=True)
        waiting = control.pick_step(run, StepState.WAITING, step)
        edits, typed = self._take_in(run_id, inputs)
        alone = Workflow(nodes=[Node(id=waiting.id, choices=[run.ready(waiting.id).contract])])
        control.approve(self._store, run, edits | coerce_inputs(typed, alone), waiting)
        return self.get(run_id)

    def reject(self, run_id: str) -> Run:
        """Ends a run that waits for approval, as cancelled."""
        control.reject(self._store, self._read(run_id))
        return self.get(run_id)

    def discard(self, run_id: str) -> Run:
        """Ends a dead-lettered run, as cancelled."""
        control.discard(self._store, self._read(run_id))
        control.await_subprocesses(self._store, run_id)  # of items that were still running
        return self.get(run_id)

    def cancel(self, run_id: str) -> Run:
        """Ends a run, and stops its running step. Returns once that step has no subprocess."""
        control.cancel(self._store, self._read(run_id))
        control.await_subprocesses(self._store, run_id)
        return self.get(run_id)

    @lazy
    def _catalog(self) -> Catalog:
        return Catalog(self._settings)

    @lazy
    def _planner(self) -> Planner:
        return Planner(self._catalog)

    def _submit(
        self,
        request: str | None,
        skills: Sequence[str],
        inputs: Mapping[str, Any] | None,
        key: Key | None,
        *,
        today: date | None = None,
        is_alert: bool = False,
        confirmed: bool = False,
    ) -> Run:
        request = (request or "").strip() or None
        check_request(request, skills, key.text if key else None)
        run_id = new_run_id()
        start = cache(partial(self._stack.ensure, with_these_settings=True))
        values, typed = self._take_in(run_id, inputs, start)
        run_request = RunRequest(
            request=request,
            skills=list(skills),
            inputs=values,
            typed=typed,
            today=today or self._settings.today(),
            permissions=["*"] if is_alert else self._settings.permissions,
            is_alert=is_alert,
            confirmed=confirmed,
        )
        try:
            plan = self._plan_at_once(run_request)
            if plan and not is_alert:  # a dry-run stand-in would swallow an alert
                plan = with_rollouts(plan, self._catalog, run_id)
                refuse_if_denied(plan, run_request.permissions)
        except Refusal:
            if key:  # a repeat finds its run, whatever has become of the skill since
                self._stack.ensure(with_worker=False)
                if first := submitted_before(self._store, run_id, run_request, key):
                    return Run(self, first)
            raise
        start()
        return Run(self, submit(self._store, run_id, run_request, plan, key))

    def _plan_at_once(self, run_request: RunRequest) -> Plan | None:
        self._catalog.refresh(CATALOG_MAX_AGE_SECONDS)
        try:
            return self._planner.plan_at_once(run_request)
        except Refusal:
            if not self._catalog.refresh():  # a skill may have been added this very second
                raise
            return self._planner.plan_at_once(run_request)

    def _read(self, run_id: str, *, to_resume: bool = False) -> RunRecord:
        self._stack.ensure(with_these_settings=to_resume)
        run = self._store.run(run_id)
        if to_resume:
            run = adopt(self._store, run)
        return with_todays_risks(run, lambda: self._catalog)

    def _dead_letters(
        self, run_id: str | None = None, skill: str | None = None, reason: str | None = None
    ) -> Iterator[DeadLetter]:
        self._stack.ensure()
        return find_dead_letters(self._store, lambda: self._catalog, run_id, skill, reason)

    def _revive(self, run_id: str) -> None:
        """A run that no private worker can serve gets one with these settings, if it may."""
        if not self._stack.is_private:
            return
        self._stack.ensure()
        with suppress(Unavailable, Refusal):
            workers = self._store.workers(of_all_projects=True)
            if workers and why_blocked(self._store.run(run_id), lambda: workers):
                self._read(run_id, to_resume=True)

    def _workers(self) -> Workers:
        return cache(partial(self._store.workers, of_all_projects=True))

    def _take_in(
        self,
        run_id: str,
        inputs: Mapping[str, Any] | None,
        start: Callable[[], object] = lambda: None,
    ) -> tuple[Json, dict[str, str]]:
        """The inputs as JSON with their files stored, and apart from them the typed ones."""
        if not isinstance(inputs := {} if inputs is None else inputs, Mapping):
            raise Refusal(f"Expected a mapping of names to values, not {type(inputs).__name__}.")
        payloads = self._store.payloads

        def store(path: Path) -> File:
            start()
            return payloads.put(run_id, path.name, path)

        def keep(file: File) -> File:
            start()
            if payloads.hold_all(run_id, file.model_dump()):
                raise Refusal(f"{file.name} is not in the file store.", code="FILE_NOT_FOUND")
            return file

        taken = take_in(inputs, store, self._settings.max_file_mb, keep)
        typed = {
            name: taken.pop(name) for name, value in inputs.items() if isinstance(value, RawInput)
        }
        return taken, typed
