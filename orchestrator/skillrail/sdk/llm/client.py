"""Asking a language model for text or for checked JSON."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

import json_repair
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from pydantic import BaseModel, ValidationError
from referencing import Registry

from skillrail.sdk.errors import DataError
from skillrail.sdk.llm.server import Messages, Server, estimate_tokens
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json, to_json
from skillrail.settings import LlmSettings

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


Shape = type[BaseModel] | Json


class Llm:
    """The configured model. A call fails with one of these codes:

    - `LLM_UNAVAILABLE` (TransientError): the server stayed down or throttled.
    - `LLM_REFUSED` (SkillError): the address, the model's name or the key is wrong.
    - `LLM_NO_TOOLS` (SkillError): from `turn`, where the server takes no tools.
    - `LLM_TOO_LONG` (DataError): the prompt or the reply did not fit. Split and ask again.
    - `LLM_BAD_REPLY` (DataError): the reply was still unusable after one re-ask.
    """

    def __init__(self, settings: LlmSettings, log: Callable[..., None]) -> None:
        #: The window, which prompt and reply share.
        self.context_tokens = settings.context_tokens
        self._server = Server(settings, log)
        self._log = log

    def tokens(self, text: str) -> int:
        """How much of the window `text` counts for: an estimate, on the high side."""
        return estimate_tokens(text)

    def text(self, system: str, user: str) -> str:
        return self._ask(system, user, None, str)

    @overload
    def json(
        self, system: str, user: str, shape: type[M], check: Callable[[M], object] | None = None
    ) -> M: ...

    @overload
    def json(
        self, system: str, user: str, shape: Json, check: Callable[[Any], object] | None = None
    ) -> Any: ...

    def json(
        self, system: str, user: str, shape: Shape, check: Callable[[Any], object] | None = None
    ) -> Any:
        """An instance of a pydantic model, or the plain value that fits a JSON schema.

        `check` may raise ValueError to turn a value down as a wrong shape is turned down.
        """

        def read(reply: str) -> Any:
            value = parse(reply, shape)
            if check:
                check(value)
            return value

        schema = schema_of(shape)
        # Not every server shows the model the schema, and some insist on the word "JSON".
        system += (
            f"\n\nReply with JSON only (no prose), fitting this json schema:\n{to_json(schema)}"
        )
        return self._ask(system, user, schema, read)

    def turn(self, messages: Messages, tools: list[Json]) -> Json:
        """The model's next message in a conversation with tools, all in OpenAI's format."""
        for _ in ("ask", "ask again"):
            if (said := self._server.reply(messages, None, tools))[
                "content"
            ] or "tool_calls" in said:
                return said
        raise _unusable("The reply is empty.")

    def room_after(self, messages: Messages, tools: list[Json]) -> int:
        """The tokens of the window that these leave."""
        return self._server.room_after(messages, tools)

    def _ask(self, system: str, user: str, schema: Json | None, read: Callable[[str], T]) -> T:
        messages = [_message("system", system), _message("user", user)]
        for _ in ("ask", "ask again"):
            reply = self._server.complete(messages, schema)
            try:
                if not reply:
                    raise ValueError("The reply is empty.")
                return read(reply)
            except ValueError as error:
                problem = self._server.redact(str(error))
            reply = self._server.redact(reply)
            self._log("The language model's reply is unusable.", problem=problem, reply=reply)
            messages = self._with_correction(messages, reply, problem)
        raise _unusable(problem)

    def _with_correction(self, messages: Messages, reply: str, problem: str) -> Messages:
        correction = f"Your last reply could not be used. {problem}\nAnswer again, in full."
        dialogue = [*messages, _message("assistant", reply), _message("user", correction)]
        if reply and self._server.room_after(dialogue) >= self.context_tokens // 4:
            return dialogue
        return [messages[0], _message("user", f"{messages[1]['content']}\n\n{correction}")]


def _unusable(problem: str) -> DataError:
    return DataError(
        f"The language model's reply is still unusable after a second try: {problem}",
        code="LLM_BAD_REPLY",
        suggestion="Read the replies in the step's log, and try a more capable model.",
    )


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def schema_of(shape: Shape) -> Json:
    return shape if isinstance(shape, dict) else shape.model_json_schema()


def parse(reply: str, shape: Shape) -> Any:
    """Raises ValueError, worded for the model to act on."""
    try:
        value = json_repair.loads(reply)
    except RecursionError:
        raise ValueError("The JSON is nested too deeply.") from None
    if value == "" and reply != '""':
        raise ValueError("The reply holds no JSON.")
    if isinstance(value, list) and schema_of(shape).get("type") == "object":
        # Brackets in the prose around the answer come back as values beside it.
        objects = [part for part in value if isinstance(part, dict)]
        value = objects[0] if len(objects) == 1 else value
    if isinstance(shape, dict):
        validator = Draft202012Validator(shape, registry=Registry())  # fetches no `$ref`
        if problem := best_match(validator.iter_errors(value)):
            raise ValueError(f"{problem.json_path}: {problem.message[:300]}")
        return value
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        raise ValueError(describe(error)) from None
