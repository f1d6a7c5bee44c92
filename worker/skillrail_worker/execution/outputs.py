"""Holds what a skill returned to its contract."""

import json

from skillrail.catalog.workflow.contract import Contract
from skillrail.engine.failures import Failure, Kind
from skillrail.sdk.errors import DataError, SkillError
from skillrail.sdk.files import files_in
from skillrail.sdk.schemas import violation
from skillrail.sdk.values import Json, dig, is_empty, to_json

MAX_OUTPUT_BYTES = 256 * 2**20
_ERROR_FIELDS = frozenset({"code", "message", "suggestion"})


def checked_output(result: object, contract: Contract) -> Json:
    output = _as_json(result, contract)
    _refuse_error_object(output, contract)
    excused = _apply_empty_policy(output, contract)
    _check_shape(output, contract, excused)
    return contract.with_aliases(output)


def check_fallback_output(output: Json, planned: Contract) -> Json:
    """A fallback's output must fit the skill that it stands in for, and may be empty."""
    policies = planned.empty_output_policy
    empty = (field for field in policies if is_empty(dig(output, field)))
    _check_shape(output, planned, frozenset(f for f in empty if policies[f].action != "fail"))
    return planned.with_aliases(output)


def _check_shape(output: Json, contract: Contract, excused: frozenset[str]) -> None:
    schema = contract.output_schema
    if excused:
        schema = {**schema, "required": [f for f in schema.get("required", []) if f not in excused]}
    if problem := violation({k: v for k, v in output.items() if k not in excused}, schema):
        raise invalid_output(contract.name, problem)


def _as_json(result: object, contract: Contract) -> Json:
    try:
        written = to_json({} if result is None else result).encode()
        output = json.loads(written)
        list(files_in(output))  # a malformed file reference raises here
    except (TypeError, ValueError, RecursionError) as error:
        raise invalid_output(contract.name, str(error)) from error
    if not isinstance(output, dict):
        raise invalid_output(contract.name, f"it must be a dict, not {type(result).__name__}")
    if len(written) > MAX_OUTPUT_BYTES:
        raise invalid_output(
            contract.name, f"it is over {MAX_OUTPUT_BYTES // 2**20} MB; use ctx.save"
        )
    return output


def _refuse_error_object(output: Json, contract: Contract) -> None:
    """Unless the schema says that this is what a result looks like."""
    schema = contract.output_schema
    error = None if "error" in schema.get("required", []) else output.get("error")
    if output.keys() == _ERROR_FIELDS and not _declares(schema, _ERROR_FIELDS, output):
        error = output
    elif error and output.keys() == {"error"} and not isinstance(error, dict):
        error = {"message": error}
    if isinstance(error, dict) and (error or len(output) == 1):
        returned = SkillError(
            error.get("message") or f"{contract.name} returned an error: {to_json(error)}",
            code=error.get("code") or "RETURNED_ERROR",
            suggestion=error.get("suggestion"),
        )
        raise Failure(Kind.DEFECT, returned, may_have_applied=True)


def _declares(schema: Json, fields: frozenset[str], output: Json) -> bool:
    """Anywhere in it, so behind a `$ref` or an `allOf` too."""
    written = to_json(schema)
    return all(f'"{field}"' in written for field in fields) and not violation(output, schema)


def _apply_empty_policy(output: Json, contract: Contract) -> frozenset[str]:
    """Fills in defaults, and returns the empty fields that the schema must let pass."""
    excused = set()
    for field, policy in contract.empty_output_policy.items():
        if not is_empty(dig(output, field)):
            continue
        if policy.action == "fail":
            error = DataError(
                policy.message or f"{contract.name} returned an empty {field}.",
                code="EMPTY_OUTPUT",
                suggestion="Check the input and the data that the step reads, then retry.",
            )
            raise Failure(Kind.EMPTY, error, may_have_applied=True)
        if policy.action == "default":
            _put(output, field, policy.default)
        else:
            excused.add(field)
    return frozenset(excused)


def _put(output: Json, path: str, value: object) -> None:
    *outer, name = path.split(".")
    for part in outer:
        if not isinstance(output.get(part), dict):
            output[part] = {}
        output = output[part]
    output[name] = value


def invalid_output(skill: str, problem: str) -> Failure:
    error = SkillError(
        f"The output of {skill} is not valid: {problem}",
        code="INVALID_OUTPUT",
        suggestion="Mend the skill or its output_schema, then upgrade the run.",
        hints={"retry": {"upgrade": True}},
    )
    return Failure(Kind.DEFECT, error, may_have_applied=True)
