"""What a pool child does with a message: claim the step, perform it, and commit or fail."""

import logging
import traceback
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from skillrail.catalog.catalog import Catalog, Skill
from skillrail.engine.failures import Failure, Kind, lease_lost
from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.state import PLANNING
from skillrail.engine.transition import StepResult
from skillrail.runs.attempt import Attempt
from skillrail.runs.idempotency import follow_config
from skillrail.runs.rollouts import with_rollouts
from skillrail.sdk.errors import Refusal, SkillError, SkillrailError, Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.values import digest
from skillrail.store.messages import Message
from skillrail.store.store import Store
from skillrail_worker.execution.journal import RedisJournal
from skillrail_worker.execution.parent_link import ParentLink
from skillrail_worker.execution.step import gather, perform
from skillrail_worker.supervisor.logs import emit

if TYPE_CHECKING:
    from skillrail.planning.planner import Planner

#: How stale a child's view of the skill folders may be.
CATALOG_MAX_AGE_SECONDS = 1.0

log = logging.getLogger(__name__)

#: Writes how an attempt ended, and returns what Flower shows as the task's result.
Ending = Callable[[], str]


class StepFailed(Exception):
    """Makes Celery, and so Flower, show the attempt as failed."""


class Executor:
    def __init__(self, url: str, catalog: Catalog, parent_link: ParentLink, worker: str) -> None:
        self._store = Store(catalog.settings, url, retry_forever=True)
        self._catalog = catalog
        self._parent_link = parent_link
        self._worker = worker

    def execute(self, message: Message, task: str) -> str:
        skill = None if message.step == PLANNING else self._find(message)
        if not skill and message.step != PLANNING:
            self._store.block(message)
            return f"blocked: this worker lacks {message.skill} {message.version}"
        attempt = Attempt.claim(self._store, message, task, self._worker)
        if not attempt:
            return "nothing to do: the step was already taken, finished or cancelled"
        try:
            with self._parent_link.watching(attempt):
                return self._attempt(attempt, skill)
        finally:
            emit(attempt.line)

    def _attempt(self, attempt: Attempt, skill: Skill | None) -> str:
        """Raises outside any `except`: a chained exception would carry secrets to Flower."""
        is_called = False
        try:
            with self._parent_link.timing(attempt, attempt.contract.timeout):
                ending = self._step(attempt, skill) if skill else self._plan(attempt)
            is_called = True
            return ending()
        except Failure as raised:
            failure = raised
        except Unavailable as error:  # the file store: Redis is waited for
            failure = Failure(Kind.TRANSIENT, error, may_have_applied=is_called)
        except Exception as error:
            log.exception("An attempt broke outside its skill")
            failure = Failure(Kind.DEFECT, _internal(error), True, traceback.format_exc())
        told = attempt.fail(failure) or lease_lost().error.as_dict()
        raise StepFailed(f"{told['code']}: {told['message']}")

    def _step(self, attempt: Attempt, skill: Skill) -> Ending:
        step, ready = attempt.step, attempt.run.ready(attempt.step.id)
        if step.gathering:
            return partial(_commit, attempt, gather(attempt))
        attempt.params = attempt.run.input_of(step)
        needs_approval = ready.needs_approval and step.approved != digest(attempt.params)
        if not step.parent and (needs_approval or attempt.run.needs_confirmation(step.id)):
            return partial(_saying, "waiting for approval", attempt.suspend)
        if not attempt.is_fan_out:
            attempt.warning = skill.last_good_notice
            follow_config(attempt, skill.manifest)
            return partial(_commit, attempt, perform(attempt, skill, self._parent_link))
        total = len(attempt.params["items"])
        if not total:
            return partial(_commit, attempt, StepResult({"items": []}))
        return partial(_saying, f"fanned out over {total} items", partial(attempt.fan_out, total))

    def _plan(self, attempt: Attempt) -> Ending:
        self._catalog.refresh()
        run = attempt.run
        attempt.params = {"request": run.run_request.request}
        failed = self._store.run(run.id).steps[run.replanned] if run.replanned else None
        error = self._store.payloads.unpack(failed.error) if failed and failed.error else None
        try:
            if run.plan and failed and error:
                plan = self._planner.replan(
                    run.run_request, run.plan, run.outputs, failed.id, error
                )
            else:
                plan = self._planner.plan(
                    run.run_request,
                    RedisJournal(attempt, "", self._parent_link).progress,
                )
            plan = with_rollouts(plan, self._catalog, run.id)
            refuse_if_denied(plan, run.run_request.permissions, run.outputs)
        except SkillrailError as refused:
            if error:  # no other way was found, so the run fails as it would have
                raise Failure(Kind.REJECTED, SkillError(**error), False) from refused
            is_final = isinstance(refused, Refusal | SkillError)
            raise Failure(Kind.REJECTED if is_final else Kind.TRANSIENT, refused, False) from None
        return partial(
            _saying, f"planned: {', '.join(plan.skills)}", partial(attempt.commit_plan, plan)
        )

    @lazy
    def _planner(self) -> "Planner":
        from skillrail.planning.planner import Planner

        return Planner(self._catalog)

    def _find(self, message: Message) -> Skill | None:
        for max_age in (CATALOG_MAX_AGE_SECONDS, 0):
            self._catalog.refresh(max_age)
            skill = self._catalog.skills.get(message.skill)
            if skill and skill.manifest.version == message.version and not skill.missing_packages:
                return skill
        return None


def _commit(attempt: Attempt, result: StepResult) -> str:
    if not attempt.commit(result):
        raise lease_lost()
    return "succeeded, from the cache" if result.cache_hit else "succeeded"


def _saying(outcome: str, write: Callable[[], object]) -> str:
    write()
    return outcome


def _internal(error: Exception) -> SkillError:
    return SkillError(
        f"Skillrail itself failed: {type(error).__name__}: {error}",
        code="INTERNAL_ERROR",
        suggestion="Please report it, with the traceback from the log.",
        hints={"logs": {}},
    )
