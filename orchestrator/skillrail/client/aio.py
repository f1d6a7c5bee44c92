"""`Client` and `Run` for asyncio. Whatever may block runs in a thread of the client's own."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial, wraps
from math import inf
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from skillrail.client import models
from skillrail.client.client import Client
from skillrail.client.run import Run
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.values import Json
from skillrail.settings import Settings

P = ParamSpec("P")
T = TypeVar("T")

MAX_CALL_THREADS = 32
#: Waits share these, apart from other calls, which a slow Redis must not queue behind them.
MAX_POLL_THREADS = 4
#: A wait lasts at most this share longer than the run took, between these bounds.
PAUSE_SHARE, MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.1, 0.01, 1.0
#: How long a look that began in time may take past the timeout.
LAST_LOOK_SECONDS = 1.0


async def poll_until(look: Callable[[], Awaitable[bool]], timeout: float | None) -> bool:
    """Whether `look` came true in time. Between looks it holds no thread and no connection."""
    began, limit = time.monotonic(), inf if timeout is None else timeout
    try:
        async with asyncio.timeout(None if timeout is None else timeout + LAST_LOOK_SECONDS):
            while not await look():
                if (waited := time.monotonic() - began) >= limit:
                    return False
                pause = max(waited * PAUSE_SHARE, MIN_PAUSE_SECONDS)
                await asyncio.sleep(min(pause, MAX_PAUSE_SECONDS, limit - waited))
    except TimeoutError:
        return False
    return True


class _Threads:
    def __init__(self) -> None:
        self._calls = ThreadPoolExecutor(MAX_CALL_THREADS, "skillrail")
        self._polls = ThreadPoolExecutor(MAX_POLL_THREADS, "skillrail-wait")

    async def call(self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._calls.submit(function))

    async def poll(self, function: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._polls.submit(function))

    def close(self) -> None:
        self._calls.shutdown()
        self._polls.shutdown()


class AsyncRun:
    """As `Run`. It is read whole in a thread, so only `wait` and `save` are awaited."""

    def __init__(self, run: Run, threads: _Threads) -> None:
        self.id = run.id
        self._run = run
        self._threads = threads
        self._read()

    @property
    def state(self) -> str:
        return self.to_dict()["state"]

    @property
    def is_at_rest(self) -> bool:
        return self._is_at_rest()

    @property
    def request(self) -> str | None:
        return self._request()

    @property
    def output(self) -> Json | None:
        return self._output()

    @property
    def error(self) -> models.Error | None:
        return self.to_dict()["error"]

    @property
    def steps(self) -> list[models.Step]:
        return self.to_dict()["steps"]

    def to_dict(self) -> models.Run:
        return self._view()

    async def wait(self, timeout: float | None = None) -> Self:
        """The run once it has ended or needs a person. Cancelling this leaves the run alone."""
        if not await poll_until(partial(self._threads.poll, self._run.poll), timeout):
            raise TimeoutError(f"Run {self.id} is still under way after {timeout:g} s.")
        await self._threads.call(self._read)
        return self

    async def events(self) -> AsyncIterator[models.Run]:
        changes = await self._threads.call(lambda: self._run.details.changes())
        while not changes.is_over:
            if view := await self._threads.poll(changes.look):
                yield view
            await asyncio.sleep(changes.pause)

    async def save(self, folder: str | Path) -> list[Path]:
        return await self._threads.call(partial(self._run.save, folder))

    def __repr__(self) -> str:
        return f"AsyncRun({self.id!r})"

    def _read(self) -> None:
        run = self._run
        self._is_at_rest = _kept(lambda: run.is_at_rest)
        self._view = _kept(run.to_dict)
        self._request = _kept(lambda: run.request)
        self._output = _kept(lambda: run.output)


def _kept(read: Callable[[], T]) -> Callable[[], T]:
    """Reads now. An error is raised only on use, so a `submit` that worked returns its run."""
    try:
        value = read()
    except SkillrailError as error:

        def fail(error: SkillrailError = error) -> T:
            raise error

        return fail
    return lambda: value


def _awaited(
    method: Callable[Concatenate[Client, P], T],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def call(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return await self._call(lambda client: method(client, *args, **kwargs))

    return call


def _awaited_run(
    method: Callable[Concatenate[Client, P], Run],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, AsyncRun]]:
    return _awaited(method)  # type: ignore[arg-type]  # `_call` wraps the run


class AsyncClient:
    """The methods of `Client`, awaited. Cancelling a call does not undo one that has begun."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._client = Client(settings)
        self._threads = _Threads()
        self.settings = self._client.settings

    submit = _awaited_run(Client.submit)
    plan = _awaited(Client.plan)
    get = _awaited_run(Client.get)
    runs = _awaited(Client.runs)
    counts = _awaited(Client.counts)
    dead_letters = _awaited(Client.dead_letters)
    logs = _awaited(Client.logs)
    file = _awaited(Client.file)
    workers = _awaited(Client.workers)
    skills = _awaited(Client.skills)
    skill = _awaited(Client.skill)
    retry = _awaited_run(Client.retry)
    resolve = _awaited_run(Client.resolve)
    approve = _awaited_run(Client.approve)
    minutes = _awaited(Client.minutes)
    save_minutes = _awaited(Client.save_minutes)
    correct = _awaited_run(Client.correct)
    reject = _awaited_run(Client.reject)
    discard = _awaited_run(Client.discard)
    cancel = _awaited_run(Client.cancel)
    signal = _awaited_run(Client.signal)
    delete = _awaited(Client.delete)
    bulk = _awaited(Client.bulk)
    pause = _awaited(Client.pause)
    resume = _awaited(Client.resume)
    paused = _awaited(Client.paused)
    versions = _awaited(Client.versions)
    withdraw = _awaited(Client.withdraw)
    restore = _awaited(Client.restore)

    async def aclose(self) -> None:
        """Lets the calls under way finish, and ends the client's threads. Runs go on."""
        await asyncio.to_thread(self._threads.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def _call(self, method: Callable[[Client], object]) -> object:
        def call() -> object:
            result = method(self._client)
            return AsyncRun(result, self._threads) if isinstance(result, Run) else result

        return await self._threads.call(call)
