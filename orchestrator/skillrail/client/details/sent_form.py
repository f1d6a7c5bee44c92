"""The value that a sent form means. What was left alone keeps its exact value."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from skillrail.client.details.fields import Field
from skillrail.client.details.objects import lacking
from skillrail.planning.slots.coerce import read_value
from skillrail.sdk.errors import Refusal
from skillrail.sdk.secrets import MASK
from skillrail.sdk.values import Json

CHOOSE_A_FILE, FILL_IN, NOT_A_NUMBER = "Choose a file.", "Fill this in.", "Enter a number."
HOLDS_A_SECRET = "This holds a secret, shown as ***. To change it, write the secret out."
NAME_IS_TAKEN = "Give it a name that no other has."


class SentForm(Protocol):
    def get(self, name: str, /) -> str | Path | None: ...
    def getlist(self, name: str, /) -> Sequence[str | Path]: ...


class FormErrors(Refusal):
    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__("Nothing was done.", suggestion="Correct the marked fields.")
        #: By each field's name in the form.
        self.fields = fields


def read_form(field: Field, form: SentForm, *, is_whole: bool = True) -> Any:
    """Raises `FormErrors`. Unless it `is_whole`, an object's required fields may be left unset."""
    reader = _Reader(form)
    value = reader.read(field)
    if is_whole and field.kind == "object" and value is not None:
        reader.complete(field, value)
    if reader.errors:
        raise FormErrors(reader.errors)
    return value


def edits_in(field: Field, form: SentForm) -> Json:
    """Of an object: only the fields that were changed, with None for one that was emptied."""
    before, after = field.value or {}, read_form(field, form, is_whole=False) or {}
    return {key: after.get(key) for key in before | after if after.get(key) != before.get(key)}


def demand_for(field: Field) -> str:
    return CHOOSE_A_FILE if field.kind == "file" else FILL_IN


class _Reader:
    def __init__(self, form: SentForm) -> None:
        self._form = form
        self.errors: dict[str, str] = {}

    def read(self, field: Field) -> Any:
        form, name = self._form, field.name
        if field.kind in ("list", "object") and form.getlist(name):
            keys = [str(key) for key in form.getlist(name) if key]
            read = (self._list if field.kind == "list" else self._object)(field, keys)
            return None if not read and field.value is None else read
        if field.kind in ("list", "object", "fixed"):
            return field.value
        first, keys = self._one(field), [str(key) for key in form.getlist(f"{name}:more")]
        more = [value for key in keys if (value := self.read(field.new_row(key))) is not None]
        if not (more and field.takes_more):
            return first
        return (first if isinstance(first, list) else [] if first is None else [first]) + more

    def complete(self, field: Field, read: Json) -> None:
        """Puts in the required fields for which empty will do, and asks for the others."""
        empties: list[Any] = [None, [], {}]
        for one in (one for one in field.fields if one.is_required and one.key not in read):
            if one.types and (fitting := [e for e in empties if not one.shape.refuses(e)]):
                read[one.key] = fitting[0]
            else:
                self.errors.setdefault(one.name, demand_for(one))

    def _one(self, field: Field) -> Any:
        form, name = self._form, field.name
        if isinstance(upload := form.get(f"{name}:file"), Path):
            return upload
        sent = form.get(name)
        if not isinstance(sent, str) or (text := sent.replace("\r\n", "\n")) == field.text:
            return None if form.get(f"{name}:remove") else field.value
        try:
            return _value_of(text, field) if text.strip() else None
        except Refusal as refusal:
            self.errors[name] = refusal.message
            return text

    def _list(self, field: Field, keys: list[str]) -> list[Any]:
        """A row that is empty goes, unless it was so before."""
        values = []
        for key in keys:
            value = self.read(row := field.rows.get(key) or field.new_row(key))
            if value not in (None, {}) or (key in field.rows and value == row.value):
                values.append(value)
        return values

    def _object(self, field: Field, added: list[str]) -> Json:
        read: Json = {}
        for one in field.fields:
            value = self.read(one)
            if value is not None or (one.key in (field.value or {}) and one.value is None):
                read[one.key] = value
            elif one.value is not None and one.is_required:
                read[one.key] = None
                if one.shape.refuses(None):
                    self.errors[one.name] = demand_for(one)
        for row in map(field.new_row, added):
            name, value = str(self._form.get(f"{row.name}:name") or "").strip(), self.read(row)
            if value is not None and (not name or name in read):
                self.errors[f"{row.name}:name"] = NAME_IS_TAKEN
            elif name and value is None:
                self.errors[row.name] = FILL_IN
            elif name:
                read[name] = value
        if read and field.value is None:
            self.complete(field, read)
        needed = lacking(field.shape, read) if read and read != field.value else []
        self.errors |= {one.name: demand_for(one) for one in field.fields if one.key in needed}
        return read


def _value_of(text: str, field: Field) -> Any:
    if MASK in text and field.shown != field.value:
        raise Refusal(HOLDS_A_SECRET)
    if isinstance(field.value, str) and not field.types:
        return text  # with no type to go by, text stays text
    value = read_value(text, field.shape)
    if problem := field.shape.refuses(value, field.key):
        raise Refusal(NOT_A_NUMBER if field.kind == "number" and value == text else problem)
    return value
