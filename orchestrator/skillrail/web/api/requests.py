"""What the API's routes take. Each may come as JSON, or as a form so that it can carry files."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    StrictFloat,
    StrictInt,
    StrictStr,
    ValidationError,
)

from skillrail.client.inputs import RawInput
from skillrail.sdk.errors import Refusal
from skillrail.sdk.inputs import MAX_INPUT_BYTES
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json
from skillrail.web.forms import Form, read_json, read_text
from skillrail.web.uploads import too_much_text

MAX_CHAIN = 100
_JSON_FIELDS = ("inputs", "output", "labels")

Labels = dict[str, StrictStr | StrictInt]


class RouteBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @classmethod
    def read(cls, body: Json | Form) -> Self:
        fields = cls._from_form(body) if isinstance(body, Form) else body
        try:
            return cls.model_validate({k: v for k, v in fields.items() if v is not None})
        except ValidationError as error:
            takes = ", ".join(cls.model_json_schema()["properties"])
            raise Refusal(describe(error), suggestion=f"This route takes {takes}.") from error

    @classmethod
    def documented(cls) -> Json:
        """The route's `requestBody`. FastAPI would read it whole, so it is not told of it."""
        schema = cls.model_json_schema()
        content = {"application/json": {"schema": schema}}
        if "inputs" in cls.model_fields:
            fields = schema["properties"] | {"inputs": {"type": "string", "description": "JSON."}}
            content["multipart/form-data"] = {"schema": form_schema(fields)}
        return {"requestBody": {"content": content}}

    @classmethod
    def _from_form(cls, form: Form) -> Json:
        """A field that is not the route's own is an input."""
        own = {*cls.model_fields, *cls.model_json_schema()["properties"]}
        fields: Json = {}
        for name in own.intersection(form):
            texts = [_text(name, value) for value in form.getlist(name)]
            if name in ("skills", "notify", "ids"):
                fields[name] = [one for text in texts for one in _names(name, text)]
            elif texts[-1]:
                is_json = name in _JSON_FIELDS
                fields[name] = read_json(texts[-1], f"`{name}`") if is_json else texts[-1]
        others = inputs_in(Form([pair for pair in form.multi_items() if pair[0] not in own]))
        if others and isinstance(given := fields.get("inputs") or {}, dict):
            fields["inputs"] = given | others
        return fields


class Submission(RouteBody):
    request: str = Field("", description="What you want, in English or Chinese.")
    skills: list[str] = Field([], max_length=MAX_CHAIN, description="A chain, in order.")
    inputs: Json = {}
    confirmed: bool = Field(False, description="Go ahead though part of the request is unused.")
    at: str | None = Field(None, description="When to start, as in 2027-01-31T09:00.")
    delay: StrictFloat | str | None = Field(None, description="Seconds, or 90s, 5m, 2h or 3d.")
    priority: str | None = Field(None, description="high, normal or low.")
    labels: Labels = {}
    notify: list[str] | str = Field(
        [], description="Channels to tell when it ends or needs a person."
    )


class Retry(RouteBody):
    force: bool = Field(False, description="Repeat a step that may have taken effect.")
    from_step: str | None = Field(None, validation_alias=AliasChoices("from", "from_step"))
    step: str | None = Field(None, description="Which step, where several have stopped.")
    inputs: Json = {}
    upgrade: bool = Field(False, description="Take today's versions of the skills.")


class Resolution(RouteBody):
    output: Json | None = Field(None, description="What the step would have returned.")
    applied: bool = Field(True, description="False, with no output, if it did not take effect.")
    step: str | None = None


class Ending(RouteBody):
    undo: bool = Field(True, description="False leaves what the run's steps have done.")


class Approval(RouteBody):
    inputs: Json = Field({}, description="Corrections to the waiting step's input.")
    step: str | None = None


def inputs_in(form: Form) -> Json:
    """Text is read by its schema's type, a field that is repeated is a list."""
    grouped: dict[str, list[str | Path]] = {}
    for name, value in form.multi_items():
        grouped.setdefault(name, []).append(value)
    return {name: _input(values) for name, values in grouped.items() if values != [""]}


def form_schema(fields: Json) -> Json:
    return {
        "type": "object",
        "description": "Any other field is an input: a file, or text read by the input's type.",
        "properties": fields | {"file": {"type": "string", "format": "binary"}},
    }


def _input(values: list[str | Path]) -> object:
    if len(values) > 1:
        return values
    return RawInput(values[0]) if isinstance(values[0], str) else values[0]


def _text(name: str, value: str | Path) -> str:
    """JSON may come as a file: `-F inputs=@inputs.json`, or a browser's Blob."""
    if isinstance(value, str):
        return value
    if name not in _JSON_FIELDS:
        raise Refusal(f"`{name}` must be text, not a file.", suggestion="Upload it as `file`.")
    if value.stat().st_size > MAX_INPUT_BYTES:
        raise too_much_text()
    return read_text(value.read_bytes(), f"`{name}`")


def _names(name: str, text: str) -> list[Any]:
    if text.lstrip().startswith("["):
        return list(read_json(text, f"`{name}`"))
    return [part.strip() for part in re.findall("[^,]+", text) if part.strip()]
