from pathlib import Path

import openpyxl
import pytest

from skillrail import DataError
from skillrail.testing import Sandbox, run_skill
from tests.chat_server import ChatServer

SKILL = Path(__file__).parents[1]
SALES = {
    "file": SKILL.parents[1] / "examples" / "table_report" / "sales.csv",
    "group_by": "Region",
    "sum": "AMOUNT",
    "keep_duplicates": False,
}


def test_drops_duplicates_totals_and_charts():
    sandbox = Sandbox(SKILL)
    output = sandbox.run(SALES)
    assert output["duplicates_removed"] == 2
    assert output["rows"][:2] == [
        {"region": "West", "amount": "3206.22"},
        {"region": "North", "amount": "1840.46"},
    ]
    sheet = openpyxl.load_workbook(sandbox.path(output["workbook"]).open("rb")).active
    assert list(sheet.values)[:2] == [("region", "amount"), ("West", 3206.22)]
    assert sheet._charts[0].series[0].val.numRef.f == "Totals!$B$2:$B$5"


def test_totals_the_amounts_unless_told_and_says_so():
    output = run_skill(SKILL, {"file": SALES["file"], "group_by": "region"})
    assert output["rows"][0] == {"region": "West", "amount": "6307.47"}
    assert "Totalled 'amount'" in output["markdown"]


def test_identical_rows_all_count_unless_told_and_the_report_says_how_many():
    output = run_skill(SKILL, {"file": SALES["file"], "group_by": "region"})
    assert output["identical_rows"] == 2
    assert "identical to an earlier one: 2" in output["markdown"]
    assert (output["duplicates_removed"], output["rows"][0]["amount"]) == (0, "6307.47")


def test_one_row_spelt_two_ways_is_a_duplicate_and_two_codes_are_not(tmp_path):
    (tmp_path / "sales").write_text(
        "code;date;region;price;amount\n007;2026-03-04;North;2,5;1.200,50 €\n"
        "007;4 Mar 2026;NORTH ;2,50;1200,5\n7;2026-03-04;North;2,5;1200,5\n",
        encoding="utf-8",
    )
    output = run_skill(SKILL, SALES | {"file": tmp_path / "sales"})
    assert output["rows"] == [{"region": "North", "amount": "2401"}]
    assert output["duplicates_removed"] == 1


@pytest.mark.parametrize(("kind", "files"), [("wecom", ["table_report.xlsx"]), ("slack", [])])
def test_every_channel_gets_the_table_as_text(kind, files):
    with ChatServer(kind) as chat:
        run_skill(SKILL, SALES | {"channel": "team"}, channels={"team": chat.channel})
    assert "West | 3206.22" in chat.messages[0]
    assert [name for name, _ in chat.files] == files


def test_an_unknown_column_lists_the_real_ones():
    with pytest.raises(DataError, match="order, date, region") as raised:
        run_skill(SKILL, SALES | {"sum": "profit"})
    assert "`sum`" in raised.value.suggestion


@pytest.fixture
def report(tmp_path):
    def report(text, **inputs):
        (tmp_path / "sales").write_text(text, encoding="utf-8")
        return run_skill(SKILL, SALES | {"file": tmp_path / "sales"} | inputs)

    return report


def test_an_order_merged_down_its_rows_tells_them_apart_and_a_pivot_sheet_is_no_rival(tmp_path):
    book = openpyxl.Workbook()
    for row in [("order", "region", "amount"), (1, "N", 7), (1, "N", 5), (2, "N", 9), (2, "N", 5)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("A4:A5")
    pivot = book.create_sheet("Pivot", 0)
    pivot.append(["Region", "Sum of Amount"])
    pivot.append(["N", 1])
    book.save(tmp_path / "sales")
    assert run_skill(SKILL, SALES | {"file": tmp_path / "sales"})["rows"][0]["amount"] == "26"


@pytest.mark.parametrize(
    ("text", "removed"),
    [(",region,amount\n0,N,5\n1,N,5\n", 1), ("sku,region,amount\n1.1,N,5\n1.10,N,5\n", 0)],
)
def test_a_row_index_hides_no_duplicate_and_a_code_makes_none(report, text, removed):
    assert report(text)["duplicates_removed"] == removed


def test_merged_cells_saved_as_csv_are_named_and_can_be_filled_down(report):
    text = "order,region,amount\n1,N,7\n,,5\n2,N,9\n,,5\n"
    assert "fill_down" in report(text)["notes"][0]
    assert report(text, fill_down=True)["rows"] == [{"region": "N", "amount": "26"}]


def test_takes_months_from_the_dates_and_writes_in_the_language_of_the_header(report):
    output = report("日期,金额\n2026/1/3,2\n2026/1/9,2\n2026/2/3,3\n", group_by="月份")
    assert output["rows"] == [{"月份": "2026-01", "金额": "4"}, {"月份": "2026-02", "金额": "3"}]
    assert output["markdown"].startswith("# 按月份汇总金额")


def test_a_column_of_currencies_keeps_the_amounts_apart(report):
    text = "region,currency,amount\nN,EUR,1\nN,USD,2\n"
    with pytest.raises(DataError, match="mix EUR, USD"):
        report(text)
    assert report(text, only="USD")["rows"] == [{"region": "N", "amount": "2"}]
    assert len(report(text, group_by="region, currency")["rows"]) == 2


def test_a_long_table_is_read_across_its_blocks(report):
    rows = [f"2026-03-{at % 28 + 1:02} 09:{at % 60:02},{'NS'[at % 2]},0.1" for at in range(60_000)]
    rows[55_000] += ",a remark"
    text = "\n".join(["date,region,amount", *rows, "Total,,6000"])
    output = report(text, keep_duplicates=True, start="2026-03-01")
    assert output["rows"] == [{"region": "N", "amount": "3000"}, {"region": "S", "amount": "3000"}]
    assert output["identical_rows"] == 60_000 - len(set(rows))
