"""Reads the golden cases that `eval` takes: one JSON object a line."""

from json import detect_encoding
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from skillrail.catalog.manifest import SkillName
from skillrail.sdk.errors import Refusal
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json


class Case(BaseModel):
    request: str = Field(pattern=r"\S")
    #: Empty when the request should be declined.
    expect: list[SkillName]
    #: Files among them are paths.
    inputs: Json = {}
    #: Inputs that the plan must have; null for one that it must lack.
    expect_inputs: Json | None = None
    #: Whether the run should wait before its first effect.
    expect_confirm: bool | None = None
    output_schema: Json | None = Field(
        None,
        validation_alias=AliasChoices("output_schema", "expected_output_schema", "expect_schema"),
    )

    @field_validator("expect", mode="before")
    @classmethod
    def _one_or_many(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @field_validator("output_schema")
    @classmethod
    def _is_a_schema(cls, schema: Json | None) -> Json | None:
        try:
            Draft202012Validator.check_schema(schema or {})
        except SchemaError as error:
            raise ValueError(error.message) from None
        return schema


def read_cases(file: Path) -> list[Case]:
    try:
        data = file.read_bytes()
        lines = data.decode(detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise _invalid(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise _invalid(f"{file} is not saved as UTF-8.") from None
    cases = []
    for number, line in enumerate(lines.split("\n"), start=1):
        try:
            cases += [Case.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise _invalid(f"{file}, line {number}: {describe(error)}") from None
    if not cases:
        raise _invalid(f"{file} holds no cases.")
    for case in cases:
        case.inputs = {name: _located(name, v, file.parent) for name, v in case.inputs.items()}
    return cases


def _located(name: str, value: Any, folder: Path) -> Any:
    """As on the command line, `file` and "@PATH" are files, and "@@" starts a text with "@"."""
    if not isinstance(value, str):
        return value
    if name != "file" and (value.startswith("@@") or not value.startswith("@")):
        return value.removeprefix("@")
    path = Path(value.removeprefix("@")).expanduser()
    return folder / path if (folder / path).exists() else path


def _invalid(message: str) -> Refusal:
    return Refusal(
        message, suggestion='Write one case a line: {"request": "...", "expect": ["skill"]}.'
    )
