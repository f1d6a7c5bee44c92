"""The API's routes for skills: the list, and a call that waits for its result."""

import time
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from skillrail.client import models
from skillrail.client.aio import poll_until
from skillrail.client.run import Run
from skillrail.sdk.values import Json
from skillrail.web.api.requests import form_schema, inputs_in
from skillrail.web.api.runs import Key, TraceParent, accepted
from skillrail.web.auth import CallersClient
from skillrail.web.errors import Refused
from skillrail.web.forms import Body, Form

_PARAMETERS = {
    "application/json": {"schema": {"type": "object"}},
    "multipart/form-data": {"schema": form_schema({})},
}

router = APIRouter(tags=["skills"])


class SkillResult(BaseModel):
    result: Json
    meta: models.Meta


@router.get("/skills", response_model=list[models.Skill])
def list_skills(client: CallersClient) -> JSONResponse:
    return JSONResponse(client.skills())


@router.post(
    "/skill/{name}",
    response_model=SkillResult,
    responses={202: {"model": models.Run}, 502: {"model": Refused}},
    openapi_extra={"requestBody": {"content": _PARAMETERS}},
)
async def call_skill(
    request: Request,
    client: CallersClient,
    name: str,
    body: Body,
    key: Key = None,
    traceparent: TraceParent = None,
    timeout: Annotated[float, Query(ge=0, le=3600, description="Seconds to wait.")] = 600,
) -> JSONResponse:
    """Runs one skill and waits. A run that needs approval, or will outlast the wait, is a 202."""
    inputs = inputs_in(body) if isinstance(body, Form) else body
    run = await run_in_threadpool(
        client.submit, skills=[name], inputs=inputs, key=key, traceparent=traceparent
    )
    deadline = time.time() + timeout

    async def is_over() -> bool:
        return await run_in_threadpool(run.poll, deadline) or await request.is_disconnected()

    await poll_until(is_over, timeout)
    return await run_in_threadpool(lambda: _outcome(client.get(run.id)))


def _outcome(run: Run) -> JSONResponse:
    where = {"Location": f"/runs/{run.id}"}
    if run.state == "succeeded":
        return JSONResponse({"result": run.output, "meta": _meta(run)}, headers=where)
    if run.error and run.is_at_rest:
        status = 403 if run.error["code"] == "PERMISSION_DENIED" else 422
        if run.details.may_have_applied:  # a caller reads a 4xx as "nothing was done"
            status = 502
        return JSONResponse({"error": run.error}, status, where)
    return accepted(run)


def _meta(run: Run) -> Json:
    plan = run.details.plan
    assert plan, "a run that succeeded has a plan"
    metas = [step["meta"] for step in run.steps]
    meta = metas[0]
    if workflow := plan.root.nodes[0].workflow:
        meta = {
            "version": workflow.version,
            "duration_ms": sum(one["duration_ms"] or 0 for one in metas),
            "degraded": any(one["degraded"] for one in metas),
        }
    return {**meta, "run_id": run.id}
