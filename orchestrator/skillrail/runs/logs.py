"""The lines of a run's log."""

import json
from datetime import UTC, datetime

from skillrail.sdk.files import is_file
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json

MAX_SUMMARY_CHARS = 200
MAX_SHOWN_CHARS = 40
MAX_FIELD_CHARS = 16_000
#: Programs find lines by these, so they stay whole even if a password is spelled the same.
OWN_FIELDS = ("time", "event", "run", "step")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def entry(event: str, run_id: str, /, **fields: object) -> Json:
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    return {"time": time, "event": event, "run": run_id, **fields}


def written(line: Json, redact: Redactor) -> str:
    """The line as JSON, with its secrets masked and no field of any great length."""
    redact = redact.including(line)
    short = {
        name: value if name in OWN_FIELDS else _truncated(redact.field(name, value), redact)
        for name, value in line.items()
    }
    return _ENCODER.encode(short)


def summary(values: Json, redact: Redactor) -> str:
    """A preview of an input or output, such as `file=call.m4a segments=[212 items]`."""
    parts = (f"{name}={_preview(name, value, redact)}" for name, value in values.items())
    return _cut(" ".join(parts), MAX_SUMMARY_CHARS)


def _preview(name: str, value: object, redact: Redactor) -> str:
    if isinstance(value, dict):
        return str(value["name"]) if is_file(value) else f"{{{len(value)} fields}}"
    if isinstance(value, list):
        return f"[{len(value)} items]"
    # Masked before it is cut, or half a secret would be left.
    return _cut(_ENCODER.encode(redact.field(name, value)), MAX_SHOWN_CHARS)


def _truncated(value: object, redact: Redactor) -> object:
    """A text is masked already. What only now becomes one may not be."""
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, str):
        return _cut(value, MAX_FIELD_CHARS)
    try:
        if len(json.dumps(value, allow_nan=False)) < MAX_FIELD_CHARS:
            return value
    except (TypeError, ValueError):
        pass  # not JSON, so its text will do
    return _cut(redact(str(value)), MAX_FIELD_CHARS)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
