"""Runs the Lua scripts that are the only way to the record. `scripts/lib/keys.lua` maps it."""

import hashlib
import json
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import ConstantBackoff
from redis.exceptions import (
    ClusterError,
    MovedError,
    NoPermissionError,
    NoScriptError,
    OutOfMemoryError,
    ReadOnlyError,
    ResponseError,
)
from redis.retry import Retry

from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.values import Json, to_json
from skillrail.store.replication import Replication
from skillrail.store.sentinel import Sentinels, is_sentinel_url

#: The version of what is stored. Raise it only together with a migration.
FORMAT = 3

CONNECT_TIMEOUT_SECONDS = 2
SOCKET_TIMEOUT_SECONDS = 3
RECONNECT_PAUSE_SECONDS = 0.2
FAILOVER_SECONDS = 20

_SCRIPTS = Path(__file__).with_name("scripts")
_PRELUDE = ("lib/keys", "lib/hashes", "lib/projects")
# How Redis says "not now": a failed disk write, too few replicas, a slow script.
_TEMPORARY_ERRORS = ("MISCONF", "NOREPLICAS", "BUSY")
# How a cluster, a serverless endpoint or a look-alike refuses scripts that declare no keys.
_NO_UNDECLARED_KEYS = re.compile(
    r"\bMOVED \d|CROSSSLOT|CLUSTERDOWN|non.?local key|undeclared key|same (hash )?slot"
    r"|without any input keys|at least (one|1) key|(using|in) (the )?KEYS array",
    re.IGNORECASE,
)


class Connection:
    """Every script is safe to send twice, so a call is simply repeated after a stall."""

    def __init__(self, url: str, prefix: str, project: str = "") -> None:
        self._url = url
        self._prefix = prefix
        self._project = project
        self._sockets = threading.local()
        self._is_checked = False
        self.uses_tls = url.startswith("rediss")
        try:
            self.sentinels = Sentinels(url) if is_sentinel_url(url) else None
            self.redis: Any = redis.Redis.from_url(
                self.sentinels.url if self.sentinels else url,
                socket_connect_timeout=CONNECT_TIMEOUT_SECONDS,
                socket_timeout=SOCKET_TIMEOUT_SECONDS,
                retry=Retry(ConstantBackoff(RECONNECT_PAUSE_SECONDS), 1),
            )
            if self.sentinels:
                pool = self.redis.connection_pool
                pool.connection_class = self.sentinels.following(pool.connection_class)
            self._socket("commands")  # an unknown option shows only here
        except (TypeError, ValueError) as error:
            raise Refusal(
                "The Redis URL is not valid.",
                code="INVALID_SETTINGS",
                suggestion="Write SKILLRAIL_REDIS_URL as redis://HOST:PORT/DB, rediss://, unix:// "
                "or redis+sentinel://HOST:PORT,HOST:PORT/SERVICE/DB.",
            ) from error
        self._replication = Replication(f"{prefix}:confirmed", self.sentinels)

    @property
    def patience(self) -> float:
        """The seconds for which a call that found no primary is worth repeating."""
        return FAILOVER_SECONDS if self.sentinels and self.sentinels.are_watching else 0

    def options(self) -> dict[str, Any]:
        """Those of redis-py, with the primary's address."""
        with self.reaching():
            found = (
                zip(("host", "port"), self.sentinels.primary(), strict=True)
                if self.sentinels
                else ()
            )
        return {**self.redis.connection_pool.connection_kwargs, **dict(found)}

    def call(self, script: str, args: Json) -> Any:
        """Raises `Unavailable` within seconds. Only `Store` calls it."""
        written = to_json(_for_lua(args)).encode(errors="replace")

        def evaluate(socket: Any) -> Any:
            answer = json.loads(self._evaluate(socket, script, written))
            self._replication.check(socket, script, args, answer)
            return answer

        with self.reaching():
            return self._on_socket(evaluate)

    def show_presence(self, presence: str) -> None:
        """Subscribes anew, for as long as this thread lives. See lib/presence.lua."""
        socket = self._socket("presence")
        socket.disconnect()
        with self.reaching(), suppress(NoPermissionError):
            socket.send_command("SUBSCRIBE", f"{self._prefix}:present:{presence}")
            socket.read_response(push_request=True)

    @contextmanager
    def listening(self, run_id: str) -> Iterator[Callable[[float], object]]:
        """Yields a function that sleeps until the run comes to rest, or the seconds pass."""
        subscriber, channel = self._socket("subscriptions"), f"{self._prefix}:rested:{run_id}"

        def await_message(seconds: float) -> object:
            return subscriber.can_read(seconds) and subscriber.read_response(push_request=True)

        def subscribe() -> bool:
            subscriber.send_command("SUBSCRIBE", channel)
            with suppress(NoPermissionError):
                # Whatever comes before the confirmation is left over from an earlier wait.
                while subscriber.read_response(push_request=True)[0] != b"subscribe":
                    pass
                return True
            return False

        with self.reaching():
            try:
                if not subscribe():  # a user with no right to channels has to ask again
                    yield lambda seconds: time.sleep(min(seconds, RECONNECT_PAUSE_SECONDS))
                    return
                yield await_message
                subscriber.send_command("UNSUBSCRIBE")
            except BaseException:
                subscriber.disconnect()
                raise

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Turns the ways in which Redis can be out of service into `Unavailable`."""
        try:
            yield
        except (redis.ConnectionError, redis.TimeoutError) as error:
            raise Unavailable(
                f"Redis at {self._address()} cannot be reached: {error}",
                code="REDIS_UNAVAILABLE",
                suggestion="Check redis_url (SKILLRAIL_REDIS_URL), or unset it for a private one.",
            ) from error
        except ResponseError as error:
            if explained := self._explain(error):
                raise explained from error
            raise

    def _evaluate(self, socket: Any, script: str, args: bytes) -> Any:
        if not self._is_checked:
            self._refuse_cluster(socket)
        source, sha = _assemble(script)
        try:
            return _send(socket, "EVALSHA", sha, 0, self._prefix, FORMAT, args, self._project)
        except NoScriptError:
            return _send(socket, "EVAL", source, 0, self._prefix, FORMAT, args, self._project)

    def _refuse_cluster(self, socket: Any) -> None:
        """Before any script, which a cluster would stop half way, at a key of another node."""
        with suppress(ResponseError):
            if "cluster_enabled:1" in str(_send(socket, "INFO", "cluster")):
                raise self._unsupported("it is a cluster")
        self._is_checked = True

    def _unsupported(self, why: str) -> Refusal:
        return Refusal(
            f"Redis at {self._address()} cannot be used: {why}. Skillrail's scripts do not declare "
            "their keys, which cluster and serverless endpoints require.",
            code="REDIS_UNSUPPORTED",
            suggestion="Use one Redis or Valkey primary, with cluster mode off.",
        )

    def _on_socket(self, talk: Callable[[Any], Any]) -> Any:
        """If the connection breaks, all of `talk` is repeated on a new one."""
        socket = self._socket("commands")

        def exchange() -> Any:
            try:
                return talk(socket)
            except ResponseError as error:
                if _is_from_replica(error):  # by now the address may lead to the new primary
                    socket.disconnect()
                    raise redis.ConnectionError(f"it is a replica: {error}") from error
                raise
            except BaseException:  # also Ctrl-C: the next command must not get this one's reply
                socket.disconnect()
                raise

        return socket.retry.call_with_retry(exchange, lambda _: None)

    def _socket(self, purpose: str) -> Any:
        """This thread's own socket: going through the pool costs as much as a command does."""
        sockets, name = vars(self._sockets), f"{purpose} {os.getpid()}"
        if name not in sockets:
            pool = self.redis.connection_pool
            sockets[name] = pool.connection_class(**pool.connection_kwargs)
        return sockets[name]

    def _explain(self, error: ResponseError) -> Exception | None:
        reply = str(error)
        if "NEWERFORMAT" in reply:
            return Refusal(
                f"Redis holds data in format {reply.split()[-1]}, from a newer Skillrail; "
                f"this one knows format {FORMAT}.",
                code="FORMAT_TOO_NEW",
                suggestion="Upgrade Skillrail here, or use another Redis or key_prefix.",
            )
        if isinstance(error, MovedError | ClusterError) or _NO_UNDECLARED_KEYS.search(reply):
            return self._unsupported(f"it answered {reply!r}")
        if isinstance(error, OutOfMemoryError) or "OOM " in reply:
            return Unavailable(
                f"Redis at {self._address()} is out of memory.",
                code="REDIS_FULL",
                suggestion="Raise its maxmemory, or lower retention_days.",
            )
        if any(word in reply for word in _TEMPORARY_ERRORS) or "user_script" not in reply:
            return Unavailable(
                f"Redis at {self._address()} refuses commands: {reply}",
                code="REDIS_UNAVAILABLE",
                suggestion="Look in Redis's log, and check its settings.",
                hints={"doctor": {}},
            )
        return None

    def _address(self) -> str:
        if self.sentinels:
            return self.sentinels.name
        parts = urlsplit(self._url)
        return parts.netloc.rpartition("@")[2] or parts.path


