"""What a client and its runs share: the stack, the store, the catalogue and the planner."""

import sys
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from skillrail.client.hints import Surface
from skillrail.client.views import Viewer, why_blocked
from skillrail.engine.state import RunState
from skillrail.local.stack import Stack
from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.settings import Settings, canonical_name
from skillrail.store.records import RunRecord
from skillrail.store.store import Store

if TYPE_CHECKING:
    from skillrail.catalog.catalog import Catalog
    from skillrail.planning.planner import Planner

CATALOG_MAX_AGE_SECONDS = 1.0


class Backend:
    """What reading a run does not need is imported on first use, to keep `status` quick."""

    def __init__(self, settings: Settings, surface: Surface, token: str | None) -> None:
        self.settings = settings
        self.surface = surface
        #: Whose keys it uses. The owner shares theirs with the command line.
        self.caller = "" if token is None else f"token {token}"
        self.permissions = (settings if token is None else settings.api_tokens[token]).permissions
        self.stack = Stack(settings, tell=partial(print, file=sys.stderr))
        self.store = self.stack.store()

    @lazy
    def catalog(self) -> "Catalog":
        from skillrail.catalog.catalog import Catalog

        return Catalog(self.settings)

    @lazy
    def planner(self) -> "Planner":
        from skillrail.planning.planner import Planner

        return Planner(self.catalog)

    def started(self) -> Store:
        self.stack.ensure()
        return self.store

    def viewer(self, surface: Surface | None = None) -> Viewer:
        workers = cache(partial(self.store.workers, of_all_projects=True))
        return Viewer(surface or self.surface, workers)

    def read(self, run_id: str, *, to_resume: bool = False, or_permission: str = "") -> RunRecord:
        """For a decision. Over HTTP that takes the permissions of its steps, or the one named."""
        from skillrail.client.permissions import check_may_settle
        from skillrail.runs.adopt import adopt
        from skillrail.runs.idempotency import with_current_idempotency

        self.stack.ensure(with_these_settings=to_resume)
        run = self.store.run(run_id)
        if self.surface == "http":
            check_may_settle(run, self.permissions, or_permission)
        return with_current_idempotency(
            adopt(self.store, run) if to_resume else run, lambda: self.catalog
        )

    def runs(
        self, state: str | None, skill: str | None, limit: int, before: str | None, offset: int = 0
    ) -> list[RunRecord]:
        if state not in (None, *RunState):
            raise Refusal(f"{state!r} is no state.", suggestion=f"Use {', '.join(RunState)}.")
        states = [RunState(state)] if state else list(RunState)
        if before and not self.started().state(before):  # else it would pass for the last page
            self.store.run(before)
        ids = self.started().run_ids(
            states, skill and canonical_name(skill), offset + limit, before
        )
        return list(filter(None, map(self.store.find, ids[offset:])))

    def revive(self, run_id: str) -> None:
        """A run that no private worker can serve gets one with these settings, if it may."""
        if not self.stack.is_private:
            return
        self.stack.ensure()
        with suppress(Unavailable, Refusal):
            viewer = self.viewer()
            if viewer.workers() and why_blocked(self.store.run(run_id), viewer):
                self.read(run_id, to_resume=True)
