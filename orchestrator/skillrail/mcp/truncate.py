"""Keeps an answer small: an agent's context is scarce, and its host may refuse a long one."""

from collections.abc import Mapping
from typing import Any

from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import MISSING, Json, dig, to_json

#: Characters of JSON. Together they stay under the 25,000 tokens that a host may allow.
PAGE_CHARS = 12_000
_ROOM = {"output": PAGE_CHARS, "steps": 8_000, "confirmation": 2_000}
_OTHER_ROOM = 1_000
MAX_LISTED_ITEMS = 20
_QUIET = ("succeeded", "pending", "skipped", "undone")


def brief_run(run: Mapping[str, Any]) -> Json:
    """Without its steps' results. `shortened` names the parts that `page_of` has more of."""
    is_long = len(run["steps"]) > MAX_LISTED_ITEMS
    steps = [
        {name: value for name, value in step.items() if name != "result"}
        for step in run["steps"]
        if not (is_long and "[" in step["id"] and step["state"] in _QUIET)
    ]
    whole = {**run, "steps": steps}
    brief = {name: fitted(value, _ROOM.get(name, _OTHER_ROOM)) for name, value in whole.items()}
    cut = [name for name in whole if brief[name] is not whole[name]]
    if len(steps) < len(run["steps"]) and "steps" not in cut:
        cut.append("steps")
    return brief | {"shortened": cut}


def page_of(run: Mapping[str, Any], path: str, offset: int) -> Json:
    """A text as it is, and any other value as JSON."""
    if (value := dig(run, path)) is MISSING:
        raise Refusal(
            f"The run has nothing at {path!r:.200}.",
            suggestion="Give a dotted path, such as output.markdown or steps.0.result.",
        )
    text, end = value if isinstance(value, str) else to_json(value), offset + PAGE_CHARS
    return {
        "path": path,
        "text": text[offset:end],
        "total_chars": len(text),
        "next_offset": end if end < len(text) else None,
    }


def fitted(value: Any, room: int) -> Any:
    """The value itself if it fits; else its shape, with the longest texts and lists cut."""
    brief, limit = value, room
    while len(to_json(brief)) > room:
        if (limit := limit * 4 // 5) < 10:
            return _cut(to_json(value), room // 2)
        brief = _cut(value, limit)
    return brief


def _cut(value: Any, chars: int) -> Any:
    if isinstance(value, str) and len(value) > chars:
        return f"{value[:chars]}… ({len(value) - chars:,} more characters)"
    if isinstance(value, list):
        shown = [_cut(item, chars) for item in value[: max(3, chars // 50)]]
        more = len(value) - len(shown)
        return [*shown, f"… ({more:,} more items)"] if more else shown
    if isinstance(value, dict):
        names = list(value)[: max(20, chars // 50)]
        shown_fields = {name: _cut(value[name], chars) for name in names}
        more = len(value) - len(names)
        return shown_fields | ({"…": f"{more:,} more fields"} if more else {})
    return value
