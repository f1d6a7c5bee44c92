"""Whether what one JSON Schema describes can serve where another is asked for.

Two schemas misfit only when they clash outright: `number` may serve as `integer`, and a schema
that says nothing fits everything.
"""

import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from skillrail.sdk.files import File
from skillrail.sdk.schemas import properties, violation
from skillrail.sdk.values import Json, dig

MAX_DEPTH = 8

_OUTWARD_REF = re.compile(r'"\$ref": "(?!#/(\$defs|definitions)/)')
_FILE_FIELDS = {
    name: {"type": "integer" if name == "size" else "string"} for name in File.model_fields
}


@dataclass(frozen=True, eq=False)
class Shape:
    """A part of a schema, with the whole that its `$ref`s point into."""

    schema: Json
    root: Json

    @classmethod
    def of(cls, schema: Json) -> "Shape":
        return cls(schema, schema)

    def variants(self) -> list["Shape"]:
        """The alternatives, with `$ref`, `anyOf` and `oneOf` opened."""
        if "type" in self.schema:
            return [self]
        found, pending, seen = [], [self], set()
        while pending:
            shape = pending.pop(0)
            if id(shape.schema) in seen:
                continue
            seen.add(id(shape.schema))
            if branches := shape._branches():  # noqa: SLF001
                pending += branches
            else:
                found.append(shape)
        return found or [ANYTHING]

    @property
    def is_file(self) -> bool:
        return self.schema.get("format") == "file"

    @property
    def types(self) -> set[str]:
        """Empty when any type will do."""
        declared = self.schema.get("type", "object" if self.is_file or self.names else [])
        return {declared} if isinstance(declared, str) else set(declared)

    @property
    def names(self) -> list[str]:
        return list(_FILE_FIELDS if self.is_file else self.schema.get("properties", {}))

    @property
    def required(self) -> list[str]:
        return self.names if self.is_file else list(self.schema.get("required", []))

    @property
    def is_open(self) -> bool:
        """Whether it has fields that it does not name. One that names some is taken at its word."""
        if self.types and "object" not in self.types:
            return False
        others = self.schema.get("additionalProperties")
        composed = self.schema.keys() & {"patternProperties", "allOf", "anyOf", "oneOf", "if"}
        return bool(composed) or (not self.names if others is None else others is not False)

    def field(self, name: str) -> "Shape | None":
        """The shape at a key or a list index; None when there is no such thing."""
        declared = _FILE_FIELDS if self.is_file else self.schema.get("properties", {})
        if name in declared:
            return self._part(declared[name])
        if name.isdecimal() and "array" in self.types:
            return self.item()
        return ANYTHING if self.is_open or name in self.required else None

    def item(self) -> "Shape":
        return self._part(None if "prefixItems" in self.schema else self.schema.get("items"))

    def refuses(self, value: Any, name: str | None = None) -> str | None:
        """What is wrong with a value that is known already."""
        if self.schema is self.root:
            return violation(value, self.schema, name)
        shared = {k: self.root[k] for k in ("$schema", "$defs", "definitions") if k in self.root}
        alone = shared | self.schema
        # Such a `$ref` would mean something else in a part; the run will judge.
        return None if _OUTWARD_REF.search(json.dumps(alone)) else violation(value, alone, name)

    def describe(self) -> str:
        kinds = ("file" if v.is_file else " or ".join(sorted(v.types)) for v in self.variants())
        return " or ".join(dict.fromkeys(kind or "anything" for kind in kinds))

    def _part(self, schema: object) -> "Shape":
        return Shape(schema, self.root) if isinstance(schema, dict) else ANYTHING

    def _branches(self) -> list["Shape"]:
        if self.schema.keys() & {"type", "properties"}:
            return []
        if isinstance(reference := self.schema.get("$ref"), str):
            path = unquote(reference).removeprefix("#").strip("/").replace("/", ".")
            return [self._part(dig(self.root, path) if path else self.root)]
        branches = self.schema.get("anyOf") or self.schema.get("oneOf")
        return [self._part(branch) for branch in branches or self.schema.get("allOf", [])[:1]]


ANYTHING = Shape.of({})


def misfit(given: Shape, wanted: Shape) -> str | None:
    """Why `given` cannot serve as `wanted`, or None when it may."""
    return _Comparison().misfit(given, wanted, 0)


def supplies(output_schema: Json, input_schema: Json, field: str) -> bool:
    """Whether an output declares `field`, in a shape that the input can take."""
    if field not in properties(output_schema):
        return False
    given, wanted = (Shape.of(schema).field(field) for schema in (output_schema, input_schema))
    return misfit(given or ANYTHING, wanted or ANYTHING) is None


class _Comparison:
    def __init__(self) -> None:
        # A pair counts as fitting while it is being compared, which ends recursive schemas.
        self._verdicts: dict[tuple[int, int], str | None] = {}

    def misfit(self, given: Shape, wanted: Shape, depth: int) -> str | None:
        pair = id(given.schema), id(wanted.schema)
        if depth < MAX_DEPTH and pair not in self._verdicts:
            self._verdicts[pair] = None
            offers = [offer for offer in given.variants() if offer.types != {"null"}]
            clashes = [self._clash(g, w, depth) for g in offers for w in wanted.variants()]
            if clashes and all(clashes):
                self._verdicts[pair] = clashes[0]
        return self._verdicts.get(pair)

    def _clash(self, given: Shape, wanted: Shape, depth: int) -> str | None:
        offered, accepted = _widened(given.types) - {"null"}, _widened(wanted.types)
        not_a_file = wanted.is_file and not given.is_file and not given.is_open and not given.names
        if (offered and accepted and not offered & accepted) or not_a_file:
            return f"it is {given.describe()}, not {wanted.describe()}"
        values = [given.schema["const"]] if "const" in given.schema else given.schema.get("enum")
        if values and all(wanted.refuses(value) for value in values):
            return wanted.refuses(values[0])
        if offered == {"array"}:
            cause = self.misfit(given.item(), wanted.item(), depth + 1)
            return cause and f"in each item, {cause}"
        return self._clash_of_fields(given, wanted, depth) if offered == {"object"} else None

    def _clash_of_fields(self, given: Shape, wanted: Shape, depth: int) -> str | None:
        for name in dict.fromkeys([*wanted.required, *given.required]):
            offer, need = given.field(name), wanted.field(name)
            if offer is None:
                return f"it has no field {name} (only {', '.join(given.names) or 'none'})"
            if need and (cause := self.misfit(offer, need, depth + 1)):
                return f"in its field {name}, {cause}"
        return None


def _widened(types: set[str]) -> set[str]:
    return {"number" if kind == "integer" else kind for kind in types}
