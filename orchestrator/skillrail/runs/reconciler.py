"""Sweeps that mend what crashes leave behind. Every worker runs them, and none leads.

Three more need no Python between their scripts: `wake`, `resend` and `purge` of `Sweeps`.
"""

from collections.abc import Callable, Iterator

from skillrail.engine.failures import worker_lost
from skillrail.runs.attempt import Attempt
from skillrail.store.store import Store


def expire_leases(store: Store) -> Iterator[Attempt]:
    """Fails the attempts whose worker has stopped renewing, and yields them."""
    for lease in store.sweeps.expired():
        attempt = Attempt.abandoned(store, lease)
        if attempt and attempt.fail(
            worker_lost("it stopped renewing its lease"), only_if_expired=True
        ):
            yield attempt


def unblock_steps(store: Store, can_take: Callable[[str, str, str], bool]) -> None:
    """`can_take` is asked of a queue, a skill and its version."""
    if mine := [need for need in store.sweeps.unblock() if can_take(*need.split(" ", 2))]:
        store.sweeps.unblock(mine)


def delete_orphaned_files(store: Store) -> None:
    deleted: list[str] = []
    while deleted := store.sweeps.orphans(deleted):
        for sha256 in deleted:
            store.payloads.files.delete(sha256)
