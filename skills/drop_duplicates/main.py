"""Keeps the first of each set of identical rows."""

import hashlib
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any

from skillrail import Context, File
from skillrail.sdk.tables.formats.row_files import REPEAT_MARK, load_rows, save_rows


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    header, rows = load_rows(ctx, File(**params["table"]))
    seen: set[bytes] = set()  # digests, which stay small however wide the rows are
    removed = 0

    def was_seen(row: list[str]) -> bool:
        digest, before = hashlib.blake2b(repr(row).encode(), digest_size=16).digest(), len(seen)
        seen.add(digest)
        return len(seen) == before

    def firsts(is_repeat: Callable[[list[str]], object]) -> Iterator[list[str]]:
        nonlocal removed
        for row in rows:
            if is_repeat(row):
                removed += 1
            else:
                yield row

    table = save_rows(
        ctx, header, firsts(itemgetter(-1) if header[-1] == REPEAT_MARK else was_seen)
    )
    return {"table": table, "duplicates_removed": removed}
