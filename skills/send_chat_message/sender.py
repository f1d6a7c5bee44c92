"""Posts to one channel, within its rate limits, and keeps its address out of every error."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import httpx

from skillrail import Context, SkillError, SkillrailError, TransientError
from skillrail.sdk.chat.replies import KeywordMissing, busy, check_reply, outcome_unknown
from skillrail.sdk.chat.services import SERVICES, Post, rate_limits, to_bytes
from skillrail.sdk.http import ANY_STATUS, json_object

_RESENDS = 2


class Sender:
    def __init__(self, channel_name: str, timeout: float, ctx: Context) -> None:
        channel = ctx.channel(channel_name)
        self.service = SERVICES[channel.kind]
        self._url = _web_address(channel.url.get_secret_value(), channel_name)
        self._secret = channel.secret.get_secret_value().strip() if channel.secret else None
        self._keyword = channel.keyword
        self._timeout = timeout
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
                raise busy(f"The upload failed. {error.message}") from None
            raise
        return str(json_object(reply).get("media_id"))

    def send_file(self, media_id: str) -> None:
        self._send(lambda: Post({"msgtype": "file", "file": {"media_id": media_id}}))

    def _resend(self, make_post: Callable[[], Post]) -> bool:
        """Only success settles the matter: a refusal says nothing of the try before it."""
        for _ in range(_RESENDS):
            with suppress(TransientError, SkillError):
                self._send(make_post, is_first_try=False)
                return True
        return False

    def _send(self, make_post: Callable[[], Post], *, is_first_try: bool = True) -> None:
        for name, limit, seconds in rate_limits(self.service, str(self._url)):
            self._ctx.throttle(name, limit, seconds, nothing_applied=is_first_try)
        post = make_post()
        headers = {"Content-Type": "application/json; charset=utf-8", **post.headers}
        self._request(self._url, post.query, content=to_bytes(post.body), headers=headers)

    def _request(self, url: httpx.URL, query: dict[str, str], **content: Any) -> httpx.Response:
        http = self._ctx.http.with_options(service=self.service.name, expect=ANY_STATUS)
        url = url.copy_merge_params(query) if query else url
        try:
            reply = http.post(url, timeout=self._timeout, **content)
        except SkillrailError as error:
            if error.code not in ("HTTP_UNREACHABLE", "TLS_FAILED", "INVALID_URL"):
                raise outcome_unknown(error.message) from None
            raise TransientError(
                error.message.replace(url.host, "***"),
                code="CHANNEL_UNREACHABLE",
                suggestion="Check the channel's `url` and the network, then retry the run.",
                applied=False,
            ) from None
        redact = partial(self._ctx.redact, url=reply.url)
        check_reply(reply, self.service, redact, is_retry=self._ctx.attempt > 1)
        return reply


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
