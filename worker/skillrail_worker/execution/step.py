"""Gives a claimed step its context, and calls its skill or reuses a cached result."""

import json
from collections.abc import Iterator
from dataclasses import replace

from skillrail.catalog.catalog import Skill
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.permissions import denial
from skillrail.runs.attempt import Attempt, Result
from skillrail.runs.retry.outdated import reads_in
from skillrail.runs.submit import by_content
from skillrail.sdk.context import Context
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.files import is_file
from skillrail.sdk.values import Json, digest
from skillrail.store.connection import Connection
from skillrail_worker.execution.call import admit, call
from skillrail_worker.execution.journal import RedisJournal
from skillrail_worker.execution.outputs import check_stand_in
from skillrail_worker.execution.parent_link import ParentLink
from skillrail_worker.handlers.python import handler_for


def perform(attempt: Attempt, skill: Skill, hasty: Connection, parent_link: ParentLink) -> Result:
    """Raises `Failure`."""
    run, step, contract, store = attempt.run, attempt.step, attempt.contract, attempt.store
    params = attempt.params or {}
    if error := denial(run.ready.within, run.run_request.permissions):
        raise Failure(Kind.REJECTED, error, may_have_applied=False)
    admit(contract, params, run.run_request.permissions)

    config = run.ready.config(contract.name, store.settings)
    cache_key = None
    if contract.cache:
        settings = json.dumps(config, sort_keys=True, default=str)
        names = sorted(_file_names(params))
        cache_key = digest(contract.name, skill.revision, by_content(params), names, settings)
        # A step that is deliberately run again is meant to do its work again.
        if not step.generation and (cached := _from_cache(attempt, cache_key)):
            return cached

    key = digest(run.id, step.id, step.generation, contract.name, params)
    ctx = Context(
        run_id=run.id,
        attempt=step.attempts,
        idempotency_key=key,
        today=run.run_request.today,
        config=config,
        inherited=run.ready.inherited(contract.name, store.settings),
        visible=run.ready.scope.visible | run.values,
        settings=store.settings,
        files=store.payloads.files,
        journal=RedisJournal(attempt, key, hasty, parent_link),
    )
    with parent_link.containing(attempt, ctx.log.warning):
        output = call(lambda: handler_for(skill), contract, params, ctx)
    if step.fallback_for:
        output = check_stand_in(output, attempt.planned)
    cache_hit, reads = False if cache_key else None, reads_in(ctx._paths_read)
    result = Result(output, ctx._values, ctx._degraded, cache_hit, reads=reads)
    # The key holds nothing of what `ctx.get` gave, which the next run may have otherwise.
    return result if ctx._degraded or reads else replace(result, cache_key=cache_key)


def gather(attempt: Attempt) -> Result:
    """The outputs of a fan-out's items, in order."""
    run = attempt.store.run(attempt.run.id)
    items = run.items_of(attempt.step)
    values: Json = {name: value for item in items for name, value in run.values_of(item.id).items()}
    degraded = [item.id for item in items if json.loads(item.meta or "{}").get("degraded")]
    reads = {item.reads for item in items}
    return Result(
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


def _from_cache(attempt: Attempt, key: str) -> Result | None:
    """None also when retention has taken a file that the entry needs."""
    payloads = attempt.store.payloads
    entry = attempt.store.call("read/cached", key=key)
    if not entry:
        return None
    try:
        parts = {name: payloads.unpack(part) for name, part in json.loads(entry).items() if part}
    except Unavailable:
        return None
    if payloads.hold_all(attempt.run.id, parts):
        return None
    return Result(parts["output"], parts.get("values", {}), cache_hit=True)
