"""`skillrail skills crash-test`: plans here, and tests in a process of the worker package."""

import json
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from skillrail.catalog.process import Died, TimedOut, run_command
from skillrail.engine.plan import Plan
from skillrail.sdk.errors import Refusal, SkillError
from skillrail.sdk.schemas import describe
from skillrail.sdk.text import read_text
from skillrail.sdk.values import Json
from skillrail.settings import Settings

_EXAMPLE = 'Write each as "POST */tickets": {status: 201, json: {id: 7}}.'


class Reply(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """What the recorder answers to the requests that match a pattern."""

    status: int = Field(200, ge=200, lt=600)
    headers: dict[str, str] = {}
    body: Any = Field(None, alias="json")
    text: str | None = None
    file: Path | None = None

    @model_validator(mode="after")
    def _has_one_body(self) -> Self:
        if sum(part is not None for part in (self.body, self.text, self.file)) > 1:
            raise ValueError("give only one of json, text and file")
        return self


def read_replies(replies: Mapping[str, Any] | Path | None) -> dict[str, Reply]:
    """From a mapping, or a YAML or JSON file of one. A `file` is found beside that file."""
    folder = replies.parent if isinstance(replies, Path) else Path()
    try:
        if isinstance(replies, Path):
            replies = _parsed(read_text(replies, replies.name, None, lambda *_, **__: None))
        read = TypeAdapter(dict[str, Reply]).validate_python(replies or {})
    except (OSError, yaml.YAMLError, ValidationError) as error:
        cause = describe(error) if isinstance(error, ValidationError) else error
        raise Refusal(f"The replies cannot be read: {cause}", suggestion=_EXAMPLE) from error
    for reply in read.values():
        reply.file = reply.file and (folder / reply.file).resolve()
        if reply.file and not reply.file.is_file():
            raise Refusal(f"There is no file {reply.file}.", suggestion="Correct that reply.")
    return read


def _parsed(text: str) -> Any:
    """YAML would misread JSON's tabs, its 1e3 and its escaped emoji."""
    try:
        return json.loads(text)
    except ValueError:
        return yaml.safe_load(text)


def crash_test(
    plan: Plan, settings: Settings, replies: dict[str, Reply], note: Callable[[str], None]
) -> Json:
    """`{"safe", "findings", "requests", "scenarios"}`. Raises what kept the skill from starting."""
    report: Json = {}
    try:
        with closing(run_command("crash_test", settings, (plan, replies), note)) as events:
            for event in events:
                if "error" in event:
                    raise Refusal(**event["error"])
                report = event.get("report", report)
    except (TimedOut, Died) as error:
        raise SkillError(
            f"The crash test broke off: {error}.",
            code="CRASH_TEST_FAILED",
            suggestion="Look above for the cause.",
        ) from error
    return report
