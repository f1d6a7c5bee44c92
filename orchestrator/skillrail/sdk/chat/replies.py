"""What a service's reply says of the message: posted, not posted, or unknown."""

import re
from collections.abc import Callable
from typing import Any

import httpx

from skillrail.sdk.chat.services import SERVICES, Service
from skillrail.sdk.errors import SkillError, TransientError
from skillrail.sdk.http import error_for_status, json_object

_TOO_OFTEN = re.compile(r"(?i)too many|frequen|rate.?limit|频率|频繁")
_LONGEST_WAIT = 3600
_CHECK_CHANNEL = "Check the channel's `kind` and `url`, and that its robot is still in the group."
_NO_KEYWORD = re.compile(r"(?i)key ?words?|关键[词字]")
_SET_KEYWORD = "The robot takes only messages with its keyword: set the channel's `keyword`."
_FEISHUS_LOWEST_CODE = 9000


class KeywordMissing(SkillError):
    """The robot refused a text for lack of its keyword."""


def check_reply(
    reply: httpx.Response, service: Service, redact: Callable[[str], str], *, is_retry: bool
) -> None:
    """Returns if the message was posted, and raises otherwise."""
    body, status = json_object(reply), reply.status_code
    code = _code_in(body, service)
    detail = str(body.get("errmsg") or body.get("msg") or reply.text)
    shown = " ".join(redact(detail).replace(reply.url.host, "***").split())
    answer = f"{service.name} answered {f'code {code}' if code else f'HTTP {status}'}: {shown:.200}"
    error = error_for_status(status, reply.headers, service.name)
    # Unlike `ctx.http`, this takes a redirect for a refusal.
    transient = error if status >= 400 and isinstance(error, TransientError) else None

    # A gateway answers 408 also when the service behind it has taken the message.
    if transient and transient.applied is False and status != 408:
        raise busy(answer, transient.retry_after and min(transient.retry_after, _LONGEST_WAIT))
    if code and (code in service.busy_codes or _TOO_OFTEN.search(detail)):
        # Throttling often lifts at once, so only a second refusal waits out the whole block.
        raise busy(answer, service.busy_codes.get(code, 60) if is_retry else None)
    if transient:
        raise outcome_unknown(answer)
    if code and _NO_KEYWORD.search(detail):
        raise KeywordMissing(answer, code="CHANNEL_REFUSED", suggestion=_SET_KEYWORD)
    if code or body.get("ok") is False or not reply.is_success:
        advice = service.advice.get(code or 0, _CHECK_CHANNEL)
        raise SkillError(answer, code="CHANNEL_REFUSED", suggestion=advice)
    # Slack's incoming webhooks answer in text, and those of its Workflow Builder in JSON.
    is_ok = reply.text.strip() == "ok" or body.get("ok") is True
    if (service.code_field and code is None) or (service is SERVICES["slack"] and not is_ok):
        raise outcome_unknown(f"{answer} (which is no reply of {service.name}'s)")


def _code_in(body: dict[str, Any], service: Service) -> int | None:
    """A channel with no `kind` may be any robot, so each one's way to refuse is looked for."""
    if service.code_field:
        code = body.get(service.code_field, body.get("StatusCode"))  # Feishu's older name
    elif "errcode" in body:
        code = body["errcode"]
    else:  # other servers put an HTTP status, or 1 for success, where Feishu has its long codes
        code = body.get("code") if "msg" in body else None
        code = code if isinstance(code, int) and code >= _FEISHUS_LOWEST_CODE else None
    return code if isinstance(code, int) else None


def busy(message: str, retry_after: float | None = None) -> TransientError:
    return TransientError(message, code="CHANNEL_BUSY", applied=False, retry_after=retry_after)


def outcome_unknown(message: str) -> TransientError:
    return TransientError(
        message,
        code="DELIVERY_UNKNOWN",
        suggestion="Look in the chat. If the message is not there, force a retry.",
    )
