"""One completion from the server: backoff, refused parameters, and cuts at either end."""

import re
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Annotated
from urllib.parse import parse_qsl

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from skillrail.sdk.errors import DataError, SkillError, TransientError
from skillrail.sdk.http.errors import error_for_status, retry_after
from skillrail.sdk.llm.dialect import OVERSIZED, Dialect
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json, to_json
from skillrail.settings import LlmSettings

if TYPE_CHECKING:
    import openai

Messages = list[Json]

#: Seconds between tries, where the server names no time.
BACKOFF = (0.5, 1.0, 2.0)
#: A longer `Retry-After` is handed to the caller rather than slept through.
LONGEST_WAIT = 30.0
CONNECT_TIMEOUT = 5.0
#: The room that a prompt must leave for the reply, and the most that is asked for.
SHORTEST_REPLY, LONGEST_REPLY = 128, 8192
#: No window is this small, so a lower `prompt_tokens` is not a count of the prompt.
SMALLEST_WINDOW = 128
#: Servers' words for why a reply ended. One that is not known here is no whole reply.
_WHOLE = {"stop", "eos", "eos_token", "end_turn", "stop_sequence", "normal", "complete", "null"}
_WHOLE |= {"tool_calls", "tool_use"}
_OUT_OF_ROOM = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_INTERRUPTED = {"insufficient_system_resource", "network_error", "abort", "error"}


_NO_TOOLS = re.compile(r"\btools?\b|tool.?(choice|call|use)|function.?call", re.IGNORECASE)
_WORD = re.compile(r"[A-Za-z]+|[0-9]+")
_HAN = re.compile(r"[\u4e00-\u9fff]")


class _Part(BaseModel):
    text: str = ""


class _Function(BaseModel):
    name: str
    #: JSON as text; but some servers send the object itself.
    arguments: Annotated[
        str, BeforeValidator(lambda v: v if type(v) is str else to_json(v or {}))
    ] = ""


class _ToolCall(BaseModel, extra="allow"):  # a server may want its own fields back
    id: str | None = None
    type: str = "function"
    function: _Function


class _Message(BaseModel):
    tool_calls: list[_ToolCall] | None = None
    reasoning_content: str | None = None
    content: str | list[_Part] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Server:
    def __init__(self, settings: LlmSettings, log: Callable[..., None]) -> None:
        self._settings = settings
        self._log = log
        self._key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
        self._headers = {name: v.get_secret_value().strip() for name, v in settings.headers.items()}
        self.redact = Redactor().plus([self._key, *self._headers.values()])
        chosen = settings.temperature
        self._dialect = Dialect() if chosen is None else Dialect(temperature=chosen, insists=True)

    def room_after(self, messages: Messages, tools: list[Json] | None = None) -> int:
        """Tokens of the window that the prompt leaves, chat template allowed for."""
        texts = [message["content"] for message in messages]
        texts += map(to_json, filter(None, [tools, *(one.get("tool_calls") for one in messages)]))
        used = sum(estimate_tokens(text) + 8 for text in texts)
        return self._settings.context_tokens - used

    def complete(self, messages: Messages, schema: Json | None) -> str:
        """The whole answer, without the model's reasoning."""
        return str(self.reply(messages, schema)["content"])

    def reply(
        self, messages: Messages, schema: Json | None, tools: list[Json] | None = None
    ) -> Json:
        """The model's message, as it goes back into a conversation."""
        room = self.room_after(messages, tools)
        limit = min(room, self._settings.max_tokens or LONGEST_REPLY)
        if room < SHORTEST_REPLY:
            raise _too_long(f"The prompt does not fit {self._settings.context_tokens} tokens.")
        completion = self._negotiate(
            {"messages": messages, **({"tools": tools} if tools else {})}, schema, limit
        )
        choice, usage = completion.choices[0], completion.usage or _Usage()
        # Some servers say `stop` even when they stopped at the limit.
        reason = (choice.finish_reason or "stop").lower()
        if reason in _OUT_OF_ROOM or usage.completion_tokens == limit:
            raise _too_long("The language model's reply was cut off.")
        if reason in _INTERRUPTED:
            raise _down(f"broke its reply off ({reason})")
        if reason not in _WHOLE or choice.message.refusal:
            raise _filtered(self._complaint(choice.message.refusal or reason))
        fewest = sum(fewest_tokens(message["content"]) for message in messages)
        if SMALLEST_WINDOW <= (usage.prompt_tokens or 0) < fewest:
            raise _too_long(f"The server read only {usage.prompt_tokens} tokens of the prompt.")
        content = choice.message.content or ""
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        answer = text.rpartition("</think>")[2].strip()
        said: Json = {
            "role": "assistant",
            "content": "" if answer.startswith("<think>") else answer,
        }
        if calls := choice.message.tool_calls:
            for number, call in enumerate(calls):
                call.id = call.id or f"call_{len(messages)}_{number}"
            said |= choice.message.model_dump(
                include={"tool_calls", "reasoning_content"}, exclude_none=True
            )
        return said

    def _negotiate(self, request: Json, schema: Json | None, limit: int) -> _Completion:
        dialect = self._dialect
        while True:
            sent = dialect.parameters(schema, limit)
            status, body = self._post_with_backoff(request | sent)
            if status == 200:
                self._dialect = dialect
                try:
                    return _Completion.model_validate_json(body)
                except ValidationError:
                    raise _down("sent something that is not a chat completion") from None
            complaint = self._complaint(body)
            blamable = status in (400, 422, 500, 501)
            if blamable and "tools" in request and _NO_TOOLS.search(complaint):
                raise SkillError(
                    f"The language model takes no tools: {complaint}",
                    code="LLM_NO_TOOLS",
                    suggestion="Use a model and a server that support tool calls.",
                )
            if not (blamable and (plainer := dialect.after_refusal(sent, complaint))):
                raise _refused(status, complaint)
            dialect = plainer

    def _post_with_backoff(self, request: Json) -> tuple[int, str]:
        import openai

        waits = iter(BACKOFF)
        while True:
            asked = None
            try:
                reply = self._client.chat.completions.with_raw_response.create(
                    model=self._settings.model or "default",
                    extra_body=self._settings.extra_body,
                    **request,
                )
                return 200, reply.text
            except openai.APITimeoutError:  # not tried again: each try takes the whole time-out
                raise _down("did not answer in time") from None
            except openai.APIConnectionError:
                cause = "cannot be reached"
            except openai.APIStatusError as error:
                status, body = error.status_code, error.response.text
                if not _is_transient(status, body):
                    return status, body
                cause = f"answered {status}: {self._complaint(body)}"
                asked = retry_after(error.response.headers)
            wait = next(waits, None)
            if wait is None or (asked or 0) > LONGEST_WAIT:
                raise _down(cause, asked)
            self._log(f"The language model's server {cause}; trying again.")
            time.sleep(wait if asked is None else asked)

    def _complaint(self, body: str) -> str:
        return " ".join(self.redact(body).split())[:400]

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        sent = "".join([self._key, *self._headers, *self._headers.values()])
        if not (sent.isascii() and sent.isprintable()):
            raise _misconfigured("The API key or a header has characters that HTTP cannot carry.")
        url, _, query = (self._settings.base_url or "").strip().partition("?")
        # People paste the whole endpoint as often as its base.
        url = url.rstrip("/").removesuffix("/chat/completions")
        if not url.lower().startswith(("http://", "https://")):
            raise _misconfigured(
                "The language model's base_url must start with http:// or https://."
            )
        timeout = self._settings.timeout
        try:
            return openai.OpenAI(
                base_url=url,
                api_key=self._key or "none",  # never OPENAI_API_KEY, meant for another server
                default_query=dict(parse_qsl(query)),
                default_headers=self._headers,
                max_retries=0,
                timeout=openai.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT)),
            )
        except Exception:  # the HTTP library's own error, which quotes the URL
            raise _misconfigured("The language model's base_url is not a valid URL.") from None


