"""A figure that a report gives for each group."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

#: `count` counts rows, and `distinct` the different values of a column.
Aggregate = Literal["sum", "mean", "count", "distinct", "min", "max"]


class Measure(BaseModel, frozen=True):
    #: Its key in the rows of the result.
    name: str
    aggregate: Aggregate
    column: str | None = None


def sums_of(columns: Sequence[str]) -> list[Measure]:
    return [Measure(name=name, aggregate="sum", column=name) for name in columns]
