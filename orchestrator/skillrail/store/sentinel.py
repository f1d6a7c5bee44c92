"""Finds the primary through Redis Sentinel, for a `redis+sentinel://` URL."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.retry import Retry

DEFAULT_PORT = 26379
TIMEOUT_SECONDS = 1
#: How often they are asked whether the primary is still the same; and if they did not say.
RECHECK_SECONDS, UNANSWERED_SECONDS = 1, 10

_URL = re.compile(
    r"(?P<scheme>rediss?)\+sentinel://(?P<login>[^/]*@)?(?P<hosts>[^/@]+)"
    r"/(?P<service>[^/?]+)(/(?P<db>\d*))?(\?(?P<query>.*))?"
)

Address = tuple[str, int]


def is_sentinel_url(url: str) -> bool:
    return url.startswith(("redis+sentinel:", "rediss+sentinel:"))


class Sentinels:
    def __init__(self, url: str) -> None:
        """Raises ValueError for a URL that is not valid."""
        if not (parts := _URL.fullmatch(url)):
            raise ValueError("not a Sentinel URL")
        self.service = unquote(parts["service"])
        self.name = f"{parts['hosts']}/{self.service}"
        self.addresses = [_address(host) for host in parts["hosts"].split(",")]
        query = dict(parse_qsl(parts["query"] or ""))
        own = {name: query.pop(f"sentinel_{name}", None) for name in ("username", "password")}
        #: The URL of the primary, but for its address.
        self.url = f"{parts['scheme']}://{parts['login'] or ''}primary/{parts['db'] or 0}"
        self.url += f"?{urlencode(query)}" if query else ""
        options = parse_url(self.url)  # type: ignore[no-untyped-call]
        #: For a client of a sentinel. With no password of their own, they are offered Redis's.
        self.options: dict[str, Any] = {
            **{name: value for name, value in options.items() if name.startswith("ssl_")},
            **(own if own["password"] else {name: options.get(name) for name in own}),
            "ssl": parts["scheme"] == "rediss",
            "redis_connect_func": _log_in_if_asked,
            "socket_connect_timeout": TIMEOUT_SECONDS,
            "socket_timeout": TIMEOUT_SECONDS,
            "retry": Retry(NoBackoff(), 0),
        }
        self._clients = [redis.Redis(host, port, **self.options) for host, port in self.addresses]
        self._fault = ""
        self._primary: Address | None = None
        self._recheck_at = 0.0
        #: Whether a sentinel knew the service when they were last asked.
        self.are_watching = False

    def following(self, kind: type[Any]) -> type[Any]:
        """A class of connection that asks for the primary each time that it connects."""
        sentinels = self

        class Following(kind):  # type: ignore[misc]
            def _connect(self) -> Any:
                self.host, self.port = sentinels.primary()
                return super()._connect()

        return Following

    def primary(self) -> Address:
        for view in self._views():
            if not view["is_sdown"]:
                self._primary = address = view["ip"], view["port"]
                self._recheck_at = time.monotonic() + RECHECK_SECONDS
                return address
        raise redis.ConnectionError("its primary is down" if self.are_watching else self._fault)

    def have_replaced(self, address: Address, *, afresh: bool = False) -> bool:
        """An earlier primary may answer for many seconds yet. Usually this is a recent verdict."""
        if afresh:
            return not self.vouch_for(address) and self.are_watching
        if time.monotonic() >= self._recheck_at:
            self._recheck_at = time.monotonic() + UNANSWERED_SECONDS
            self._primary = None
            with suppress(redis.ConnectionError):
                self.primary()
        return self._primary not in (None, address)

    def vouch_for(self, address: Address) -> bool:
        """Whether that is still the primary, and no sentinel has begun to replace it."""
        views = list(self._views())
        newest = max((view["config-epoch"] for view in views), default=None)
        return bool(views) and all(
            (view["ip"], view["port"]) == address and "failover_in_progress" not in view["flags"]
            for view in views
            if view["config-epoch"] == newest
        )

    def quorum_fault(self) -> str | None:
        """Why they could not fail over, in the words of the first that answers."""
        for client in self._clients:
            try:
                client.execute_command("SENTINEL", "CKQUORUM", self.service)  # type: ignore[no-untyped-call]
                return None
            except redis.ResponseError as error:
                return str(error)
            except redis.RedisError:
                continue
        return "None answers."

    def _views(self) -> Iterator[dict[str, Any]]:
        """What each sentinel that answers thinks of the service."""
        is_known = False
        for client in self._clients:
            try:
                view = client.execute_command("SENTINEL MASTER", self.service)  # type: ignore[no-untyped-call]
            except redis.RedisError as error:
                self._fault = f"no sentinel names its primary: {error}"
                # So that the next search does not begin with a time-out.
                self._clients = sorted(self._clients, key=lambda other: other is client)
            else:
                is_known = self.are_watching = True
                yield view
        self.are_watching = is_known


def _address(written: str) -> Address:
    parts = urlsplit(f"//{written.strip()}")
    if not parts.hostname:
        raise ValueError("a sentinel has no host")
    return parts.hostname, parts.port or DEFAULT_PORT


def _log_in_if_asked(connection: Any) -> None:
    """A sentinel that needs no password refuses one."""
    with suppress(redis.AuthenticationError):
        connection.on_connect()
        return
    login = connection.username, connection.password
    connection.username = connection.password = None
    try:
        connection.on_connect()
    finally:
        connection.username, connection.password = login
