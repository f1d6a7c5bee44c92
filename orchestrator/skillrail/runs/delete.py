"""Deletes a run for good, with the alerts and corrections that were made from it."""

from contextlib import suppress

from skillrail.runs.control import await_stop, cancel, wrong_state
from skillrail.runs.migrate import migrate
from skillrail.runs.reconciler import delete_orphaned_files
from skillrail.runs.submit import KEY_MEMORY_DAYS
from skillrail.sdk.errors import Refusal
from skillrail.store.records import RunRecord
from skillrail.store.store import Store


def delete(store: Store, run: RunRecord) -> None:
    """Its files are gone on return. If the file store is down, a worker deletes them later."""
    migrate(store)
    if (state := store.state(run.id)) and state.has_ended:
        await_stop(store, run.id)  # a cancelled attempt could still save a file
        for derived in store.derived_from(run.id):  # first, so that a crash strands none
            with suppress(Refusal):  # it has ended
                cancel(store, derived, undo=False)
            delete(store, derived)
    if not store.actions.delete(run.id, KEY_MEMORY_DAYS):
        raise wrong_state(
            f"Run {run.id} is {store.state(run.id)}, and only a run that has ended can be deleted.",
            "Cancel it first.",
            cancel={},
        )
    delete_orphaned_files(store)
