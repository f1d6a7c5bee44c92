"""JSON values: writing them, finding a part by path, and telling whether one is empty."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Any, Final

from pydantic import BaseModel

Json = dict[str, Any]

MISSING: Final = object()


def to_json(value: object, *, sort_keys: bool = False) -> str:
    """Raises TypeError or ValueError for what JSON cannot hold."""
    return _ENCODERS[sort_keys].encode(value)


def digest(*values: object) -> str:
    return hashlib.sha256(to_json(values, sort_keys=True).encode()).hexdigest()[:32]


def dig(value: Any, path: str) -> Any:
    """The part of `value` at a dotted path such as `items.0.name`, or MISSING."""
    for part in path.split("."):
        if isinstance(value, Mapping) and part in value:
            value = value[part]
        elif isinstance(value, list) and part.isdecimal() and int(part) < len(value):
            value = value[int(part)]
        else:
            return MISSING
    return value


def leaves(value: object) -> Iterator[object]:
    """Every value inside nested mappings, lists and models."""
    if isinstance(value, Mapping | BaseModel):
        value = list(dict(value).values())
    if isinstance(value, list | tuple | set | frozenset):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def is_empty(value: object) -> bool:
    """Missing, null, "", [] or {}; never 0 or false."""
    return value is MISSING or value in (None, "", [], {})


def _plain(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return str(value)
    raise TypeError(f"{type(value).__name__} is not a JSON type")


# Made once: `json.dumps` with options makes an encoder for every call.
_ENCODERS = {
    is_sorted: json.JSONEncoder(
        ensure_ascii=False,
        allow_nan=False,
        separators=(",", ":"),
        sort_keys=is_sorted,
        default=_plain,
    )
    for is_sorted in (False, True)
}
