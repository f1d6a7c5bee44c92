"""A caller's inputs, on their way into a run."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import File
from skillrail.sdk.inputs import take_in
from skillrail.sdk.values import Json

Inputs = Mapping[str, Any] | None


class RawInput(str):
    """An input as a person typed it, to be read by the type that its schema gives."""


def as_raw_input(value: object) -> object:
    """Text means what it would after `-i KEY=`: `@` starts a path, and `@@` a text with one `@`."""
    if not isinstance(value, str):
        return value
    is_file = value.startswith("@") and not value.startswith("@@")
    return Path(value[1:]) if is_file else RawInput(value.removeprefix("@"))


def split_raw(
    inputs: Inputs,
    store: Callable[[Path], File],
    max_file_mb: float,
    keep: Callable[[File], File] = lambda file: file,
) -> tuple[Json, dict[str, str]]:
    """The inputs as JSON with their files stored, and apart from them the raw ones."""
    if not isinstance(inputs := {} if inputs is None else inputs, Mapping):
        raise Refusal(f"Expected a mapping of names to values, not {type(inputs).__name__}.")
    taken = take_in(inputs, store, max_file_mb, keep)
    raw = {name: taken.pop(name) for name, value in inputs.items() if isinstance(value, RawInput)}
    return taken, raw
