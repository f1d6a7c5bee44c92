"""kombu's Redis transport, made to notice a silent network and to put steps before extras.

The extras are Flower's events and Celery's remote control. Left alone, kombu retries those
without end or reconnects over them, and takes no step meanwhile.
"""

# kombu's stubs leave out the private methods that are overridden here.
# mypy: disable-error-code="misc, has-type, union-attr, attr-defined"

import logging
import select
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import redis
from kombu.transport import redis as kombu_redis
from kombu.utils.json import dumps
from redis.exceptions import NoPermissionError

from skillrail.engine.priorities import Turns

#: Redis answers a wait on empty queues after a second, so this much silence means a lost link.
SILENCE_SECONDS = 4
#: After an extra has failed, none is tried for this long.
QUIET_SECONDS = 10
#: Each priority's list among those of a queue; `key.broker` in keys.lua relies on it.
LANES = {"normal": 0, "high": 1, "low": 2}

log = logging.getLogger(__name__)
_turns = Turns()


class Channel(kombu_redis.Channel):
    _asked_at = _quiet_until = 0.0
    #: Is told how many listeners each of the worker's events had.
    on_published: Callable[[int], object] = bool

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        Channel._quiet_until = 0.0  # Redis has just answered

    def check_link(self) -> None:
        link = self._in_poll
        if not (link and link._sock) or time.monotonic() - self._asked_at < SILENCE_SECONDS:
            return
        if not select.select([link._sock], [], [], 0)[0]:  # an answer may wait for a free slot
            self._in_poll = None  # or closing would wait for it too
            raise redis.TimeoutError(f"Redis has not answered for {SILENCE_SECONDS} s")

    def _brpop_start(self, *args: Any, **kwargs: Any) -> None:
        self._asked_at = time.monotonic()
        self.priority_steps = [LANES[priority] for priority in _turns.order()]
        super()._brpop_start(*args, **kwargs)

    def _q_for_pri(self, queue: str, pri: int) -> str:
        """kombu's own expects `priority_steps` to be sorted."""
        return f"{queue}{self.sep}{pri}" if pri else queue

    def _put_fanout(self, exchange: str, message: Any, routing_key: str, **_: Any) -> None:
        def publish() -> None:
            with self.conn_or_acquire() as client:
                topic = self._get_publish_topic(exchange, routing_key)
                Channel.on_published(client.publish(topic, dumps(message)))

        self._if_it_can(publish)

    def _delete(self, *args: Any, **kwargs: Any) -> None:
        self._if_it_can(partial(super()._delete, *args, **kwargs))

    def _if_it_can(self, extra: Callable[[], object]) -> None:
        if time.monotonic() >= Channel._quiet_until:
            try:
                extra()
            except redis.RedisError:
                Channel._quiet_until = time.monotonic() + QUIET_SECONDS

    def _size(self, queue: str) -> int:
        """Nothing reads it, and kombu asks in a transaction, which a full Redis refuses."""
        return 0

    def _queue_bind(self, *args: Any, **kwargs: Any) -> None:
        """Steps need no binding, and a full Redis needs a worker to delete its old runs."""
        with suppress(redis.ResponseError):
            super()._queue_bind(*args, **kwargs)

    def _receive(self) -> object:
        try:
            return super()._receive()
        except NoPermissionError:
            log.warning("Redis denies this user Celery's channels, so Flower will show less.")
            return None


class Transport(kombu_redis.Transport):
    Channel = Channel

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        super().register_with_event_loop(connection, loop)
        loop.call_repeatedly(1, self._check_links)

    def _deliver(self, message: Any, queue: str | None) -> None:
        if (lane := (message.get("headers") or {}).get("lane", "normal")) in LANES:
            _turns.give_to(lane)
        super()._deliver(message, queue)

    def _check_links(self) -> None:
        for channel in self.channels:
            channel.check_link()


class SentinelChannel(Channel, kombu_redis.SentinelChannel):
    pass


class SentinelTransport(Transport, kombu_redis.SentinelTransport):
    Channel = SentinelChannel
