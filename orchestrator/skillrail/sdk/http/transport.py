"""Keeps requests within their time, and off private networks unless the settings allow them."""

import os
import socket
import ssl
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx

from skillrail.sdk.errors import SkillError

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Older Pythons call most of this block global.
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")
# A kept connection may have been closed, which would leave an outcome unknown. It would also
# serve a second name at its address with no certificate check.
_NO_KEEPALIVE = httpx.Limits(max_keepalive_connections=0)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not (address.is_multicast or address in _PROTOCOL_ASSIGNMENTS)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if wrapped := address.ipv4_mapped or address.sixtofour:
        return is_public(wrapped)
    return address.is_global and address in _GLOBAL_UNICAST


class GuardedTransport(httpx.HTTPTransport):
    """Checks each request, so each redirect too, and connects to the address that it checked."""

    def __init__(self, named_hosts: Sequence[str], allowed_hosts: Sequence[str]) -> None:
        self._tls = _tls_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))
        super().__init__(verify=self._tls, limits=_NO_KEEPALIVE)
        self._named, self._allowed = named_hosts, allowed_hosts

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if url.scheme not in ("http", "https") or not url.host or not 0 <= _port(url) < 2**16:
            raise httpx.InvalidURL("not a web address")
        if _is_among(url, self._named):  # needs no check, so it may go through a proxy
            return httpx.Client(verify=self._tls, limits=_NO_KEEPALIVE).send(request, stream=True)
        *others, last = self._addresses(request.url)
        for address in others:
            try:
                return super().handle_request(_pinned(request, address))
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return super().handle_request(_pinned(request, last))

    def _addresses(self, url: httpx.URL) -> list[str]:
        try:
            # The resolver also reads spellings such as 0x7f.1, so we judge only its answers.
            found = socket.getaddrinfo(url.raw_host.decode(), url.port, type=socket.SOCK_STREAM)
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if _is_among(url, self._allowed) or all(is_public(ip_address(a)) for a in addresses):
            return addresses
        raise SkillError(
            f"{url.host} is a loopback or private address, which the settings do not name.",
            code="URL_NOT_ALLOWED",
            suggestion=f'If you trust it, add `allowed_hosts: ["{url.host}"]` to skillrail.yaml.',
        )


@lru_cache(maxsize=1)
def _tls_context(*_certificate_variables: str | None) -> ssl.SSLContext:
    """Loading the authorities takes longer than a request does."""
    return httpx.create_ssl_context()


def _is_among(url: httpx.URL, entries: Iterable[str]) -> bool:
    """An entry is a host, a host with a port, or a URL, which stands for its host and port."""
    host = f"[{url.host}]" if ":" in url.host else url.host
    for entry in (entry.strip().lower() for entry in entries):
        if entry in (url.host, host, f"{host}:{_port(url)}"):
            return True
        with suppress(httpx.InvalidURL, UnicodeError):
            if entry.startswith(("http://", "https://")) and (
                (named := httpx.URL(entry)).host == url.host
                # A URL with no port also stands for its upgrade to https.
                and (_port(named) == _port(url) or named.port is url.port is None)
            ):
                return True
    return False


def _port(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def _pinned(request: httpx.Request, address: str) -> httpx.Request:
    """The Host header and the certificate check keep the name."""
    return httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode()},
    )


class Deadline:
    """Cuts the connections when time is up: httpx times each read, which a trickle outlasts."""

    def __init__(self, seconds: float) -> None:
        self._ends = time.monotonic() + seconds
        self._cleanup = ExitStack()
        self._has_connected = False

    @property
    def left(self) -> float:
        return max(0.0, self._ends - time.monotonic())

    @property
    def has_cut(self) -> bool:
        return self._has_connected and not self.left

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            # A duplicate, since TLS takes the original over.
            connection = info["return_value"].get_extra_info("socket").dup()
            self._cleanup.enter_context(connection)
            timer = threading.Timer(self.left, _cut, [connection])
            self._cleanup.callback(timer.cancel)
            self._has_connected = True
            timer.start()

    def close(self) -> None:
        self._cleanup.close()


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
