"""Finds the header among a sheet's first rows, and the wanted columns in it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import Row, Spanned, as_text, fold
from skillrail.sdk.tables.layout.column_names import BRACKETED, has_keyword

_PUNCTUATION = re.compile(r"[\s_\-.:*/'\"()\[\]【】\ufeff]+")
_BILINGUAL = re.compile(r"[\u3400-\u9fff]+|[^\u3400-\u9fff]+")
# A number that is not a year, as the names of columns may be.
_DATUM = re.compile(r"(?!(?:19|20)\d\d$)[^\w#]{0,2}\d[\d.,' ]*\W{0,2}")
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Wanted:
    """A column to look for."""

    #: The names that it may go by, the best first.
    names: Sequence[str]
    required: bool = True
    #: The input with which a user names it.
    named_by: str = "columns"
    #: Failing `names`, words to look for in a longer name, as in "Sales region".
    keywords: Sequence[str] = ()
    #: It only shows which row and sheet are meant. The caller picks the column itself.
    is_hint: bool = False


@dataclass(frozen=True)
class Header:
    #: Its position among the rows that were searched.
    position: int
    #: "" for a column with no name.
    names: list[str]
    #: For each wanted column that is there, the positions that fit it equally well.
    fits: dict[str, list[int]]
    #: Those of `fits` that were found only by a keyword.
    guessed: frozenset[str] = frozenset()

    def lacks(self, wanted: Mapping[str, Wanted]) -> list[str]:
        return [key for key, column in wanted.items() if column.required and key not in self.fits]

    def rank(self, wanted: Mapping[str, Wanted]) -> tuple[int, int, int]:
        return -len(self.lacks(wanted)), len(self.fits) - len(self.guessed), len(self.fits)


def find_header(rows: Sequence[Row], wanted: Mapping[str, Wanted]) -> Header:
    """The row that names the most wanted columns; among equals the fullest, then the first."""
    texts = [[" ".join(as_text(cell).split()) for cell in cells] for _, cells in rows]
    alone = [header_of(position, names, wanted) for position, names in enumerate(texts)]
    for lower, (_, cells) in enumerate(rows[1:], 1):
        if any(isinstance(cell, Spanned) and cell for cell in cells):  # merged with the row above
            alone[lower - 1] = header_of(lower, _stacked(texts[lower - 1], texts[lower]), wanted)
    widest = max(sum(map(bool, names)) for names in texts)
    best = max(alone, key=lambda header: _score(header, wanted, widest))
    # Under a row of group names, a name merged over both rows is saved in the upper one.
    for upper in (best.position - 1, best.position):
        if upper >= 0 and upper + 1 < len(texts) and _is_split(texts[upper], texts[upper + 1]):
            pairs = zip_longest(texts[upper], texts[upper + 1], fillvalue="")
            joined = header_of(upper + 1, [below or above for above, below in pairs], wanted)
            if joined.rank(wanted) > best.rank(wanted):
                return joined
    return best


def _score(header: Header, wanted: Mapping[str, Wanted], widest: int) -> tuple[int, ...]:
    """A title or a row of data may hold a wanted word too, so those count for one word less."""
    fitted = {at for positions in header.fits.values() for at in positions}
    filled = sum(map(bool, header.names))
    has_data = any(_DATUM.fullmatch(n) for at, n in enumerate(header.names) if at not in fitted)
    is_odd = has_data or filled < min(widest, 2)
    lacking, *fits = header.rank(wanted)
    if not header.fits:  # a header may leave one column unnamed
        filled = min(filled, max(widest - 1, 2))
    return lacking - is_odd, not is_odd, *fits, filled


def locate(header: Header, wanted: Mapping[str, Wanted], name: str) -> dict[str, int]:
    """The position of each wanted column that is there."""
    # A guess at a column that can be done without is not worth stopping for.
    unsure = {key for key in header.guessed if len(header.fits[key]) > 1}
    fits = {k: at for k, at in header.fits.items() if wanted[k].required or k not in unsure}
    fits = {key: positions for key, positions in fits.items() if not wanted[key].is_hint}
    for key, positions in fits.items():
        if len(positions) > 1:
            raise several_columns(
                name, key, [header.names[at] for at in positions], wanted[key].named_by
            )
    return {key: positions[0] for key, positions in fits.items()}


def no_column(file: str, asked: list[str], header: Sequence[str], named_by: str) -> DataError:
    names = ", ".join(filter(None, header))
    return DataError(
        f"{file} has no column for {' or '.join(map(repr, asked))}. Its columns are: {names:.500}.",
        code="COLUMN_NOT_FOUND",
        suggestion=f"Name the column with {_input(asked[0], named_by)}."
        + ("" if names.isascii() else " If the names are garbled, set `encoding`, as in big5."),
    )


def several_columns(file: str, asked: str, names: list[str], named_by: str) -> DataError:
    return DataError(
        f"In {file}, {asked!r} fits the columns {' and '.join(map(repr, names))}.",
        code="AMBIGUOUS_COLUMN",
        suggestion=f"Name one of them with {_input(asked, named_by)}.",
    )


def _input(key: str, named_by: str) -> str:
    return f"the input `{named_by}`" + (f", as in {key}=NAME" if named_by == "columns" else "")


def header_of(position: int, names: list[str], wanted: Mapping[str, Wanted]) -> Header:
    repeats, seen = Counter(names), Counter[str]()
    unique = []
    for name in names:
        seen[name] += 1
        unique.append(f"{name} ({seen[name]})" if name and repeats[name] > 1 else name)
    fits = {key: at for key, column in wanted.items() if (at := fitting(unique, column.names))}
    guessed = set()
    for key, column in wanted.items():
        taken = {at for found in fits.values() for at in found}
        for keyword in () if key in fits else column.keywords:
            if found := [
                a for a, n in enumerate(unique) if a not in taken and has_keyword(n, keyword)
            ]:
                fits[key] = found
                guessed.add(key)
                break
    return Header(position, unique, fits, frozenset(guessed))


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    """Two rows of names as one: "Amount" over "Net" and "Tax" gives "Amount (Net)"."""
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        names.append(above if below in (above, "") else f"{group} ({below})")
    return names


def fitting(header: list[str], names: Sequence[str]) -> list[int]:
    """The positions of the first of `names` that is in the header, however it is spelt."""
    spellings = [_spellings(text[:_LONGEST_NAME]) for text in header]
    for name in filter(None, names):
        if name in header:
            return [header.index(name)]
        key = _key(name)
        exact = [at for at, known in enumerate(spellings) if key and known[0] == key]
        if found := exact or [at for at, known in enumerate(spellings) if key and key in known]:
            return found
    return []


@lru_cache(maxsize=4096)
def _spellings(text: str) -> tuple[str, ...]:
    """The name in full, then without its unit, then each half of one in two languages."""
    folded = fold(text)
    bare = BRACKETED.sub("", folded)
    halves = [half for half in _BILINGUAL.findall(folded) if _key(half)]
    return tuple(map(_key, [folded, bare, *(halves if len(halves) == 2 else ())]))


def _key(name: str) -> str:
    return _PUNCTUATION.sub("", fold(name))


def _is_split(upper: list[str], lower: list[str]) -> bool:
    return sum(map(bool, upper)) > 1 and any(
        above and not below for above, below in zip_longest(upper, lower)
    )
