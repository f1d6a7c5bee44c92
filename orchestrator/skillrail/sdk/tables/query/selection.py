"""The rows that a report is about, and how its heading puts that."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

import numpy as np
from numpy.typing import NDArray

from skillrail.sdk.errors import SkillError
from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.query.lookup import Match
from skillrail.sdk.tables.query.phrases import Language
from skillrail.sdk.tables.table import Table

_WORDS = {
    "en": {"from": "from {}", "to": "up to {}", "only": "{}: {}", "without": "without {} {}"},
    "zh": {"from": "{} 起", "to": "截至 {}", "only": "{}：{}", "without": "不含{}：{}"},
}


class Selection:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.rows: Mask = ~table.mask([])
        #: Each a key of `_WORDS` or a whole phrase, and what goes into it.
        self._phrases: list[tuple[str, ...]] = []

    def narrow(self, rows: Mask, phrase: str) -> None:
        self.rows &= rows
        self._phrases.append(("", phrase))

    def keep_period(self, days: NDArray[np.int32], start: date | None, end: date | None) -> None:
        self.rows &= in_period(days, start, end)
        if start and end:
            self._phrases.append(("", f"{start} – {end}"))
        else:
            self._phrases.append(("from" if start else "to", str(start or end)))

    def keep_only(self, matches: Iterable[Match]) -> None:
        """Values of one column are alternatives. Those of different columns must all hold."""
        for column, (rows, names) in _by_column(matches).items():
            self._table.note_empty(column, "left out", self.rows)
            self.rows &= rows
            self._phrases.append(("only", column.name, names))

    def exclude(self, matches: Iterable[Match]) -> None:
        for column, (rows, names) in _by_column(matches).items():
            self.rows &= ~rows
            self._phrases.append(("without", column.name, names))

    def describe(self, language: Language = "en") -> str:
        words = _WORDS[language]
        return " · ".join(words.get(key, "{}").format(*parts) for key, *parts in self._phrases)


def in_period(days: NDArray[np.int32], start: date | None, end: date | None) -> Mask:
    if start and end and start > end:
        raise SkillError(
            f"The period starts on {start}, after its end on {end}.",
            code="INVALID_INPUT",
            suggestion="Check `start` and `end`.",
        )
    return (days >= (start or date.min).toordinal()) & (days <= (end or date.max).toordinal())


def span(days: NDArray[np.int32]) -> tuple[date, date] | None:
    """The first day and the last."""
    known = days[days > 0]
    return (date.fromordinal(known.min()), date.fromordinal(known.max())) if len(known) else None


def _by_column(matches: Iterable[Match]) -> dict[Column, tuple[Mask, str]]:
    grouped = defaultdict(list)
    for match in dict.fromkeys(matches):
        grouped[match.column].append(match)
    return {
        column: (np.logical_or.reduce([m.rows for m in own]), ", ".join(m.text for m in own))
        for column, own in grouped.items()
    }
