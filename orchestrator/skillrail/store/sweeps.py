"""The periodic scripts. Each reads an index of what is due, so the size of the store is no cost."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from skillrail.settings import Settings
from skillrail.store.messages import Lease
from skillrail.store.packing import BATCH, ms

#: A file is reviewed this often, so it outlives its last run by at most as much.
MAX_REVIEW_SECONDS = 86_400
#: The counters of a skill that is no longer used last as long as runs do, and at least this long.
MIN_SERIES_SECONDS = 86_400
#: How long a sweeper has to delete a file before others may store it again.
DELETION_MS = 60_000


class Sweeps:
    def __init__(self, call: Callable[..., Any], settings: Settings) -> None:
        self._call = call
        self._alerts = bool(settings.alerts_channel)
        self._lease_ms = ms(settings.lease_seconds)
        self._retention_ms = ms(settings.retention_days * 86_400)
        #: How long after its last use a file is reviewed.
        self.review_ms = min(self._retention_ms, ms(MAX_REVIEW_SECONDS))

    def expired(self) -> list[Lease]:
        return [Lease(**one) for one in self._call("expired", lease_ms=self._lease_ms, batch=BATCH)]

    def wake(self) -> None:
        self._sweep("wake", lease_ms=self._lease_ms, alert=self._alerts)

    def witness(self, host: str, seen: Mapping[str, bool]) -> list[str]:
        """The processes of lost attempts to look for on `host`. `seen` says which are alive."""
        return list(self._call("witness", host=host, seen=dict(seen)))

    def resend(self) -> None:
        self._sweep("resend", grace_ms=self._lease_ms // 2)

    def purge(self) -> None:
        self._sweep("purge", retention_ms=self._retention_ms)

    def retire_series(self) -> None:
        self._call("retire_series", unused_ms=max(self._retention_ms, ms(MIN_SERIES_SECONDS)))

    def unblock(self, needs: Sequence[str] = ()) -> list[str]:
        """Returns each "QUEUE SKILL VERSION" that still has blocked steps."""
        return list(self._call("unblock", needs=needs, batch=BATCH))

    def orphans(self, deleted: Sequence[str]) -> list[str]:
        """The files to delete next, given those that the caller has just deleted."""
        args = {"review_in_ms": self.review_ms, "bar_ms": DELETION_MS, "batch": BATCH}
        return list(self._call("orphans", deleted=deleted, **args))

    def migrate(self, cursor: str | None) -> tuple[str, list[str]] | None:
        """The next cursor and the runs to index, given the cursor of those just indexed."""
        batch = self._call("migrate", cursor=cursor, batch=5 * BATCH)
        return (batch["cursor"], list(batch["runs"])) if batch else None

    def _sweep(self, script: str, **args: object) -> None:
        while self._call(script, batch=BATCH, **args) >= BATCH:
            pass
