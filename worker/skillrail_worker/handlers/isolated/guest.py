"""The process of an isolated skill. It stays for later steps, and ends with its host."""

import io
import json
import os
import resource
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

import skillrail
from skillrail.sdk import errors
from skillrail.sdk.values import to_json
from skillrail_worker.crash_test.confine import follow_clock
from skillrail_worker.handlers import hooks
from skillrail_worker.handlers.functions import caller_of, run_function
from skillrail_worker.handlers.isolated.context import Context, Llm
from skillrail_worker.handlers.isolated.peer import Peer
from skillrail_worker.handlers.isolated.values import File, as_value, bearer

if TYPE_CHECKING:
    from skillrail.catalog.skill import Skill


class Guest:
    """What the host calls."""

    def __init__(self) -> None:
        self._reaped = resource.getrusage(resource.RUSAGE_CHILDREN)

    def take(self, name: str, skill: dict[str, Any], shared: dict[str, Any] | None) -> int:
        """Returns its pid."""
        self._name = name
        self._skill = cast(
            "Skill", SimpleNamespace(**skill, shared=shared and SimpleNamespace(**shared))
        )
        return os.getpid()

    def load(self, function: str) -> None:
        run_function(self._skill, function)

    def call(self, function: str, params: Any, real: Any, host: Any, fields: Any) -> Any:
        ctx = Context(real, host, self._name, fields)
        caller = caller_of(run_function(self._skill, function))
        returned = caller(params, ctx, lambda error: host.refuse_input(error))
        if ctx._checkpoints.unawaited:
            host.note_unawaited(ctx._checkpoints.unawaited)
        try:
            return json.loads(to_json(returned))
        except (TypeError, ValueError, RecursionError) as error:
            host.refuse_output(str(error))

    def hook(self, name: str, real: Any, host: Any, fields: Any) -> Any:
        return getattr(hooks, name)(self._skill, Context(real, host, self._name, fields))

    def begin(self, folder: str, traceparent: str | None) -> None:
        os.chdir(folder)
        if traceparent:  # for a skill that makes spans of its own
            os.environ["TRACEPARENT"] = traceparent

    def end(self) -> bool:
        """Whether the skill may have left a process running."""
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        with suppress(ChildProcessError):
            os.waitpid(-1, os.WNOHANG)
            return True
        before, self._reaped = self._reaped, resource.getrusage(resource.RUSAGE_CHILDREN)
        return self._reaped != before


def serve(descriptor: int) -> None:
    os.set_inheritable(descriptor, False)
    _narrow_public_names()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(line_buffering=True, write_through=False)
    guest = os.getpid()
    # A supervisor may send the SIGTERM that drains a worker to each of its processes.
    signal.signal(signal.SIGTERM, lambda *_: os.getpid() == guest or os._exit(128 + signal.SIGTERM))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    follow_clock()
    calls: SimpleQueue[Callable[[], None]] = SimpleQueue()
    peer = Peer(Connection(descriptor), Guest(), calls.put, as_value)
    _borrow("skillrail.sdk.tables", peer)

    def listen() -> None:
        try:
            peer.listen()
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            calls.get()()  # on the main thread, as an ordinary skill is
    finally:
        os._exit(1)


def _narrow_public_names() -> None:
    """`Client` and its kin need the worker's packages. `import *` leaves them out."""
    names = {name: vars(errors)[name] for name in skillrail.__all__ if name in vars(errors)}
    names |= {"Context": Context, "File": File, "Llm": Llm, "bearer": bearer}
    left_out = set(skillrail.__all__) - names.keys()

    def refuse(name: str) -> None:
        if name in left_out:
            raise ImportError(f"An isolated skill cannot use skillrail.{name}. Use the HTTP API.")
        raise AttributeError(f"module 'skillrail' has no attribute {name!r}")

    vars(skillrail).update(names, __all__=list(names), __getattr__=refuse)


def _borrow(name: str, peer: Peer) -> None:
    """A public module that needs the worker's packages, and so is used in the host."""

    def attribute(wanted: str) -> Any:
        if wanted.startswith("__"):
            raise AttributeError(wanted)
        return getattr(peer.root(name), wanted)

    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name])["__getattr__"] = attribute
