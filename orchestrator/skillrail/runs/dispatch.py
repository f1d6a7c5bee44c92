"""Works out a run's next move, for the Lua that ends a step to carry out in the same breath."""

from skillrail.catalog.manifest import DEFAULT_MAX_RETRIES
from skillrail.catalog.workflow.contract import Contract
from skillrail.engine.flow import Finished, Outputs, Ready, advance
from skillrail.engine.plan import Plan
from skillrail.sdk.values import Json, to_json
from skillrail.store.payloads import Payloads
from skillrail.store.records import PLANNING

#: Planning is a step like any other, with this for its skill. Its time includes a download.
PLANNER = Contract(
    name="skillrail.plan",
    version="1",
    idempotent=True,
    timeout=1800,
    max_retries=DEFAULT_MAX_RETRIES,
    queue="planning",
)


def target(step_id: str, contract: Contract, fallback_for: str | None = None) -> Json:
    """What Lua needs to know of a skill to queue a step for it."""
    return {
        "id": step_id,
        "skill": contract.name,
        "version": contract.version,
        "queue": contract.queue,
        "idempotent": contract.idempotent,
        "fallback_for": fallback_for,
    }


def next_move(run_id: str, plan: Plan, outputs: Outputs, payloads: Payloads) -> Json:
    position = advance(plan, outputs)
    move: Json = {"skipped": position.skipped}
    match position.at:
        case Ready(node=node, contract=contract, items=items):
            move["start"] = target(node.id, contract)
            if items is not None:  # spreading and gathering call no skill
                move["start"]["idempotent"] = True
        case Finished(output=output):
            move["output"] = payloads.pack(run_id, to_json(output))
        case error:
            move["error"] = to_json(error.as_dict())
    return move


def first_move(run_id: str, plan: Plan, outputs: Outputs, payloads: Payloads) -> Json:
    """The next move under a plan that is new or changed."""
    return next_move(run_id, plan, outputs, payloads) | {
        "plan": payloads.pack(run_id, plan.written()),
        "skills": " ".join(sorted({str(skill.name) for skill in plan.root.skills()})),
    }


def planning_move() -> Json:
    return {"start": target(PLANNING, PLANNER), "skills": ""}
