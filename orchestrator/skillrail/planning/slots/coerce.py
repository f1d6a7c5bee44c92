"""Reads `-i KEY=VALUE` text by the type that the plan's schemas give the key."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.catalog.workflow.contract import Workflow
from skillrail.planning.dates import read_date
from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import files_in, is_file
from skillrail.sdk.inputs import (
    MAX_INPUT_VALUES,
    check_nesting,
    check_value_count,
    too_deep,
    too_many_values,
)
from skillrail.sdk.values import MISSING, Json, to_json

_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "y", "on", "1", "是", "要", "对"], True),
    **dict.fromkeys(["false", "no", "n", "off", "0", "否", "不", "不要"], False),
}
_NUMBER = re.compile(r"[+-]?(\d{1,300}|\d{1,3}(,\d{3}){2,9})?(\.\d{1,300})?(e[+-]?\d\d?)?", re.I)
_SEPARATOR = re.compile(r"[,，、]")
# A comma parts two pairs only where a key follows it, so a value may hold one.
_PAIR_SEPARATOR = re.compile(r"[,，;；](?=[^,，;；=＝]*[=＝])")


def coerce_inputs(typed: Mapping[str, str], root: Workflow, today: date | None = None) -> Json:
    """Text that fits no type of its schema stays text, for the schema's check to explain.

    Raises Refusal for a date that reads two ways. Words such as "yesterday" need `today`.
    """
    if not typed:
        return {}
    check_value_count("".join(text for text in typed.values() if _opening(text)))
    schemas = list(_input_schemas(root))
    return {key: read_input(key, text, schemas, today) for key, text in typed.items()}


def read_input(key: str, text: str, schemas: Iterable[Json], today: date | None = None) -> Any:
    """One value, by the first of the input `schemas` that declares `key`."""
    shapes = (Shape.of(schema) for schema in schemas)
    shape = next((s.field(key) for s in shapes if key in s.names), None)
    try:
        return read_value(text, shape or ANYTHING, today)
    except Refusal as refusal:
        message = f"{key}: {refusal.message}"
        raise Refusal(message, code=refusal.code, suggestion=refusal.suggestion) from None


def _input_schemas(workflow: Workflow) -> Iterator[Json]:
    for node in workflow.nodes:
        if node.workflow:
            yield node.workflow.input_schema
            yield from _input_schemas(node.workflow)
        yield from (choice.input_schema for choice in node.choices)


def read_value(text: str, shape: Shape, today: date | None = None) -> Any:
    variants = shape.variants()
    readings = [
        value
        for reader in (_choice, _written_out, _day, _text, _number, _boolean, _list, _pairs, _null)
        for variant in variants
        if (value := reader(text, variant, today)) is not MISSING
    ]
    if len(readings) > 1:
        return next((value for value in readings if not shape.refuses(value)), readings[0])
    return readings[0] if readings else text


def _choice(text: str, shape: Shape, _: date | None) -> Any:
    choices = [shape.schema["const"]] if "const" in shape.schema else shape.schema.get("enum", [])
    spelled = {c if isinstance(c, str) else to_json(c): c for c in choices}
    alike = [c for word, c in spelled.items() if word.casefold() == text.strip().casefold()]
    return spelled.get(text, alike[0] if len(alike) == 1 else MISSING)


def _written_out(text: str, shape: Shape, _: date | None) -> Any:
    """JSON, where the schema asks for a list or an object, or says nothing."""
    if not shape.types or _opening(text) in shape.types:
        with suppress(ValueError):
            value = _parsed(text)
            to_json(value)  # NaN and 1e999 parse, but are not JSON
            if not any(files_in(value)):
                return value
    return MISSING


def _opening(text: str) -> str | None:
    return {"[": "array", "{": "object"}.get(text.lstrip()[:1])


def _parsed(text: str) -> Any:
    if _opening(text):
        check_value_count(text)
    try:
        value = json.loads(text)
    except RecursionError:
        raise too_deep() from None
    check_nesting(value)
    return value


def _split(separator: re.Pattern[str], text: str) -> list[str]:
    parts = separator.split(text, maxsplit=MAX_INPUT_VALUES)
    if len(parts) > MAX_INPUT_VALUES:
        raise too_many_values()
    return parts


def _day(text: str, shape: Shape, today: date | None) -> Any:
    day = read_date(text, today) if shape.schema.get("format") == "date" else None
    return day.isoformat() if day else MISSING


def _text(text: str, shape: Shape, _: date | None) -> Any:
    return text if "string" in shape.types else MISSING


def _number(text: str, shape: Shape, _: date | None) -> Any:
    text = unicodedata.normalize("NFKC", text).strip()
    match = _NUMBER.fullmatch(text) if shape.types & {"integer", "number"} else None
    if not match or not (match[1] or match[3]):
        return MISSING
    number = Decimal(text.replace(",", ""))
    looks_whole = "number" not in shape.types or not (match[3] or match[4])
    return int(number) if looks_whole and number == int(number) else float(number)


def _boolean(text: str, shape: Shape, _: date | None) -> Any:
    return _BOOLEANS.get(text.strip().lower(), MISSING) if "boolean" in shape.types else MISSING


def _list(text: str, shape: Shape, today: date | None) -> Any:
    if "array" not in shape.types or "{" in text[:2]:
        return MISSING
    inside = text.strip()
    if inside.startswith("[") and inside.endswith("]"):  # a shell has eaten the quotes
        inside = inside[1:-1]
    items = [item for part in _split(_SEPARATOR, inside) if (item := part.strip().strip("'\""))]
    if any("array" in variant.types for variant in shape.item().variants()):
        return MISSING
    return [read_value(item, shape.item(), today) for item in items]


def _pairs(text: str, shape: Shape, today: date | None) -> Any:
    if "object" not in shape.types or shape.is_file or text.lstrip().startswith("{"):
        return MISSING
    parts = _split(_PAIR_SEPARATOR, text)
    pairs = [re.split(r"[=＝]", part, maxsplit=1) for part in parts]
    if any(len(pair) != 2 or not pair[0].strip() for pair in pairs):
        return MISSING
    others = shape.schema.get("additionalProperties")
    other = Shape(others, shape.root) if isinstance(others, dict) else ANYTHING
    fields = {name: shape.field(name) or ANYTHING for name in shape.names}
    value = {
        k.strip(): read_value(v.strip(), fields.get(k.strip(), other), today) for k, v in pairs
    }
    return MISSING if is_file(value) else value


def _null(text: str, shape: Shape, _: date | None) -> Any:
    is_null = "null" in shape.types and text.strip().lower() in ("", "null", "none")
    return None if is_null else MISSING
