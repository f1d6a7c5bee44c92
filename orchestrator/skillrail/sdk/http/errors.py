"""What each HTTP outcome means for a step. No message quotes a URL, which may hold a secret.

`service` names the other side, as in "the tracker".
"""

import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from skillrail.sdk.errors import DataError, SkillError, SkillrailError, TransientError

MAX_REASON_CHARS = 300

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


def error_for_status(
    status: int, headers: Mapping[str, str], service: str, reason: str = ""
) -> SkillrailError:
    """The error for a reply that is not a success. `reason` is the server's own, redacted."""
    phrase = httpx.codes.get_reason_phrase(status)
    reason = " ".join(reason.split())[:MAX_REASON_CHARS]
    message = f"Got {f'HTTP {status} {phrase}'.strip()} from {service}"
    message += f": {reason}" if reason else "."
    wait = retry_after(headers)
    if status in (408, 425, 429):  # turned away unread
        return TransientError(message, code="HTTP_BUSY", applied=False, retry_after=wait)
    # Even a 503, or a code of its own such as 499, can come from a proxy that had passed it on.
    if status >= 500 or not phrase:
        return TransientError(message, code="HTTP_SERVER_ERROR", retry_after=wait)
    if status == 409 and wait is not None:  # the first request with this key is still at work
        return TransientError(message, code="HTTP_PENDING", retry_after=wait)
    if status in (401, 403, 407):
        return SkillError(message, code="HTTP_DENIED", suggestion="Check the credentials.")
    if status in (404, 410):
        return DataError(message, code="HTTP_NOT_FOUND", suggestion="Check the URL.")
    if status in (302, 303):  # a login page, or the page of what a POST has just made
        return TransientError(message, code="HTTP_MOVED", suggestion="Check the URL and the login.")
    if status < 400:
        return SkillError(message, code="HTTP_MOVED", suggestion="Find its new URL, and use that.")
    return SkillError(message, code="HTTP_REFUSED", suggestion="Check the URL and the input.")


def error_for_failure(failure: Exception, service: str, *, is_late: bool = False) -> SkillrailError:
    """The error for a request that got no whole reply."""
    is_header = isinstance(failure, UnicodeEncodeError) and failure.encoding == "ascii"
    if is_header or isinstance(failure, httpx.LocalProtocolError):
        return SkillError(
            f"A header for {service} holds a character that HTTP forbids.",
            code="INVALID_CONFIG",
            suggestion="Keep its token and headers to ASCII, with no line breaks or outer spaces.",
        )
    if isinstance(failure, httpx.InvalidURL | UnicodeError):  # a host name that IDNA refuses
        return SkillError(
            f"The URL of {service} is not a valid http or https address.",
            code="INVALID_URL",
            suggestion="Write it in full, starting with https://.",
        )
    if untrusted := _certificate_error(failure):
        return SkillError(
            f"The certificate of {service} is not trusted: {untrusted.verify_message}.",
            code="TLS_FAILED",
            suggestion="Check the host name. For a private authority, set SSL_CERT_FILE.",
        )
    if isinstance(failure, _NEVER_SENT):
        return TransientError(
            f"Could not connect to {service}: {failure}.",
            code="HTTP_UNREACHABLE",
            suggestion="Check the URL and that the server is up, then retry the run.",
            applied=False,
        )
    if is_late or isinstance(failure, httpx.TimeoutException):
        return TransientError(f"Timed out waiting for {service}.", code="HTTP_TIMEOUT")
    if isinstance(failure, httpx.TooManyRedirects):
        return DataError(
            f"The URL of {service} redirects {failure}.",
            code="TOO_MANY_REDIRECTS",
            suggestion="Use the final URL. A loop often means that it needs a login.",
        )
    return TransientError(
        f"The reply from {service} broke off or was garbled ({type(failure).__name__}).",
        code="HTTP_BROKEN_REPLY",
    )


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that `Retry-After` asks for, as a number or as a date."""
    header = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d{1,9}(\.\d+)?", header):
        return float(header)
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None


def json_object(reply: httpx.Response) -> dict[str, Any]:
    """The reply's JSON object. Empty if it holds anything else."""
    with suppress(ValueError, RecursionError):
        if isinstance(body := reply.json(), dict):
            return body
    return {}


def _certificate_error(failure: BaseException | None) -> ssl.SSLCertVerificationError | None:
    while failure is not None and not isinstance(failure, ssl.SSLCertVerificationError):
        failure = failure.__cause__ or failure.__context__
    return failure
