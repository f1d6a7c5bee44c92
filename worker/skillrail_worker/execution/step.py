"""Executes one step: checks its input, calls its skill or reuses a result, checks the output.

A worker, `skills call` and `Sandbox` all come through `execute`. Only the journal differs.
"""

import json
import pickle
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Protocol

from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.contract import Contract
from skillrail.engine.failures import Failure, Kind, lease_lost, rejected
from skillrail.engine.flow import Ready, invalid_input
from skillrail.engine.permissions import denial
from skillrail.engine.plan import RunRequest
from skillrail.engine.transition import StepResult
from skillrail.runs.retry.outdated import reads_in
from skillrail.runs.submit import by_content
from skillrail.sdk.context import Context, Journal
from skillrail.sdk.errors import (
    DataError,
    SkillError,
    SkillrailError,
    Snooze,
    TransientError,
    Unavailable,
    is_from_sdk,
    rules_out_effect,
)
from skillrail.sdk.files import FileStore
from skillrail.sdk.packages import missing_packages
from skillrail.sdk.schemas import violation
from skillrail.sdk.values import Json, digest
from skillrail.settings import Settings
from skillrail.store.attempts import LeaseLost
from skillrail_worker.execution.outputs import check_fallback_output, checked_output
from skillrail_worker.handlers.python import Handler, handler_for, reconcile_handler_for

MAX_TRACEBACK_CHARS = 8000


@dataclass(frozen=True)
class Step:
    """All that one call of a skill depends on."""

    run_id: str
    request: RunRequest
    id: str
    ready: Ready
    #: The skill to call: `ready.contract`, or one of its fallbacks.
    contract: Contract
    params: Json
    #: What earlier steps named with `ctx.set`.
    values: Json
    attempt: int
    #: How often the step was deliberately run again after it had finished.
    generation: int = 0
    is_fallback: bool = False
    #: Runs share cached results only with those of the same token.
    owner: str | None = None


class StepJournal(Journal, Protocol):
    settings: Settings
    files: FileStore

    def cached(self, key: str) -> StepResult | None: ...
    def calling(self, step: Step, idempotency_key: str) -> AbstractContextManager[None]:
        """The skill's own code runs in this block."""


def execute(
    step: Step, skill: Skill, journal: StepJournal, load: Callable[[Skill], Handler] = handler_for
) -> StepResult:
    """Whatever goes wrong comes out as a `Failure`. A `Snooze` passes through."""
    _admit(step, skill)
    ready, contract, settings = step.ready, step.contract, journal.settings
    config = ready.config(contract.name, settings)
    cache_key = _cache_key(step, skill, config) if contract.cache else None
    # A step that is deliberately run again is meant to do its work again.
    result = journal.cached(cache_key) if cache_key and not step.generation else None
    if not result:
        ctx = _context(step, journal, config)
        with journal.calling(step, ctx.idempotency_key):
            output = checked_output(_call(load, skill, step.params, ctx), contract)
        result = StepResult(output, ctx._values, ctx._degraded, reads_in(ctx._paths_read))
        if contract.cache:
            # The key holds nothing of what `ctx.get` gave, which may differ in the next run.
            key = None if result.degraded or result.reads else cache_key
            result = replace(result, cache_hit=False, cache_key=key, cache_seconds=contract.cache)
    if step.is_fallback:
        result = replace(result, output=check_fallback_output(result.output, ready.contract))
    return result


def reconcile(
    step: Step,
    skill: Skill,
    journal: StepJournal,
    load: Callable[[Skill], Handler] = reconcile_handler_for,
) -> StepResult:
    """Asks the skill about the attempt before, whose outcome is unknown.

    Returns the step's result if it took effect. A `Failure` of the kind `DID_NOT_APPLY` says that
    it did not; any other says nothing.
    """
    ctx = _context(step, journal, step.ready.config(step.contract.name, journal.settings))
    ctx._is_repeatable = False  # so that it waits for a rate limit in place
    try:
        with journal.calling(step, ctx.idempotency_key):
            returned = _call(load, skill, step.params, ctx)
    except Failure as failure:
        if _says_not_applied(failure.error):
            raise Failure(Kind.DID_NOT_APPLY, failure.error, may_have_applied=False) from None
        raise replace(failure, may_have_applied=True) from failure.__cause__
    except Snooze:
        returned = None
    if returned is None:  # from `run` that would be an empty output, but here it is no answer
        silent = SkillError(
            f"The reconcile of {step.contract.name} gave no answer.", code="NO_ANSWER"
        )
        raise Failure(Kind.DEFECT, silent, may_have_applied=True)
    output = checked_output(returned, step.contract)
    if step.is_fallback:
        output = check_fallback_output(output, step.ready.contract)
    return StepResult(output, ctx._values, ctx._degraded, reads=None)


