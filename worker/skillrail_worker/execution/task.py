"""The body of the one Celery task: claims a message's step, executes it, and commits or fails."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.contract import BUILT_IN
from skillrail.engine import waits
from skillrail.engine.failures import Failure, Kind, lease_lost, rejected
from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.plan import Plan
from skillrail.engine.state import PLANNING
from skillrail.engine.transition import PLANNER, StepResult
from skillrail.engine.waits import Wait
from skillrail.runs.admission import admission_for
from skillrail.runs.attempt import Attempt
from skillrail.runs.idempotency import refresh_idempotency
from skillrail.runs.rollouts import with_rollouts
from skillrail.runs.versions.loading import OldVersions
from skillrail.runs.versions.saving import Offers
from skillrail.sdk.errors import Refusal, SkillError, SkillrailError, Snooze, Throttled, Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.packages import missing_extra
from skillrail.sdk.schemas import violation
from skillrail.store.limits import Admission
from skillrail.store.messages import Message
from skillrail.store.store import Store
from skillrail_worker.execution.journal import RedisJournal
from skillrail_worker.execution.parent_link import ParentLink
from skillrail_worker.execution.step import Step, execute, gather, reconcile
from skillrail_worker.handlers.python import can_reconcile
from skillrail_worker.supervisor.logs import emit

if TYPE_CHECKING:
    from skillrail.planning.planner import Planner

#: How stale a child's view of the skill folders may be.
CATALOG_MAX_AGE_SECONDS = 1.0

log = logging.getLogger(__name__)

Outcome = StepResult | Plan | Wait | Literal["fan_out", "open_item", "held"]


class StepFailed(Exception):
    """Makes Celery, and so Flower, show the attempt as failed."""


class StepTask:
    def __init__(
        self, url: str, catalog: Catalog, parent: ParentLink, worker: str, presence: str
    ) -> None:
        self._store = Store(catalog.settings, url, retry_forever=True)
        self._store.presence = presence
        self._catalog = catalog
        self._old_versions, self._offers = OldVersions(self._store, catalog), Offers(self._store)
        self._parent = parent
        self._worker = worker

    def run(self, message: Message, task_id: str) -> str:
        """Returns what Flower shows as the task's result."""
        is_built_in = message.version == BUILT_IN
        skill = None if is_built_in or message.step == PLANNING else self._find(message)
        if not is_built_in and self._leaves_to_others(message, skill):
            self._store.attempts.block(message)
            return f"blocked: this worker lacks {message.skill} {message.version}"
        process = self._parent.process if skill and can_reconcile(skill) else None
        attempt = Attempt.claim(self._store, message, task_id, self._worker, process)
        if not attempt:
            return "nothing to do: the step was already taken, finished or cancelled"
        try:
            with self._parent.watching(attempt), attempt.traced():
                return self._attempt(attempt, skill)
        finally:
            emit(attempt.line)

    def _leaves_to_others(self, message: Message, skill: Skill | None) -> bool:
        """Without a package, a step waits for another worker. On the private stack none comes."""
        if message.step == PLANNING:  # planning by spelling is better than waiting
            queue, missing, may_wait = PLANNER.queue, missing_extra("planning"), False
        elif skill:
            queue, missing = skill.manifest.queue, skill.missing_packages
            may_wait = self._catalog.settings.redis_url is not None
        else:
            return True
        return bool(missing) and (
            may_wait or self._store.has_worker_for(queue, message.skill, message.version)
        )

    def _attempt(self, attempt: Attempt, skill: Skill | None) -> str:
        """Raises outside any `except`: a chained exception would carry secrets to Flower."""
        outcome = None
        try:
            outcome = self._outcome(attempt, skill)
            told = _record(attempt, outcome)  # off the clock: it may have to wait out an outage
            if isinstance(outcome, Plan):
                self._offers.make(outcome, self._catalog)
            return told
        except Failure as raised:
            failure = raised
        except Unavailable as error:  # the file store: Redis is waited for
            failure = Failure(Kind.TRANSIENT, error, may_have_applied=outcome is not None)
        except Exception as error:
            log.exception("An attempt broke outside its skill")
            failure = Failure(Kind.DEFECT, _internal(error), True, traceback.format_exc())
        stored = attempt.fail(failure) or lease_lost().error.as_dict()
        raise StepFailed(f"{stored['code']}: {stored['message']}")

    def _outcome(self, attempt: Attempt, skill: Skill | None, is_admitted: bool = False) -> Outcome:
        with self._parent.timing(attempt.contract.timeout):
            if attempt.step.id == PLANNING:
                return self._plan(attempt)
            outcome = self._step(attempt, skill, is_admitted)
        if not isinstance(outcome, Admission):
            return outcome
        is_admitted = self._store.limits.admit(attempt.lease, outcome)  # off the clock
        return self._outcome(attempt, skill, is_admitted) if is_admitted else "held"

    def _step(
        self, attempt: Attempt, skill: Skill | None, is_admitted: bool
    ) -> Outcome | Admission:
        run, record, ready = attempt.run, attempt.step, attempt.run.ready(attempt.step.id)
        if record.gathering:
            return gather_items(attempt)
        params = attempt.params = run.input_of(record)
        is_unconfirmed = not record.parent and run.needs_confirmation(record.id)
        if not record.reconciling and (is_unconfirmed or attempt.needs_approval):
            return Wait("approval", ready.approval.approval_timeout if ready.approval else None)
        if not record.reconciling and (time := run.held_until(record)):
            return Wait("time", time)
        if attempt.is_fan_out:
            return "fan_out" if params["items"] else gather({})
        if not skill:
            return "open_item" if ready.node.each else self._wait(attempt)
        if not (record.reconciling or is_admitted) and (
            admission := admission_for(attempt, skill.manifest, params)
        ):
            return admission
        attempt.warning = skill.last_good_notice
        if not record.reconciling:
            refresh_idempotency(attempt, skill.manifest)
        contract = attempt.contract
        if contract.idempotent != record.idempotent:
            contract = contract.model_copy(update={"idempotent": record.idempotent})
        step = Step(
            run_id=run.id,
            request=run.run_request,
            id=record.id,
            ready=ready,
            contract=contract,
            params=params,
            values=run.values_before(record.id),
            attempt=record.attempts,
            generation=record.generation,
            is_fallback=record.fallback_for is not None,
            owner=run.owner,
        )
        call = reconcile if record.reconciling else execute
        try:
            return call(step, skill, RedisJournal(attempt, self._parent))
        except Snooze as snooze:
            reason: waits.Reason = "throttle" if isinstance(snooze, Throttled) else "snooze"
            return Wait(reason, snooze.seconds, may_have_applied=snooze.may_have_applied)

    def _wait(self, attempt: Attempt) -> Outcome:
        """A `sleep` or `wait_for` step is claimed twice: to be suspended, and once it is woken."""
        record, node = attempt.step, attempt.node
        data = self._store.payloads.unpack(record.signal) if record.signal else None
        # A signal that came before the run had a plan has not been checked.
        received = record.signal is not None and not violation(data, node.signal_schema)
        if not received and not record.is_due:
            return waits.wait_of(node, attempt.params or {}, self._catalog.settings.timezone)
        return StepResult(waits.output_of(node, received, data))

    def _plan(self, attempt: Attempt) -> Plan:
        self._catalog.refresh()
        run, request = attempt.run, attempt.run.run_request
        request.asked_at = datetime.fromtimestamp(run.created_at / 1000, UTC)
        attempt.params = {"request": request.request}
        failed = self._store.run(run.id).steps[run.replanned] if run.replanned else None
        error = self._store.payloads.unpack(failed.error) if failed and failed.error else None
        try:
            if run.plan and failed and error:
                plan = self._planner.replan(request, run.plan, run.outputs, failed.id, error)
            else:
                plan = self._planner.plan(request, RedisJournal(attempt, self._parent).progress)
            plan = with_rollouts(plan, self._catalog, run.id)
            refuse_if_denied(plan, request.permissions, run.outputs)
        except SkillrailError as refused:
            if error:  # no other way was found, so the run fails as it would have
                raise rejected(SkillError(**error)) from refused
            is_final = isinstance(refused, Refusal | SkillError)
            raise Failure(Kind.REJECTED if is_final else Kind.TRANSIENT, refused, False) from None
        return plan

    @lazy
    def _planner(self) -> "Planner":
        from skillrail.planning.planner import Planner

        return Planner(self._catalog)

    def _find(self, message: Message) -> Skill | None:
        """A folder that has the version goes before its stored copy, so edits count at once."""
        for max_age in (CATALOG_MAX_AGE_SECONDS, 0):
            self._catalog.refresh(max_age)
            skill = self._catalog.skills.get(message.skill)
            skill = skill if skill and skill.manifest.version == message.version else None
            if skill and not skill.missing_packages:
                break
            # Looking at every folder again for each step of an old run would cost too much.
            if not skill and (old := self._old_versions.find(message.skill, message.version)):
                return old
        return skill


