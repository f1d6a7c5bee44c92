"""Finds each project's row."""

import difflib
import re
from collections.abc import Callable, Iterator
from datetime import date
from itertools import accumulate
from typing import Any

from _shared.table_source import TableInput, open_table
from skillrail import Context, SkillError
from skillrail.sdk.tables import Table, as_text, dates, fold
from skillrail.sdk.tables.layout.total_labels import TOTAL
from skillrail.sdk.tables.query.phrases import (
    FILLERS,
    Texts,
    cores,
    holds,
    readings,
    vocabulary,
    words_of,
)

from .fields import FIELDS, project_at

_NEAREST = 3
_PADDING = FILLERS | vocabulary("project 项目")


class Params(TableInput):
    project_id: Texts


def run(params: Params, ctx: Context) -> dict[str, Any]:
    with open_table(params, ctx, "query_project_status") as opened:
        # Nothing is added up here, and a project's budget may equal the others' by chance.
        table = opened.read(FIELDS, {"id"}, keep_totals=True)
    table.notes.clear()  # they tell of other rows
    found = [rows for asked in params.project_id for rows in _projects(table, asked.strip())]
    positions = dict.fromkeys(_newest(table, rows, is_alone=len(found) == 1) for rows in found)
    projects = [project_at(table, position) for position in positions]
    return {"project": next(iter(projects), None), "projects": projects, "notes": table.notes}


def _projects(table: Table, asked: str) -> list[list[int]]:
    """The rows of one project, or of each in a list such as "P001 and P002"."""
    ids = list(table.found["id"].map(as_text))
    names = list(table.found["name"].map(as_text)) if "name" in table.found else ids
    for parts in readings(asked):
        found = {part: _positions(ids, names, part) for part in parts}
        if all(found.values()):
            return list(found.values())
    raise _unknown(next(part for part in found if not found[part]), ids, names)


def _positions(ids: list[str], names: list[str], asked: str) -> list[int]:
    found = next(filter(None, _fits(ids, names, asked)), [])
    if len(rivals := {fold(ids[at]): ids[at] for at in found}) > 1:
        raise SkillError(
            f"{asked!r} fits several projects: {', '.join(rivals.values())[:500]}.",
            code="AMBIGUOUS_PROJECT",
            suggestion="Set `project_id` to one of them.",
        )
    return [at for at, text in enumerate(ids) if text and fold(text) in rivals] or found


def _fits(ids: list[str], names: list[str], asked: str) -> Iterator[list[int]]:
    """By id, else by name: as typed, then in any case and punctuation, then by part of a name."""
    spellings: list[Callable[[str], str]] = [str, fold, _letters]
    for spell in spellings:
        for texts in (ids, names) if (key := spell(asked)) else ():
            yield [at for at, text in enumerate(texts) if spell(text) == key]
    *_, core = cores(words_of(asked[:200]), _PADDING)
    for texts in (ids, names) if core else ():
        yield [at for at, text in enumerate(texts) if words_of(text) == core]
    if core and core not in _PADDING and names != ids:
        yield [at for at, name in enumerate(names) if holds(words_of(name), core)]


def _newest(table: Table, positions: list[int], *, is_alone: bool) -> int:
    if len(positions) == 1:
        return positions[0]
    days = (
        list(dates(table, table.found["updated"], lenient=True)) if "updated" in table.found else []
    )
    newest = max(positions, key=lambda at: ((days and days[at]) or date.min, at))
    which = "the newest" if days else "the last"
    it = "It" if is_alone else as_text(table.found["id"].take([newest])[0])
    table.notes.append(f"{it} has {len(positions):,} rows in the table, and this is {which}.")
    return newest


def _unknown(asked: str, ids: list[str], names: list[str]) -> SkillError:
    shown = {
        _letters(text): id_ if name in (id_, "") else f"{id_} ({name})"
        for id_, name in zip(ids, names, strict=True)
        for text in (name, id_)
        if text and not TOTAL.fullmatch(id_)
    }
    typed = _letters(asked)[:200]

    def nearness(key: str) -> tuple[float, int]:
        shared_start = sum(map(typed.startswith, accumulate(key)))
        return difflib.SequenceMatcher(None, key, typed).ratio(), shared_start

    close = sorted(difflib.get_close_matches(typed, shown, 100, cutoff=0))
    close.sort(key=nearness, reverse=True)
    nearest = list(dict.fromkeys(shown[key] for key in close))[:_NEAREST]
    return SkillError(
        f"There is no project {asked[:200]!r}. "
        + (f"The nearest: {', '.join(nearest)}." if nearest else "The table has no rows."),
        code="UNKNOWN_PROJECT",
        suggestion="Set `project_id` to an id or a name in the table.",
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))
