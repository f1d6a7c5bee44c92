"""Calls a skill that is a service: the input is POSTed as JSON, and the reply is the output."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from urllib.parse import urlsplit

import httpx

from skillrail.catalog.manifest import Manifest
from skillrail.engine.failures import Failure, Kind
from skillrail.sdk.context import Context
from skillrail.sdk.errors import DataError, SkillError, SkillrailError, TransientError
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json

CONNECT_SECONDS = 10
MAX_REPLY_BYTES = 64 * 2**20
MAX_QUOTED_CHARS = 300

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
#: Statuses by which a service says that it did not start on the request.
_COME_BACK_LATER = (408, 425, 429)


def call_remote(manifest: Manifest, params: Json, ctx: Context) -> object:
    url = str(manifest.handler)
    # Messages name the host alone: the rest of an address may hold a secret.
    service = f"{manifest.name} at {urlsplit(url).hostname}"
    headers = {name: str(value) for name, value in ctx.config.get("headers", {}).items()}
    headers["Idempotency-Key"] = ctx.idempotency_key
    timeout = httpx.Timeout(manifest.timeout, connect=CONNECT_SECONDS)
    try:
        with _client().stream("POST", url, json=params, headers=headers, timeout=timeout) as reply:
            body = _body_of(reply, service)
    except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeEncodeError) as error:
        raise SkillError(
            f"The address or a header of {service} is not valid.",
            code="REMOTE_MISCONFIGURED",
            suggestion=f"Check `handler` and skills.{manifest.name}.config.headers.",
        ) from error
    except httpx.RequestError as error:
        never_sent = isinstance(error, _NEVER_SENT)
        timed_out = isinstance(error, httpx.TimeoutException) and not never_sent
        raise TransientError(
            f"{service} {'cannot be reached' if never_sent else 'gave no answer'}: {error}",
            code="TIMEOUT" if timed_out else "REMOTE_UNAVAILABLE",
            applied=False if never_sent else None,
        ) from error
    if reply.status_code == httpx.codes.ACCEPTED:
        raise TransientError(
            f"{service} accepted the work, and has no result yet.",
            code="REMOTE_PENDING",
            suggestion="Look at the service for the outcome, then resolve or retry the run.",
            retry_after=_retry_after(reply.headers.get("Retry-After")),
        )
    if not reply.is_success:
        raise _error_for(reply, body, service)
    try:
        return _unwrapped(json.loads(body or b"{}"), manifest)
    except (ValueError, RecursionError) as error:
        raise _unusable(f"{service} did not answer with JSON: {_quoted(body)}") from error


@cache
def _client() -> httpx.Client:
    # A connection kept open may have been closed, which would leave the outcome unknown.
    return httpx.Client(limits=httpx.Limits(max_keepalive_connections=0))


def _body_of(reply: httpx.Response, service: str) -> bytes:
    _client().cookies.clear()  # one step's cookies are not the next one's
    body = bytearray()
    for chunk in reply.iter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise _unusable(f"{service} sent more than {MAX_REPLY_BYTES // 2**20} MB.")
    return bytes(body)


def _unwrapped(value: object, manifest: Manifest) -> object:
    """Another Skillrail answers `{"result", "meta"}`."""
    if isinstance(value, dict) and isinstance(value.get("result"), dict):
        is_a_field = "result" in properties(manifest.output_schema)
        if value.keys() <= {"result", "meta"} and not is_a_field:
            return value["result"]
    return value


def _error_for(reply: httpx.Response, body: bytes, service: str) -> SkillrailError:
    status, said = reply.status_code, _error_object(body)
    message = f"{service} answered {status}: {_quoted(said.get('message') or body)}"
    code = (
        str(said.get("code")) if re.fullmatch(r"[\w.-]{1,64}", str(said.get("code") or "")) else ""
    )
    suggestion = _quoted(said["suggestion"]) if said.get("suggestion") else None
    retry_after = _retry_after(reply.headers.get("Retry-After"))
    # A 409 with a time to come back means that the first call with this key is still at work.
    is_at_work = status == 409 and retry_after is not None
    # A code that HTTP does not define, such as a proxy's 499, proves as little as a 5xx.
    is_unclear = status >= 500 or not httpx.codes.get_reason_phrase(status)
    if is_at_work or is_unclear or status in _COME_BACK_LATER:
        return TransientError(
            message,
            code=code or "REMOTE_UNAVAILABLE",
            suggestion=suggestion,
            applied=False if status in _COME_BACK_LATER else None,
            retry_after=retry_after,
        )
    if status == 422:
        return DataError(message, code=code or "REMOTE_BAD_DATA", suggestion=suggestion)
    if status in (302, 303):  # often how a service says "done; the result is over there"
        raise _unusable(f"{message} Redirects are not followed.")
    if reply.is_redirect or status in (404, 405):
        suggestion = suggestion or "Check the address in `handler`; redirects are not followed."
    elif status in (401, 403):
        suggestion = suggestion or "Put the credentials in the skill's config, under `headers`."
    return SkillError(message, code=code or "REMOTE_REFUSED", suggestion=suggestion)


def _error_object(body: bytes) -> Json:
    with suppress(ValueError, RecursionError, AttributeError):
        value = json.loads(body)
        error = value.get("error", value)
        return error if isinstance(error, dict) else {"message": error}
    return {}


def _retry_after(header: str | None) -> float | None:
    if header is None:
        return None
    if re.fullmatch(r"\d{1,9}(\.\d+)?", header):
        return float(header)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None


def _quoted(said: object) -> str:
    text = said[:4096].decode(errors="replace") if isinstance(said, bytes) else str(said)
    return " ".join(text.split())[:MAX_QUOTED_CHARS] or "(nothing)"


def _unusable(message: str) -> Failure:
    suggestion = "The service must answer 2xx with a JSON object. It may have done the work."
    error = SkillError(message, code="INVALID_OUTPUT", suggestion=suggestion)
    return Failure(Kind.DEFECT, error, may_have_applied=True)
