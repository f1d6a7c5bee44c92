"""Traces with OpenTelemetry, if the usual variables ask for it. Otherwise nothing is imported."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from skillrail.sdk.errors import SkillError
from skillrail.sdk.values import digest

#: The SDK's 5 s would lose more spans with a process that is killed.
EXPORT_DELAY_MS = 500

Kind = Literal["PRODUCER", "CONSUMER", "CLIENT"]

_ASKING = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_OTLP = {"http/protobuf": "otlp_proto_http", "grpc": "otlp_proto_grpc"}
_TRACEPARENT = re.compile(r"00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}")

#: That of the attempt which this process runs, for the skill's threads, which inherit no context.
_attempt: str | None = None


@dataclass
class Span:
    """Takes names, ids and codes only: a message or an address may hold a secret."""

    #: What its children name as their parent.
    traceparent: str | None
    _span: Any = None

    def set(self, **attributes: object) -> None:
        """`a__b` stands for `a.b`."""
        if self._span:
            given = {k.replace("__", "."): v for k, v in attributes.items() if v is not None}
            self._span.set_attributes(given)

    def fail(self, code: str) -> None:
        """The first cause stands."""
        if self._span and self._span.is_recording() and self._span.status.is_ok:
            from opentelemetry.trace import StatusCode

            self._span.set_status(StatusCode.ERROR, code)
            self.set(error__type=code)


@contextmanager
def span(name: str, kind: Kind, parent: str | None, began: float | None = None) -> Iterator[Span]:
    """`parent` is a `traceparent`, and `began` a Unix time. Off, it only passes `parent` on."""
    global _attempt
    if not (provider := _provider(os.getpid())):
        yield Span(parent)
        return
    from opentelemetry.trace import SpanKind
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    with provider.get_tracer("skillrail").start_as_current_span(
        name,
        TraceContextTextMapPropagator().extract({"traceparent": parent or ""}),
        SpanKind[kind],
        start_time=began and int(began * 1e9),
        record_exception=False,
        set_status_on_exception=False,
    ) as started:
        made, outer = Span(current(), started), _attempt
        _attempt = made.traceparent if kind == "CONSUMER" else outer
        try:
            yield made
        except Exception as error:
            made.fail(getattr(error, "code", None) or type(error).__name__)
            raise
        finally:
            if kind == "CONSUMER":
                _attempt = outer


def is_on() -> bool:
    return _provider(os.getpid()) is not None


def current() -> str | None:
    """The `traceparent` of the caller's own span, if it has one."""
    if "opentelemetry.trace" not in sys.modules:
        return None
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    carrier: dict[str, str] = {}
    TraceContextTextMapPropagator().inject(carrier)
    return carrier.get("traceparent") or _attempt


def callers(given: str | None) -> str | None:
    """The parent of a new run. One that is not valid starts a new trace, as the standard says."""
    found = (given or current() or "").strip()
    return found if _TRACEPARENT.fullmatch(found) else None


def made_up_for(run_id: str) -> str:
    """The parent that keeps together the attempts of a run that was submitted without one."""
    return f"00-{digest(run_id)}-{digest(run_id, 'span')[:16]}-01"


def exporter_names() -> list[str]:
    """Empty while tracing is off."""
    env = os.environ.get
    named = env("OTEL_TRACES_EXPORTER") or ("otlp" if any(map(env, _ASKING)) else "none")
    if env("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    protocol = env("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or env("OTEL_EXPORTER_OTLP_PROTOCOL")
    otlp = _OTLP.get(protocol or "http/protobuf", str(protocol))
    names = (name.strip() for name in named.split(","))
    return [otlp if name == "otlp" else name for name in names if name != "none"]


def problem() -> SkillError | None:
    """Why the tracing that the variables ask for cannot be done."""
    if not (names := exporter_names()):
        return None
    from importlib.metadata import entry_points

    from skillrail.sdk.packages import EXTRAS, missing_extra, missing_packages

    if missing := missing_extra("tracing"):
        return missing_packages(EXTRAS["tracing"], missing)
    known = entry_points(group="opentelemetry_traces_exporter").names
    if unknown := [name for name in names if name not in known]:
        return SkillError(
            f"No exporter of traces is named {unknown[0]!r}.",
            code="INVALID_SETTINGS",
            suggestion="Check OTEL_TRACES_EXPORTER and OTEL_EXPORTER_OTLP_PROTOCOL.",
        )
    return None


def flush() -> None:
    """For a process that is about to end without its exit handlers."""
    if provider := _provider(os.getpid()):
        provider.force_flush()


@cache
def _provider(_pid: int) -> Any:
    """One for each process, since an exporter's connections do not survive a fork."""
    if not exporter_names() or problem():
        return None
    from importlib.metadata import entry_points

    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    named = Resource.create({"service.name": "skillrail"}).merge(OTELResourceDetector().detect())
    provider = TracerProvider(resource=named)
    delay = None if os.environ.get("OTEL_BSP_SCHEDULE_DELAY") else EXPORT_DELAY_MS
    for name in exporter_names():
        exporter = entry_points(group="opentelemetry_traces_exporter")[name].load()()
        provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=delay))
    return provider
