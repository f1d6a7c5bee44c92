"""Sends a share of a skill's runs to another skill with the same contract."""

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.typecheck.bindings import fallback_misfits
from skillrail.catalog.workflow.built_in import each_contract
from skillrail.catalog.workflow.contract import Contract, Fallback, Node, Workflow
from skillrail.catalog.workflow.freeze import freeze
from skillrail.engine.plan import Plan
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import digest


def with_rollouts(plan: Plan, catalog: Catalog, run_id: str) -> Plan:
    """The choice follows from the run's id, so it is the same for every step and every retry."""
    if not any(skill.rollout for skill in catalog.settings.skills.values()):
        return plan
    plan = plan.model_copy(deep=True)
    _roll_out(plan.root, catalog, run_id)
    return plan


def _roll_out(workflow: Workflow, catalog: Catalog, run_id: str) -> None:
    for node in workflow.nodes:
        for user in filter(None, [None if node.each else node, node.undo]):
            for place, choice in enumerate(user.choices):
                if other := _replacement(choice, catalog, run_id):
                    user.choices[place] = other.choices[0].model_copy(update=user.policy)
        inner = node.workflow or node.each
        if inner and (other := _replacement(inner, catalog, run_id)) and other.workflow:
            if node.each:
                node.each = other.workflow
                node.choices = [each_contract(node.each).model_copy(update=node.policy)]
            else:
                is_whole_plan = not workflow.name and len(workflow.nodes) == 1
                node.workflow = other.workflow.prefixed("" if is_whole_plan else f"{node.id}/")
        if inner := node.workflow or node.each:
            _roll_out(inner, catalog, run_id)


def _replacement(original: Contract | Workflow, catalog: Catalog, run_id: str) -> Node | None:
    name = str(original.name)
    rollout = catalog.settings.for_skill(name).rollout
    if not rollout or original.rollout_of:
        return None
    node = freeze(catalog, [WorkflowStep(use=[rollout.to])]).nodes[0]
    other = node.workflow or node.choices[0]
    if problem := _mismatch(original, other):
        raise Refusal(
            f"The rollout of {name} cannot go to {other.name}: {problem}",
            code="INVALID_SETTINGS",
            suggestion=f"Give both the same contract, or remove skills.{name}.rollout.",
        )
    if int(digest(run_id, name), 16) % 10_000 >= rollout.percent * 100:
        return None
    other.rollout_of = name
    return node


def _mismatch(original: Contract | Workflow, other: Contract | Workflow) -> str | None:
    """Why `other` could not be a fallback for `original`, if it could not."""
    if type(original) is not type(other):
        return "only one of them is a workflow."
    first, second = (
        Contract(version="", **skill.model_dump(include={"name", "input_schema", "output_schema"}))
        for skill in (original, other)
    )
    first.fallbacks = [Fallback(when="", then=second)]
    return next((misfit.partition(": ")[2] for misfit in fallback_misfits(first)), None)
