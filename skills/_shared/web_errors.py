"""HTTP failures as Skillrail's errors. No message quotes a URL, which may hold a secret."""

import ssl
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from skillrail import DataError, SkillError, TransientError

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)


def error_for_failure(
    failure: httpx.HTTPError | httpx.InvalidURL, service: str
) -> SkillError | TransientError:
    """The error for a request that got no whole reply. `service` reads as "the tracker"."""
    if isinstance(failure, httpx.InvalidURL | httpx.UnsupportedProtocol):
        return invalid_url(service)
    if isinstance(failure, httpx.LocalProtocolError):
        return SkillError(
            f"A header for {service} holds a character that HTTP forbids.",
            code="INVALID_CONFIG",
            suggestion="Take line breaks and outer spaces out of its token or headers.",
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
    if isinstance(failure, httpx.TimeoutException):
        return timed_out(service)
    return TransientError(
        f"The reply from {service} broke off or was garbled ({type(failure).__name__}).",
        code="HTTP_BROKEN_REPLY",
    )


def error_for_status(
    status: int, headers: httpx.Headers, service: str, detail: str = ""
) -> SkillError | DataError | TransientError:
    """The error for a reply that is not a success. `detail` is the server's own reason."""
    answer = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
    message = f"Got {answer} from {service}" + (f": {detail}" if detail else ".")
    wait = _retry_after(headers.get("retry-after", ""))
    if status in (408, 425, 429):  # turned away unread
        return TransientError(message, code="HTTP_BUSY", applied=False, retry_after=wait)
    # Even a 503, or a code of its own such as 499, can come from a proxy that had passed it on.
    if status >= 500 or not httpx.codes.get_reason_phrase(status):
        return TransientError(message, code="HTTP_SERVER_ERROR", retry_after=wait)
    if status in (401, 403, 407):
        return SkillError(message, code="HTTP_DENIED", suggestion="Check the credentials.")
    if status in (404, 410):
        return DataError(message, code="HTTP_NOT_FOUND", suggestion="Check the URL.")
    if status in (302, 303):  # a login page, or the page of what a POST has just made
        return TransientError(message, code="HTTP_MOVED", suggestion="Check the URL and the login.")
    if status < 400:
        return SkillError(message, code="HTTP_MOVED", suggestion="Use the URL that it points to.")
    return SkillError(message, code="HTTP_REFUSED", suggestion="Check the URL and the input.")


def invalid_url(service: str) -> SkillError:
    return SkillError(
        f"The URL of {service} is not a valid http or https address.",
        code="INVALID_URL",
        suggestion="Write it in full, starting with https://.",
    )


def timed_out(service: str) -> TransientError:
    return TransientError(f"Timed out waiting for {service}.", code="HTTP_TIMEOUT")


def _certificate_error(failure: BaseException | None) -> ssl.SSLCertVerificationError | None:
    while failure is not None and not isinstance(failure, ssl.SSLCertVerificationError):
        failure = failure.__cause__ or failure.__context__
    return failure


def _retry_after(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    try:
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
