"""Indexes the runs that formats 1 and 2 stored, so that they can be found and deleted whole."""

from functools import partial

from skillrail.store.index import entry_for, entry_for_title
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.store.store import Store


def migrate(store: Store) -> None:
    """Any number of processes may do it at once, and each goes on where the last one stopped."""
    cursor = None
    while batch := store.sweeps.migrate(cursor):
        cursor, run_ids = batch
        for run in filter(None, map(store.find, run_ids)):
            if_readable(partial(_index, store, run))


def _index(store: Store, run: RunRecord) -> None:
    if run.plan:
        store.versions.hold(run.id, run.plan)
    request = run.run_request.model_copy(update={"inputs": run.inputs})
    store.index.add(run.id, entry_for(request, run.key_digest))
    store.index.add(run.id, entry_for_title(run.without_secrets((run.output or {}).get("title"))))
