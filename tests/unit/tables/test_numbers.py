from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given, settings
from hypothesis import strategies as st

from skillrail import DataError
from skillrail.sdk.tables.cells import as_text
from skillrail.sdk.tables.values.number_text import read_number
from skillrail.sdk.tables.values.numbers import numbers


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, "1234.5") for cell in ["1,234.50", "1.234,5", "1 234,5", "1'234.5", "1234,50 €"]),
        *((cell, "1234.5") for cell in ["US$ 1,234.5", "１２３４．５", "1.2345E+03", "1234.5元"]),
        *((cell, "-12.5") for cell in ["(12.5)", "($12.50)", "$(12.50)", "12.5-", "−12,5"]),
        ("12,34,567", "1234567"),
        ("1.234.567", "1234567"),
        ("$1,234", "1234"),
        ("0,125", "0.125"),
        ("12.5%", "0.125"),
        ("1.2万元", "12000"),
        ("1.200,-", "1200"),
        (".5", "0.5"),
        ("12 (kg)", "12"),
        ("123456789012345678901234567890.01", "123456789012345678901234567890.01"),
    ],
)
def test_reads_a_number_however_it_is_written(column_of, cell, expected):
    assert list(numbers(*column_of([cell]))) == [Decimal(expected)]


@pytest.mark.parametrize(
    "cell",
    ["n/a", "NaN", "inf", "#DIV/0!", "3M", "1.2k", "12 XQ", "about 6", "1,2,3", "10-12", "1e999"],
)
def test_names_the_row_of_a_bad_number(column_of, cell):
    with pytest.raises(DataError, match="row 3, column 'value'") as raised:
        numbers(*column_of(["1", cell]))
    assert raised.value.code == "BAD_NUMBER"


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234", "12.5"], {}, "1234"),
        (["1,234", "12,5"], {}, "1.234"),
        (["1.234", "1.000.000"], {}, "1234"),
        (["1,234"], {"number_format": "decimal_point"}, "1234"),
        (["1,234"], {"number_format": "decimal_comma"}, "1.234"),
        (["7,5", "7.25"], {}, "7.5"),
    ],
)
def test_the_column_or_an_input_settles_a_number(column_of, cells, options, expected):
    assert next(numbers(*column_of(cells, **options))) == Decimal(expected)


@pytest.mark.parametrize("cells", [["1,234", "950"], ["1.234"], ["1,23", "1,234.50"]])
def test_an_open_number_names_the_input_that_settles_it(column_of, cells):
    with pytest.raises(DataError) as raised:
        numbers(*column_of(cells))
    assert raised.value.code == "AMBIGUOUS_NUMBER"
    assert "number_format" in raised.value.suggestion


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("region;price;amount\nNorth;2,50;1.234\n", "North 1234"),
        ("region,amount\nNorth,1.234\n", "North 1.234"),
    ],
)
def test_says_when_the_rest_of_the_file_settled_a_number(read, pairs, text, expected):
    table = read(text)
    assert pairs(table) == [expected]
    assert "1.234" in table.notes[0]


@pytest.mark.parametrize("cells", [["$5", "€5"], ["5%", "15"], ["5 kg", "5 g"]])
def test_does_not_add_unlike_units(column_of, cells):
    with pytest.raises(DataError) as raised:
        numbers(*column_of(cells))
    assert raised.value.code == "MIXED_UNITS"


def test_notes_empty_cells(column_of):
    table, column = column_of(["$1", "", "$ -", "2 USD"])
    assert list(numbers(table, column)) == [1, None, None, 2]
    assert table.notes == ["Empty in 'value', so nothing was added: rows 3, 4."]


@pytest.mark.parametrize(
    ("stored", "shown"), [(0.1 + 0.2, "0.3"), (12345678901234.56, "12345678901234.56"), (-0.0, "0")]
)
def test_a_float_loses_its_noise_and_nothing_else(stored, shown):
    assert as_text(stored) == shown


@settings(derandomize=True, deadline=None)
@given(
    st.decimals(-(10**12), 10**12, places=2),
    st.sampled_from(["en_US", "de_DE", "fr_FR", "en_IN", "zh_CN", "pt_BR", "sv_SE"]),
    st.sampled_from(["USD", "EUR", "GBP", "CNY"]),
    st.sampled_from(["standard", "accounting"]),
)
def test_reads_money_as_any_locale_prints_it(amount, locale, currency, form):
    text = format_currency(amount, currency, locale=locale, format_type=form)
    assert list(read_number(text).values.values()) == [amount]
