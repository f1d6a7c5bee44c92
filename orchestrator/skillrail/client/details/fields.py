"""A value and its schema as the fields of a form."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from urllib.parse import quote

from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.client.details.objects import as_one_object
from skillrail.client.text import pretty
from skillrail.sdk.files import is_file
from skillrail.sdk.values import Json, leaves

MAX_LINE_CHARS = 90
#: A list or an object with more values than this, or lying deeper, is shown and cannot be edited.
MAX_VALUES, MAX_DEPTH = 3000, 6
#: How often a schema that contains itself is laid out. Further in, an unset value is typed as JSON.
MAX_REPEATS = 2

Kind = Literal["line", "text", "number", "date", "choice", "file", "list", "object", "fixed"]

_PROSE = ("text", "body", "markdown", "message", "description", "summary", "agenda")


@dataclass(frozen=True)
class Field:
    #: In the form: the path to it, such as `in.items.0.owner`.
    name: str
    shape: Shape
    value: Any = None
    #: The value with its secrets masked.
    shown: Any = None
    #: In its object; empty for a row of a list.
    key: str = ""
    is_required: bool = False
    #: Its object's schema names other fields and not this, so it is only passing through.
    is_stray: bool = False
    #: The identities of the schemas of the objects and lists that it lies in.
    around: tuple[int, ...] = ()

    @property
    def label(self) -> str:
        return self.key.replace("_", " ")

    @property
    def hint(self) -> str:
        return str(self.shape.schema.get("description", ""))

    @property
    def default(self) -> str:
        default = self.shape.schema.get("default")
        return "" if default is None or isinstance(default, dict | list) else pretty(default)

    @property
    def text(self) -> str:
        """As a browser sends it back, when it is left alone."""
        written = "" if self.shown is None or is_file(self.shown) else pretty(self.shown)
        return written.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")

    @property
    def takes_a_file(self) -> bool:
        return is_file(self.value) or any(variant.is_file for variant in self.shape.variants())

    @cached_property
    def choices(self) -> list[str]:
        variants = [one for one in self.shape.variants() if one.types != {"null"}]
        if self.types == {"boolean"} or (isinstance(self.shown, bool) and not self.types):
            return ["true", "false"]
        if not all(one.schema.keys() & {"enum", "const"} for one in variants):
            return []
        values = (one for v in variants for one in v.schema.get("enum", [v.schema.get("const")]))
        listed = [pretty(one) for one in values if one is not None]
        return list(filter(None, dict.fromkeys([*listed, self.text])))

    @cached_property
    def kind(self) -> Kind:
        shown, types = self.shown, self.types
        if self.takes_a_file and "string" not in types and (shown is None or is_file(shown)):
            return "file"
        if shown is None and types and self.around.count(self._identity) >= MAX_REPEATS:
            return "text"
        is_nested = isinstance(shown, dict | list) and not is_file(shown)
        if is_nested or (shown is None and types and types <= {"array", "object"}):
            if (
                self.is_stray
                or self.name.count(".") > MAX_DEPTH
                or (self.key and len([*leaves(shown)]) > MAX_VALUES)
            ):
                return "fixed"
            return (
                "list"
                if isinstance(shown, list) or (shown is None and "array" in types)
                else "object"
            )
        if self.choices:
            return "choice"
        if types and types <= {"integer", "number"}:
            return "number"
        is_date = any(one.schema.get("format") == "date" for one in self.shape.variants())
        if is_date and re.fullmatch(r"(\d{4}-\d\d-\d\d)?", self.text) and not self._is_refused:
            return "date"
        is_long = len(self.text) > MAX_LINE_CHARS or "\n" in self.text
        return "text" if is_long or self.key in _PROSE else "line"

    @cached_property
    def fields(self) -> list["Field"]:
        """An object's: those that its schema declares, filled in or not, then any others."""
        shape, value, shown = self._object, self.value or {}, self.shown or {}
        return [
            Field(
                self._named(key),
                self._shape_of(key),
                value.get(key),
                shown.get(key),
                key,
                key in shape.required,
                bool(shape.names) and key not in shape.names,
                (*self.around, self._identity),
            )
            for key in dict.fromkeys([*shape.names, *value])
        ]

    @property
    def is_open(self) -> bool:
        """Whether it takes fields under names of the user's choosing."""
        shape = self._object
        return not shape.names and shape.schema.get("additionalProperties") is not False

    @cached_property
    def rows(self) -> dict[str, "Field"]:
        """A list's, by their keys in the form."""
        pairs = zip(self.value or [], self.shown or [], strict=True)
        item = self._item
        return {str(n): Field(f"{self.name}.{n}", item, *pair) for n, pair in enumerate(pairs)}

    @property
    def takes_more(self) -> bool:
        """Whether a list will do in place of its one value, as for one address or several."""
        return self.kind in ("line", "number", "date", "file") and "array" in self.types

    def new_row(self, key: str) -> "Field":
        """Of a list, or of an object that is open. One with no schema is like the first."""
        around = (*self.around, self._identity)
        if self.kind == "object":
            return Field(f"{self.name}.+{key}", self._shape_of(""), around=around)
        item = self._item
        first = next(iter(self.value or []), None) if self.kind == "list" else None
        if not item.schema and isinstance(first, dict):
            item = Shape.of(
                {"format": "file"}
                if is_file(first)
                else {"properties": {name: {} for name in first}}
            )
        return Field(f"{self.name}.{key}", item, around=around)

    @property
    def _is_refused(self) -> bool:
        return self.value is not None and bool(self.shape.refuses(self.value))

    @cached_property
    def types(self) -> set[str]:
        return {kind for variant in self.shape.variants() for kind in variant.types} - {"null"}

    @property
    def _identity(self) -> int:
        return id(self.shape.variants()[0].schema)

    @cached_property
    def _object(self) -> Shape:
        return as_one_object(self.shape)

    @property
    def _item(self) -> Shape:
        return next((v.item() for v in self.shape.variants() if "array" in v.types), ANYTHING)

    def _shape_of(self, key: str) -> Shape:
        shape = self._object
        others = shape.schema.get("additionalProperties")
        if key not in shape.names and isinstance(others, dict):
            return Shape(others, shape.root)
        return shape.field(key) or ANYTHING

    def _named(self, key: str) -> str:
        return f"{self.name}.{quote(key, safe='', errors='replace').replace('.', '%2E')}"


def form_for(
    name: str, schema: Json, value: Json | None = None, shown: Json | None = None
) -> Field:
    """For an object. `shown` is `value` with its secrets masked."""
    whole = {"type": "object", **schema}
    return Field(name, Shape.of(whole), value or {}, (value if shown is None else shown) or {})
