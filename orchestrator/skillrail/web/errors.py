"""Every error leaves as `{"error"}`, under the status that its code calls for."""

from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from skillrail.client import models
from skillrail.sdk.errors import Refusal, SkillrailError, Unavailable
from skillrail.sdk.schemas import describe

_STATUSES = {
    "UNAUTHORIZED": 401,
    "PERMISSION_DENIED": 403,
    "FOREIGN_HOST": 403,
    "FOREIGN_ORIGIN": 403,
    "NOT_FOUND": 404,
    "RUN_NOT_FOUND": 404,
    "UNKNOWN_SKILL": 404,
    "METHOD_NOT_ALLOWED": 405,
    "KEY_REUSED": 409,
    "ALREADY_SUBMITTED": 409,
    "WRONG_STATE": 409,
    "FORCE_REQUIRED": 409,
    "TOO_MANY_SIGNALS": 409,
    "INPUT_TOO_LARGE": 413,
    "INTERNAL_ERROR": 500,
}


class Refused(BaseModel):
    error: models.Error


ERRORS: dict[int | str, Any] = {
    status: {"model": Refused} for status in (401, 403, 404, 409, 413, 422, 503)
}


def status_of(error: SkillrailError) -> int:
    return 503 if isinstance(error, Unavailable) else _STATUSES.get(error.code, 422)


def explained(error: Exception) -> SkillrailError:
    match error:
        case SkillrailError():
            return error
        case RequestValidationError():
            return Refusal(describe(error), suggestion="/openapi.json says what each route takes.")
        case HTTPException():
            status = HTTPStatus(error.status_code)
            return Refusal(
                f"{status.phrase.capitalize()}.",
                code=status.name,
                suggestion="/openapi.json lists the routes, and the console is at /.",
            )
    return SkillrailError(
        "The server met a fault of its own.",
        code="INTERNAL_ERROR",
        suggestion="The traceback is in the output of `skillrail serve`.",
    )
