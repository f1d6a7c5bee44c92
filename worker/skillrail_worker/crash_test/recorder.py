"""Answers an attempt's `ctx.http` calls, and breaks the attempt where a scenario says."""

import hashlib
import os
import re
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

import httpx

from skillrail.client.crash_test import Reply
from skillrail.sdk.checkpoints import current_checkpoint
from skillrail.sdk.http.client import IS_WRITE
from skillrail.sdk.values import Json, to_json

#: Of one attempt. Replies never change, so a skill that polls or turns pages may never end.
ENDLESS_CALLS = 500

Trouble = Literal["crash", "throttle", "no reply", "500", "504", "no connection", "429", "400"]
#: The receiver may have acted on a request that met one of these.
_AFTER_DELIVERY = ("no reply", "500", "504")
_MAY_BE_A_TOKEN = re.compile(r"/(?=[^/]*[\dA-Z])[^/]{10,}")
#: A bare X-Request-Id is for tracing, and is meant to differ.
_NAMES_A_KEY = re.compile(
    "^(?!(x-)?request-id$).*"
    "(idempot|dedup|repeatab|(request|message|operation|transaction)-?(id|key))"
)


@dataclass(frozen=True)
class Call:
    """A request, as it is compared with another attempt's."""

    method: str
    #: Its method and address, with secrets masked and no query.
    label: str
    is_write: bool
    #: Its checkpoint, and its turn among the writes there.
    position: tuple[str | None, int]
    # Digests.
    url: str
    body: str
    #: Empty if it carries none.
    keys: str


@dataclass(frozen=True)
class Fault:
    trouble: Trouble
    #: The number of the moment to crash at, the throttle to wait in, or the first call to fail.
    at: int


@dataclass(frozen=True)
class Replies:
    given: dict[str, Reply]
    #: For a request that matches no pattern.
    default: Json

    def match(self, request: httpx.Request) -> str | None:
        addresses = {str(request.url), str(request.url.copy_with(query=None))}
        texts = [text for url in addresses for text in (url, f"{request.method} {url}")]
        matches = (p for p in self.given if any(fnmatchcase(t.lower(), p.lower()) for t in texts))
        return next(matches, None)

    def answer(self, pattern: str | None) -> httpx.Response:
        reply = self.given[pattern] if pattern else Reply(json=self.default)
        if reply.file:
            content, kind = reply.file.read_bytes(), "application/octet-stream"
        elif reply.text is not None:
            content, kind = reply.text.encode(), "text/plain; charset=utf-8"
        else:
            content = b"" if reply.body is None else to_json(reply.body).encode()
            kind = "application/json"
        headers = httpx.Headers({"Content-Type": kind})
        headers.update(reply.headers)
        return httpx.Response(reply.status, headers=headers, stream=httpx.ByteStream(content))


class Recorder(httpx.BaseTransport):
    """`tell` gets each event at once, since the process may end at the next."""

    def __init__(
        self,
        replies: Replies,
        fault: Fault | None,
        tell: Callable[[str, object], None],
        redact: Callable[[str], str],
    ) -> None:
        self._replies, self._fault, self._tell, self._redact = replies, fault, tell, redact
        self._moments = self._calls = self._throttles = 0
        self._turns: Counter[str | None] = Counter()
        self._lock = threading.RLock()

    def reach(self, moment: str) -> None:
        """A place at which a worker could die."""
        with self._lock:
            self._tell("moment", moment)
            if self._fault == Fault("crash", self._moments):
                os._exit(1)
            self._moments += 1

    def throttle(self) -> float:
        """The seconds until a turn in a rate limit. A long wait may start the skill over."""
        with self._lock:
            self._tell("throttle", None)
            self._throttles += 1
            return 60 if self._fault == Fault("throttle", self._throttles - 1) else 0

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        request.read()
        with self._lock:
            call, number, fault = self._describe(request), self._calls, self._fault
            self._calls += 1
            if self._calls > ENDLESS_CALLS:
                os._exit(1)
            self._tell("call", call)
            self.reach(f"before {call.label}")
            # The service stays broken, so a skill's own second try gets nowhere.
            trouble = fault.trouble if fault and number >= fault.at else "crash"
            if trouble not in ("crash", "throttle"):
                if fault and number == fault.at and trouble in _AFTER_DELIVERY:
                    self._tell("delivered", call)
                return _meet(trouble)
            self._tell("pattern", pattern := self._replies.match(request))
            reply = self._replies.answer(pattern)
            if not reply.is_client_error:
                self._tell("delivered", call)
            self.reach(f"after {call.label}")
            return reply

    def _describe(self, request: httpx.Request) -> Call:
        is_write, checkpoint = request.extensions.get(IS_WRITE, False), current_checkpoint()
        self._turns[checkpoint] += is_write
        boundary = request.headers.get("content-type", "").partition("boundary=")[2]
        keys = sorted((n, v) for n, v in request.headers.items() if v and _NAMES_A_KEY.search(n))
        address = self._redact(str(request.url.copy_with(username=None, password=None)))
        origin, path = re.findall(r"^(\w*:?/*[^/?]*)([^?]*)", address)[0]
        return Call(
            method=request.method,
            label=f"{request.method} {origin}{_MAY_BE_A_TOKEN.sub('/…', path):.200}",
            is_write=is_write,
            position=(checkpoint, self._turns[checkpoint]),
            url=_digest(str(request.url).encode()),
            body=_digest(request.content.replace(boundary.encode(), b"")),  # which is random
            keys=_digest(repr(keys).encode()) if keys else "",
        )


def _meet(trouble: Trouble) -> httpx.Response:
    if trouble == "no reply":
        raise httpx.ReadTimeout("the crash test dropped the reply")
    if trouble == "no connection":
        raise httpx.ConnectError("the crash test refused the connection")
    return httpx.Response(int(trouble), stream=httpx.ByteStream(b""))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
