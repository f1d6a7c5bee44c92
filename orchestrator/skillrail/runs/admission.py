"""Whether a claimed step may call its skill now, or is held by a limit or a pause.

Limits are the worker's, and not frozen in the plan, so a new one also holds for a backlog.
"""

from collections.abc import Iterator

from skillrail.catalog.manifest import Manifest
from skillrail.runs.attempt import Attempt
from skillrail.runs.submit import by_content
from skillrail.sdk.values import Json, digest, to_json
from skillrail.settings import Concurrency, RateLimit
from skillrail.store.limits import Admission, Limit


def admission_for(attempt: Attempt, manifest: Manifest, params: Json) -> Admission | None:
    """None for a step that nothing can hold, which spares most steps a call to Redis."""
    run, step, paused = attempt.run, attempt.step, []
    if run.paused:
        around = (str(workflow.name) for workflow in run.ready(step.id).within if workflow.name)
        paused = [name for name in (step.skill, *around) if name in run.paused]
    limits = list(limits_for(manifest, params))
    return Admission(paused, limits) if paused or limits or step.held_since else None


def limits_for(manifest: Manifest, params: Json) -> Iterator[Limit]:
    """One with a key comes first: while a step waits for the second, it keeps the first."""
    for rule in sorted(manifest.limits.values(), key=lambda rule: rule.key is None):
        value = by_content(params.get(rule.key)) if rule.key else None
        # As text, so that `-i customer=7` and `{"customer": 7}` are one customer.
        written = value if isinstance(value, str) else to_json(value, sort_keys=True)
        per = rule.per if isinstance(rule, RateLimit) else None
        yield Limit(
            reason="rate_limit" if per else "concurrency",
            skill=manifest.name,
            digest=digest(rule.key, written),
            size=rule.limit,
            per_ms=None if per is None else max(1, round(per * 1000)),
            words=_in_words(manifest.name, rule, per),
        )


def _in_words(skill: str, rule: Concurrency, per: float | None) -> str:
    pace = f"every {per:g} s" if per else "at a time"
    return f"{skill}, {rule.limit} {pace}" + (f" for each {rule.key}" if rule.key else "")
