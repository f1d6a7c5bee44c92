"""Sweeps that mend what crashes leave behind. Every worker runs them, and none leads.

Each reads an index of what is due, so its cost does not grow with what is stored.
"""

from collections.abc import Callable

from skillrail.engine.failures import worker_lost
from skillrail.runs.attempt import Attempt
from skillrail.store.store import Store

BATCH = 200
#: How long a sweeper has to delete a file before others may store it again.
DELETION_MS = 60_000


def expire_leases(store: Store) -> list[Attempt]:
    """Fails the attempts whose worker has fallen silent, and returns them."""
    failed = []
    for lease in store.call("expired", lease_ms=store.lease_ms, batch=BATCH):
        attempt = Attempt.abandoned(store, lease["run"], lease["step"], lease["token"])
        if attempt and attempt.fail(worker_lost("its lease ran out"), only_if_expired=True):
            failed.append(attempt)
    return failed


def fire_retries(store: Store) -> None:
    while store.call("wake", batch=BATCH) == BATCH:
        pass


def resend_lost_messages(store: Store) -> None:
    while store.call("resend", grace_ms=store.lease_ms // 2, batch=BATCH) >= BATCH:
        pass


def offer_passed_steps(store: Store, can_take: Callable[[str, str, str], bool]) -> None:
    """`can_take` is asked of a queue, a skill and its version."""
    needs = store.call("offer", needs=[], batch=BATCH)
    if mine := [need for need in needs if can_take(*need.split(" ", 2))]:
        store.call("offer", needs=mine, batch=BATCH)


def forget_old_runs(store: Store) -> None:
    retention_ms = round(store.retention_seconds * 1000)
    while store.call("forget", retention_ms=retention_ms, batch=BATCH) == BATCH:
        pass


def delete_orphaned_files(store: Store) -> None:
    terms = {"review_in_ms": store.payloads.review_ms, "bar_ms": DELETION_MS, "batch": BATCH}
    deleted: list[str] = []
    while deleted := list(store.call("orphans", deleted=deleted, **terms)):
        for sha256 in deleted:
            store.payloads.files.delete(sha256)
