"""The record of runs: one connection, one file store, and the ways to read them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from skillrail.sdk.errors import Refusal
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json
from skillrail.settings import Settings
from skillrail.store.connection import Connection
from skillrail.store.payloads import Payloads, Unreadable, if_readable
from skillrail.store.records import RunRecord, RunState


class Store:
    def __init__(self, settings: Settings, url: str, *, patient: bool = False) -> None:
        self.settings = settings
        #: Only the private Redis, which is on a Unix socket, keeps projects apart.
        self.project = settings.project if url.startswith("unix:") else ""
        self.connection = Connection(url, settings.key_prefix, self.project, patient=patient)
        self.call = self.connection.call
        self.redact = Redactor(settings)
        self.retention_seconds = settings.retention_days * 86_400
        self.payloads = Payloads(self.connection, settings.file_store(), self.retention_seconds)
        self.lease_ms = round(settings.lease_seconds * 1000)

    def find(self, run_id: str) -> RunRecord | None:
        stored = run_id.isalnum() and self.call("read/run", run=run_id)
        return RunRecord(stored, self.payloads) if stored else None

    def find_whole(self, run_id: str) -> RunRecord | None:
        """For lists, which a run that is damaged past reading must not break."""
        with suppress(Unreadable):
            return self.find(run_id)
        return None

    def run(self, run_id: str) -> RunRecord:
        if record := self.find(run_id):
            return record
        raise Refusal(
            f"There is no run {run_id!r}.",
            code="RUN_NOT_FOUND",
            suggestion="`skillrail runs` lists them. Finished runs go after retention_days.",
        )

    def runs(
        self, states: Sequence[RunState], skill: str | None, limit: int, before: str | None
    ) -> list[RunRecord]:
        ids = self.call(
            "read/runs", states=list(states), skill=skill or "*", limit=limit, before=before
        )
        return [record for run_id in ids if (record := self.find_whole(run_id))]

    def log(self, run_id: str) -> list[Json]:
        lines = (partial(self.payloads.unpack, line) for line in self.call("read/log", run=run_id))
        return [line for line in map(if_readable, lines) if line]
