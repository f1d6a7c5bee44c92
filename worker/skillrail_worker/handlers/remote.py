"""Calls a skill that is a service: the input is POSTed as JSON, and the reply is the output."""

import json
import re
from urllib.parse import urlsplit

import httpx

from skillrail.catalog.manifest import Manifest
from skillrail.engine.failures import Failure, Kind
from skillrail.sdk.context import Context
from skillrail.sdk.errors import DataError, SkillError, SkillrailError, TransientError
from skillrail.sdk.http import ANY_STATUS, error_for_status, json_object
from skillrail.sdk.http.errors import MAX_REASON_CHARS, retry_after
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json

#: A remote skill's own codes for failures with no reply. Any other is REMOTE_UNAVAILABLE.
_CODES = {
    "HTTP_TIMEOUT": "TIMEOUT",
    "INVALID_URL": "REMOTE_MISCONFIGURED",
    "INVALID_CONFIG": "REMOTE_MISCONFIGURED",
    "TLS_FAILED": "TLS_FAILED",
}


def call_remote(manifest: Manifest, params: Json, ctx: Context) -> object:
    url = str(manifest.handler)
    # Messages name the host alone: the rest of an address may hold a secret.
    service = f"{manifest.name} at {urlsplit(url).hostname}"
    headers = {name: str(value) for name, value in ctx.config.get("headers", {}).items()}
    ctx.http.trust(url)
    http = ctx.http.with_options(service=service, expect=ANY_STATUS)
    try:
        reply = http.post(url, json=params, headers=headers)
    except DataError as too_large:
        raise _unusable(too_large.message) from None
    except SkillrailError as error:
        error.code = _CODES.get(error.code, "REMOTE_UNAVAILABLE")
        raise
    if reply.status_code == httpx.codes.ACCEPTED:
        raise TransientError(
            f"{service} accepted the work, and has no result yet.",
            code="REMOTE_PENDING",
            suggestion="Look at the service for the outcome, then resolve or retry the run.",
            retry_after=retry_after(reply.headers),
        )
    if not reply.is_success:
        raise _error_for(reply, service, ctx)
    try:
        return _unwrapped(json.loads(reply.content or b"{}"), manifest)
    except (ValueError, RecursionError) as error:
        start = " ".join(ctx.redact(reply.text[:4096], url=url).split())[:MAX_REASON_CHARS]
        raise _unusable(f"{service} did not answer with JSON: {start}") from error


def _unwrapped(value: object, manifest: Manifest) -> object:
    """Another Skillrail answers `{"result", "meta"}`."""
    if isinstance(value, dict) and isinstance(value.get("result"), dict):
        is_a_field = "result" in properties(manifest.output_schema)
        if value.keys() <= {"result", "meta"} and not is_a_field:
            return value["result"]
    return value


def _error_for(reply: httpx.Response, service: str, ctx: Context) -> Exception:
    """As `ctx.http` has it, but with the service's own code and words."""
    status, body = reply.status_code, json_object(reply)
    said = body.get("error", body)
    said = said if isinstance(said, dict) else {"message": said}
    reason = ctx.redact(str(said.get("message") or reply.text[:4096]), url=reply.url)
    error = error_for_status(status, reply.headers, service, reason)
    if status in (302, 303):  # often how a service says "done; the result is over there"
        return _unusable(f"{error.message} Redirects are not followed.")
    if isinstance(error, TransientError):
        error.code = "REMOTE_UNAVAILABLE"
    elif status == 422:
        error = DataError(error.message, code="REMOTE_BAD_DATA")
    else:
        advice = None
        if reply.is_redirect or status in (404, 405):
            advice = "Check the address in `handler`; redirects are not followed."
        elif status in (401, 403):
            advice = "Put the credentials in the skill's config, under `headers`."
        error = SkillError(error.message, code="REMOTE_REFUSED", suggestion=advice)
    if re.fullmatch(r"[\w.-]{1,64}", code := str(said.get("code") or "")):
        error.code = code
    error.suggestion = str(said.get("suggestion") or error.suggestion)[:MAX_REASON_CHARS]
    return error


def _unusable(message: str) -> Failure:
    suggestion = "The service must answer 2xx with a JSON object. It may have done the work."
    error = SkillError(message, code="INVALID_OUTPUT", suggestion=suggestion)
    return Failure(Kind.DEFECT, error, may_have_applied=True)
