"""`retry --upgrade`: the same chain, frozen again from today's catalogue and settings."""

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.workflow.freeze import AS_WRITTEN, freeze
from skillrail.engine.plan import Plan
from skillrail.runs.rollouts import with_rollouts


def upgraded(plan: Plan, catalog: Catalog, run_id: str) -> Plan:
    catalog.refresh()
    chain = []
    for node in plan.root.nodes:
        used = [node.workflow] if node.workflow else node.choices
        names = [str(skill.rollout_of or skill.name) for skill in used]
        kept = node.model_dump(include={"id", *AS_WRITTEN}, exclude_defaults=True) | node.policy
        if node.is_wait:
            del kept["bindings"]
        else:
            kept["use"] = names
        chain.append(WorkflowStep(**kept))
    return with_rollouts(plan.model_copy(update={"root": freeze(catalog, chain)}), catalog, run_id)
