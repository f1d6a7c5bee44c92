"""Only a caller who could have run a run's steps may decide what becomes of it."""

from collections.abc import Iterator

from skillrail.catalog.workflow.contract import Contract, Workflow
from skillrail.engine.permissions import denial, is_granted
from skillrail.sdk.errors import Refusal, Unreadable
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord


def check_may_settle(run: RunRecord, permissions: list[str], enough: str = "") -> None:
    """Raises a Refusal unless these cover all that the run has used or may use, or `enough`."""
    if enough and is_granted(enough, permissions):
        return
    try:
        needers = list(_needers(run))
    except Unreadable:  # it can still be cancelled, or made again with `from`
        granted = if_readable(lambda: run.run_request.permissions)
        needers = [_anything("A damaged run", ["*"] if granted is None else granted)]
    if error := denial(needers, permissions):
        suggestion = f"Use a token that has it{f', or {enough:.100}' if enough else ''}."
        raise Refusal(error.message, code=error.code, suggestion=suggestion)


def _anything(name: str, granted: list[str]) -> Workflow:
    return Workflow(name=name, nodes=[], required_permissions=granted)


def _needers(run: RunRecord) -> Iterator[Contract | Workflow]:
    granted = run.run_request.permissions
    if not run.plan:  # it may yet need all that its submitter was granted
        yield _anything("A run with no plan", granted)
        return
    stand_ins = {step.skill for step in run.steps.values() if step.fallback_for}
    has_acted = (step for step in run.steps.values() if step.applied or step.has_undo)
    has_applied = {step.id.partition("[")[0] for step in has_acted}
    to_come = {step.node.id for step in run.plan.upcoming(run.outputs)}
    for step in run.plan.root.steps():
        fallbacks = (rule.then for choice in step.choices for rule in choice.fallbacks)
        needers: list[Contract | Workflow] = [*run.plan.workflows_around(step.id), *step.skills()]
        needers += [skill for skill in fallbacks if skill.name in stand_ins]
        if step.id in to_come or step.id in has_applied:
            # What the run was not granted it cannot do, whoever lets it go on.
            yield from (needer for needer in needers if not denial([needer], granted))