def gather_items(attempt: Attempt) -> StepResult:
    run, results = attempt.run, {}
    for item in run.items_of(attempt.step):
        degraded = "degraded" if json.loads(item.meta or "{}").get("degraded") else None
        output = run.result_of(item.id) or {}
        results[item.id] = StepResult(output, run.values_of(item.id), degraded, item.reads)
    return gather(results)


def _record(attempt: Attempt, outcome: Outcome) -> str:
    match outcome:
        case StepResult():
            if not attempt.commit(outcome):
                raise lease_lost()
            return "succeeded, from the cache" if outcome.cache_hit else "succeeded"
        case Plan():
            attempt.commit_plan(outcome)
            return f"planned: {', '.join(outcome.skills)}"
        case Wait(reason):
            attempt.suspend(outcome)
            return "waiting for approval" if reason == "approval" else f"sleeping: {reason}"
        case "held":
            return "held by a limit or a pause"
        case "open_item":
            attempt.open_item()
            return "started its workflow"
        case "fan_out":
            attempt.fan_out(total := len((attempt.params or {})["items"]))
            return f"fanned out over {total} items"


def _internal(error: Exception) -> SkillError:
    return SkillError(
        f"Skillrail itself failed: {type(error).__name__}: {error}",
        code="INTERNAL_ERROR",
        suggestion="Please report it, with the traceback from the log.",
        hints={"logs": {}},
    )
