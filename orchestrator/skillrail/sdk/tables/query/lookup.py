"""Finds the cells that a user's words name, as "the lamps" names Lamp under Product."""

import difflib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import Cell, as_text, fold
from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.query.phrases import (
    FILLERS,
    ROW_NOUNS,
    Words,
    cores,
    holds,
    readings,
    words_of,
)
from skillrail.sdk.tables.table import Table
from skillrail.sdk.tables.values.labels import is_case_sensitive

#: In a column with more values, only those that share letters with the words are compared.
_MOST_INDEXED = 50_000
_NAMED = 8
_LONGEST = 200


@dataclass(frozen=True)
class Match:
    column: Column
    cells: frozenset[Cell]

    @property
    def rows(self) -> Mask:
        return self.column.holding(self.cells)

    @property
    def text(self) -> str:
        return min(map(as_text, self.cells), key=lambda text: (not text.istitle(), text))


class Values:
    def __init__(
        self, table: Table, titles: Mapping[Column, frozenset[Words]], named: Sequence[Column] = ()
    ) -> None:
        """`titles` has the columns to search, each with the words that may stand beside its
        values, as in "North region". In the `named` ones, Ana is enough for Ana Silva.
        """
        self._table, self._titles, self._named = table, titles, named
        self._indexes: dict[Column, dict[Words, list[Cell]]] = {}

    def within(self, column: Column) -> "Values":
        return Values(self._table, {column: self._titles.get(column, frozenset())}, self._named)

    def require(self, texts: Sequence[str], named_by: str) -> list[Match]:
        return [match for asked in texts for match in self._require(asked, named_by)]

    def _require(self, asked: str, named_by: str) -> list[Match]:
        """One value, or a list such as "desks and lamps"."""
        unknown = asked
        for parts in readings(asked[:_LONGEST]):
            found = {part: self.find(part, named_by) for part in parts}
            if all(found.values()):
                return list(filter(None, found.values()))
            unknown = next(part for part, match in found.items() if not match)
        held = (as_text(cell) for c in self._titles for cell in islice(c.values(), 1000))
        known = {fold(text): text for text in held if any(map(str.isalpha, text))}
        nearest = difflib.get_close_matches(fold(unknown), known, _NAMED, cutoff=0)
        raise DataError(
            f"No row of {self._table.name} has {unknown!r}."
            + (f" The nearest: {', '.join(known[key][:40] for key in nearest)}." if known else ""),
            code="UNKNOWN_VALUE",
            suggestion=f"Give `{named_by}` a value as the table spells it.",
        )

    def find(self, asked: str, named_by: str) -> Match | None:
        matches = next(filter(None, self._tiers(asked)), [])
        if any(not np.array_equal(other.rows, matches[0].rows) for other in matches[1:_NAMED]):
            rivals = [f"{match.column.name} {match.text}" for match in matches[:_NAMED]]
            raise DataError(
                f"In {self._table.name}, {asked!r} may mean {' or '.join(map(repr, rivals))}.",
                code="AMBIGUOUS_VALUE",
                suggestion=f"Give `{named_by}` one of these, or a list of them.",
            )
        return matches[0] if matches else None

    def _tiers(self, asked: str) -> Iterator[list[Match]]:
        """What fits, from the strictest reading to the loosest."""
        words = words_of(asked)
        indexes = {column: self._index(column, words) for column in self._titles}
        tried = {
            column: list(cores(words, FILLERS | ROW_NOUNS | titles))
            for column, titles in self._titles.items()
        }
        for size in range(len(words), -1, -1):
            found = [
                match
                for column, index in indexes.items()
                for core in tried[column]
                if len(core) == size
                for match in _by_spelling(column, index.get(core, []))
            ]
            if size < len(words):
                found = [m for m in found if holds(words, words_of(m.column.name))] or found
            yield [
                match for match in found if match.text in asked and is_case_sensitive(match.column)
            ]
            yield [match for match in found if fold(match.text) == fold(asked)]
            yield [match for match in found if fold(match.text) in fold(asked)]
            yield found
        yield [  # 研发 for 研发部
            match
            for column, index in indexes.items()
            for title in sorted(self._titles[column])
            for core in tried[column]
            for key in (core + title, title + core)
            for match in _by_spelling(column, index.get(key, []))
        ]
        yield [
            match
            for column in indexes
            if words and column in self._named
            for key, cells in indexes[column].items()
            if holds(key, tried[column][-1])
            for match in _by_spelling(column, cells)
        ]

    def _index(self, column: Column, words: Words) -> dict[Words, list[Cell]]:
        if column in self._indexes:
            return self._indexes[column]
        is_whole, part = column.variety <= _MOST_INDEXED, column
        if not is_whole:
            part = column.part(column.mask(bool, [word[:-1] or word for word in words] or ["\0"]))
        index = defaultdict(list)
        for cell in dict.fromkeys(filter(as_text, part.values())):
            index[words_of(as_text(cell)[:_LONGEST])].append(cell)
        if is_whole:
            self._indexes[column] = index
        return index


def _by_spelling(column: Column, cells: list[Cell]) -> list[Match]:
    """North and NORTH are one value, but A+ and A- are two."""
    spell: Callable[[str], str] = str if len(cells) > 1 and is_case_sensitive(column) else fold
    alike = defaultdict(set)
    for cell in cells:
        alike[spell(as_text(cell)).replace(" ", "")].add(cell)
    return [Match(column, frozenset(each)) for each in alike.values()]
