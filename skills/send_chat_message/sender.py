"""Posts to one channel, within its rate limits, and keeps its address out of every error."""

import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import httpx

from skillrail import Context, SkillError, TransientError

from .replies import KeywordMissing, check_reply, json_of, outcome_unknown
from .services import SERVICES, Post, to_bytes

# At INFO, httpx logs each request's URL, token and all.
logging.getLogger("httpx").setLevel(logging.WARNING)

_NOTHING_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_RESENDS = 2
_SHORTEST_TOKEN = 6


class Sender:
    def __init__(self, channel_name: str, client: httpx.Client, ctx: Context) -> None:
        channel = ctx.channel(channel_name)
        self.service = SERVICES[channel.kind]
        self._url = _web_address(channel.url.get_secret_value(), channel_name)
        self._secret = channel.secret.get_secret_value().strip() if channel.secret else None
        self._keyword = channel.keyword
        self._client = client
        self._ctx = ctx

    def send_text(self, text: str, key: str, heading: str | None) -> None:
        """`heading` is how the first part began, which is where a robot's keyword usually is."""
        if self._keyword and self._keyword not in text:
            text = f"{self._keyword}\n{text}"
        try:
            self._send_text(text, key)
        except KeywordMissing:
            if not heading:
                raise
            self._send_text(f"{heading}\n{text}", key[::-1])

    def _send_text(self, text: str, key: str) -> None:
        make_post = partial(self.service.post, text, key, self._secret)
        try:
            self._send(make_post)
        except TransientError as error:
            may_resend = error.applied is None and self.service.drops_repeats
            if not (may_resend and self._resend(make_post)):
                raise

    def upload(self, name: str, path: Path) -> str:
        """Gives WeCom a file to keep, which posts nothing, and returns its id."""
        url = self._url.copy_with(
            path=self._url.path.rstrip("/").rpartition("/")[0] + "/upload_media"
        )
        try:
            with path.open("rb") as file:
                reply = self._request(url, {"type": "file"}, files={"media": (name, file)})
        except TransientError as error:
            if error.applied is None:
                message = f"The upload failed. {error.message}"
                raise TransientError(message, code="CHANNEL_BUSY", applied=False) from None
            raise
        return str(json_of(reply).get("media_id"))

    def send_file(self, media_id: str) -> None:
        self._send(lambda: Post({"msgtype": "file", "file": {"media_id": media_id}}))

    def _resend(self, make_post: Callable[[], Post]) -> bool:
        """Only success settles the matter: a refusal says nothing of the try before it."""
        for _ in range(_RESENDS):
            with suppress(TransientError, SkillError):
                self._send(make_post)
                return True
        return False

    def _send(self, make_post: Callable[[], Post]) -> None:
        robot = hashlib.sha256(str(self._url).encode()).hexdigest()[:16]
        for limit, seconds in self.service.rates:
            self._ctx.throttle(f"chat:{robot}:{limit}", limit, seconds)
        post = make_post()
        headers = {"Content-Type": "application/json; charset=utf-8", **post.headers}
        self._request(self._url, post.query, content=to_bytes(post.body), headers=headers)

    def _request(self, url: httpx.URL, query: dict[str, str], **content: Any) -> httpx.Response:
        name = self.service.name
        try:
            reply = self._client.post(url.copy_merge_params(query) if query else url, **content)
        except _NOTHING_SENT as error:
            raise TransientError(
                f"{name} could not be reached: {self._redact(str(error))}",
                code="CHANNEL_UNREACHABLE",
                suggestion="Check the channel's `url` and the network, then retry the run.",
                applied=False,
            ) from None
        except httpx.HTTPError as error:
            cause = type(error).__name__
            raise outcome_unknown(
                f"{name} was sent the message and gave no reply ({cause})."
            ) from None
        check_reply(reply, self.service, self._redact, is_retry=self._ctx.attempt > 1)
        return reply

    def _redact(self, text: str) -> str:
        """Error pages repeat the address that they were asked for."""
        url = self._url
        *folders, last = url.path.rstrip("/").split("/")
        unlike_words = (folder for folder in folders if not re.fullmatch("[a-z-]*", folder))
        pieces = [url.host, url.password, *unlike_words, last, *url.params.values()]
        tokens = {piece for piece in pieces if len(piece) >= _SHORTEST_TOKEN}
        tokens |= {str(url), url.raw_path.decode(), self._secret or "/"} - {"/"}
        spellings = {spell(token) for token in tokens for spell in (str, unquote, _quote)}
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, "***")
        return re.sub(r"\bsign=[^&\s]+", "sign=***", text)


def _quote(token: str) -> str:
    return quote(token, safe="")


def _web_address(written: str, channel_name: str) -> httpx.URL:
    try:
        url = httpx.URL(written.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise SkillError(
            f"The `url` of the channel {channel_name!r} is not an http or https address.",
            code="INVALID_CHANNEL",
            suggestion="Copy the robot's whole webhook address into the settings.",
        )
    return url
