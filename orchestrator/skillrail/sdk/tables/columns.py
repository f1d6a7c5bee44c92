"""A column of cells, kept so that work is done once for a value and not once for a row."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from skillrail.sdk.tables.cells import BLANKS, Cell, Spanned, lines

T = TypeVar("T")
#: Whether something holds, for each row.
Mask = NDArray[np.bool_]

BLOCK_ROWS = 50_000


class _Block(NamedTuple):
    """A stretch of rows: its values, and for each row the position of its value."""

    #: Pickled, since as objects a column of ids takes five times the size of the file.
    packed: bytes
    size: int
    codes: NDArray[np.uint16]

    @classmethod
    def of(cls, values: list[Cell], codes: NDArray[Any]) -> "_Block":
        return cls(pickle.dumps(values), len(values), codes.astype(np.uint16))

    def values(self) -> list[Cell]:
        values: list[Cell] = pickle.loads(self.packed)
        return values


class BlockBuilder:
    """Gathers up to `BLOCK_ROWS` cells, and keeps only the first of each value."""

    def __init__(self, *, has_merges: bool = True) -> None:
        self._has_merges = has_merges
        self._first: dict[Any, int] = {}
        #: For each cell, the position of the first with its value.
        self._rows: list[int] = []

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, cells: Sequence[Cell]) -> None:
        keys: Sequence[Any] = cells
        # A merged cell equals the one above it, and must stay apart from it.
        if self._has_merges and Spanned in set(map(type, cells)):
            keys = [(cell,) if isinstance(cell, Spanned) else cell for cell in cells]
        self._rows += map(self._first.setdefault, keys, count(len(self._rows)))

    def pop(self) -> _Block:
        rows, values = np.fromiter(self._rows, np.intp, len(self)), list(self._first)
        if self._has_merges:
            values = [key[0] if type(key) is tuple else key for key in values]
        self._first, self._rows = {}, []
        return _Block.of(values, (np.cumsum(rows == np.arange(len(rows))) - 1)[rows])


@dataclass(eq=False)
class Column:
    name: str
    #: From a row of units under the header.
    unit: str = ""
    #: Set once its cells are known to be numbers.
    number_format: str | None = None
    _blocks: list[_Block] = field(default_factory=list, repr=False)

    def extend(self, cells: Iterable[Cell]) -> None:
        remaining, builder = iter(cells), BlockBuilder()
        while part := list(islice(remaining, BLOCK_ROWS)):
            builder.add(part)
            self.add_block(builder)

    def add_block(self, builder: BlockBuilder) -> None:
        if len(builder):
            self._blocks.append(builder.pop())
            vars(self).pop("blanks", None)

    def __iter__(self) -> Iterator[Cell]:
        return self.map(None)

    def values(self) -> Iterator[Cell]:
        """Every value at least once, with most repeats left out."""
        return chain.from_iterable(self.value_lists())

    def value_lists(self) -> Iterator[list[Cell]]:
        return map(_Block.values, self._blocks)

    @property
    def variety(self) -> int:
        """How many values `values` gives."""
        return sum(block.size for block in self._blocks)

    @cached_property
    def blanks(self) -> Mask:
        return self.holding(BLANKS)

    def holding(self, cells: Set[Cell]) -> Mask:
        return self._mask(cells.__contains__, lambda values: not cells.isdisjoint(values))

    def counts(self) -> Counter[Cell]:
        counts = Counter[Cell]()
        for block in self._blocks:
            for value, rows in zip(block.values(), np.bincount(block.codes).tolist(), strict=True):
                counts[value] += rows
        return counts

    def map(self, convert: Callable[[Cell], T] | None) -> Iterator[T]:
        """`convert` of each row's cell. With None, the cell itself."""

        def rows(block: _Block) -> Iterator[Any]:
            values = list(map(convert, block.values())) if convert else block.values()
            return map(values.__getitem__, block.codes.tolist())

        return chain.from_iterable(map(rows, self._blocks))

    def array(
        self, convert: Callable[[list[Cell]], Iterable[object]], kind: DTypeLike
    ) -> NDArray[Any]:
        """An item for each row. `convert` takes many values at once, and gives one for each."""
        parts = [np.fromiter(convert(b.values()), kind, b.size)[b.codes] for b in self._blocks]
        return np.concatenate(parts) if parts else np.zeros(0, kind)

    def mask(self, test: Callable[[Cell], object], hints: Sequence[str] = ()) -> Mask:
        """The rows that pass `test`. With `hints`, only text that holds one in any case can.

        In a hint, a line break stands for the start or the end of the cell.
        """
        if not hints:
            return self._mask(test, bool)
        held: list[str] = []

        def may_pass(values: list[Cell]) -> bool:
            text = f"\n{lines(values)}\n".lower()
            held[:] = [hint for hint in hints if hint in text]
            return bool(held)

        def passes(cell: Cell) -> object:
            return any(map(f"\n{cell}\n".lower().__contains__, held)) and test(cell)

        return self._mask(passes, may_pass)

    def _mask(self, test: Callable[[Cell], object], may_pass: Callable[[list[Cell]], bool]) -> Mask:
        """`may_pass` is a quick way to rule out a whole block."""
        parts = [np.zeros(0, bool)]
        for block in self._blocks:
            if may_pass(values := block.values()):
                parts.append(
                    np.fromiter(map(bool, map(test, values)), bool, block.size)[block.codes]
                )
            else:
                parts.append(np.zeros(len(block.codes), bool))
        return np.concatenate(parts)

    def take(self, positions: Sequence[int]) -> list[Cell]:
        """The cells at these positions, which are in rising order."""
        cells: list[Cell] = []
        start, wanted = 0, np.asarray(positions, np.intp)
        for block in self._blocks:
            inside = wanted[(wanted >= start) & (wanted < start + len(block.codes))]
            if len(inside):
                cells += map(block.values().__getitem__, block.codes[inside - start].tolist())
            start += len(block.codes)
        return cells

    def part(self, rows: Mask) -> "Column":
        """A column of just these rows."""
        blocks, start = [], 0
        for block in self._blocks:
            codes = block.codes[rows[start : start + len(block.codes)]]
            start += len(block.codes)
            if len(codes) == len(block.codes):
                blocks.append(block)
            elif len(codes):
                used = np.bincount(codes, minlength=block.size) > 0
                values = list(compress(block.values(), used.tolist()))
                blocks.append(_Block.of(values, (np.cumsum(used) - 1)[codes]))
        return Column(self.name, self.unit, self.number_format, blocks)

    def keep(self, rows: Mask) -> None:
        self._blocks = self.part(rows)._blocks  # noqa: SLF001
        vars(self).pop("blanks", None)

    def refill(self, cells: Iterable[Cell]) -> None:
        """Replaces its cells with these, which may be made from them."""
        filled = Column(self.name)
        filled.extend(cells)
        self._blocks = filled._blocks
        vars(self).pop("blanks", None)

    def fill_down(self) -> None:
        """Gives each empty cell the value above it, as where merged cells were saved as CSV."""
        above: Cell = ""
        self.refill(above := (cell if cell != "" else above) for cell in self)
