"""An `httpx.Client` for one attempt at a step."""

import copy
import io
import logging
from collections.abc import Callable, Container, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, Self

import httpx

from skillrail.sdk import tracing
from skillrail.sdk.errors import DataError, SkillrailError
from skillrail.sdk.http.errors import error_for_failure, error_for_status, json_object
from skillrail.sdk.http.transport import Deadline, GuardedTransport
from skillrail.sdk.http.writes import Writes

MAX_REDIRECTS = 5
#: Short, so that a host's next address gets its turn.
CONNECT_SECONDS = 10
LONGEST_SECONDS = 86_400
ANY_STATUS = range(1000)
#: The extension of a request that says whether it may change something.
IS_WRITE = "skillrail.is_write"

_READS = ("GET", "HEAD", "OPTIONS")
#: Any other header may hold a credential, so it does not follow a redirect to another origin.
_HARMLESS_HEADERS = ("host", "accept", "content-", "transfer-encoding", "user-agent", "range")

# At INFO, httpx logs each URL.
logging.getLogger("httpx").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Options:
    #: Stands for the host in errors, as in "the tracker".
    service: str = ""
    max_mb: float = 64
    #: Statuses that are returned, and not raised.
    expect: Container[int] = ()
    #: Says that a request changes nothing, whatever its method.
    read_only: bool = False


