"""Whether notifications and traces get out."""

from collections.abc import Iterator

from skillrail.monitoring.doctor.finding import Finding
from skillrail.sdk import tracing


def check_notifications(pending: dict[str, int]) -> Iterator[Finding]:
    for channel, count in pending.items():
        yield Finding(
            "warning",
            f"Notifications that {channel} has yet to take: {count:,}.",
            "If they stay, check that the workers have that channel. Each run's log says why.",
        )


def check_tracing() -> Iterator[Finding]:
    if problem := tracing.problem():
        yield Finding.of(problem, "warning")
    elif names := tracing.exporter_names():
        yield Finding("ok", f"Traces go to {', '.join(names)}.")
