"""Asking a language model for text or for checked JSON."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

from pydantic import BaseModel

from skillrail.sdk.errors import DataError
from skillrail.sdk.llm.server import Messages, Server
from skillrail.sdk.llm.shapes import Shape, parse, schema_of
from skillrail.sdk.llm.tokens import estimate_tokens
from skillrail.sdk.values import Json, to_json
from skillrail.settings import LlmSettings

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


class Llm:
    """The configured model. A call fails with one of four codes:

    - `LLM_UNAVAILABLE` (TransientError): the server stayed down or throttled.
    - `LLM_REFUSED` (SkillError): the address, the model's name or the key is wrong.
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
        raise DataError(
            f"The language model's reply is still unusable after a second try: {problem}",
            code="LLM_BAD_REPLY",
            suggestion="Read the replies in the step's log, and try a more capable model.",
        )

    def _with_correction(self, messages: Messages, reply: str, problem: str) -> Messages:
        correction = f"Your last reply could not be used. {problem}\nAnswer again, in full."
        dialogue = [*messages, _message("assistant", reply), _message("user", correction)]
        if reply and self._server.room_after(dialogue) >= self.context_tokens // 4:
            return dialogue
        return [messages[0], _message("user", f"{messages[1]['content']}\n\n{correction}")]


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}
