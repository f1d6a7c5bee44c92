"""Values in the form in which the scripts take them."""

from datetime import datetime

from skillrail.engine.flow import Finished
from skillrail.engine.plan import RunRequest
from skillrail.engine.state import PLANNING
from skillrail.engine.transition import StepResult, Transition, Undo
from skillrail.sdk.values import Json, to_json
from skillrail.store.payloads import Payloads
from skillrail.store.versions import versions_in

#: The most that one call takes on, so that Redis is never blocked for long.
BATCH = 200
DAY_MS = 86_400_000


def packed_request(payloads: Payloads, run_id: str, request: RunRequest) -> str:
    return payloads.pack(run_id, request.model_dump_json(exclude_defaults=True))


def packed_result(
    payloads: Payloads, run_id: str, result: StepResult | None, meta: Json, undo: Undo | None
) -> Json:
    packed: Json = {"meta": to_json(meta)}
    if undo:
        packed["undo"] = {
            "target": undo.target,
            "input": payloads.pack_json(run_id, undo.input),
        }
    if result:
        packed["output"] = payloads.pack_json(run_id, result.output)
        packed["values"] = payloads.pack_json(run_id, result.values or None)
        packed["reads"], packed["cache_key"] = result.reads, result.cache_key
        packed["cache_ms"] = max(1, ms(result.cache_seconds))
    return packed


def packed_transition(
    payloads: Payloads, run_id: str, transition: Transition | None
) -> Json | None:
    if not transition:
        return None
    end, plan = transition.end, transition.plan
    packed = vars(transition) | {"end": None}
    if isinstance(end, Finished):
        packed["output"] = payloads.pack_json(run_id, end.output)
    elif end:
        packed["error"] = to_json(end.as_dict())
    if plan:
        packed["plan"] = payloads.pack(run_id, plan.written())
        packed["skills"] = " ".join(sorted({str(skill.name) for skill in plan.root.skills()}))
        packed["versions"] = to_json(versions_in(plan))
        packed["members"] = " ".join([PLANNING, *(step.id for step in plan.root.steps())])
    return packed


def due(after: float | datetime | None) -> dict[str, int]:
    """A duration is added in Lua, since only Redis's clock counts."""
    if isinstance(after, datetime):
        return {"until_ms": max(0, ms(after.timestamp()))}
    return {} if after is None else {"for_ms": ms(after)}


def ms(seconds: float) -> int:
    return round(seconds * 1000)
