"""Where Redis is; and, when no URL is set, the private Redis and each project's worker."""

import fcntl
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from pydantic import BaseModel, SecretStr, ValidationError
from pydantic_core import to_json

from skillrail.local.processes import Started, handing_over, python_module, start_in_background
from skillrail.local.redis_server import await_redis, running_redis, socket_path, start_redis
from skillrail.sdk.errors import Refusal, SkillrailError, Unavailable
from skillrail.sdk.private import private_file
from skillrail.sdk.projects import tag_of
from skillrail.sdk.values import digest
from skillrail.settings import BUNDLED, Settings
from skillrail.store.store import Store

#: How long `stop` lets running steps finish.
DRAIN_SECONDS = 20
#: A worker that is dead this soon after its start is broken, and starting another is futile.
MIN_WORKER_LIFE_SECONDS = 20
MAX_EARLY_DEATHS = 3
#: A skill may read any variable, so a change to one replaces the worker. These are exempt: they
#: differ from terminal to terminal, libraries set them on import, or they are settings.
_NOT_FOR_SKILLS = re.compile(
    r"_.*|(OLD)?PWD|SHLVL|LINES|COLUMNS|DISPLAY|WINDOW(ID)?|STY|PS\d|SECURITYSESSIONID|.*TTY|.*COLORS?"
    r"|(I?TERM|COLORTERM|TMUX|SSH|XDG|XPC|DBUS|VSCODE|KITTY|KONSOLE|GNOME|WT|PYTEST|KMP|SKILLRAIL)(_.*)?"
)


class _Server(Started):
    """A process that serves one project."""

    project: str = ""
    #: Of the settings that a worker started with. Empty once it is draining.
    fingerprint: str = ""
    #: A digest of those that a program gave as arguments. Empty if there were none.
    arguments: str = ""


class _State(BaseModel):
    redis: Started | None = None
    workers: list[_Server] = []
    #: Each `skillrail up`, which runs its project's workers itself.
    foregrounds: list[_Server] = []


