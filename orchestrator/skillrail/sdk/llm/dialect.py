"""What a server accepts, learnt from what it refuses."""

import re
from dataclasses import dataclass, replace
from typing import Any

from skillrail.sdk.values import Json

TEMPERATURE = 0.1

OVERSIZED = re.compile(
    r"context[ _-]?(length|size|window)|maximum context|too many tokens|input length"
    r"|(prompt|input|request) (is )?too (long|large)|maximum model length",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Dialect:
    """The optional parameters still worth sending. Of each tuple, the first is in use."""

    formats: tuple[str, ...] = ("json_schema", "json_object")
    limit_names: tuple[str, ...] = ("max_tokens", "max_completion_tokens")
    temperature: float | None = TEMPERATURE
    #: The settings name the temperature, so a refusal of it is theirs to hear.
    insists: bool = False

    def parameters(self, schema: Json | None, limit: int) -> Json:
        sent: dict[str, Any] = dict.fromkeys(self.limit_names[:1], limit)
        if self.temperature is not None:
            sent["temperature"] = self.temperature
        # Both formats force an object, so any other shape rests on the prompt alone.
        if self.formats and schema and schema.get("type") == "object":
            sent["response_format"] = {"type": self.formats[0]}
            if self.formats[0] == "json_schema":
                sent["response_format"]["json_schema"] = {"name": "reply", "schema": schema}
        return sent

    def after_refusal(self, sent: Json, complaint: str) -> "Dialect | None":
        """The next thing to try, or None when no parameter can be to blame."""
        if OVERSIZED.search(complaint):
            # vLLM counts the output that was asked for, so the prompt alone may still fit.
            return replace(self, limit_names=()) if self.limit_names else None
        if "temperature" in sent and "temperature" in complaint:
            return None if self.insists else replace(self, temperature=None)
        if self.limit_names and self.limit_names[0] in complaint:
            return replace(self, limit_names=self.limit_names[1:])
        if "response_format" in sent:  # servers word this refusal in too many ways to match
            return replace(self, formats=self.formats[1:])
        return None
