"""Starts an isolated skill's process, keeps it warm, and lends it the step's context."""

import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing import Pipe
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import psutil

import skillrail
from skillrail.catalog.skill import Skill
from skillrail.engine.failures import Failure, Kind, worker_lost
from skillrail.engine.flow import invalid_input
from skillrail.sdk import tracing
from skillrail.sdk.context import Context
from skillrail.sdk.packages import missing_packages
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json
from skillrail_worker.crash_test.confine import confining_variables
from skillrail_worker.execution.leaks import ALLOWED_LEAK
from skillrail_worker.execution.outputs import invalid_output
from skillrail_worker.handlers.isolated.peer import Closed, Peer
from skillrail_worker.supervisor.process_tree import GUEST_SCRIPT

#: For each of a worker's processes.
MAX_WARM_GUESTS = 8

_COPIED_FIELDS = ("run_id", "attempt", "idempotency_key", "today", "config")

#: The longest idle first. One that is at work is not in here.
_idle: dict[object, "_Guest"] = {}
_may_have_left_processes = threading.Event()
os.register_at_fork(after_in_child=_idle.clear)


def isolated_handler(skill: Skill, function: str) -> Callable[[Json, Context], Any]:
    """It imports the code now, so that a failure to load is not taken for one in mid-step."""
    try:
        with _guest_for(skill) as guest:
            guest.load(function)
    except Failure as lost:
        raise ImportError("its process died") from lost

    def handle(params: Json, ctx: Context) -> Any:
        with _guest_for(skill) as guest:
            return guest.call(function, params, *_lent(ctx))

    return handle


def call_hook(hook: Callable[[Skill, Context], Any], skill: Skill, ctx: Context) -> Any:
    """Calls a function of hooks.py where the skill's code runs."""
    if not skill.environment:
        return hook(skill, ctx)
    try:
        with _guest_for(skill) as guest:
            return guest.hook(hook.__name__, *_lent(ctx))
    except Failure as lost:
        raise ChildProcessError("its process died") from lost


def may_have_left_processes() -> bool:
    """Of the guests, since it was last asked."""
    answer = _may_have_left_processes.is_set()
    _may_have_left_processes.clear()
    return answer


class _Guest:
    def __init__(self, skill: Skill, python: Path) -> None:
        variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}
        variables["PATH"] = os.pathsep.join(
            [str(python.parent), os.environ.get("PATH", os.defpath)]
        )
        variables |= {"VIRTUAL_ENV": str(python.parents[1]), **confining_variables()}
        ours, theirs = Pipe()
        with theirs:
            subprocess.run(
                [str(python), "-P", GUEST_SCRIPT, str(theirs.fileno()), skillrail.__path__[0]],
                env=variables,
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                check=True,
            )
        peer = Peer(ours, import_module, _on_a_thread)
        _on_a_thread(peer.listen)
        self.peer = peer
        # Looked up once, since each look is a trip.
        self.remote = SimpleNamespace(**_fields(peer.root, "begin", "load", "call", "hook", "end"))
        code = _fields(skill, "folder", "files", "revision", "schema_files")
        shared = skill.shared and _fields(skill.shared, "folder", "files")
        self._process = psutil.Process(peer.root.take(skill.manifest.name, code, shared))
        self._memory: list[float] = []

    def has_leaked(self) -> bool:
        """The first load and call bring in libraries and models, which are kept on purpose."""
        with suppress(psutil.Error):
            self._memory[2:] = [self._process.memory_info().rss / 2**20]
            return self._memory[-1] - self._memory[:2][-1] > ALLOWED_LEAK["MB of memory"]
        return True

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()


@contextmanager
def _guest_for(skill: Skill) -> Iterator[Any]:
    if not (python := skill.environment and skill.environment.python):
        raise missing_packages(skill.manifest.name, skill.missing_packages)
    key = skill.folder, skill.revision, python, hash(frozenset(os.environ.items()))
    guest, is_sound = _idle.pop(key, None), False
    try:
        if not (guest and guest.peer.is_open):
            guest = _Guest(skill, python)
        guest.remote.begin(str(Path.cwd()), tracing.current())
        try:
            yield guest.remote
        except KeyboardInterrupt:
            guest.kill()
            raise
        finally:
            with suppress(Closed):
                if guest.remote.end():
                    _may_have_left_processes.set()
                is_sound = not guest.has_leaked()
    except Closed:
        raise worker_lost("its process died") from None
    finally:
        if guest and is_sound and _idle.setdefault(key, guest) is guest:
            for old in list(_idle)[:-MAX_WARM_GUESTS]:
                _idle.pop(old).kill()
        elif guest:
            guest.kill()
            _may_have_left_processes.set()


class _Host:
    """What a guest needs beside the context itself. It is also its checkpoints' journal."""

    def __init__(self, ctx: Context) -> None:
        self._skill, self._journal, self._checkpoints = ctx._skill, ctx._journal, ctx._checkpoints
        self.mask, self.describe = ctx._journal.mask, describe

    def begin_checkpoint(self, name: str) -> str | None:
        if (remembered := self._journal.begin_checkpoint(name)) is None:
            self._checkpoints.open.add(name)
        return remembered

    def end_checkpoint(self, name: str, result: str | None) -> None:
        self._journal.end_checkpoint(name, result)
        self._checkpoints.open.discard(name)
        if result is not None:
            self._checkpoints.finished.add(name)

    def note_unawaited(self, names: set[str]) -> None:
        self._checkpoints.unawaited |= names

    def refuse_input(self, error: Any) -> None:
        raise Failure(Kind.REJECTED, invalid_input(self._skill, describe(error)), False)

    def refuse_output(self, problem: str) -> None:
        raise invalid_output(self._skill, problem)


def _lent(ctx: Context) -> tuple[Context, _Host, Json]:
    return ctx, _Host(ctx), _fields(ctx, *_COPIED_FIELDS) | {"inherited": set(ctx.inherited)}


def _fields(of: object, *names: str) -> Json:
    return {name: getattr(of, name) for name in names}


def _on_a_thread(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()
