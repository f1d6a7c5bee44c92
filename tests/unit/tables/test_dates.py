from datetime import date

import pytest

from skillrail import DataError
from skillrail.sdk.tables.values.dates import dates

MARCH_4 = date(2026, 3, 4)


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-04", "2026/3/4", "2026.03.04", "20260304", "04.03.2026", "46085", "46085.75"),
        *("2026年3月4日", "2026年3月4日 星期三", "2026/3/4 下午3:30", "２０２６／３／４"),
        *("4 Mar 2026", "4-Mar-26", "March 4th, 2026", "Wednesday, March 4, 2026", "4. März 2026"),
        *("2026-03-04T23:30:00-05:00", "2026-03-04 9:05 PM", "1772582400000"),
        *("Wed Mar 04 10:00:00 CST 2026", "2026年03月04日 14时30分"),
    ],
)
def test_reads_a_date_however_it_is_written(column_of, cell):
    assert list(dates(*column_of([cell]))) == [MARCH_4]


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["04/03/2026", "25/03/2026"], {}),
        (["3/4/2026", "3/25/2026"], {}),
        (["04/03/26", "25/03/26"], {}),
        (["3/4/26", "3/25/26"], {}),
        (["03/04/2026", "2026-03-05"], {"date_order": "mdy"}),
        (["26/03/04"], {"date_order": "ymd"}),
    ],
)
def test_the_column_or_an_input_settles_the_order(column_of, cells, options):
    assert next(dates(*column_of(cells, **options))) == MARCH_4


@pytest.mark.parametrize(
    "cells",
    [
        ["03/04/2026", "05/04/2026"],
        ["03/04/2026", "25/03/2026", "03/25/2026"],
        ["26/03/04", "26/03/05"],
    ],
)
def test_an_open_date_names_the_input_that_settles_it(column_of, cells):
    with pytest.raises(DataError, match="row 2") as raised:
        dates(*column_of(cells))
    assert raised.value.code == "AMBIGUOUS_DATE"
    assert "date_order" in raised.value.suggestion


@pytest.mark.parametrize("cell", ["2026-02-30", "3月4日", "4-Mar", "soon", "7"])
def test_names_the_row_of_a_bad_date(column_of, cell):
    with pytest.raises(DataError, match="row 3") as raised:
        dates(*column_of(["2026-03-04", cell]))
    assert raised.value.code == "BAD_DATE"


@pytest.mark.parametrize("cells", [["12月30日", "1月2日"], ["30-Dec", "2-Jan"], ["12/30", "1/2"]])
def test_a_nearby_day_supplies_a_missing_year(column_of, cells):
    table, column = column_of(cells)
    days = dates(table, column, near=date(2025, 12, 29))
    assert list(days) == [date(2025, 12, 30), date(2026, 1, 2)]
    assert "no year" in table.notes[0]
