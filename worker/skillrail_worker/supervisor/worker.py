"""A worker: a Celery pool that executes steps, and a parent that watches over it."""

import gc
import logging
import os
import secrets
import signal
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import psutil
from billiard import Pipe
from celery import signals
from pydantic import SecretStr

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.checks.check import log_problems
from skillrail.client.client import Client
from skillrail.engine.transition import PLANNER
from skillrail.local.processes import kill_tree
from skillrail.runs import reconciler
from skillrail.runs.migrate import migrate
from skillrail.runs.versions.loading import OldVersions
from skillrail.runs.versions.saving import Saver
from skillrail.sdk import tracing
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.packages import missing_extra, missing_packages
from skillrail.sdk.projects import tag_of
from skillrail.settings import Settings
from skillrail.store.store import Store
from skillrail.store.workers import WorkerInfo
from skillrail.triggers.alerts import send_alerts
from skillrail.triggers.notifications import Notifier
from skillrail.triggers.schedules import fire_schedules
from skillrail_worker.execution.child import ChildSetup, worker_app
from skillrail_worker.execution.parent_link import Pipes
from skillrail_worker.supervisor.consumer import maintain_consumer
from skillrail_worker.supervisor.forks import fork_only_between_imports
from skillrail_worker.supervisor.logs import emit
from skillrail_worker.supervisor.periodic import every
from skillrail_worker.supervisor.pools import DedicatedPools
from skillrail_worker.supervisor.prints import MaskedStream
from skillrail_worker.supervisor.reaper import start_reaper
from skillrail_worker.supervisor.watchdog import Watchdog
from skillrail_worker.supervisor.witness import witness_lost_attempts

