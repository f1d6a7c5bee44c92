"""One call of a skill under its contract. Whatever goes wrong comes out as a `Failure`."""

import copy
import traceback
from collections.abc import Callable, Sequence

from skillrail.catalog.workflow.contract import Contract
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.flow import invalid_input
from skillrail.engine.permissions import denial
from skillrail.sdk.context import Context
from skillrail.sdk.errors import (
    DataError,
    SkillError,
    SkillrailError,
    TransientError,
    Unavailable,
    rules_out_effect,
)
from skillrail.sdk.schemas import violation
from skillrail.sdk.values import Json
from skillrail_worker.execution.outputs import checked_output
from skillrail_worker.handlers.python import Handler

MAX_TRACEBACK_CHARS = 8000


def admit(contract: Contract, params: Json, granted: Sequence[str]) -> None:
    """Checks the permissions and the input."""
    error = denial([contract], granted)
    if not error and (problem := violation(params, contract.input_schema)):
        error = invalid_input(contract.name, problem)
    if error:
        raise Failure(Kind.REJECTED, error, may_have_applied=False)


def call(load: Callable[[], Handler], contract: Contract, params: Json, ctx: Context) -> Json:
    try:
        handler = load()
    except (Exception, SystemExit) as error:
        broken = SkillError(
            f"{contract.name} cannot be loaded: {type(error).__name__}: {error}",
            code="SKILL_LOAD_FAILED",
            suggestion="Mend the skill's code or install its packages, then retry the run.",
        )
        raise Failure(Kind.REJECTED, broken, False, _traceback()) from error
    try:
        # A copy, since later steps are built from the same values.
        result = handler(copy.deepcopy(params), ctx)
    except Failure:
        raise
    except BaseException as error:  # `sys.exit` in a skill must not end the worker's process
        if isinstance(error, KeyboardInterrupt):
            raise
        raise _classify(error, contract, bool(ctx._checkpoints.open)) from error
    if ctx._checkpoints.unawaited:
        skipped = SkillError(
            f"{contract.name} did not await the checkpoint of an async function, which never ran.",
            code="UNEXPECTED_ERROR",
            suggestion="Write `await ctx.checkpoint(...)`, then retry the run.",
        )
        raise Failure(Kind.DEFECT, skipped, may_have_applied=True)
    return checked_output(result, contract)


def _classify(error: BaseException, contract: Contract, checkpoint_open: bool) -> Failure:
    applied = checkpoint_open or not rules_out_effect(error)
    match error:
        case TransientError() | Unavailable():
            return Failure(Kind.TRANSIENT, error, applied)
        case DataError():
            return Failure(Kind.DATA, error, applied)
        case SkillrailError():
            return Failure(Kind.BUSINESS, error, applied)
    crash = SkillError(
        f"{contract.name} raised {type(error).__name__}: {error}",
        code="UNEXPECTED_ERROR",
        suggestion="This is a fault in the skill; the log has the traceback.",
        hints={"logs": {}},
    )
    return Failure(Kind.DEFECT, crash, True, _traceback())


def _traceback() -> str:
    return traceback.format_exc()[-MAX_TRACEBACK_CHARS:]
