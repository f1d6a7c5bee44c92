"""A pool child reports its lease and deadline through a pipe, to the watchdog in its parent."""

import io
import json
import os
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from skillrail.runs.attempt import Attempt
from skillrail.store.messages import Lease
from skillrail_worker.handlers.isolated.host import may_have_left_processes
from skillrail_worker.supervisor.prints import announce
from skillrail_worker.supervisor.process_tree import ProcessTree
from skillrail_worker.supervisor.reaper import register
from skillrail_worker.supervisor.witness import name_of

#: How long a skill that succeeded may leave a process to finish what it was sent to do.
LINGER_SECONDS = 2.0


@dataclass(frozen=True)
class Pipes:
    """billiard's connections, since only those reach a child that is spawned and not forked."""

    watchdog: Any
    reaper: Any
    stdout: Any
    stderr: Any


class ParentLink:
    """Made once, in the child."""

    def __init__(self, pipes: Pipes) -> None:
        self._pipes = pipes
        self._tree = ProcessTree.create()
        #: What a worker on this machine can later look for.
        self.process = name_of(self._tree)
        register(self._tree, pipes.reaper.fileno())
        for pipe, target, stream in ((pipes.stdout, 1, sys.stdout), (pipes.stderr, 2, sys.stderr)):
            os.dup2(pipe.fileno(), target)
            if isinstance(stream, io.TextIOWrapper):  # whole lines, or children's would mix
                stream.reconfigure(line_buffering=True, write_through=False)
        #: A skill's warm state may rely on a process that had to be ended.
        self.has_ended_processes = False
        self._lease: Lease

    @contextmanager
    def watching(self, attempt: Attempt) -> Iterator[None]:
        """The attempt's lease is renewed until the block ends."""
        lease, tree = attempt.lease, self._tree
        self._lease = lease
        self._send(
            "hold", lease.token, tree.leader, tree.mark, lease.run, lease.step, attempt.step.task
        )
        try:
            yield
        finally:
            self._send("release", lease.token)

    @contextmanager
    def timing(self, timeout: float) -> Iterator[None]:
        """The child is killed if the block outlasts `timeout`, a cancel or the lease."""
        self._send("clock", self._lease.token, timeout, time.monotonic() + timeout)
        try:
            yield
        finally:
            self._send("clock", self._lease.token, timeout, None)

    @contextmanager
    def off_the_clock(self, lease: Lease) -> Iterator[None]:
        """For Skillrail's own waits. It takes a lease, as a skill's thread may outlive its step."""
        self._send("pause", lease.token, time.monotonic())
        try:
            yield
        finally:
            self._send("resume", lease.token, time.monotonic())

    @contextmanager
    def containing(self, warn: Callable[[str], None]) -> Iterator[None]:
        """No process that the block starts outlives it."""
        reaped = resource.getrusage(resource.RUSAGE_CHILDREN)
        linger = 0.0
        try:
            yield
            linger = LINGER_SECONDS
        finally:
            for stream in (sys.stdout, sys.stderr):
                with suppress(Exception):
                    stream.flush()
            # Looking through every process costs more than a short step does.
            has_reaped = resource.getrusage(resource.RUSAGE_CHILDREN) != reaped
            if may_have_left_processes() or _has_children() or has_reaped:
                with self.off_the_clock(self._lease):
                    self._end_processes(linger, warn)

    def mask_in_prints(self, secrets: Sequence[str]) -> None:
        for pipe in (self._pipes.stdout, self._pipes.stderr):
            announce(secrets, pipe.fileno())

    def _end_processes(self, linger: float, warn: Callable[[str], None]) -> None:
        deadline = time.monotonic() + linger
        while (left := self._tree.subprocesses()) and time.monotonic() < deadline:
            time.sleep(0.02)
        if left:
            self._tree.end()
            self.has_ended_processes = True
            warn(
                f"Processes that the skill left running were ended: {len(left)}. "
                "A skill must wait for those that it starts."
            )

    def _send(self, *event: object) -> None:
        line = f"{json.dumps(event)}\n".encode()
        os.write(self._pipes.watchdog.fileno(), line)  # short, so atomic


def _has_children() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True
