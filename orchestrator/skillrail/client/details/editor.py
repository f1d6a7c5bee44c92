"""A step's input as the fields of a form, and the corrections that a person made in them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.client.inputs import RawInput
from skillrail.client.text import pretty
from skillrail.engine.flow import Ready
from skillrail.engine.ids import item_around
from skillrail.engine.state import PLANNING
from skillrail.planning.slots.coerce import read_input
from skillrail.runs.control import wrong_state
from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import files_in, is_file
from skillrail.sdk.schemas import properties
from skillrail.sdk.secrets import MASK, masked
from skillrail.sdk.values import Json, digest
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

MAX_LINE_CHARS = 90

Form = Mapping[str, str | Path]


@dataclass(frozen=True)
class Field:
    #: Its name in the form.
    name: str
    label: str
    hint: str
    value: Any
    #: `fixed` is a value with files inside, which text cannot stand for.
    kind: Literal["line", "text", "file", "fixed"]

    @property
    def shown(self) -> Any:
        return masked({self.label: self.value})[self.label]

    @property
    def text(self) -> str:
        """As a browser sends it back, when it is left alone."""
        written = "" if self.value is None else pretty(self.shown)
        return written.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


@dataclass(frozen=True)
class Editor:
    #: One input; or for a `for_each` step, one for each item.
    inputs: list[Json]
    #: None for the run's own inputs, which the client reads by its plan.
    schema: Json | None
    is_fan_out: bool = False

    @classmethod
    def of(cls, run: RunRecord, step: StepRecord | None) -> "Editor":
        """For the step that the run is at; with none, for the run's own inputs."""
        if not (run.plan and step and step.id != PLANNING and (ready := _ready(run, step))):
            return cls(
                [run.plan.inputs if run.plan else run.run_request.inputs | run.run_request.typed],
                None,
            )
        shown, schema = run.input_of(step), ready.contract.input_schema
        if ready.items is not None and not step.parent:
            return cls(shown["items"], schema, is_fan_out=True)
        return cls([shown], schema)

    @property
    def seal(self) -> str:
        """Sent back with the form, to show that it was made from this very input."""
        return digest(self.inputs)

    @property
    def groups(self) -> list[list[Field]]:
        return [fields_of(one, self.schema or {}, f"{n}.") for n, one in enumerate(self.inputs)]

    def edits(self, form: Form) -> Json:
        """Only what was changed."""
        if form.get("seal") != self.seal:
            raise wrong_state(
                "The input has changed since this page showed it, so nothing was done.",
                "Reload the page, and look again.",
            )
        changes = [self._changes(fields, form) for fields in self.groups]
        if not self.is_fan_out:
            return changes[0]
        items = [
            {name: value for name, value in (item | edits).items() if edits.get(name) != ""}
            for item, edits in zip(self.inputs, changes, strict=True)
        ]
        return {"items": items} if any(changes) else {}

    def _changes(self, fields: list[Field], form: Form) -> Json:
        changes: Json = {}
        for field in fields:
            sent = form.get(field.name)
            text = str(sent).replace("\r\n", "\n")  # a browser sends CRLF
            if field.kind == "file" and isinstance(sent, Path):
                changes[field.label] = sent
            elif field.kind in ("line", "text") and isinstance(sent, str) and text != field.text:
                changes[field.label] = self._read(field, text)
        return changes

    def _read(self, field: Field, text: str) -> object:
        if MASK in text and field.shown != field.value:
            raise Refusal(
                f"{field.label} holds a secret, which this page shows as {MASK}.",
                suggestion=f"To change {field.label}, write the secret in place of {MASK}.",
            )
        if self.schema is None:
            return RawInput(text)
        if isinstance(field.value, str) and not properties(self.schema).get(field.label):
            return text  # with no type to go by, text stays text
        return read_input(field.label, text, [self.schema])


def _ready(run: RunRecord, step: StepRecord) -> Ready | None:
    return (
        run.ready(step.id) if step.undoes else run.position_in(item_around(step.id)).find(step.id)
    )


def fields_of(values: Json, schema: Json, prefix: str) -> list[Field]:
    """Those that the schema declares, filled in or not, then any others."""
    declared, shape = properties(schema), Shape.of(schema)
    fields = []
    for number, label in enumerate(dict.fromkeys([*declared, *values])):
        value, hint = values.get(label), str(declared.get(label, {}).get("description", ""))
        kind = _kind(value, shape.field(label) or ANYTHING)
        fields.append(Field(f"{prefix}{number}", label, hint, value, kind))
    return fields


def _kind(value: object, shape: Shape) -> Literal["line", "text", "file", "fixed"]:
    if is_file(value) or any(variant.is_file for variant in shape.variants()):
        return "file"
    if any(files_in(value)):
        return "fixed"
    text = pretty(value)
    return "text" if len(text) > MAX_LINE_CHARS or {"\n", "\r"} & set(text) else "line"
