"""The checkpoints of one attempt: each call is made once, and remembered for later attempts."""

import asyncio
import inspect
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from typing import TYPE_CHECKING, Any

from skillrail.sdk.errors import (
    DataError,
    SkillError,
    SkillrailError,
    Snooze,
    TransientError,
    rules_out_effect,
)
from skillrail.sdk.values import to_json

if TYPE_CHECKING:
    from skillrail.sdk.context import Journal

# What is remembered is JSON, behind one of these unless it is a plain result.
_AWAITED, _RAISED = "~", "!"
_current: ContextVar[str | None] = ContextVar("checkpoint", default=None)


def current_checkpoint() -> str | None:
    return _current.get()


@contextmanager
def within_checkpoint(key: str | None) -> Iterator[None]:
    outer = _current.set(key)
    try:
        yield
    finally:
        _current.reset(outer)


class Checkpoints:
    """A name that is used again, as in a loop, is a new checkpoint, known by its turn.

    So a later attempt must take the same turns. A turn that failed is tried again, unless the
    skill went on to finish a later one: then it fails again, lest a skill's own retry loop
    succeed twice.
    """

    def __init__(self, journal: "Journal") -> None:
        self._journal = journal
        self._turns: dict[str, Iterator[int]] = defaultdict(count)
        self._failed: dict[str, dict[str, SkillrailError]] = defaultdict(dict)
        #: Begun and not ended, so whether they took effect is unknown.
        self.open: set[str] = set()
        #: Those that this attempt has finished.
        self.finished: set[str] = set()
        #: Handed to the skill to await, which it has not done yet.
        self.unawaited: set[str] = set()

    @property
    def current(self) -> str | None:
        """The one that the caller is inside."""
        return _current.get()

    def call(self, name: str, fn: Callable[[], Any]) -> Any:
        turn = next(self._turns[name])
        key = f"{name} (use {turn + 1})" if turn else name
        if (remembered := self._journal.begin_checkpoint(key)) is not None:
            return _replay(remembered)
        self.open.add(key)
        with self._inside(name, key):
            result = fn()
        if not inspect.isawaitable(result):
            return self._remember(name, key, result)
        self.unawaited.add(key)
        finishing = self._finish(name, key, result)
        return finishing if _is_in_event_loop() else asyncio.run(finishing)

    async def _finish(self, name: str, key: str, work: Awaitable[Any]) -> Any:
        self.unawaited.discard(key)
        with self._inside(name, key):
            result = await work
        return self._remember(name, key, result, _AWAITED)

    @contextmanager
    def _inside(self, name: str, key: str) -> Iterator[None]:
        try:
            with within_checkpoint(key):
                yield
        except Snooze as snooze:
            if not snooze.may_have_applied:
                self._end(key, None)
            raise
        except SkillrailError as error:
            if rules_out_effect(error):
                self._end(key, None)
                self._failed[name][key] = error
            raise

    def _remember(self, name: str, key: str, result: object, tag: str = "") -> Any:
        written = to_json(result)
        for earlier, error in self._failed.pop(name, {}).items():
            self._end(earlier, tag + _RAISED + _written(error))
        self._end(key, tag + written)
        self.finished.add(key)
        return json.loads(written)

    def _end(self, key: str, remembered: str | None) -> None:
        self._journal.end_checkpoint(key, remembered)
        self.open.discard(key)


def _written(error: SkillrailError) -> str:
    kind = next(k for k in (TransientError, DataError, SkillError) if isinstance(error, k))
    return to_json([kind.__name__, error.message, error.code])


def _replay(remembered: str) -> Any:
    if remembered.startswith(_AWAITED):

        async def later() -> Any:
            return _replay(remembered[1:])

        return later() if _is_in_event_loop() else _replay(remembered[1:])
    if not remembered.startswith(_RAISED):
        return json.loads(remembered)
    kind, message, code = json.loads(remembered[1:])
    advice = "An earlier attempt went on past this failure. Give each checkpoint its own name."
    if kind == TransientError.__name__:
        raise TransientError(message, code=code, suggestion=advice, applied=False)
    error = DataError if kind == DataError.__name__ else SkillError
    raise error(message, code=code, suggestion=advice)


def _is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
