"""Tables and users' text in Markdown."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from skillrail.sdk.tables.cells import Cell, as_text

_MARKUP = re.compile(r"[\\`*|<>\[\]~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def escape(text: str) -> str:
    """`text` on one line, with nothing in it that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Columns of numbers are set to the right."""
    body = list(rows)
    rule = ["---" if isinstance(cell, str) else "---:" for cell in (body[0] if body else header)]
    columns = [_texts(cells) for cells in zip(header, *body, strict=True)]
    head, *lines = zip(*columns, strict=True)
    return "\n".join(f"| {' | '.join(line)} |" for line in [head, rule, *lines])


def _texts(cells: Sequence[Cell]) -> list[str]:
    """Decimals all get the same number of places, and never just one: 12.5 is 12.50."""
    fractions = (as_text(cell).partition(".")[2] for cell in cells if isinstance(cell, Decimal))
    places = max(map(len, fractions), default=0)
    places = places and max(places, 2)
    return [f"{c:.{places}f}" if isinstance(c, Decimal) else escape(as_text(c)) for c in cells]
