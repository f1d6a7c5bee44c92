"""`skillrail doctor`: what would lose or fail a run, and how to mend it. It starts no service."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial

from skillrail.catalog.catalog import Catalog
from skillrail.local.stack import Stack
from skillrail.monitoring.doctor import (
    channels,
    cluster,
    durability,
    models,
    outbound,
    skills,
    triggers,
)
from skillrail.monitoring.doctor.finding import Finding
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json
from skillrail.settings import load_settings


def examine(*, download: bool, tell: Callable[[str], None]) -> Iterator[Json]:
    """Each finding with its `area`, as soon as it is known. `tell` gets progress."""
    try:
        settings = load_settings()
        stack = Stack(settings)
        store = stack.store()
    except SkillrailError as error:
        yield {"area": "settings", **asdict(Finding.of(error))}
        return
    catalog, redact = Catalog(settings), Redactor(settings)
    outage = cluster.outage(store)
    checks: dict[str, Callable[[], Iterable[Finding]]] = {
        "redis": partial(cluster.explain_outage, outage, stack.is_private, settings.home)
        if outage
        else partial(durability.check, store),
        "files": partial(cluster.check_files, store, with_redis=not outage),
        "workers": list if outage else partial(cluster.check_workers, store, stack.is_private),
        "extras": skills.check_extras,
        "skills": partial(skills.check, catalog),
        "models": partial(models.check_downloads, catalog, download, tell),
        "llm": partial(models.check_llm, settings.llm),
        "channels": partial(channels.check, settings),
        "notifications": list
        if outage
        else lambda: outbound.check_notifications(store.outbox.pending()),
        "tracing": outbound.check_tracing,
        "alerts": partial(triggers.check_alerts, settings),
        "schedules": partial(triggers.check_schedules, catalog),
        "rollouts": partial(triggers.check_rollouts, catalog),
    }
    for area, check in checks.items():
        for finding in _surviving(check):
            yield redact({"area": area, **asdict(finding)})


def _surviving(check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    try:
        yield from check()
    except SkillrailError as error:
        yield Finding.of(error)