def _is_transient(status: int, body: str) -> bool:
    if status in (500, 501):  # llama.cpp reports some refusals as its own failure
        return not (OVERSIZED.search(body) or re.search("response_format|grammar|tools", body))
    return status == 409 or isinstance(error_for_status(status, {}, ""), TransientError)


def _down(cause: str, wait: float | None = None) -> TransientError:
    return TransientError(
        f"The language model's server {cause.rstrip('.')}.",
        code="LLM_UNAVAILABLE",
        suggestion="Check that the server at llm.base_url is running, or raise llm.timeout.",
        applied=False,
        retry_after=wait,
    )


def _too_long(message: str) -> DataError:
    return DataError(
        message,
        code="LLM_TOO_LONG",
        suggestion="Send less at a time, or give the model a larger window and say so in "
        "llm.context_tokens. A thinking model may need a higher llm.max_tokens.",
    )


def _filtered(why: str) -> DataError:
    return DataError(
        f"The language model gave no whole reply: {why}",
        code="LLM_BAD_REPLY",
        suggestion="If the provider's content filter stopped it, use another model for this text.",
    )


def _misconfigured(message: str) -> SkillError:
    return SkillError(
        message,
        code="LLM_REFUSED",
        suggestion="Check llm.base_url (it usually ends in /v1), llm.model and llm.api_key.",
    )


def _refused(status: int, complaint: str) -> DataError | SkillError:
    if status == 413 or OVERSIZED.search(complaint):
        return _too_long(f"The prompt is too long for the language model: {complaint}")
    if "content_filter" in complaint:  # Azure's, for a prompt
        return _filtered(complaint)
    return _misconfigured(f"The language model's server answered {status}: {complaint}")


def estimate_tokens(text: str) -> int:
    """A count on the high side: three bytes a token, which is one for a Chinese character."""
    return len(text.encode(errors="replace")) // 3 + 1


def fewest_tokens(text: str) -> int:
    """A count that no tokenizer goes under. A server that reports less has cut the prompt."""
    return int(0.9 * len(_WORD.findall(text)) + 0.45 * len(_HAN.findall(text)))
