"""From a command line to the client."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from skillrail.cli.output import reporting_errors
from skillrail.sdk.errors import Refusal

if TYPE_CHECKING:
    from skillrail.client.client import Client
    from skillrail.client.filters import Filters
    from skillrail.sdk.values import Json

_NO_PLUGINS = "PYDANTIC_DISABLE_PLUGINS"


@contextmanager
def connected(as_json: bool) -> Iterator["Client"]:
    with reporting_errors(as_json):
        with _without_pydantic_plugins():
            from skillrail.client.client import Client

        yield Client(surface="terminal")


@contextmanager
def _without_pydantic_plugins() -> Iterator[None]:
    """Looking for them reads a file of each installed package. Workers keep theirs."""
    if is_ours := _NO_PLUGINS not in os.environ:
        os.environ[_NO_PLUGINS] = "1"
    yield
    if is_ours:
        del os.environ[_NO_PLUGINS]


def inputs_from(file: Path | None, pairs: Sequence[str] | None) -> dict[str, object]:
    from skillrail.client.inputs import as_raw_input

    inputs: dict[str, object] = {"file": file} if file else {}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not (equals and (key := key.strip())):
            raise Refusal(f"{pair!r} is not KEY=VALUE.", suggestion="Write it as -i title=Weekly.")
        inputs[key] = as_raw_input(value)
    return inputs


def filters_from(
    state: str | None,
    skill: str | None,
    labels: list[str] | None,
    key: str | None,
    search: str | None,
    since: str | None,
    until: str | None,
    priority: str | None,
) -> "Filters":
    """Those that were given."""
    from skillrail.client.filters import labels_in

    given = {"state": state, "skill": skill, "labels": labels_in(labels) or None, "key": key}
    given |= {"search": search, "since": since, "until": until, "priority": priority}
    return cast("Filters", {name: value for name, value in given.items() if value is not None})


def marks_from(priority: str | None, labels: list[str] | None, notify: list[str] | None) -> "Json":
    """What a new run carries beside its work."""
    from skillrail.client.filters import labels_in

    marks = {"priority": priority, "labels": labels_in(labels), "notify": notify}
    return marks | {"traceparent": os.environ.get("TRACEPARENT")}
