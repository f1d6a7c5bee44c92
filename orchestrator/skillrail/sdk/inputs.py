"""Takes in a caller's inputs: stores the files among them and makes the rest plain JSON."""

import itertools
import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import File, is_file
from skillrail.sdk.values import Json, to_json

MAX_REQUEST_CHARS = 100_000
MAX_INPUT_BYTES = 32 * 2**20
MAX_INPUT_DEPTH = 64
#: In memory a value costs some hundred bytes, however few it is written in.
MAX_INPUT_VALUES = 2_000_000

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def check_request(request: str | None, skills: Sequence[str], key: str | None) -> None:
    if not (request or skills):
        raise Refusal(
            "There is nothing to run.",
            suggestion="Give a request, or name a skill.",
            hints={"add": {"skills": ["NAME"]}},
        )
    if key is not None and not key.strip():
        raise Refusal("The key is empty.", suggestion="Give a key, or leave it out.")
    try:
        to_json([request, key]).encode()
    except UnicodeEncodeError:
        raise Refusal(
            "The request or the key is not UTF-8.", suggestion="Set the terminal to UTF-8."
        ) from None


def check_value_count(written: str) -> None:
    """For JSON that is yet to be parsed."""

    def count(text: str) -> int:
        return text.count(",") + text.count("[") + text.count("{")

    if count(written) > MAX_INPUT_VALUES:  # unless they are mostly within its strings
        most = 2 * MAX_INPUT_VALUES  # each value may have a key
        if count(_STRING.sub("", written, count=most)) > MAX_INPUT_VALUES:
            raise too_many_values()


def too_many_values() -> Refusal:
    return _too_large(f"The inputs hold more than {MAX_INPUT_VALUES:,} values.")


def too_deep() -> Refusal:
    return Refusal(
        f"The inputs nest more than {MAX_INPUT_DEPTH} deep.",
        suggestion="Flatten them, or pass them as a file.",
    )


def check_nesting(value: object, depth: int = 1) -> None:
    """For one input."""
    if depth > MAX_INPUT_DEPTH:
        raise too_deep()
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            check_nesting(part, depth + 1)


def take_in(
    inputs: Mapping[str, Any],
    store: Callable[[Path], File],
    max_file_mb: float,
    keep: Callable[[File], File] = lambda file: file,
) -> Json:
    """`store` gets each path, and `keep` each reference to a file that is stored already."""

    seen = itertools.count()

    def visit(value: Any, depth: int) -> Any:
        if depth > MAX_INPUT_DEPTH:
            raise too_deep()
        if next(seen) > MAX_INPUT_VALUES:
            raise too_many_values()
        if isinstance(value, str | int | float | None):
            return value
        if isinstance(value, Path):
            return _stored(value.expanduser(), store, max_file_mb)
        if isinstance(value, File) or is_file(value):
            return keep(File.model_validate(value))
        if isinstance(value, Mapping):
            return {key: visit(part, depth + 1) for key, part in value.items()}
        if isinstance(value, list | tuple):
            return [visit(part, depth + 1) for part in value]
        return value

    try:
        written = to_json(visit(inputs, 0)).encode()
    except (TypeError, ValueError) as error:
        raise Refusal(f"The inputs cannot be written as JSON: {error}") from error
    if len(written) > MAX_INPUT_BYTES:
        raise _too_large(f"The inputs are larger than {MAX_INPUT_BYTES // 2**20} MB.")
    return dict(json.loads(written))


def _too_large(message: str) -> Refusal:
    return Refusal(message, code="INPUT_TOO_LARGE", suggestion="Pass large data as a file.")


def _stored(path: Path, store: Callable[[Path], File], max_file_mb: float) -> File:
    try:
        if path.exists() and not path.is_file():
            raise Refusal(
                f"{path} is not a file.",
                suggestion="Name one file, and make a run for each of many.",
                hints={"each": {}},
            )
        if path.stat().st_size > max_file_mb * 2**20:
            raise Refusal(
                f"{path} is larger than {max_file_mb:g} MB.",
                code="INPUT_TOO_LARGE",
                suggestion="Split the file, or raise max_file_mb in the settings.",
            )
        return store(path)
    except OSError as error:
        raise Refusal(
            f"{path} cannot be read: {error.strerror}.",
            code="FILE_NOT_FOUND" if isinstance(error, FileNotFoundError) else "INVALID_INPUT",
            suggestion="Check the path and its permissions.",
        ) from error
