"""Watches the pool's children from their parent, since a skill may hang or hold the GIL.

Children report their leases through their `ParentLink`. `check` never talks to Redis, so
deadlines hold during an outage; `renew` does the talking, on another thread.
"""

import json
import os
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Any

from billiard import Pipe

from skillrail.engine.failures import Failure, lease_lost, timed_out, worker_lost
from skillrail.local.processes import is_alive
from skillrail.runs.attempt import Attempt
from skillrail.store.messages import Lease
from skillrail.store.store import Store
from skillrail_worker.supervisor.logs import emit
from skillrail_worker.supervisor.process_tree import ProcessTree

#: How long a cancelled step has to notice `ctx.cancelled` and stop by itself.
CANCEL_GRACE_SECONDS = 2.0


@dataclass
class _Held:
    lease: Lease
    tree: ProcessTree
    task: str
    timeout: float = inf
    #: On `time.monotonic`, which the processes share. None once the skill has returned, since a
    #: commit may take as long as an outage does.
    deadline: float | None = None
    #: How many of the skill's threads wait off the clock, and since when one has.
    pauses: int = 0
    paused_at: float = 0.0
    stop_at: float = inf
    why_stopped: str = ""
    #: Checked after a cancel, which returns only once the step has no subprocess.
    has_no_subprocesses: bool = False

    def apply(self, kind: str, *details: Any) -> None:
        if kind == "clock":
            self.timeout, self.deadline = details
        elif kind == "pause":
            self.paused_at = self.paused_at if self.pauses else details[0]
            self.pauses += 1
        else:
            self.pauses -= 1
            if not self.pauses and self.deadline is not None:
                self.deadline += details[0] - self.paused_at


class Watchdog:
    def __init__(self) -> None:
        self._inbox, self.outbox = Pipe(duplex=False)
        os.set_blocking(self._inbox.fileno(), False)
        self._unread = b""
        self._held: dict[str, _Held] = {}
        self._to_fail: deque[tuple[_Held, Failure]] = deque()
        #: Why the child was killed, by Celery task, for Flower.
        self.kill_reasons: dict[str, str] = {}

    @property
    def running(self) -> int:
        return len(self._held)

    def check(self) -> None:
        """Kills the children that must stop, and notices those that died."""
        dead = {held.lease.token for held in self._held.values() if not is_alive(held.tree.leader)}
        self._read_events()  # second, so that what a dead child sent last still counts
        now = time.monotonic()
        for held in list(self._held.values()):
            if held.lease.token in dead:
                self._end(held, worker_lost("its process died"))
            elif held.deadline is None:
                continue
            elif now >= held.stop_at:
                self._end(held, lease_lost(), held.why_stopped)
            elif now >= held.deadline and not held.pauses:
                self._end(held, timed_out(held.timeout))

    def renew(self, store: Store) -> None:
        """Renews the leases, learns of cancels, and fails the attempts that `check` ended."""
        if attempts := list(self._held.values()):
            idle = [held.lease.token for held in attempts if held.has_no_subprocesses]
            status = store.attempts.renew([held.lease for held in attempts], idle)
            for held in attempts:
                if status[held.lease.token] == "lost":
                    held.why_stopped, held.stop_at = "LEASE_LOST: Another attempt took over.", 0
                elif status[held.lease.token] == "cancelled" and held.stop_at == inf:
                    held.why_stopped = "CANCELLED: The run was cancelled."
                    held.stop_at = time.monotonic() + CANCEL_GRACE_SECONDS
                    # Subprocesses cannot see `ctx.cancelled`, so they get no grace period.
                    if held.deadline is None or not held.tree.suspend_subprocesses():
                        held.has_no_subprocesses = True
                        store.attempts.renew([held.lease], [held.lease.token])
        while self._to_fail:
            held, failure = self._to_fail[0]
            attempt = Attempt.abandoned(store, held.lease)
            if attempt and attempt.fail(failure):
                emit(attempt.line)
            self._to_fail.popleft()

    def _end(self, held: _Held, failure: Failure, reason: str = "") -> None:
        self.kill_reasons[held.task] = reason or f"{failure.error.code}: {failure.error.message}"
        held.tree.end()  # first: whoever reads the outcome must find that nothing more will happen
        del self._held[held.lease.token]
        self._to_fail.append((held, failure))

    def _read_events(self) -> None:
        with suppress(BlockingIOError):
            while True:
                self._unread += os.read(self._inbox.fileno(), 2**16)
        *lines, self._unread = self._unread.split(b"\n")
        for kind, token, *details in map(json.loads, lines):
            if kind == "hold":
                leader, mark, run, step, task = details
                self._held[token] = _Held(Lease(run, step, token), ProcessTree(leader, mark), task)
            elif kind == "release":
                self._held.pop(token, None)
            elif held := self._held.get(token):
                held.apply(kind, *details)