def _send(socket: Any, *command: object) -> Any:
    socket.send_command(*command)
    return socket.read_response()


def _is_from_replica(error: ResponseError) -> bool:
    return isinstance(error, ReadOnlyError) or bool(re.search("READONLY|MASTERDOWN", str(error)))


def broker_prefix(prefix: str) -> str:
    """What Celery puts before its keys; `key.broker` in keys.lua relies on it."""
    return f"{prefix}:celery:"


@cache
def _assemble(script: str) -> tuple[str, str]:
    """The script, after the libraries that its `-- uses:` line names; and the SHA-1 of it all."""
    names = (*_PRELUDE, script) if script.startswith("read/") else (*_PRELUDE, "lib/clock", script)
    source = "\n".join(dict.fromkeys(part for name in names for part in _sources(name)))
    return source, hashlib.sha1(source.encode()).hexdigest()


def _sources(name: str) -> Iterator[str]:
    body = (_SCRIPTS / f"{name}.lua").read_text(encoding="utf-8")
    first_line = body.partition("\n")[0]
    for library in first_line.split()[2:] if first_line.startswith("-- uses:") else []:
        yield from _sources(f"lib/{library}")
    yield body


def _for_lua(value: Any) -> Any:
    """Dataclasses as dicts, without what is None: in Lua a JSON null is true, and not nil."""
    if type(value) in (list, tuple):
        return [_for_lua(part) for part in value]
    if type(value) is dict:
        return {key: _for_lua(part) for key, part in value.items() if part is not None}
    return value if isinstance(value, (str, int, float)) else _for_lua(vars(value))
