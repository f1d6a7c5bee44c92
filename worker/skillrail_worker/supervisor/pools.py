"""Divides a worker's queues between its own pool and pools of their own.

A dedicated queue gets a dedicated pool: a second Celery worker, started when the queue first has
work. So a large model is loaded in few processes, and fifty transcriptions never fill the slots
that short steps need.
"""

import subprocess
from collections.abc import Iterable, Sequence

from skillrail.local.processes import handing_over, leave_deleted_folder, python_module
from skillrail.settings import Settings
from skillrail.store.workers import Load


class DedicatedPools:
    def __init__(self, worker: str, settings: Settings, named: Sequence[str]) -> None:
        """With no queue `named`, the worker takes every queue that it discovers."""
        dedicated = settings.dedicated_queues
        self.takes_every_queue = not named
        shared = [queue for queue in named if queue not in dedicated]
        #: The queues of the worker's own pool.
        self.own = set(shared or named[:1] or ["default"])
        self._sizes = {
            queue: size
            for queue, size in dedicated.items()
            if queue not in self.own and (queue in named or not named)
        }
        self._worker = worker
        self._settings = settings
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._is_draining = False

    @property
    def queues(self) -> list[str]:
        return sorted({*self.own, *self._sizes})

    def discover(self, queues: Iterable[str]) -> None:
        if self.takes_every_queue:
            self.own.update(set(queues) - self._sizes.keys())

    def start_for(self, load: Load) -> None:
        self.discover(load.queues)
        for queue, size in self._sizes.items():
            is_running = queue in self._processes and self._processes[queue].poll() is None
            has_work = queue in load.queues and load.queues[queue].depth
            if has_work and not is_running and not self._is_draining:
                self._processes[queue] = self._start(queue, size)

    def drain(self) -> None:
        self._is_draining = True
        for process in list(self._processes.values()):
            process.terminate()

    def wait(self) -> None:
        self.drain()
        for process in self._processes.values():
            process.wait()

    def _start(self, queue: str, size: int) -> subprocess.Popen[bytes]:
        leave_deleted_folder()
        arguments = ["-Q", queue, "-c", str(size), "--pool-of", self._worker]
        with handing_over(self._settings) as handed:  # whose file may have changed since
            return subprocess.Popen(python_module("skillrail_worker", *arguments), stdin=handed)
