"""Tells the channels that a run names when it ends or needs a person, at least once."""

import logging
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

import httpx

from skillrail.client.client import Client
from skillrail.client.run import Run
from skillrail.client.views import timestamp
from skillrail.sdk.chat.replies import check_reply
from skillrail.sdk.chat.services import SERVICES, Post, rate_limits, to_bytes
from skillrail.sdk.errors import Refusal, SkillrailError, TransientError, Unavailable
from skillrail.sdk.http import error_for_status
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import digest
from skillrail.settings import Channel
from skillrail.triggers.webhooks import signed_headers

if TYPE_CHECKING:
    from skillrail.store.outbox import Event

#: How many events of one channel a worker sends at once. A slow channel holds up no other.
SENDERS = 8
TIMEOUT_SECONDS = 10
#: After this, an event whose worker died is sent by another.
LEASE_SECONDS = 25
MAX_PAUSE_SECONDS = 3600
#: A larger run goes without its results.
MAX_BODY_BYTES = 1_000_000

_IN_WORDS = {
    "waiting": "is waiting for approval",
    "dead_lettered": "is a dead letter, and needs a person",
    "succeeded": "has succeeded",
    "failed": "has failed",
    "cancelled": "was cancelled",
}

log = logging.getLogger(__name__)


class Notifier:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._channels = client.settings.channels
        self._outbox = client.admin.outbox
        self._redact = Redactor(client.settings)
        self._http = httpx.Client(timeout=TIMEOUT_SECONDS)
        self._senders: dict[threading.Thread, str] = {}

    def send_due(self) -> None:
        self._senders = {one: name for one, name in self._senders.items() if one.is_alive()}
        busy = Counter(self._senders.values())
        free = [name for name in self._channels if busy[name] < SENDERS]
        for event in self._outbox.take(free, LEASE_SECONDS):
            sender = threading.Thread(target=self._send_from, args=[event], daemon=True)
            self._senders[sender] = event.channel
            sender.start()

    def _send_from(self, event: "Event | None") -> None:
        with suppress(Unavailable):  # it is due again when its lease ends
            while event:
                self._send(event)
                event = next(iter(self._outbox.take([event.channel], LEASE_SECONDS)), None)

    def _send(self, event: "Event") -> None:
        channel, settle = self._channels[event.channel], self._client.admin.settle_event
        try:
            run = self._client.get(event.run)
        except Refusal:  # it has been deleted
            return self._outbox.settle(event, None)
        url = channel.url.get_secret_value().strip()
        for name, limit, seconds in rate_limits(SERVICES[channel.kind], url):
            if wait := self._client.admin.rate_limit(name, limit, seconds):
                return self._outbox.settle(event, None, wait)
        try:
            self._post(channel, url, event, run)
        except SkillrailError as error:
            if error.code == "CHANNEL_GONE":
                return settle(event, error)
            # As long again as it has waited so far, so that each pause is twice the last.
            pause = max(1, time.time() - event.at_ms / 1000, getattr(error, "retry_after", 0) or 0)
            log.warning(
                "Channel %s was not told of run %s: %s", event.channel, run.id, error.message
            )
            return settle(event, error, min(pause, MAX_PAUSE_SECONDS))
        return settle(event)

    def _post(self, channel: Channel, url: str, event: "Event", run: Run) -> None:
        id = f"msg_{digest(event.run, event.number)}"
        secret = channel.secret.get_secret_value().strip() if channel.secret else None
        service, is_webhook = SERVICES[channel.kind], channel.kind == "webhook"
        if is_webhook:
            body = _body(event, run)
            post = Post({}, headers=signed_headers(id, body, secret))
        else:
            post = service.post(_in_words(event, channel.keyword), id, secret)
            body = to_bytes(post.body)
        headers = {"Content-Type": "application/json; charset=utf-8", **post.headers}
        try:
            address = httpx.URL(url).copy_merge_params(post.query) if post.query else url
            with self._http.stream("POST", address, content=body, headers=headers) as reply:
                if is_webhook:
                    return _check_status(reply)
                reply.read()
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as failure:
            # Its text may quote the address, which is a secret.
            raise TransientError(
                f"{service.name} cannot be reached ({type(failure).__name__}).",
                code="CHANNEL_UNREACHABLE",
            ) from None
        return check_reply(reply, service, self._redact.including_url(url), is_retry=True)


def _body(event: "Event", run: Run) -> bytes:
    head = {"type": f"run.{event.state}", "timestamp": timestamp(event.at_ms)}
    body = to_bytes(head | {"data": run.to_dict()})
    if len(body) > MAX_BODY_BYTES:
        slim = run.to_dict(with_results=False)
        slim["warnings"].append("The results are too large to send. Read the run for them.")
        body = to_bytes(head | {"data": slim})
    return body


def _check_status(reply: httpx.Response) -> None:
    if reply.status_code == httpx.codes.GONE:
        raise SkillrailError(
            "The webhook answered 410, so it is not tried again.", code="CHANNEL_GONE"
        )
    if not reply.is_success:
        raise error_for_status(reply.status_code, reply.headers, "the webhook")


def _in_words(event: "Event", keyword: str | None) -> str:
    """Nothing of the run's content: the channel's readers may not be the run's."""
    lines = [
        f"Skillrail: run {event.run} {_IN_WORDS[event.state]}.",
        f"See: skillrail status {event.run}",
    ]
    return "\n".join([keyword, *lines] if keyword else lines)
