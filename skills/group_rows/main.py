"""Measures columns by group, exactly."""

from collections import defaultdict
from decimal import MAX_PREC, Decimal, localcontext
from itertools import islice
from operator import itemgetter
from typing import Any

from pydantic import BaseModel

from skillrail import Context, File, SkillError
from skillrail.sdk.tables import as_text
from skillrail.sdk.tables.formats.row_files import load_rows
from skillrail.sdk.tables.query.measures import Aggregate, Measure, sums_of

MAX_GROUPS = 100_000
_BATCH_CELLS = 40_000


class Params(BaseModel):
    table: File
    group_columns: list[str]
    sum_columns: list[str]
    measures: list[Measure] = []


class _Tally:
    """One measure of one group, so far."""

    __slots__ = ("aggregate", "count", "seen", "value")

    def __init__(self, aggregate: Aggregate) -> None:
        self.aggregate, self.count = aggregate, 0
        self.value: Decimal | None = None
        self.seen: set[str] | None = set() if aggregate == "distinct" else None

    def add(self, cells: list[str]) -> None:
        if self.aggregate == "count":
            self.count += len(cells)
        elif self.seen is not None:
            self.seen.update(filter(None, cells))
            self.count = len(self.seen)
        elif numbers := list(map(Decimal, filter(None, cells))):
            self.count += len(numbers)
            numbers += [] if self.value is None else [self.value]
            pick = {"min": min, "max": max}.get(self.aggregate)
            self.value = pick(numbers) if pick else sum(numbers, Decimal(0))

    def result(self) -> Decimal | None:
        if self.aggregate in ("count", "distinct"):
            return Decimal(self.count)
        if self.value is None:
            return Decimal(0) if self.aggregate == "sum" else None
        if self.aggregate != "mean":
            return self.value
        with localcontext(prec=len(self.value.as_tuple().digits) + 30, rounding="ROUND_HALF_UP"):
            mean = self.value / self.count
            return round(mean, max(2, 2 - mean.adjusted(), -int(self.value.as_tuple().exponent)))


def run(params: Params, ctx: Context) -> dict[str, Any]:
    measures = params.measures or sums_of(params.sum_columns)
    with localcontext(prec=MAX_PREC):  # the default rounds to 28 digits
        tallies = _tallies(params, measures, ctx)
        results = {group: [tally.result() for tally in own] for group, own in tallies.items()}
        order = sorted(results, key=lambda g: (results[g][0] is None, -(results[g][0] or 0), g))
    return {
        "rows": [
            {name: text or None for name, text in zip(params.group_columns, group, strict=True)}
            | {
                measure.name: None if figure is None else as_text(figure)
                for measure, figure in zip(measures, results[group], strict=True)
            }
            for group in order
        ]
    }


def _tallies(
    params: Params, measures: list[Measure], ctx: Context
) -> dict[tuple[str, ...], list[_Tally]]:
    header, rows = load_rows(ctx, params.table)
    keys = [header.index(name) for name in params.group_columns]
    key_of = itemgetter(*keys) if keys else lambda _: ()
    positions = [header.index(measure.column) if measure.column else 0 for measure in measures]
    tallies: dict[tuple[str, ...], list[_Tally]] = defaultdict(
        lambda: [_Tally(measure.aggregate) for measure in measures]
    )
    while True:
        # One list of cells for a group, since as many lists as rows keep the collector busy.
        cells: dict[Any, list[str]] = defaultdict(list)
        for row in islice(rows, _BATCH_CELLS // len(header) + 1):
            cells[key_of(row)] += row
        if not cells:
            return tallies
        for key, own in cells.items():
            for tally, at in zip(
                tallies[(key,) if len(keys) == 1 else key], positions, strict=True
            ):
                tally.add(own[at :: len(header)])
        if len(tallies) > MAX_GROUPS:
            raise SkillError(
                f"There are more than {MAX_GROUPS:,} groups.",
                code="TOO_MANY_GROUPS",
                suggestion="Set `group_by` to columns with fewer different values.",
            )
