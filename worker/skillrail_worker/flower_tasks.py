"""Ends, in Flower, the tasks of workers that were killed before they could say how those ended."""

import ast
import time
from contextlib import suppress
from typing import Any

from tornado.ioloop import IOLoop, PeriodicCallback

from skillrail.sdk.errors import SkillrailError
from skillrail.store.store import Store

CHECK_SECONDS = 2

_LOST = "StepFailed('WORKER_LOST: Its worker was lost in mid-step.')"


class LostTasks:
    """Compares unfinished tasks with the record. A late event of their own overrules this."""

    def __init__(self, state: Any, store: Store) -> None:
        self._state = state
        self._store = store
        self._suspects: set[str] = set()

    def start(self) -> None:
        PeriodicCallback(self._check, CHECK_SECONDS * 1000).start()

    async def _check(self) -> None:
        tasks = {id: task for id, task in self._state.tasks.items() if _is_unfinished(task)}
        refs = {id: " ".join(ast.literal_eval(task.args)) for id, task in tasks.items()}
        with suppress(SkillrailError):
            states = await IOLoop.current().run_in_executor(None, self._store.tasks, refs)
            over = {id for id in tasks if states.get(id) != "running"}
            for id in over & self._suspects:  # by now its own event would have come
                if _is_unfinished(tasks[id]):
                    self._end(tasks[id], has_succeeded=states.get(id) == "succeeded")
            self._suspects = over

    def _end(self, task: Any, *, has_succeeded: bool) -> None:
        event = {"uuid": task.uuid, "hostname": task.worker.hostname, "clock": task.clock + 1}
        event |= {"timestamp": time.time(), "local_received": None}  # no sign of the worker's life
        if has_succeeded:
            self._state.event(event | {"type": "task-succeeded", "result": "'succeeded'"})
        else:
            self._state.event(event | {"type": "task-failed", "exception": _LOST, "traceback": ""})


def _is_unfinished(task: Any) -> bool:
    return task.state in ("RECEIVED", "STARTED") and str(task.args).startswith("('")
