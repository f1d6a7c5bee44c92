"""What a client and its runs share: the stack, the store, the catalogue and the planner."""

import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from math import inf
from typing import TYPE_CHECKING

from skillrail.client.filters import Filters, query_for
from skillrail.client.hints import Surface
from skillrail.client.views import Viewer, why_blocked
from skillrail.engine.permissions import is_granted
from skillrail.local.stack import Stack
from skillrail.runs.history import user_name
from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.settings import Settings
from skillrail.store.index import RunQuery, owner_of
from skillrail.store.records import RunRecord
from skillrail.store.store import Store, no_such_run

if TYPE_CHECKING:
    from skillrail.catalog.catalog import Catalog
    from skillrail.planning.planner import Planner
    from skillrail.runs.versions.saving import Offers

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
        if token is None and surface == "http" and settings.api_token:
            token = "api_token"
        self.store.actor = token or ("anonymous" if surface == "http" else user_name())
        self.store.owner = owner_of(token)
        #: If set, only this owner's runs are seen.
        self.scope = None if self.may("runs.read") else self.store.owner

    def may(self, permission: str) -> bool:
        return is_granted(permission, self.permissions)

    @lazy
    def catalog(self) -> "Catalog":
        from skillrail.catalog.catalog import Catalog

        return Catalog(self.settings)

    @lazy
    def planner(self) -> "Planner":
        from skillrail.planning.planner import Planner

        return Planner(self.catalog)

    @lazy
    def offers(self) -> "Offers":
        from skillrail.runs.versions.saving import Offers

        return Offers(self.store)

    def started(self) -> Store:
        self.stack.ensure()
        return self.store

    def viewer(self, surface: Surface | None = None) -> Viewer:
        workers = cache(partial(self.store.workers, of_all_projects=True))
        held = cache(lambda version, project: self.store.versions.some([version], project))
        return Viewer(surface or self.surface, workers, held)

    def sees(self, run: RunRecord) -> bool:
        return self.scope in (None, run.owner)

    def get(self, run_id: str) -> RunRecord:
        """Another token's run is not there."""
        if not self.sees(run := self.store.run(run_id)):
            raise no_such_run(run_id)
        return run

    def may_use(self, sha256: str) -> bool:
        """Knowing a file's hash does not open it to a token."""
        return not self.scope or self.store.index.owner_holds(self.scope, sha256)

    def read(
        self,
        run_id: str,
        *,
        to_resume: bool = False,
        or_permission: str = "",
        if_state: Collection[str] | None = None,
    ) -> RunRecord:
        """For a decision. Over HTTP that takes the permissions of its steps, or the one named."""
        from skillrail.client.permissions import check_may_settle
        from skillrail.runs.adopt import adopt
        from skillrail.runs.idempotency import with_current_idempotency

        self.stack.ensure(with_these_settings=to_resume)
        run = (
            self.store.run(run_id)
            if or_permission and self.may(or_permission)
            else self.get(run_id)
        )
        if self.surface == "http":
            check_may_settle(run, self.permissions, or_permission)
        if if_state is not None and run.state not in if_state:
            raise Refusal(
                f"This run has changed: it is {run.state} now, so nothing was done.",
                code="WRONG_STATE",
                suggestion="Look at the run, then decide again.",
                hints={"status": {}},
            )
        return with_current_idempotency(
            adopt(self.store, run) if to_resume else run, lambda: self.catalog
        )

    def query(self, filters: Filters) -> RunQuery:
        query = query_for(filters, self.settings, self.scope)
        store = self.started()
        if query.search or query.keys:
            from skillrail.runs.migrate import migrate

            migrate(store)
        return query

    def runs(
        self, filters: Filters, limit: int, before: str | None = None, offset: int = 0
    ) -> list[RunRecord]:
        query = self.query(filters)
        if before:
            query = replace(query, below=min(self.get(before).created_at, query.below or inf))
        ids = islice(self.store.index.find(query, offset + limit), offset, offset + limit)
        return list(filter(None, map(self.store.find, ids)))

    def revive(self, run_id: str) -> None:
        """A run that no private worker can serve gets one with these settings, if it may."""
        if not self.stack.is_private:
            return
        self.stack.ensure()
        with suppress(Unavailable, Refusal):
            viewer = self.viewer()
            if viewer.workers() and why_blocked(self.store.run(run_id), viewer):
                self.read(run_id, to_resume=True)