class HttpClient(httpx.Client):
    """A `timeout` is for the whole request, and every reply is read whole before it is returned."""

    def __init__(
        self,
        *,
        named_hosts: list[str],
        allowed_hosts: Sequence[str],
        seconds_left: Callable[[], float],
        writes: Writes,
        redact: Callable[..., str],
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        super().__init__(
            transport=transport or GuardedTransport(named_hosts, allowed_hosts),
            headers={"Accept-Encoding": "gzip"},
            timeout=None,
            max_redirects=MAX_REDIRECTS,
        )
        #: Makes the host of a URL count as one that the config names. Never pass it an input.
        self.trust = named_hosts.append
        self._seconds_left, self._writes, self._redact = seconds_left, writes, redact
        self.request_options = Options()

    def with_options(self, **options: Any) -> Self:
        """A copy with these of the `Options` changed."""
        other = copy.copy(self)
        other.request_options = replace(self.request_options, **options)
        return other

    def build_request(self, method: str, url: httpx.URL | str, **options: Any) -> httpx.Request:
        try:
            return super().build_request(method, str(url).strip(), **options)
        except (httpx.InvalidURL, UnicodeError) as failure:
            error = error_for_failure(failure, self.request_options.service or "the service")
        raise self._with_outcome(error)

    def send(self, request: httpx.Request, **options: Any) -> httpx.Response:
        with tracing.span(request.method, "CLIENT", tracing.current()) as span:
            # Not the path or the query, which may hold a token.
            url = request.url
            span.set(
                http__request__method=request.method,
                server__address=url.host,
                server__port=url.port,
            )
            if span.traceparent:
                request.headers.setdefault("traceparent", span.traceparent)
            return self._send(request, options, span)

    def _send(
        self, request: httpx.Request, options: dict[str, Any], span: tracing.Span
    ) -> httpx.Response:
        service = self.request_options.service or request.url.host or "the service"
        is_write = request.method not in _READS and not self.request_options.read_only
        if is_write:
            request.headers.setdefault("Idempotency-Key", self._writes.key_for(request))
        asked = request.extensions.get("timeout", {}).get("read") or LONGEST_SECONDS
        # A little early, so that the error can say how far it got before the step is killed.
        left = self._seconds_left()
        with closing(Deadline(min(asked, left - min(left / 20, 1)))) as deadline:
            try:
                reply = self._follow(request, options, deadline, service, is_write)
                span.set(http__response__status_code=reply.status_code)
                if reply.is_success or reply.status_code in self.request_options.expect:
                    return reply
                # A server may quote the login, which Basic has encoded past recognition.
                login = reply.request.headers.get("Authorization", "").partition(" ")[2]
                reason = self._redact(_reason_in(reply), url=request.url)
                reason = reason.replace(login, "***") if login else reason
                error = error_for_status(reply.status_code, reply.headers, service, reason)
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as failure:
                error = error_for_failure(failure, service, is_late=deadline.has_cut)
            except SkillrailError as refusal:
                error = refusal
        if is_write and error.applied is None:
            self._writes.note_applied()
        # Outside `except`, so that no traceback shows what httpx quotes of the URL or headers.
        raise self._with_outcome(error)

    @property
    def has_written(self) -> bool:
        """Whether a request may have taken effect outside a finished checkpoint."""
        return self._writes.would_repeat

    def _with_outcome(self, error: SkillrailError) -> SkillrailError:
        """An error speaks for the whole step, and so for the requests before it too."""
        if self.has_written:
            error.applied = None
        elif self.request_options.read_only:
            error.applied = False
        return error

    def _follow(
        self,
        request: httpx.Request,
        options: dict[str, Any],
        deadline: Deadline,
        service: str,
        is_write: bool,
    ) -> httpx.Response:
        follows = options.get("follow_redirects")
        if not isinstance(follows, bool):
            follows = self.follow_redirects or request.method in _READS
        options = options | {"stream": True, "follow_redirects": False}
        first = request.url
        for _ in range(self.max_redirects + 1):
            if not (left := deadline.left):
                raise httpx.ConnectTimeout("no time is left")
            timeout = httpx.Timeout(left, connect=min(left, CONNECT_SECONDS)).as_dict()
            request.extensions = {**request.extensions, "timeout": timeout, "trace": deadline.trace}
            request.extensions[IS_WRITE] = is_write and request.method not in _READS
            with closing(super().send(request, **options)) as reply:
                status = reply.status_code
                if is_write and (
                    reply.is_success or error_for_status(status, reply.headers, "").applied is None
                ):
                    self._writes.note_applied()
                if not (follows and reply.next_request):
                    return self._read(reply, deadline, service)
            request = reply.next_request
            if not _is_same_origin(request.url, first):
                options["auth"] = None
                for name in [n for n in request.headers if not n.startswith(_HARMLESS_HEADERS)]:
                    del request.headers[name]
        raise httpx.TooManyRedirects(f"more than {self.max_redirects} times")

    def _read(self, reply: httpx.Response, deadline: Deadline, service: str) -> httpx.Response:
        """The size is counted after unpacking."""
        headers, content = reply.headers.copy(), io.BytesIO()
        max_bytes = self.request_options.max_mb * 2**20
        packing = headers.pop("content-encoding", "").lower()
        if "," in packing or packing in ("br", "zstd"):  # one chunk could unpack to gigabytes
            raise httpx.DecodingError("only gzip was asked for")
        if reply.request.method != "HEAD" and int(headers.pop("content-length", 0)) > max_bytes:
            raise self._too_large(service)
        for chunk in reply.iter_bytes():
            content.write(chunk)
            if content.tell() > max_bytes:
                raise self._too_large(service)
        if deadline.has_cut:  # with no stated length, a cut looks like the end
            raise httpx.ReadTimeout("cut off")
        whole = httpx.Response(
            reply.status_code, headers=headers, content=content.getvalue(), request=reply.request
        )
        whole.elapsed, whole.next_request = reply.elapsed, reply.next_request
        return whole

    def _too_large(self, service: str) -> DataError:
        return DataError(
            f"The download from {service} is over the limit of {self.request_options.max_mb:g} MB.",
            code="FILE_TOO_LARGE",
            suggestion="Split it, or ask the server for less.",
        )


def _is_same_origin(url: httpx.URL, first: httpx.URL) -> bool:
    """An upgrade to https counts as the same."""
    return url.netloc == first.netloc and url.scheme in (first.scheme, "https")


def _reason_in(reply: httpx.Response) -> str:
    body = json_object(reply)
    return str(next(filter(None, map(body.get, ("message", "error", "detail", "errors"))), ""))
