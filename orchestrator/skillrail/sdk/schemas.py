"""Checks values against JSON Schemas, and says what is wrong in a sentence."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol

from skillrail.sdk.files import is_file
from skillrail.sdk.secrets import mask_text, secrets_in
from skillrail.sdk.values import Json

if TYPE_CHECKING:  # slow to import, and reading a run needs none of it
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

MAX_MESSAGE_CHARS = 300
MAX_PROBLEMS = 5

_PLAIN_KEYWORDS = {
    *("type", "properties", "required", "additionalProperties", "items"),
    *("title", "description", "default", "examples"),
}
_JSON_TYPES: dict[type, str] = {
    dict: "object",
    list: "array",
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    type(None): "null",
}


class _PydanticError(Protocol):
    """Pydantic's `ValidationError`, or FastAPI's."""

    def errors(self) -> Sequence[Mapping[str, Any]]: ...


def describe(error: _PydanticError) -> str:
    """Each field and what is wrong with it. `str(error)` would quote values, secrets and all."""
    problems = []
    for found in error.errors()[:MAX_PROBLEMS]:
        message = found["msg"].removeprefix("Value error, ")
        # The few of pydantic's own messages that hold the value have it under these names.
        for value in filter(None, map(found.get("ctx", {}).get, ("tag", "value"))):
            message = message.replace(str(value), "…", 1)
        path = ".".join(map(str, found["loc"]))
        problems.append(f"{path:.100}: {message}" if path else message)
    return "; ".join(problems)


def violation(value: Any, schema: Json, name: str | None = None) -> str | None:
    """What is wrong with `value`, naming the field, or None when it fits.

    It quotes no secret. `name` is the value's own, which may say that it is one.
    """
    if not schema or _surely_fits(value, schema):
        return None
    from jsonschema.exceptions import best_match

    error = best_match(_validator(json.dumps(schema)).iter_errors(value))
    return _sentence_for(error, secrets_in({name: value})) if error else None


def properties(schema: Json) -> dict[str, Json]:
    """The fields that an object schema declares."""
    declared = schema.get("properties", {})
    return {name: part if isinstance(part, dict) else {} for name, part in declared.items()}


def allows_null(schema: Json, field: str) -> bool:
    alone = {key: part for key, part in schema.items() if key in ("properties", "$defs")}
    return violation({field: None}, alone) is None


def _surely_fits(value: Any, schema: Any) -> bool:
    """For the plainest schemas, at a tenth of a validator's cost. False only means "ask that"."""
    if type(schema) is not dict or not schema.keys() <= _PLAIN_KEYWORDS:
        return schema is True
    kind = _JSON_TYPES.get(type(value))
    wanted = schema.get("type", kind)
    if not kind or not (wanted == kind or (wanted, kind) == ("number", "integer")):
        return False
    if kind == "array" and "items" in schema:
        return all(_surely_fits(item, schema["items"]) for item in value)
    if kind != "object":
        return True
    fields, others = schema.get("properties", {}), schema.get("additionalProperties", True)
    return all(name in value for name in schema.get("required", ())) and all(
        _surely_fits(part, fields.get(name, others)) for name, part in value.items()
    )


def edited(values: Json, edits: Json, schema: Json) -> Json:
    """An edit of None empties a field. One that takes no null gets its default, or is left out."""
    merged = values | edits
    for name in (name for name, value in edits.items() if value is None):
        if not allows_null(schema, name):
            del merged[name]
            field = properties(schema)[name]
            merged |= {name: field["default"]} if "default" in field else {}
    return merged


@lru_cache(maxsize=512)
def _validator(schema_json: str) -> "Validator":
    from jsonschema import Draft202012Validator, FormatChecker, validators
    from referencing import Registry

    formats = FormatChecker(["date", "email"])
    formats.checks("file")(lambda value: value is None or is_file(value))
    schema = json.loads(schema_json)
    dialect = validators.validator_for(schema, default=Draft202012Validator)
    # An empty registry, so that a `$ref` is never fetched.
    return dialect(schema, format_checker=formats, registry=Registry())


def _sentence_for(error: "ValidationError", secrets: list[str]) -> str:
    message = mask_text(error.message, secrets)
    if isinstance(error.schema, dict) and error.schema.get("format") == "file":
        message = f"must be {'one' if isinstance(error.instance, list) else 'a'} file"
    if error.validator == "not" and isinstance(ruled_out := error.validator_value, dict):
        message = ruled_out.get("description", message)
    if len(message) > MAX_MESSAGE_CHARS:  # the value comes first, and the verdict last
        message = f"{message[: MAX_MESSAGE_CHARS // 2]} … {message[-MAX_MESSAGE_CHARS // 2 :]}"
    path = ".".join(map(str, error.absolute_path))
    return f"{path}: {message}" if path else message
