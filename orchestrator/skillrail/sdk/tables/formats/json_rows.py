"""JSON: a list of objects or of rows, alone or inside an envelope, or one object a line."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import Cell, Row
from skillrail.sdk.tables.table import MAX_COLUMNS, Sheet, too_large, unreadable

_SPACE = re.compile(r"(?:\s+|//.*)*")
_OPENING = re.compile(r'(?:\s|//.*\n)*+(?:\{\s*["}/]|\[\s*[\[\]{/])')
_NEXT_PAGE = re.compile(r"(?i)has_?(?:more|next)|(?:@odata\.)?next_?(?:page|cursor|url|link)?")
_MAX_DEPTH = 4
_POOLED_TEXTS = 100_000


class _Object(tuple[Any, ...]):
    """The keys, which objects of one shape share, then the values: a third of a dict's size."""

    __slots__ = ()

    def items(self) -> Iterator[tuple[str, Any]]:
        return zip(self[0], self[1:], strict=True)


def is_json(text: str) -> bool:
    return _OPENING.match(text) is not None


def json_sheets(text: str, name: str) -> list[Sheet]:
    values = _parse(text, name)
    document = values[0] if len(values) == 1 else values
    lists = list(_lists(document, None, _MAX_DEPTH))
    is_partial = _has_next_page(document, _MAX_DEPTH)
    sheets = [
        Sheet(_rows(items, name), key, prefers_point=True, is_partial=is_partial)
        for key, items in lists
    ]
    if isinstance(document, _Object):  # perhaps columns, records under their ids, or one record
        if by_column := _transposed(document):
            sheets.append(Sheet(_rows(by_column, name), prefers_point=True))
        keyed = [_Object((("id", *v[0]), k, *v[1:])) for k, v in document.items() if _is_object(v)]
        rivals = [keyed, [document]] if keyed else [[document]]
        sheets += [Sheet(_rows(items, name), prefers_point=True) for items in rivals]
    return sheets


def _parse(text: str, name: str) -> list[Any]:
    pool: dict[Any, Any] = {}

    def pack(pairs: list[tuple[str, Any]]) -> _Object:
        if len(pool) > _POOLED_TEXTS:
            pool.clear()
        keys = tuple([key for key, _ in pairs])
        values = [pool.setdefault(v, v) if isinstance(v, str) else v for _, v in pairs]
        return _Object((pool.setdefault(keys, keys), *values))

    decoder = json.JSONDecoder(object_pairs_hook=pack, parse_float=_number, parse_constant=str)
    values, at = [], 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            value, at = decoder.raw_decode(text, space.end())
            values.append(value)
    except (ValueError, ArithmeticError) as error:
        raise DataError(
            f"{name} is not valid JSON: {error}.",
            code="UNREADABLE_TABLE",
            suggestion="Mend that place. JSON allows no comma after the last item.",
        ) from None
    except RecursionError:
        raise unreadable(name, "its JSON nests too deeply") from None
    return values


def _number(text: str) -> Cell:
    number = Decimal(text)
    if abs(number.adjusted()) > 308:
        return text
    # Seventeen digits were printed from a float, and the last are its noise.
    return float(text) if repr(float(text)) == text else number


def _is_object(value: object) -> bool:
    return isinstance(value, _Object)


def _has_next_page(value: Any, depth: int) -> bool:
    return isinstance(value, _Object) and any(
        (_NEXT_PAGE.fullmatch(key) and part) or (depth and _has_next_page(part, depth - 1))
        for key, part in value.items()
    )


def _lists(value: Any, key: str | None, depth: int) -> Iterator[tuple[str | None, list[Any]]]:
    if isinstance(value, list) and all(isinstance(item, _Object | list) for item in value[:1]):
        yield key, value
    elif isinstance(value, _Object) and depth:
        parts = dict(value.items())
        if isinstance(parts.get("columns"), list) and isinstance(parts.get("data"), list):
            parts["data"] = [parts.pop("columns"), *parts["data"]]
        for inner, part in parts.items():
            yield from _lists(part, f"{key}.{inner}" if key else inner, depth - 1)


def _transposed(document: _Object) -> list[list[Any]]:
    """The rows of {"a": [1, 2]}, or of {"a": {"0": 1, "1": 2}} as pandas writes by default."""
    columns = []
    for key, part in document.items():
        is_indexed = _is_object(part) and all(map(str.isdecimal, part[0]))
        if is_indexed and _is_object(document[1]) and part[0] == document[1][0]:
            part = list(part[1:])
        if not isinstance(part, list):
            return []
        columns.append([key, *part])
    is_even = len(set(map(len, columns))) == 1
    return list(map(list, zip(*columns, strict=True))) if is_even else []


def _rows(items: list[Any], name: str) -> Iterator[Row]:
    kind = type(items[0]) if items else list
    for number, item in enumerate(items, 1):
        if not isinstance(item, kind):
            raise unreadable(name, f"item {number} is not shaped like the first")
    if kind is list:
        yield from enumerate((list(map(_cell, item)) for item in items), 1)
        return
    header = list(dict.fromkeys(chain.from_iterable(dict.fromkeys(item[0] for item in items))))
    if len(header) > MAX_COLUMNS:
        raise too_large(name, f"{MAX_COLUMNS:,} columns")
    yield 0, list(map(_cell, header))
    for number, item in enumerate(items, 1):
        yield number, list(map(_cell, map(dict(item.items()).get, header)))


def _cell(value: Any, depth: int = _MAX_DEPTH) -> Cell:
    if isinstance(value, str):
        # JSON can spell half a character, which UTF-8 cannot hold.
        return (value if value.isascii() else value.encode(errors="replace").decode()).strip()
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    if isinstance(value, int | float | Decimal):
        return value
    if isinstance(value, _Object):  # services give a person as {"id": 7, "name": "Ana"}
        parts = dict(value.items())
        value = [parts["name"]] if "name" in parts else list(parts.values())
    return ", ".join(str(_cell(part, depth - 1)) for part in value) if depth else "…"
