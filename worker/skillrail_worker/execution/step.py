"""Gives a claimed step its context, and calls its skill or reuses a cached result."""

import json
from collections.abc import Iterator
from dataclasses import replace

from skillrail.catalog.catalog import Skill
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.permissions import denial
from skillrail.engine.transition import StepResult
from skillrail.runs.attempt import Attempt
from skillrail.runs.retry.outdated import reads_in
from skillrail.runs.submit import by_content
from skillrail.sdk.context import Context
from skillrail.sdk.files import is_file
from skillrail.sdk.values import Json, digest
from skillrail_worker.execution.call import admit, call
from skillrail_worker.execution.journal import RedisJournal
from skillrail_worker.execution.outputs import check_stand_in
from skillrail_worker.execution.parent_link import ParentLink
from skillrail_worker.handlers.python import handler_for


def perform(attempt: Attempt, skill: Skill, parent_link: ParentLink) -> StepResult:
    """Raises `Failure`."""
    run, step, contract, store = attempt.run, attempt.step, attempt.contract, attempt.store
    params, ready = attempt.params or {}, run.ready(step.id)
    if error := denial(ready.within, run.run_request.permissions):
        raise Failure(Kind.REJECTED, error, may_have_applied=False)
    admit(contract, params, run.run_request.permissions)

    config = ready.config(contract.name, store.settings)
    cache_key = None
    if contract.cache:
        settings = json.dumps(config, sort_keys=True, default=str)
        names = sorted(_file_names(params))
        cache_key = digest(contract.name, skill.revision, by_content(params), names, settings)
        # A step that is deliberately run again is meant to do its work again.
        if not step.generation and (cached := store.cached(run.id, cache_key)):
            return cached

    key = digest(run.id, step.id, step.generation, contract.name, params)
    ctx = Context(
        run_id=run.id,
        attempt=step.attempts,
        idempotency_key=key,
        today=run.run_request.today,
        config=config,
        inherited=ready.inherited(contract.name, store.settings),
        visible=ready.scope.visible | run.values_before(step.id),
        settings=store.settings,
        files=store.payloads.files,
        journal=RedisJournal(attempt, key, parent_link),
        skill=contract.name,
        timeout=contract.timeout,
    )
    with parent_link.containing(attempt, ctx.log.warning):
        output = call(lambda: handler_for(skill), contract, params, ctx)
    if step.fallback_for:
        output = check_stand_in(output, attempt.planned)
    cache_hit, reads = False if cache_key else None, reads_in(ctx._paths_read)
    result = StepResult(
        output, ctx._values, ctx._degraded, reads, cache_hit, None, contract.cache or 0
    )
    # The key holds nothing of what `ctx.get` gave, which the next run may have otherwise.
    return result if ctx._degraded or reads else replace(result, cache_key=cache_key)


def gather(attempt: Attempt) -> StepResult:
    """The outputs of a fan-out's items, in order."""
    run = attempt.store.run(attempt.run.id)
    items = run.items_of(attempt.step)
    values: Json = {name: value for item in items for name, value in run.values_of(item.id).items()}
    degraded = [item.id for item in items if json.loads(item.meta or "{}").get("degraded")]
    reads = {item.reads for item in items}
    return StepResult(
        {"items": [run.result_of(item.id) for item in items]},
        values,
        f"Degraded: {', '.join(degraded[:10])}" if degraded else None,
        reads=None if None in reads else "\n".join(map(str, reads)),
    )


def _file_names(value: object, path: str = "") -> Iterator[tuple[str, str]]:
    """A skill may read a file's type, title or date from its name."""
    if isinstance(value, dict) and is_file(value):
        yield path, value["name"]
    elif isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _file_names(part, f"{path}.{key}")
