"""One attempt in a process of its own, so that a crash runs no handler and forgets all state."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing import Pipe, get_context
from pathlib import Path

import time_machine  # noqa: F401  (once, and not in each attempt)

from skillrail.catalog.skill import Skill
from skillrail.engine.failures import Failure, Kind, timed_out, worker_lost
from skillrail.engine.transition import StepResult
from skillrail.sdk.errors import SkillError, Snooze
from skillrail.settings import Settings
from skillrail_worker.crash_test.confine import confine, move_clock
from skillrail_worker.crash_test.model import replace_model
from skillrail_worker.crash_test.recorder import ENDLESS_CALLS, Call, Fault, Recorder, Replies
from skillrail_worker.execution.journal import MemoryJournal
from skillrail_worker.execution.step import Step, StepJournal

#: Between attempts, so that every field of a time stamp differs.
SECONDS_BETWEEN_ATTEMPTS = 86_400 + 3600 + 60 + 1

Work = Callable[[Step, Skill, StepJournal], StepResult]


@dataclass
class Trial:
    """What an attempt did, and how it ended."""

    checkpoints: dict[str, str]
    moments: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    #: The requests that may have changed something.
    writes: list[Call] = field(default_factory=list)
    throttles: int = 0
    patterns: set[str | None] = field(default_factory=set)
    #: What it tried that the test had to stop.
    stopped: list[str] = field(default_factory=list)
    #: The field that it missed in a reply.
    missed: str | None = None
    #: It failed as code does on a value of another type than it expects.
    is_mistyped: bool = False
    result: StepResult | None = None
    has_snoozed: bool = False
    has_asked_model: bool = False
    #: It was a call of `reconcile`.
    asks_only: bool = False
    failure: Failure = field(default_factory=lambda: worker_lost("its process died"))

    @property
    def is_endless(self) -> bool:
        return len(self.calls) == ENDLESS_CALLS and not self.result


class _Journal(MemoryJournal):
    def __init__(
        self,
        settings: Settings,
        remembered: dict[str, str],
        replies: Replies,
        fault: Fault | None,
        tell: Callable[[str, object], None],
    ) -> None:
        super().__init__(settings)
        self._remembered, self._tell = remembered, tell
        self.recorder = Recorder(replies, fault, tell, lambda text: self.redact(text))
        self.http_transport = self.recorder

    def begin_checkpoint(self, name: str) -> str | None:
        self.recorder.reach(f"before the checkpoint {name}")
        return self._remembered.get(name)

    def end_checkpoint(self, name: str, result: str | None) -> None:
        if result is not None:
            self.recorder.reach(f"before the checkpoint {name} is stored")
            self._tell("checkpoint", (name, result))
            self.recorder.reach(f"after the checkpoint {name}")

    def rate_limit(self, key: str, limit: int, seconds: float) -> float:
        return self.recorder.throttle()


@dataclass(frozen=True)
class Bench:
    skill: Skill
    settings: Settings
    replies: Replies

    @property
    def _stops(self) -> Path:
        return Path(self.settings.file_store().url, "stopped")

    def attempt(
        self, work: Work, step: Step, checkpoints: dict[str, str], fault: Fault | None = None
    ) -> Trial:
        self._stops.write_text("")
        job = work, step, checkpoints, fault
        # Only under a key does it matter that another worker takes a set in another order.
        if step.attempt > 1 and step.contract.idempotent == "keyed":
            events = _another_python().submit(self._events, *job).result()
        else:
            events = self._events(*job)
        trial = Trial(dict(checkpoints))
        for event in events:
            _enter(trial, *event)
        trial.stopped = self._stops.read_text(encoding="utf-8").splitlines()
        return trial

    def _events(
        self, work: Work, step: Step, checkpoints: dict[str, str], fault: Fault | None
    ) -> list[tuple[str, object]]:
        inbox, outbox = Pipe(duplex=False)
        if not (child := os.fork()):
            lock = threading.Lock()

            def tell(kind: str, value: object) -> None:
                with lock:
                    outbox.send((kind, value))

            try:
                journal = _Journal(self.settings, checkpoints, self.replies, fault, tell)
                self._run(work, step, journal, tell)
            finally:
                os._exit(0)
        outbox.close()
        events, deadline = [], time.monotonic() + step.contract.timeout
        with inbox, suppress(EOFError):
            while inbox.poll(max(0, deadline - time.monotonic())):
                events.append(inbox.recv())
            events.append(("timed out", float(step.contract.timeout)))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        return events

    def _run(
        self, work: Work, step: Step, journal: _Journal, tell: Callable[[str, object], None]
    ) -> None:
        for stream in (1, 2):  # or each of its prints would show dozens of times
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        confine(self._stops)
        move_clock((step.attempt - 1) * SECONDS_BETWEEN_ATTEMPTS)
        replace_model(step.attempt, lambda: tell("question", None))
        try:
            result = work(step, self.skill, journal)
            journal.recorder.reach("before its result is stored")
            tell("result", result)
        except Snooze:
            tell("snoozed", None)
        except Failure as failure:
            match failure.__cause__:
                case KeyError(args=(str(name),)):
                    tell("missed", name)
                case LookupError() | TypeError() | AttributeError():
                    tell("mistyped", None)
            error = journal.redact(failure.error.as_dict())
            tell("failure", (failure.kind.value, error, failure.may_have_applied))


@cache
def _another_python() -> Executor:
    """A fork keeps its parent's hash seed, and this has its own."""
    os.environ["PYTHONHASHSEED"] = "random"
    return ProcessPoolExecutor(1, get_context("spawn"))


def _enter(trial: Trial, kind: str, value: object) -> None:
    match kind, value:
        case "moment", str(moment):
            trial.moments.append(moment)
        case "call", Call() as call:
            trial.calls.append(call)
        case "delivered", Call(is_write=True) as call:
            trial.writes.append(call)
        case "throttle", _:
            trial.throttles += 1
        case "question", _:
            trial.has_asked_model = True
        case "pattern", str() | None as pattern:
            trial.patterns.add(pattern)
        case "checkpoint", (str(name), str(result)):
            trial.checkpoints[name] = result
        case "missed", str(name):
            trial.missed = name
        case "mistyped", _:
            trial.is_mistyped = True
        case "result", StepResult() as result:
            trial.result = result
        case "timed out", float(seconds):
            trial.failure = timed_out(seconds)
        case "snoozed", _:
            trial.has_snoozed = True
        case "failure", (str(how), dict(error), bool(may_have_applied)):
            trial.failure = Failure(Kind(how), SkillError(**error), may_have_applied)
