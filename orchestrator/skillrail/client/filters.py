"""What runs are labelled with, and the filters that find them."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import TypedDict, get_args

from skillrail.engine.plan import Priority
from skillrail.engine.state import RunState
from skillrail.sdk.durations import duration_or_time
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import digest
from skillrail.settings import Settings, canonical_name
from skillrail.store.index import RunQuery

MAX_LABELS = 32
MAX_LABEL_CHARS = 256
MAX_SEARCH_CHARS = 200

Labels = Mapping[str, str | int] | None
#: A time, or how long ago.
Moment = datetime | timedelta | str | None


class Filters(TypedDict, total=False):
    state: str | None
    skill: str | None
    labels: Labels
    key: str | None
    search: str | None
    since: Moment
    until: Moment
    priority: str | None


def query_for(filters: Filters, settings: Settings, owner: str | None) -> RunQuery:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        known = ", ".join(Filters.__annotations__)
        raise Refusal(f"{min(unknown)!r} is no filter.", suggestion=f"Use {known}.")
    state, skill, key = filters.get("state"), filters.get("skill"), filters.get("key")
    if state not in (None, *RunState):
        raise Refusal(f"{state!r} is no state.", suggestion=f"Use {', '.join(RunState)}.")
    if len(search := filters.get("search") or "") > MAX_SEARCH_CHARS:
        raise Refusal(f"A search has at most {MAX_SEARCH_CHARS} characters.")
    until, priority = _time(filters.get("until"), settings), filters.get("priority")
    # An older run has only the digest of its key together with its caller.
    callers = ["", *(f"token {name}" for name in settings.api_tokens)]
    return RunQuery(
        states=[RunState(state)] if state else list(RunState),
        skill=skill and canonical_name(skill),
        labels=checked_labels(filters.get("labels")),
        keys=[digest(key), *(digest(key, caller) for caller in callers)] if key else [],
        search=search,
        priority=priority and checked_priority(priority),
        owner=owner,
        since=_time(filters.get("since"), settings),
        below=until.timestamp() * 1000 if until else None,
    )


def checked_priority(priority: str) -> Priority:
    known: tuple[Priority, ...] = get_args(Priority)
    if found := next((one for one in known if one == str(priority).strip().lower()), None):
        return found
    raise Refusal(f"{priority!r:.60} is no priority.", suggestion=f"Use {', '.join(known)}.")


def checked_labels(labels: Labels) -> dict[str, str]:
    if not isinstance(labels := labels or {}, Mapping) or len(labels) > MAX_LABELS:
        raise Refusal(f"Labels are at most {MAX_LABELS} names, each with a value.")
    for name, value in labels.items():
        texts = [str(part).strip() if type(part) in (str, int) else "" for part in (name, value)]
        if "=" in texts[0] or not all(0 < len(text) <= MAX_LABEL_CHARS for text in texts):
            raise Refusal(
                f"The label {name!r:.60} needs a name with no `=`, and a value, each of 1 to "
                f"{MAX_LABEL_CHARS} characters.",
                suggestion="Write it as order=A-1042.",
            )
    return {str(name).strip(): str(value).strip() for name, value in labels.items()}


def labels_in(pairs: list[str] | None) -> dict[str, str]:
    """From `KEY=VALUE` texts."""
    labels: dict[str, str] = {}
    for name, _, value in (pair.partition("=") for pair in pairs or []):
        if labels.setdefault(name.strip(), value) != value:
            raise Refusal(f"The label {name!r:.60} has two values.", suggestion="Give it one.")
    return labels


def _time(moment: Moment, settings: Settings) -> datetime | None:
    if moment is None or moment == "":
        return None
    try:
        read = duration_or_time(moment, settings.timezone)
    except ValueError as error:
        raise Refusal(f"{error}.") from None
    return read if isinstance(read, datetime) else datetime.now(UTC) - timedelta(seconds=read)
