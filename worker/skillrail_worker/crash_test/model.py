"""Answers for the language model, so that a skill gets to the requests that follow its question."""

from collections.abc import Callable
from typing import Any

from skillrail.sdk.llm.server import Server
from skillrail.sdk.values import Json, to_json

_DEEPEST = 8


def replace_model(attempt: int, on_question: Callable[[], None]) -> None:
    """For good. As a real model's would, its words differ in each attempt."""
    words = f"Answer {attempt}"

    def reply(_: Server, messages: object, schema: Json | None, tools: object = None) -> Json:
        on_question()
        content = to_json(_fitting(schema, schema, words, _DEEPEST)) if schema else words
        return {"role": "assistant", "content": content}

    Server.reply = reply  # type: ignore[method-assign, assignment]


def _fitting(schema: Any, root: Json, words: str, depth: int) -> object:
    def inner(part: Any) -> object:
        return _fitting(part, root, words, depth - 1) if depth else None

    match schema:
        case {"$ref": str(path)}:
            return inner(root.get("$defs", {}).get(path.rpartition("/")[2]))
        case {"const": value} | {"enum": [value, *_]}:
            return value
        case {"anyOf": [first, *_]} | {"oneOf": [first, *_]}:
            return inner(first)
        case {"type": [first, *_]}:
            return inner(schema | {"type": first})
        case {"type": "object"} | {"properties": _}:
            return {name: inner(part) for name, part in schema.get("properties", {}).items()}
        case {"type": "array"}:
            return [inner(schema.get("items"))] * schema.get("minItems", 1)
        case {"type": "integer" | "number"}:
            return schema.get("minimum", 1)
        case {"type": "boolean"}:
            return True
    return words
