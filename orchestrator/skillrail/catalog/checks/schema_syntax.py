"""A quick check that a JSON Schema is well formed, run on every load.

Validating against the metaschema takes a hundred times as long, so only `skills check` does.
"""

import copy
import re
from collections.abc import Iterator
from urllib.parse import unquote

from skillrail.sdk.values import MISSING, Json, dig

_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
_ONE = ("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames")
_LISTS = ("anyOf", "oneOf", "allOf", "prefixItems")
_MAPS = ("properties", "patternProperties", "$defs", "definitions")
_NUMBERS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "multipleOf")
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    **dict.fromkeys(_ONE, ((dict, bool), "a schema")),
    **dict.fromkeys((*_LISTS, "enum"), ((list,), "a list")),
    **dict.fromkeys(_MAPS, ((dict,), "a mapping of names to schemas")),
    **dict.fromkeys(_NUMBERS, ((int, float), "a number")),
    **dict.fromkeys(("pattern", "format", "$ref", "$schema"), ((str,), "text")),
    "items": ((dict, bool, list), "a schema"),
    "required": ((list,), "a list of names, beside `properties`"),
    "type": ((str, list), f'one of {", ".join(_TYPES)} (write "null" in quotes)'),
}
_ANNOTATIONS = ("title", "description", "examples", "$comment")


def check_syntax(schema: Json) -> Json:
    """Raises ValueError, naming the place."""
    for path, part in _subschemas(schema, ""):
        if isinstance(part, bool):
            continue
        if not isinstance(part, dict):
            raise ValueError(f"{path.rstrip('.')} must be a schema, such as {{type: string}}")
        for key, value in part.items():
            if key in _KINDS and not _is_valid(key, value, schema):
                raise ValueError(f"{path}{key} must be {_expected(key)}, not {value!r:.60}")
    return schema


def without_annotations(schema: Json) -> Json:
    """A copy with only what decides whether a value fits."""
    bare: Json = copy.deepcopy(schema)
    for _, part in _subschemas(bare, ""):
        if isinstance(part, dict):
            for key in _ANNOTATIONS:
                part.pop(key, None)
            if "required" in part:
                part["required"] = sorted(part["required"])
    return bare


def _is_valid(key: str, value: object, root: Json) -> bool:
    if not isinstance(value, _KINDS[key][0]):
        return False
    entries = value if isinstance(value, list) else [value]
    match key:
        case "type":
            return all(entry in _TYPES for entry in entries)
        case "required":
            return all(isinstance(entry, str) for entry in entries)
        case "pattern":
            try:
                re.compile(str(value))
            except re.error:
                return False
        case "$ref":
            start, _, path = unquote(str(value)).partition("/")
            is_there = not path or dig(root, path.replace("/", ".")) is not MISSING
            return start.startswith("#") and (is_there or bool({".", "~"} & set(path)))
    return True


def _expected(key: str) -> str:
    special = {"pattern": "a regular expression", "$ref": "a part of this schema (#/$defs/NAME)"}
    return special.get(key, _KINDS[key][1])


def _subschemas(schema: object, path: str) -> Iterator[tuple[str, object]]:
    yield path, schema
    for key, value in schema.items() if isinstance(schema, dict) else []:
        if key in _MAPS:
            for name, part in value.items():
                yield from _subschemas(part, f"{path}{key}.{name}.")
        elif key in (*_LISTS, *_ONE):
            for part in value if isinstance(value, list) else [value]:
                yield from _subschemas(part, f"{path}{key}.")