def gather(items: Mapping[str, StepResult]) -> StepResult:
    """The result of a `for_each` step, from its items' in order."""
    degraded = [id for id, item in items.items() if item.degraded]
    reads = {item.reads for item in items.values()}
    return StepResult(
        {"items": [item.output for item in items.values()]},
        {name: value for item in items.values() for name, value in item.values.items()},
        f"Degraded: {', '.join(degraded[:10])}" if degraded else None,
        None if None in reads else "\n".join(map(str, reads)),
    )


def _context(step: Step, journal: StepJournal, config: Json) -> Context:
    name = step.contract.name
    return Context(
        run_id=step.run_id,
        attempt=step.attempt,
        idempotency_key=digest(step.run_id, step.id, step.generation, name, step.params),
        today=step.request.today,
        config=config,
        inherited=step.ready.inherited(name, journal.settings),
        visible=step.ready.scope.visible | step.values,
        settings=journal.settings,
        files=journal.files,
        journal=journal,
        skill=name,
        is_repeatable=step.contract.idempotent is not False,
    )


def _says_not_applied(error: SkillrailError) -> bool:
    """Only in the skill's own words. From `ctx.http`, it is about the look-up itself."""
    return not is_from_sdk(error) and isinstance(error, TransientError) and error.applied is False


def _admit(step: Step, skill: Skill) -> None:
    contract = step.contract
    if error := denial([*step.ready.within, contract], step.request.permissions):
        raise rejected(error)
    if problem := violation(step.params, contract.input_schema):
        raise rejected(invalid_input(contract.name, problem))
    if skill.missing_packages:
        raise rejected(missing_packages(contract.name, skill.missing_packages))


def _call(load: Callable[[Skill], Handler], skill: Skill, params: Json, ctx: Context) -> object:
    name = skill.manifest.name
    try:
        handler = load(skill)
    except (Exception, SystemExit) as error:
        broken = SkillError(
            f"{name} cannot be loaded: {type(error).__name__}: {error}",
            code="SKILL_LOAD_FAILED",
            suggestion="Mend the skill's code or install its packages, then retry the run.",
        )
        raise Failure(Kind.REJECTED, broken, False, _traceback()) from error
    try:
        returned = handler(_copy_of(params), ctx)  # later steps are built from the original
    except (Failure, KeyboardInterrupt):
        raise
    except Snooze as snooze:
        if ctx._checkpoints.open and not ctx._is_repeatable:
            raise _classify(_snoozed_in_doubt(name), name, checkpoint_open=True) from snooze
        snooze.may_have_applied |= bool(ctx._checkpoints.open)
        raise
    except BaseException as error:  # `sys.exit` in a skill must not end the worker's process
        raise _classify(error, name, ctx._is_in_doubt(error)) from error
    if ctx._checkpoints.unawaited:
        skipped = SkillError(
            f"{name} did not await the checkpoint of an async function, which never ran.",
            code="UNEXPECTED_ERROR",
            suggestion="Write `await ctx.checkpoint(...)`, then retry the run.",
        )
        raise Failure(Kind.DEFECT, skipped, may_have_applied=True)
    return returned


def _copy_of(params: Json) -> Json:
    """Many times quicker than `deepcopy`."""
    copied: Json = pickle.loads(pickle.dumps(params))
    return copied


def _classify(error: BaseException, skill: str, checkpoint_open: bool) -> Failure:
    applied = checkpoint_open or not rules_out_effect(error)
    match error:
        case TransientError() | Unavailable():
            return Failure(Kind.TRANSIENT, error, applied)
        case DataError():
            return Failure(Kind.DATA, error, applied)
        case SkillrailError():
            return Failure(Kind.BUSINESS, error, applied)
        case LeaseLost():
            return lease_lost()
    crash = SkillError(
        f"{skill} raised {type(error).__name__}: {error}",
        code="UNEXPECTED_ERROR",
        suggestion="This is a fault in the skill; the log has the traceback.",
        hints={"logs": {}},
    )
    return Failure(Kind.DEFECT, crash, True, _traceback())


def _snoozed_in_doubt(skill: str) -> TransientError:
    message = f"{skill} snoozed after a checkpoint that it began and did not finish."
    return TransientError(message, code="OUTCOME_UNKNOWN")


def _traceback() -> str:
    return traceback.format_exc()[-MAX_TRACEBACK_CHARS:]


def _cache_key(step: Step, skill: Skill, config: Json) -> str:
    params = by_content(step.params, "name")  # a skill may read a type or a date from the name
    written = json.dumps(config, sort_keys=True, default=str)
    return digest(step.contract.name, skill.revision, params, written, step.owner)
