"""Waits for a run to end or to need a person, through a subscription."""

import time
from collections.abc import Callable

from skillrail.sdk.errors import Unavailable
from skillrail.store.connection import RECONNECT_PAUSE_SECONDS
from skillrail.store.records import RunRecord
from skillrail.store.store import Store

#: A message is lost if the connection dies unnoticed, so the state is also read this often.
RECHECK_SECONDS = 2.0


def wait_for_rest(
    store: Store, run_id: str, timeout: float | None, revive: Callable[[], object]
) -> RunRecord:
    """Waits through outages. `revive` is called after each silence or outage."""
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)

    def time_left() -> float:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError(f"Run {run_id} is still under way after {timeout:g} s.")
        return left

    while True:
        try:
            if run := store.run_at_rest(run_id):  # spares a subscription
                return run
            with store.connection.listening(run_id) as await_message:
                if run := store.run_at_rest(run_id):  # it came to rest before the subscription
                    return run
                is_told = await_message(min(RECHECK_SECONDS, time_left()))
            if not is_told:
                revive()
        except Unavailable:
            time.sleep(min(RECONNECT_PAUSE_SECONDS, time_left()))
            revive()
