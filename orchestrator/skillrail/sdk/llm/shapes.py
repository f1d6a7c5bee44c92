"""From the text of a reply to a value of the shape that was asked for."""

from typing import Any

import json_repair
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from pydantic import BaseModel, ValidationError
from referencing import Registry

from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json

Shape = type[BaseModel] | Json


def schema_of(shape: Shape) -> Json:
    return shape if isinstance(shape, dict) else shape.model_json_schema()


def parse(reply: str, shape: Shape) -> Any:
    """Raises ValueError, worded for the model to act on."""
    try:
        value = json_repair.loads(reply)
    except RecursionError:
        raise ValueError("The JSON is nested too deeply.") from None
    if value == "" and reply != '""':
        raise ValueError("The reply holds no JSON.")
    if isinstance(value, list) and schema_of(shape).get("type") == "object":
        # Brackets in the prose around the answer come back as values beside it.
        objects = [part for part in value if isinstance(part, dict)]
        value = objects[0] if len(objects) == 1 else value
    if isinstance(shape, dict):
        validator = Draft202012Validator(shape, registry=Registry())  # fetches no `$ref`
        if problem := best_match(validator.iter_errors(value)):
            raise ValueError(f"{problem.json_path}: {problem.message[:300]}")
        return value
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise ValueError(describe(error)) from None
