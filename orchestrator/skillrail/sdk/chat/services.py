"""Each chat service's limits, and the request that posts one part to it."""

import base64
import hashlib
import hmac
import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from skillrail.sdk.chat.plain_text import escape_for_slack


@dataclass(frozen=True)
class Post:
    body: dict[str, Any]
    query: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Service:
    name: str
    #: Takes the text, the part's key and the secret. Called for each try, to sign it afresh.
    post: Callable[[str, str, str | None], Post]
    #: Of text as JSON, leaving room for the rest of the body.
    most_bytes: int
    #: Messages per seconds. Each window has a margin for time on the way.
    rates: tuple[tuple[int, float], ...] = ()
    #: The field of a 200 reply in which only 0 is success.
    code_field: str | None = None
    #: Codes that mean "not now", and for how many seconds that can last.
    busy_codes: Mapping[int, float | None] = field(default_factory=dict)
    #: What to check, by the code of a refusal.
    advice: Mapping[int, str] = field(default_factory=dict)
    drops_repeats: bool = False
    carries_files: bool = False
    #: The service's own way to make markup plain, if it has one.
    escape: Callable[[str], str] | None = None

    def size(self, text: str) -> int:
        return len(to_bytes(self.escape(text) if self.escape else text)) - len('""')


def rate_limits(service: Service, url: str) -> list[tuple[str, int, float]]:
    """Each one's name, which all who post to that address share, its limit and its seconds."""
    robot = hashlib.sha256(url.encode()).hexdigest()[:16]
    return [(f"chat:{robot}:{limit}", limit, seconds) for limit, seconds in service.rates]


def to_bytes(body: object) -> bytes:
    return json.dumps(body, ensure_ascii=False).encode(errors="replace")


def _signature(key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def _dingtalk(text: str, key: str, secret: str | None) -> Post:
    body = {"msgtype": "text", "text": {"content": text}, "msgUuid": key}
    if not secret:
        return Post(body)
    now = str(round(time.time() * 1000))
    return Post(body, query={"timestamp": now, "sign": _signature(secret, f"{now}\n{secret}")})


def _feishu(text: str, key: str, secret: str | None) -> Post:
    now = str(int(time.time()))
    signed = {"timestamp": now, "sign": _signature(f"{now}\n{secret}", "")} if secret else {}
    return Post({"msg_type": "text", "content": {"text": text}, **signed})


def _wecom(text: str, key: str, secret: str | None) -> Post:
    return Post({"msgtype": "text", "text": {"content": text}})


def _slack(text: str, key: str, secret: str | None) -> Post:
    return Post({"text": escape_for_slack(text), "mrkdwn": False, "unfurl_links": False})


def _webhook(text: str, key: str, secret: str | None) -> Post:
    body, headers = {"text": text}, {"Idempotency-Key": key}
    if secret:
        digest = hmac.digest(secret.encode(), to_bytes(body), "sha256")
        headers["X-Skillrail-Signature"] = f"sha256={digest.hex()}"
    return Post(body, headers=headers)


_CHECK_URL = "Copy the robot's webhook address into the channel's `url` again."
_CHECK_SECRET = "Check the channel's `secret`, this machine's clock and the robot's security rules."

SERVICES = {
    "dingtalk": Service(
        "DingTalk",
        _dingtalk,
        most_bytes=19_700,
        rates=((20, 61),),
        code_field="errcode",
        busy_codes={-1: None, 410100: 600, 130101: 600},
        advice={310000: _CHECK_SECRET, 300005: _CHECK_URL, 400101: _CHECK_URL},
        drops_repeats=True,
    ),
    "feishu": Service(
        "Feishu",
        _feishu,
        most_bytes=19_700,
        rates=((100, 61), (5, 1.2)),
        code_field="code",
        busy_codes={11232: 60},
        advice={19021: _CHECK_SECRET, 19022: _CHECK_SECRET, 19024: _CHECK_SECRET},
    ),
    "wecom": Service(
        "WeCom",
        _wecom,
        most_bytes=2048,
        rates=((20, 61),),
        code_field="errcode",
        busy_codes={-1: None, 45009: 60},
        advice={93000: _CHECK_URL},
        carries_files=True,
    ),
    "slack": Service("Slack", _slack, 39_000, rates=((1, 1.2),), escape=escape_for_slack),
    "webhook": Service("The webhook", _webhook, most_bytes=1_000_000),
}