class Stack:
    def __init__(self, settings: Settings, tell: Callable[[str], None] = lambda _: None) -> None:
        self.settings = settings
        self._tell = tell
        self._home = settings.home
        self._file = self._home / "stack.json"
        self._project = settings.project
        #: Its time says when this project last used the stack.
        self._used = self._home / "projects" / tag_of(self._project)
        self._starts: list[float] = []
        self.is_private = settings.redis_url is None
        self.url = (
            settings.redis_url.get_secret_value()
            if settings.redis_url
            else f"unix://{quote(str(socket_path(self._home)))}"
        )

    def store(self) -> Store:
        return Store(self.settings, self.url)

    def ensure(self, *, with_worker: bool = True, with_these_settings: bool = False) -> None:
        """Starts what is not running. A worker with other settings is replaced only if asked."""
        if not self.is_private:
            return
        started = []
        with self._state() as state:
            if self._ensure_redis(state):
                started.append("Redis")
            is_served = any(up.is_running() for up in self._own(state.foregrounds))
            if with_worker and not is_served and self._ensure_worker(state, with_these_settings):
                started.append("worker")
        if started:
            self._tell(
                f"Started a private {' and '.join(started)} in {self._home}; "
                "`skillrail down` stops it."
            )

    def revive_redis(self) -> None:
        """For a worker: starts the Redis again that died under it, but not one that was stopped."""
        if self._file.exists():
            with self._state(is_use=False) as state:
                if state.redis and self._ensure_redis(state):
                    self._tell("The private Redis had died, and was started again.")

    def take_to_foreground(self) -> None:
        """This process runs the project's workers from now on."""
        self.ensure(with_worker=False)
        with self._state() as state:
            state.foregrounds = [up for up in state.foregrounds if up.is_running()]
            state.foregrounds.append(self._server(Started.of(os.getpid())))
            self._drain_workers(state)

    def leave_foreground(self) -> None:
        """Stops the stack, unless another project is using it."""
        with self._state() as state:
            servers = [*state.workers, *state.foregrounds]
        if not any(s.is_running() and s.project != self._project for s in servers):
            self.stop()

    def stop(self) -> bool:
        """For every project. Returns whether anything was running."""
        if not self._file.exists():
            return False
        with self._state() as state:
            others = [up for up in state.foregrounds if up.pid != os.getpid()]
        was_up = _stop(others, DRAIN_SECONDS + 10)  # unlocked: on its way out it stops the stack
        with self._state() as state:
            was_up |= _stop(state.workers, DRAIN_SECONDS)
            if state.redis and state.redis.is_running():
                self._tell_of_steps_left()
            was_up |= _stop([state.redis] if state.redis else [], DRAIN_SECONDS)
            state.redis, state.workers, state.foregrounds = None, [], []
        return was_up

    def is_unused(self, store: Store) -> bool:
        """For the private worker: whether nothing has run or been asked for `idle_seconds`."""
        if not self._file.exists():
            return True  # its home was deleted
        if self.settings.schedules or not store.load().is_idle or store.outbox.pending():
            self._file.touch()
            private_file(self._used).touch()
        if not self._is_stale(self._used):
            return False
        with self._state(is_use=False) as state:
            if is_stale := self._is_stale(self._used):
                for worker in self._own(state.workers):
                    worker.fingerprint = ""  # so the next command starts another
        return is_stale

    def retire(self, store: Store) -> None:
        """For the private worker, once drained: Redis goes too, unless it is still wanted."""
        if not self._file.exists():
            store.connection.redis.shutdown(nosave=True)
        elif self._is_stale(self._file):
            with self._state(is_use=False) as state:
                is_wanted = store.workers(of_all_projects=True)
                if state.redis and self._is_stale(self._file) and not is_wanted:
                    _stop([state.redis], DRAIN_SECONDS)
                    state.redis = None

    def _ensure_redis(self, state: _State) -> bool:
        if not (state.redis and state.redis.is_running()):
            state.redis = running_redis(self._home)
        if state.redis:
            return False
        state.redis = start_redis(self._home, self._tell)
        self._save(state)
        await_redis(self._home, state.redis)
        return True

    def _tell_of_steps_left(self) -> None:
        with suppress(SkillrailError):
            load = self.store().load(of_all_projects=True)
            if asleep := load.sleeping + load.held("concurrency", "rate_limit"):
                self._tell(f"Sleeping steps: {asleep}. No timer fires until the next start.")
            if cut := load.running:
                self._tell(
                    f"Steps cut off: {cut}. At the next start each is tried again, or goes to "
                    "`skillrail dlq list` if it is not idempotent."
                )

    def _ensure_worker(self, state: _State, with_these_settings: bool) -> bool:
        is_up = [w for w in self._own(state.workers) if w.fingerprint and w.is_running()]
        if is_up and (not with_these_settings or is_up[-1].fingerprint == self._fingerprint()):
            return False
        if is_up and is_up[-1].arguments != self._arguments() and not self.store().load().is_idle:
            raise Refusal(
                "The private worker is busy with runs that were submitted under other settings, "
                "and a new worker would finish them under these.",
                code="SETTINGS_IN_USE",
                suggestion="Wait for those runs, or give each Settings its own `home`.",
            )
        log = self._home / "worker.log"
        now = time.monotonic()
        self._starts = [at for at in self._starts if at > now - MIN_WORKER_LIFE_SECONDS]
        if not is_up and len(self._starts) >= MAX_EARLY_DEATHS:
            raise Unavailable(
                "The private worker keeps dying.",
                code="WORKER_UNAVAILABLE",
                suggestion=f"Its log is {log}.",
            )
        self._starts.append(now)
        self._await_withdrawal(self._drain_workers(state))
        state.workers = [worker for worker in state.workers if worker.is_running()]
        with handing_over(self.settings) as handed:
            started = start_in_background(
                python_module("skillrail_worker", "--private"), log, stdin=handed
            )
        state.workers.append(self._server(started, self._fingerprint()))
        return True

    def _drain_workers(self, state: _State) -> list[_Server]:
        """This project's, and any from before projects were kept apart."""
        workers = [worker for worker in state.workers if worker.project in ("", self._project)]
        for worker in workers:
            worker.terminate()
            worker.fingerprint = ""
        return workers

    def _own(self, servers: list[_Server]) -> list[_Server]:
        return [server for server in servers if server.project == self._project]

    def _server(self, started: Started, fingerprint: str = "") -> _Server:
        identity = {"project": self._project, "arguments": self._arguments()}
        return _Server(**started.model_dump(), **identity, fingerprint=fingerprint)

    def _await_withdrawal(self, workers: list[_Server]) -> None:
        """Until it withdraws its heartbeat, a worker may take a step with its old settings."""
        store, deadline = self.store(), time.monotonic() + 5
        while (pids := {w.pid for w in workers if w.is_running()}) and time.monotonic() < deadline:
            if not any(info.pid in pids for info in store.workers(of_all_projects=True)):
                return
            time.sleep(0.05)

    def _fingerprint(self) -> str:
        settings = self.settings.model_dump(exclude={"permissions"})
        # A folder that is not there is the same setting from any working directory.
        settings["skills_path"] = [f for f in self.settings.skills_path if f.exists()]
        variables = {k: v for k, v in os.environ.items() if not _NOT_FOR_SKILLS.fullmatch(k)}
        written = to_json(_revealed(settings), fallback=str).decode()
        return digest(written, ascii(sorted(variables.items())), sys.prefix, str(BUNDLED))

    def _arguments(self) -> str:
        given = self.settings.model_dump(include=set(self.settings.arguments) - {"permissions"})
        return digest(to_json(_revealed(given), fallback=str).decode()) if given else ""

    def _is_stale(self, file: Path) -> bool:
        return time.time() - private_file(file).stat().st_mtime > self.settings.idle_seconds

    @contextmanager
    def _state(self, *, is_use: bool = True) -> Iterator[_State]:
        """Locked. The file's time says when the stack was last used."""
        try:
            lock = private_file(self._home / "stack.lock").open("r+")
        except OSError as error:
            raise Unavailable(
                f"{self._home} cannot be used: {error.strerror}.",
                suggestion="Set SKILLRAIL_HOME to a folder that you can write to.",
            ) from error
        with lock, _locked(lock):
            exists, state = self._file.exists(), _State()
            with suppress(FileNotFoundError, ValidationError):  # a power cut may have emptied it
                state = _State.model_validate_json(self._file.read_bytes())
            before, used = state.model_copy(deep=True), self._file.stat().st_mtime if exists else 0
            yield state
            if state != before or not exists:
                self._save(state)
            os.utime(self._file, None if is_use else (used, used))
            if is_use and self.is_private:
                private_file(self._used).touch()

    def _save(self, state: _State) -> None:
        partial = self._file.with_suffix(".partial")
        private_file(partial).write_text(state.model_dump_json())
        partial.replace(self._file)


@contextmanager
def _locked(file: IO[str]) -> Iterator[None]:
    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        yield
    finally:  # closing is not enough: a child that was forked meanwhile shares the lock
        fcntl.flock(file, fcntl.LOCK_UN)


def _stop(processes: Sequence[Started], patience: float) -> bool:
    running = [process for process in processes if process.is_running()]
    for process in running:
        process.terminate()
    deadline = time.monotonic() + patience
    while any(process.is_running() for process in running) and time.monotonic() < deadline:
        time.sleep(0.02)
    for process in running:
        process.kill()
    return bool(running)


def _revealed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _revealed(part) for key, part in value.items()}
    return value.get_secret_value() if isinstance(value, SecretStr) else value
