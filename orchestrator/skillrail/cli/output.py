"""How commands speak: results on standard output, everything else on standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import typer

from skillrail.client.hints import shown
from skillrail.sdk.errors import Refusal, SkillrailError

T = TypeVar("T")

EXIT_FAILED = 1
EXIT_REFUSED = 2
EXIT_NEEDS_A_PERSON = 3

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """Users' text must not drive the terminal."""
    return _CONTROL_CHARACTERS.sub("", str(text))


def say(text: object = "") -> None:
    print(printable(text))


def note(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json_text(value))


def json_text(value: object) -> str:
    is_utf8 = (sys.stdout.encoding or "utf-8").lower().replace("-", "") == "utf8"
    return json.dumps(value, ensure_ascii=not is_utf8, indent=2, default=str)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns padded by display width, one line a row, so that `grep` and `cut` work."""
    from rich.cells import cell_len

    lines = [[" ".join(printable(cell).split()) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (c + " " * (w - cell_len(c)) for c, w in zip(line, widths, strict=True))
        print("  ".join(padded).rstrip())


def report(result: T, as_json: bool, in_words: Callable[[T], object], empty: str = "") -> None:
    if as_json:
        print_json(result)
    elif result:
        in_words(result)
    else:
        note(empty)


def table(header: str, row: Callable[[Any], Sequence[object]]) -> Callable[[Iterable[Any]], None]:
    return lambda items: print_table(header.split(), map(row, items))


def describe_error(error: Mapping[str, Any]) -> str:
    return f"Error {error['code']}: {error['message']}\nWhat to do: {error['suggestion']}"


@contextmanager
def reporting_errors(as_json: bool = False) -> Iterator[None]:
    """Ends the command with a clear message, and the exit code that the error calls for."""
    try:
        yield
    except SkillrailError as error:
        if as_json:
            print_json({"error": shown(error, "terminal")})
        else:
            note(describe_error(shown(error, "terminal")))
        raise typer.Exit(EXIT_REFUSED if isinstance(error, Refusal) else EXIT_FAILED) from error
