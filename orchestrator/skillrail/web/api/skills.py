"""The API's routes for skills: the list, and a call that waits for its result."""

import asyncio
import time
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse
from starlette.concurrency import run_in_threadpool

from skillrail.catalog.skill import Skill
from skillrail.client import models
from skillrail.client.client import CATALOG_MAX_AGE_SECONDS, Client, Run
from skillrail.client.models import gives
from skillrail.client.skills import summary
from skillrail.engine.state import RunState
from skillrail.runs.wait import RECHECK_SECONDS
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import Json
from skillrail.web.api.requests import form_schema, inputs_in
from skillrail.web.api.runs import Key, accepted
from skillrail.web.auth import CallersClient
from skillrail.web.forms import Body, Form

#: A caller waits at most this share longer than the run took, between these bounds.
PAUSE_SHARE, MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.1, 0.01, 1.0

_PARAMETERS = {
    "application/json": {"schema": {"type": "object"}},
    "multipart/form-data": {"schema": form_schema({})},
}

router = APIRouter(tags=["skills"])


def loaded_skills(client: Client) -> list[Skill]:
    client._catalog.refresh(CATALOG_MAX_AGE_SECONDS)
    return [skill for _, skill in sorted(client._catalog.skills.items())]


@router.get("/skills", responses=gives(list[models.Skill]))
def list_skills(client: CallersClient) -> JSONResponse:
    return JSONResponse([_listed(skill) for skill in loaded_skills(client)])


@router.post(
    "/skill/{name}",
    responses=gives(models.SkillResult) | gives(models.Run, 202) | gives(models.Refused, 502),
    openapi_extra={"requestBody": {"content": _PARAMETERS}},
)
async def call_skill(
    request: Request,
    client: CallersClient,
    name: str,
    body: Body,
    key: Key = None,
    timeout: Annotated[float, Query(ge=0, le=3600, description="Seconds to wait.")] = 600,
) -> JSONResponse:
    """Runs one skill and waits. A run that outlasts the wait or needs approval comes as a 202."""
    inputs = inputs_in(body) if isinstance(body, Form) else body
    run = await run_in_threadpool(client.submit, skills=[name], inputs=inputs, key=key)
    # Between looks the caller holds neither a thread nor a connection to Redis.
    began, waited = time.monotonic(), 0.0
    while not await run_in_threadpool(_is_at_rest, client, run.id, waited > RECHECK_SECONDS):
        waited = time.monotonic() - began
        if waited >= timeout or await request.is_disconnected():
            break
        await asyncio.sleep(min(max(waited * PAUSE_SHARE, MIN_PAUSE_SECONDS), MAX_PAUSE_SECONDS))
    return await run_in_threadpool(lambda: _outcome(client.get(run.id)))


def _listed(skill: Skill) -> Json:
    schemas = skill.manifest.model_dump(mode="json", include={"input_schema", "output_schema"})
    return {name: value for name, value in summary(skill).items() if name != "path"} | schemas


def _is_at_rest(client: Client, run_id: str, revive: bool) -> bool:
    with suppress(Unavailable):  # the run outlives an outage, so the wait does too
        if revive:
            client._stack.ensure()
        state = client._store.state(run_id)
        return not state or state.is_at_rest
    return False


def _outcome(run: Run) -> JSONResponse:
    where = {"Location": f"/runs/{run.id}"}
    if run.state == RunState.SUCCEEDED:
        return JSONResponse({"result": run.output, "meta": _meta(run)}, headers=where)
    if run.error and RunState(run.state).is_at_rest:
        status = 403 if run.error["code"] == "PERMISSION_DENIED" else 422
        if run._record.may_have_applied:  # a caller reads a 4xx as "nothing was done"
            status = 502
        return JSONResponse({"error": run.error}, status, where)
    return accepted(run)


def _meta(run: Run) -> Json:
    assert run._record.plan, "a run that succeeded has a plan"
    metas = [step["meta"] for step in run.steps]
    meta: Json = metas[0]
    if workflow := run._record.plan.root.nodes[0].workflow:
        meta = {
            "version": workflow.version,
            "duration_ms": sum(one["duration_ms"] or 0 for one in metas),
            "degraded": any(one["degraded"] for one in metas),
        }
    return meta | {"run_id": run.id}
