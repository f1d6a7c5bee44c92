"""From a command line to the client."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from skillrail.cli.options import split_inputs
from skillrail.cli.output import reporting_errors

if TYPE_CHECKING:
    from skillrail.client.client import Client


@contextmanager
def connected(as_json: bool) -> Iterator["Client"]:
    with reporting_errors(as_json):
        from skillrail.client.client import Client

        yield Client(surface="terminal")


def inputs_from(file: Path | None, pairs: Sequence[str] | None) -> dict[str, object]:
    from skillrail.client.inputs import RawInput

    files, typed = split_inputs(file, pairs)
    return {**{name: RawInput(text) for name, text in typed.items()}, **files}
