"""Keeps a retry from passing over, unasked, the corrections that were made to minutes."""

from dataclasses import replace

from skillrail.client.backend import Backend
from skillrail.client.minutes import REVIEW, later_correction
from skillrail.engine.ids import groups_around
from skillrail.runs.retry.outdated import changes
from skillrail.runs.retry.retry import RetryRequest
from skillrail.runs.retry.rewind import from_step_on
from skillrail.sdk.errors import Refusal
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord


def minding_corrections(backend: Backend, run: RunRecord, request: RetryRequest) -> RetryRequest:
    if not request.force and (later := later_correction(backend, run)):
        raise Refusal(
            f"These minutes were corrected later, in run {later}. A retry would go on with the "
            "old ones, and could send again what a correction has sent.",
            code="FORCE_REQUIRED",
            suggestion="Correct them once more, and ask for the post or the tickets that are "
            "still to be sent. Or force the retry.",
            hints={"add": {"force": True}},
        )
    return _minding_review(run, request)


def _minding_review(run: RunRecord, request: RetryRequest) -> RetryRequest:
    """A forced one goes back by naming a step, which drops all corrections and not just some."""
    edited = (s for s in run.steps.values() if s.skill == REVIEW and s.edits)
    review = next((step for step in edited if not groups_around(step.id)), None)
    if not (review and (plan := run.plan)) or request.only_step:
        return request
    again = from_step_on(run, plan, request.from_step)
    again |= set(if_readable(lambda: changes(run, plan, run.outputs, request.edits)) or ())
    earlier = [step for step in plan.root.steps_before(review.id) if step.id in again]
    if not any(skill.name == "extract_actions" for step in earlier for skill in step.choices):
        return request
    if request.force:
        return replace(request, from_step=earlier[0].id)
    raise Refusal(
        "This would draft the minutes anew, and lose the corrections that were made to them."
        + (" What the run has sent would be sent again." if run.may_have_applied else ""),
        code="FORCE_REQUIRED",
        suggestion="Correct the minutes instead, which can change their date and names too. "
        "Or force a new draft.",
        hints={"add": {"force": True}},
    )
