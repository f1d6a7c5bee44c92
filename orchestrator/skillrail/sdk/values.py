"""JSON values: writing them, finding a part by path, and telling whether one is empty."""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Any, Final, cast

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
    if isinstance(value, Mapping) or is_model_class(type(value)):
        value = list(dict(cast(Any, value)).values())
    if isinstance(value, list | tuple | set | frozenset):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def is_empty(value: object) -> bool:
    """Missing, null, "", [] or {}; never 0 or false."""
    return value is MISSING or value in (None, "", [], {})


def is_model_class(kind: type) -> bool:
    """Without importing pydantic: an isolated skill may have any version of it, or none."""
    return getattr(sys.modules.get("pydantic"), "BaseModel", None) in kind.__mro__


def _plain(value: Any) -> object:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if is_model_class(type(value)):  # of pydantic 1
        return json.loads(value.json(by_alias=True))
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