WATCHDOG_SECONDS = 0.05
SWEEP_SECONDS = 0.25
MIN_REVIEW_SECONDS = 0.01
PERIODIC_SECONDS = 1.0
MIGRATION_SECONDS = 600.0
SERIES_SECONDS = 3600
MIN_DEFAULT_CONCURRENCY = 4
MIN_HEARTBEAT_SECONDS = 5.0

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        settings: Settings,
        url: str,
        queues: Sequence[str],
        concurrency: int | None,
        pool_of: str | None,
    ) -> None:
        self.id = pool_of or f"{os.getpid()}@{socket.gethostname()}"
        self.store = Store(settings, url)
        # Not the id: a restarted container has the same, and so has a dedicated pool.
        self._presence = self.store.presence = secrets.token_hex(6)
        self._url = url
        self._is_dedicated = pool_of is not None
        self._parent = os.getppid()
        self._catalog = Catalog(settings)
        self._saver = Saver(self.store, self._catalog)
        self._old_versions = OldVersions(self.store, self._catalog)
        self._pools = DedicatedPools(self.id, settings, queues)
        self._watchdog = Watchdog()
        dedicated = settings.dedicated_queues.get(min(self._pools.own))
        self._concurrency = (
            concurrency or dedicated or max(MIN_DEFAULT_CONCURRENCY, os.cpu_count() or 1)
        )
        self._info: WorkerInfo | None = None
        self._heartbeat_at = 0.0
        self._is_draining = False

    def run(self) -> None:
        """Returns once the worker has drained."""
        redact = self.store.redact
        streams = MaskedStream(1, redact), MaskedStream(2, redact)
        reaper_inbox, reaper_outbox = Pipe(duplex=False)
        start_reaper(reaper_inbox.fileno())
        reaper_inbox.close()
        for stream in streams:
            stream.start()
        pipes = Pipes(self._watchdog.outbox, reaper_outbox, *(stream.outbox for stream in streams))
        setup = ChildSetup(self.store.settings, self._url, self.id, self._presence, pipes)
        app = worker_app(setup, self._catalog, self._watchdog.kill_reasons)
        maintain_consumer(app, self._broker_queues)
        self._follow_catalog()
        signals.worker_ready.connect(lambda **_: self._start_periodic_jobs(), weak=False)
        signals.worker_shutting_down.connect(self._on_shutdown, weak=False)
        queues = sorted(self._pools.own)
        celery_worker = app.Worker(
            hostname=f"{queues[0] if self._is_dedicated else 'skillrail'}.{self.id}",
            queues=self._broker_queues(),
            concurrency=self._concurrency,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
        )
        fork_only_between_imports()
        gc.freeze()  # so that no child scans, and thereby copies, what it inherits
        gc.set_threshold(10_000)  # at the default of 700, every step would pay for collections
        celery_worker.start()
        for stream in streams:
            stream.flush()
        self._pools.wait()
        with suppress(SkillrailError):
            self._watchdog.check()
            self._watchdog.renew(self.store)
            self._heartbeat()

    def _broker_queues(self) -> list[str]:
        tags = {"", tag_of(self.store.project)}
        return sorted(queue + tag for queue in list(self._pools.own) for tag in tags)

    def _start_periodic_jobs(self) -> None:
        store, lease = self.store, self.store.settings.lease_seconds
        every(WATCHDOG_SECONDS, self._watchdog.check)
        every(min(SWEEP_SECONDS * 2, lease / 5), partial(self._watchdog.renew, store))
        every(PERIODIC_SECONDS, store.show_presence)
        if self._is_dedicated:
            every(PERIODIC_SECONDS, self._leave_with_parent)
            return
        every(
            min(SWEEP_SECONDS, lease / 5),
            self._expire_leases,
            partial(witness_lost_attempts, store),
            store.sweeps.wake,
        )
        every(SWEEP_SECONDS, self._let_held_steps_in)
        every(SERIES_SECONDS, store.sweeps.retire_series)
        every(
            PERIODIC_SECONDS / 2,
            self._heartbeat,
            lambda: self._pools.start_for(store.load()),
            store.sweeps.resend,
        )
        every(  # apart, since they may wait for the file store
            PERIODIC_SECONDS / 2,
            self._follow_versions,
            partial(reconciler.unblock_steps, store, self._can_take),
        )
        every(
            PERIODIC_SECONDS,
            self._follow_catalog,
            store.sweeps.purge,
            partial(reconciler.delete_orphaned_files, store),
        )
        every(MIGRATION_SECONDS, partial(migrate, store))
        if problem := tracing.problem():
            log.warning("No traces are sent. %s %s", problem.message, problem.suggestion)
        client = Client(store.settings.model_copy(update={"redis_url": SecretStr(self._url)}))
        if store.settings.channels:
            every(SWEEP_SECONDS, Notifier(client).send_due)
        if store.settings.schedules or store.settings.alerts_channel:
            every(
                PERIODIC_SECONDS / 2, partial(fire_schedules, client), partial(send_alerts, client)
            )
        log_problems(self._catalog, log)
        log.info("Worker %s is ready for the queues %s", self.id, ", ".join(self._pools.queues))

    def _expire_leases(self) -> None:
        for attempt in reconciler.expire_leases(self.store):
            emit(attempt.line)

    def _let_held_steps_in(self) -> None:
        """On time, or each period of a rate limit would be longer by a part of a sweep."""
        while (due_in := self.store.limits.review()) is not None and due_in < SWEEP_SECONDS:
            time.sleep(max(due_in, MIN_REVIEW_SECONDS))

    def _follow_catalog(self) -> None:
        if self._catalog.refresh():
            log_problems(self._catalog, log)
        self._pools.discover(skill.manifest.queue for skill in self._catalog.skills.values())

    def _follow_versions(self) -> None:
        self._saver.follow()
        self._old_versions.keep_only(self._saver.held.copies)

    def _can_take(self, queue: str, name: str, version: str) -> bool:
        info = self._info
        if not info or not info.serves(queue):
            return False
        if f"{name} {version}" in self._saver.held.withdrawn:
            return False
        if info.has(name, version):
            return True
        if name == PLANNER.name:
            return not self.store.has_worker_for(queue, name, version)
        own = self._catalog.skills.get(name)
        return not (own and own.manifest.version == version) and self._can_run_copy(name, version)

    def _can_run_copy(self, name: str, version: str) -> bool:
        if not (skill := self._old_versions.find(name, version)):
            return False
        if skill.missing_packages and self.store.settings.redis_url:  # else it fails at once
            error = missing_packages("Its stored copy", skill.missing_packages)
            self._old_versions.refused[f"{name} {version}"] = f"{error.message} {error.suggestion}"
            return False
        return True

    def _heartbeat(self) -> None:
        skills = self._catalog.skills.items()
        missing = {name: skill.missing_packages for name, skill in skills}
        missing[PLANNER.name] = missing_extra("planning")
        info = WorkerInfo(
            id=self.id,
            host=socket.gethostname(),
            pid=os.getpid(),
            concurrency=self._concurrency,
            queues=self._pools.queues,
            takes_every_queue=self._pools.takes_every_queue,
            skills={
                name: skill.manifest.version for name, skill in skills if not skill.missing_packages
            },
            missing={name: packages for name, packages in missing.items() if packages},
            refused=dict(self._old_versions.refused),
            running=self._watchdog.running,
            tag=tag_of(self.store.project),
        )
        seconds = max(MIN_HEARTBEAT_SECONDS, self.store.settings.lease_seconds)
        if self._is_draining:
            self._info = None
            if not self._is_dedicated:
                self.store.heartbeat(self.id, None)
        elif info != self._info or time.monotonic() >= self._heartbeat_at:
            self.store.heartbeat(self.id, info, seconds)
            self._info, self._heartbeat_at = info, time.monotonic() + seconds / 4

    def _on_shutdown(self, how: str, **_: object) -> None:
        self._is_draining = True
        self._pools.drain()
        # A second Ctrl-C ends the running steps too; their leases then run out.
        signal.signal(signal.SIGINT, _stop_at_once)
        if how != "Warm":
            _stop_at_once()

    def _leave_with_parent(self) -> None:
        if os.getppid() != self._parent and not self._is_draining:
            os.kill(os.getpid(), signal.SIGTERM)


def _stop_at_once(*_: object) -> None:
    for child in psutil.Process().children():
        kill_tree(child.pid)
    os._exit(1)
