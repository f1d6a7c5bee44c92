"""What the API's routes return, for the OpenAPI document. `runs/views.py` writes the JSON."""

from typing import Any

from pydantic import BaseModel

from skillrail.engine.state import RunState, StepState
from skillrail.sdk.values import Json


class Error(BaseModel):
    code: str
    message: str
    suggestion: str


class Refused(BaseModel):
    error: Error


class Meta(BaseModel):
    version: str | None
    duration_ms: float | None
    degraded: bool


class Step(BaseModel):
    id: str
    skill: str
    state: StepState
    attempts: int
    result: Json | None
    error: Error | None
    meta: Meta


class RunSummary(BaseModel):
    id: str
    state: RunState
    request: str | None
    skills: list[str]
    created_at: str
    finished_at: str | None
    blocked_reason: str | None
    error: Error | None


class LaterEffect(BaseModel):
    id: str
    skill: str
    input: Json


class Confirmation(BaseModel):
    step: str
    unused: list[str]
    later_effects: list[LaterEffect]


class Run(RunSummary):
    inputs: Json
    unused: list[str]
    confirmation: Confirmation | None
    output: Json | None
    steps: list[Step]


class DeadLetter(BaseModel):
    run_id: str
    step: str
    skill: str
    reason: str
    explanation: str
    since: str
    input: Json
    error: Error | None
    needs_force: bool


class Skill(BaseModel):
    name: str
    version: str
    description: str
    kind: str
    input_schema: Json
    output_schema: Json


class SkillResult(BaseModel):
    result: Json
    meta: Meta


def gives(model: Any, status: int = 200) -> dict[int | str, Json]:
    return {status: {"model": model}}


ERRORS: dict[int | str, Json] = {
    status: {"model": Refused} for status in (401, 403, 404, 409, 413, 422, 503)
}
