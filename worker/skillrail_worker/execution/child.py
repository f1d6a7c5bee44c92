"""Registers the Celery task, and sets a pool child up to run skills safely."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import billiard.pool
from billiard.exceptions import WorkerLostError
from celery import Celery, signals
from celery.app.trace import setup_worker_optimizations
from celery.worker.request import Request

from skillrail.catalog.catalog import Catalog
from skillrail.local.processes import leave_deleted_folder
from skillrail.sdk import tracing
from skillrail.sdk.secrets import Redactor
from skillrail.settings import Settings
from skillrail.store.messages import Message
from skillrail.store.sentinel import is_sentinel_url
from skillrail_worker.execution.leaks import LeakDetector
from skillrail_worker.execution.parent_link import ParentLink, Pipes
from skillrail_worker.execution.task import StepFailed, StepTask
from skillrail_worker.supervisor.celery_app import make_app
from skillrail_worker.supervisor.logs import configure_logging

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ChildSetup:
    """All that a child is made from. macOS spawns children, and there they inherit nothing."""

    settings: Settings
    url: str
    worker: str
    presence: str
    pipes: Pipes


class _WorkerApp(Celery):
    setup: ChildSetup

    def __reduce__(self) -> tuple[Any, ...]:
        return _spawned_app, (self.setup,)


def worker_app(setup: ChildSetup, catalog: Catalog, kill_reasons: dict[str, str]) -> Celery:
    """`kill_reasons` says, by task, why the watchdog killed a child."""
    app = make_app(setup.url, setup.settings.key_prefix, _WorkerApp)
    transport = "SentinelTransport" if is_sentinel_url(setup.url) else "Transport"
    app.conf.broker_transport = f"skillrail_worker.supervisor.transport:{transport}"
    app.conf.worker_consumer = "skillrail_worker.supervisor.consumer:Reconnecting"
    cast(_WorkerApp, app).setup = setup
    child: _Child

    def start_child(**_: object) -> None:
        nonlocal child
        child = _Child(setup, catalog)

    signals.setup_logging.connect(lambda **_: None, weak=False)  # ours stays in place
    signals.worker_process_init.connect(start_child, weak=False)
    signals.worker_process_shutdown.connect(lambda **_: tracing.flush(), weak=False)

    class WatchedRequest(Request):
        def on_failure(self, exc_info: Any, *args: Any, **kwargs: Any) -> Any:
            """Tells Flower why a child was killed, where Celery knows only the signal."""
            reason = kill_reasons.pop(self.id, None)
            if isinstance(getattr(exc_info.exception, "exc", exc_info.exception), WorkerLostError):
                exc_info.exception = StepFailed(reason or "WORKER_LOST: Its process died.")
                kwargs["return_ok"] = True  # already logged
            return super().on_failure(exc_info, *args, **kwargs)

    @app.task(name="skillrail.step", bind=True, Request=WatchedRequest, throws=(StepFailed,))
    def step(task: Any, run: str, step: str, skill: str, version: str) -> str:
        return child.take(Message(run, step, skill, version), task.request.id)

    return app


def _spawned_app(setup: ChildSetup) -> Celery:
    configure_logging(Redactor(setup.settings))
    app = worker_app(setup, Catalog(setup.settings), {})
    setup_worker_optimizations(app)
    return app


class _Child:
    def __init__(self, setup: ChildSetup, catalog: Catalog) -> None:
        # Celery's children are daemons, and daemons may not start a `ProcessPoolExecutor`.
        multiprocessing.current_process().daemon = False
        self._parent = ParentLink(setup.pipes)
        self._task = StepTask(setup.url, catalog, self._parent, setup.worker, setup.presence)
        self._leaks = LeakDetector()
        self._should_retire = False
        # billiard replaces a child cleanly only for using too much memory, so we report that.
        billiard.pool.mem_rss = lambda: 2 if self._should_retire else 1  # type: ignore[attr-defined]
        logging.getLogger("multiprocessing").setLevel(logging.ERROR)

    def take(self, message: Message, task: str) -> str:
        leave_deleted_folder()
        folder = Path.cwd()
        try:
            with _ignoring_sigterm():
                return self._task.run(message, task)
        finally:
            with suppress(OSError):
                os.chdir(folder)
            self._retire_if_leaking(message.skill)

    def _retire_if_leaking(self, skill: str) -> None:
        try:
            why = self._leaks.after(skill)
        except OSError as error:  # too many open files to count them
            why = str(error)
        if self._parent.has_ended_processes:
            why = "the skill left processes running"
        if why:
            self._should_retire = True
            log.info("Process %s is replaced after a step of %s: %s", os.getpid(), skill, why)


@contextmanager
def _ignoring_sigterm() -> Iterator[None]:
    """A supervisor may send the SIGTERM that asks the worker to drain to each of its processes."""
    child = os.getpid()

    def on_sigterm(*_: object) -> None:
        if os.getpid() != child:  # forked by the skill, which may well want to end it
            os._exit(128 + signal.SIGTERM)

    previous = signal.signal(signal.SIGTERM, on_sigterm)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
