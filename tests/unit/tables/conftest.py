import pytest

from skillrail.sdk.tables.cells import as_text
from skillrail.sdk.tables.layout.headers import Wanted
from skillrail.sdk.tables.reader import read_table
from skillrail.sdk.tables.table import ReadOptions
from skillrail.sdk.tables.values.numbers import numbers


@pytest.fixture
def read(tmp_path):
    """Reads text, bytes or a path as a table with the columns region and amount."""

    def read(content, columns=("region", "amount"), **options):
        path = content
        if isinstance(content, str | bytes):
            path = tmp_path / "table"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        wanted = {name: Wanted([name]) for name in columns}
        return read_table(path, "sales", wanted, ReadOptions(**options))

    return read


@pytest.fixture
def pairs():
    """A table's regions and amounts, as in "North 12.5"."""

    def pairs(table):
        amounts = ("-" if n is None else as_text(n) for n in numbers(table, table.found["amount"]))
        return [f"{a} {b}" for a, b in zip(table.found["region"], amounts, strict=True)]

    return pairs


@pytest.fixture
def column_of(read):
    """A table and its column of these cells."""

    def column_of(cells, **options):
        table = read("key\tvalue\n" + "".join(f"x\t{c}\n" for c in cells), ["value"], **options)
        return table, table.found["value"]

    return column_of
