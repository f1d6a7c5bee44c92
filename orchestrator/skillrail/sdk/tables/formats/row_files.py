"""A clean table between steps, as JSON Lines: the column names, then batches of rows of text."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from skillrail.sdk.context import Context
from skillrail.sdk.files import File

#: The name of a last column that is filled in the rows which are the same as an earlier one.
REPEAT_MARK = "(repeats a row)"
_BATCH_ROWS = 250  # a call to `json` costs more than a row does
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def save_rows(ctx: Context, header: Sequence[str], rows: Iterable[Sequence[str]]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.jsonl")
        with path.open("w", encoding="utf-8") as file:
            file.write(f"{_encode(header)}\n")
            remaining = iter(rows)
            while batch := list(islice(remaining, _BATCH_ROWS)):
                file.write(f"{_encode(batch)}\n")
        return ctx.save(path.name, path)


def load_rows(ctx: Context, file: File) -> tuple[list[str], Iterator[list[str]]]:
    def lines() -> Iterator[Any]:
        with ctx.path(file).open(encoding="utf-8") as text:
            yield from map(json.loads, text)

    batches = lines()
    return next(batches), chain.from_iterable(batches)
