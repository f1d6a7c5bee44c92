"""A `keyed_if` in today's config, or an edit of the version, goes before the plan's idempotency."""

from collections.abc import Callable

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import Manifest
from skillrail.engine.failures import Failure, Kind, lease_lost
from skillrail.runs.attempt import Attempt
from skillrail.sdk.errors import TransientError
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord


def refresh_idempotency(attempt: Attempt, manifest: Manifest) -> None:
    """For a worker about to call the skill. Raises `Failure` where that could repeat an effect."""
    step, store = attempt.step, attempt.store
    if manifest.keyed_if:
        config = attempt.run.ready(step.id).config(step.skill, store.settings)
        idempotent = manifest.idempotency_under(config)
        why = f"the config of {step.skill} does not say `{manifest.keyed_if}: true`"
    elif step.idempotent == manifest.idempotent or _has_scripts_allowed(attempt):
        return
    else:  # the edited code runs at once, so its word counts if it is the more careful one
        idempotent = min(step.idempotent, manifest.idempotent, key=(False, "keyed", True).index)
        why = f"{step.skill} no longer says that it is safe to repeat"
    if idempotent == step.idempotent:
        return
    if not store.attempts.set_idempotency(attempt.lease, idempotent):
        raise lease_lost()
    step.idempotent = idempotent
    was_forced = step.needs_force and step.tries == 1
    if idempotent is False and step.applied and not was_forced:
        error = TransientError(
            f"An earlier attempt may have taken effect, and {why}.", code="OUTCOME_UNKNOWN"
        )
        raise Failure(Kind.TRANSIENT, error, may_have_applied=True)


def _has_scripts_allowed(attempt: Attempt) -> bool:
    """A prompt that was planned with no effect runs no script, whatever the settings say now."""
    return attempt.store.settings.for_skill(attempt.step.skill).allow_scripts


def with_current_idempotency(run: RunRecord, catalog: Callable[[], Catalog]) -> RunRecord:
    """Marks the steps that applied as `keyed` and no longer are: a retry needs force."""
    for step in run.steps.values():
        if step.idempotent != "keyed" or not step.applied or step.needs_force:
            continue
        if not ((skill := catalog().skills.get(step.skill)) and skill.manifest.keyed_if):
            continue
        plan = if_readable(lambda: run.plan)
        around = plan.workflows_around(step.id) if plan else ()
        names = [*(workflow.name for workflow in around), step.fallback_for, step.skill]
        if skill.manifest.idempotency_under(catalog().settings.layered_config(names)) is False:
            step.needs_force, step.reason = True, step.reason and "outcome_unknown"
    return run
