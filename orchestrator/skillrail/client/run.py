"""A caller's handle on one run."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.events import Changes
from skillrail.client.files import save_files
from skillrail.client.hints import advising, shown
from skillrail.client.views import run_view
from skillrail.runs.wait import RECHECK_SECONDS, wait_for_rest
from skillrail.sdk.errors import SkillrailError, Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.values import Json
from skillrail.store.records import RunRecord

if TYPE_CHECKING:
    from skillrail.client.details.run import RunDetails


class Run:
    """A run as it was when it was read. `wait`, `poll` and `Client.get` read it again."""

    def __init__(self, backend: Backend, run_id: str, record: RunRecord | None = None) -> None:
        self.id = run_id
        self._backend = backend
        self._revived_at = time.monotonic()
        if record:
            self._record = record

    @lazy
    def _record(self) -> RunRecord:
        return self._backend.store.run(self.id)

    @property
    def state(self) -> str:
        return self._record.state.value

    @property
    def is_at_rest(self) -> bool:
        """Whether it has ended or needs a person."""
        return self._record.state.is_at_rest

    @property
    def request(self) -> str | None:
        return self._record.run_request.request

    @property
    def output(self) -> Json | None:
        return self._record.output

    @property
    def error(self) -> models.Error | None:
        error = self._record.error
        return shown(error, self._backend.surface, self.id) if error else None

    @property
    def steps(self) -> list[models.Step]:
        return self.to_dict()["steps"]

    @property
    def details(self) -> "RunDetails":
        """For Skillrail's own console and commands; not kept stable."""
        from skillrail.client.details.run import RunDetails

        return RunDetails(self._backend, self._record)

    def to_dict(self, *, with_results: bool = True) -> models.Run:
        """The object that `skillrail status --json` prints."""
        view = run_view(self._record, self._backend.viewer(), with_results=with_results)
        if self.is_at_rest and any(step["skill"] == "render_minutes" for step in view["steps"]):
            from skillrail.client.minutes import note_on_corrections

            with suppress(SkillrailError):
                view["warnings"] += filter(None, [note_on_corrections(self._backend, self._record)])
        return view

    def wait(self, timeout: float | None = None) -> "Run":
        """The run once it has ended or needs a person. Raises only `TimeoutError`."""
        revive = partial(self._backend.revive, self.id)
        self._record = wait_for_rest(self._backend.store, self.id, timeout, revive)
        return self

    def poll(self, deadline: float | None = None) -> bool:
        """One look, with no waiting: whether `wait` would return now. False during an outage.

        With a `deadline`, a Unix time, also whether the run sleeps and no timer wakes it by then.
        """
        store = self._backend.store
        with suppress(Unavailable):
            if time.monotonic() - self._revived_at > RECHECK_SECONDS:
                self._revived_at = time.monotonic()
                self._backend.revive(self.id)
            state = store.state(self.id)
            if not state or state.is_at_rest:
                self._record = store.run(self.id)
                return self.is_at_rest
            if deadline and state == "sleeping" and (asleep := store.run(self.id)).state == state:
                return not any(step.may_wake_by(deadline * 1000) for step in asleep.sleepers)
        return False

    def events(self) -> Iterator[models.Run]:
        """The run now and after each change, until it has ended. Only the last has results."""
        changes = Changes(self._backend, self.id)
        while not changes.is_over:
            if view := changes.look():
                yield view
            time.sleep(changes.pause)

    def save(self, folder: str | Path) -> list[Path]:
        """Copies the files in the output to `folder`."""
        with advising(self._backend.surface, self.id):
            return save_files(self.output or {}, self._backend.store.payloads.files, Path(folder))

    def __repr__(self) -> str:
        return f"Run({self.id!r})"
