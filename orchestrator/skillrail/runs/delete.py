"""Deletes a run for good."""

from skillrail.runs.control import await_stop, wrong_state
from skillrail.runs.migrate import migrate
from skillrail.runs.reconciler import delete_orphaned_files
from skillrail.runs.submit import KEY_MEMORY_DAYS
from skillrail.store.records import RunRecord
from skillrail.store.store import Store


def delete(store: Store, run: RunRecord) -> None:
    """Its files are gone on return. If the file store is down, a worker deletes them later."""
    migrate(store)
    if run.state.has_ended:
        await_stop(store, run.id)  # a cancelled attempt could still save a file
    if not store.actions.delete(run.id, KEY_MEMORY_DAYS):
        raise wrong_state(
            f"Run {run.id} is {store.state(run.id)}, and only a run that has ended can be deleted.",
            "Cancel it first.",
            cancel={},
        )
    delete_orphaned_files(store)
