"""Layouts and spellings that exports and typed sheets have, and their look-alikes."""

from pathlib import Path

import pytest
import xlsxwriter
import xlwt

from skillrail import DataError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
DATA = "shop,item,amount\nQuay,Rope,12.40\nMill,Oil,7.15\nQuay,Tar,30.25\nMill,Net,41.10\n"
TOTALS = {"Quay": "42.65", "Mill": "48.25"}


@pytest.fixture
def report(tmp_path):
    def report(content, **inputs):
        if not isinstance(content, Path):
            (tmp_path / "t").write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        file = content if isinstance(content, Path) else tmp_path / "t"
        return run_skill(SKILL, {"file": file, "group_by": "shop", "sum": "amount"} | inputs)

    return report


@pytest.fixture
def totals(report):
    return lambda *args, **inputs: dict(row.values() for row in report(*args, **inputs)["rows"])


@pytest.mark.parametrize(
    "text",
    [
        DATA + ",,\nPer shop,,\nQuay,,42.65\nMill,,48.25\n",
        DATA + "\nQuay,,42.65\nMill,,48.25\nAll shops,,90.90\n",
        DATA + "\nRounded,,\nQuay,,43\nMill,,48\n",
        DATA + "\nWydrukowano,Strona,1\n",
        DATA + "\nSummary\nshop,amount\nQuay,42.65\nMill,48.25\n",
        DATA + "\n,Quay,42.65\n,Mill,48.25\n,Total,90.90\n",
        DATA + "\nTotal Quay,,42.65\nTotal Mill,,48.25\n",
        DATA + "\n汇总,,\nQuay,2,42.65\nMill,2,48.25\n",
        "shop,total\nQuay,42.65\nMill,48.25\n\n" + DATA,
        "shop,item,amount,,shop,amount\nQuay,Rope,12.40,,Quay,42.65\nMill,Oil,7.15,,Mill,48.25\n"
        "Quay,Tar,30.25,,,\nMill,Net,41.10,,,\n",
        "shop,amount,,shop,amount\nQuay,12.40,,,\nMill,7.15,,Quay,42.65\n"
        "Quay,30.25,,Mill,48.25\nMill,41.10,,Total,90.90\n",
        *(
            f"shop,item,amount\nQuay,Rope,12.40\nQuay,Tar,30.25\n{row.format('Quay')},42.65\n"
            f"Mill,Oil,7.15\nMill,Net,41.10\n{row.format('Mill')},48.25\n{last}"
            for row in ("{} Ergebnis,", "Somme {},", "{},Result", "* {},", "{},", "{} 计,", ",Σ")
            for last in ("", "Overall result,,90.90\n")
        ),
        DATA + "Printed 2026-05-02 by kim,Page,1\n",
        DATA + "\nQuay,,42.65\nMill,,48.25\nBudget,,500\n",
        DATA + "Quay,all items,42.65\nMill,all items,48.25\n",
        DATA + "Run by kim,2026-05-02,4\n",
        DATA + "Stock list,Page 1 of,2\n",
        DATA + "Stock list,Sheet 1 of,2\n",
        "shop,amount,,,\nQuay,12.40,,shop,amount\nMill,7.15,,Quay,42.65\n"
        "Quay,30.25,,Mill,48.25\nMill,41.10,,Total,90.90\n",
        DATA + "打印时间 2026-05-02,页码,1\n",
        DATA.replace("Quay,Tar", "Run date: 02/05/2026,Page,1\nshop,item,amount\nQuay,Tar"),
    ],
)
def test_rows_that_are_not_data_do_not_count(totals, text):
    assert totals(text) == TOTALS


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,x,4\nA,y,4\nA,z,8\nB,x,1\nB,y,2\nB,z,5\n", {"A": "16", "B": "8"}),
        ("A,x,10\nB,y,20\n\nA,x,10\nB,y,20\n", {"A": "20", "B": "40"}),
        ("A,x,10\nB,y,20\nA,,15\nB,,20\n", {"A": "25", "B": "40"}),
        ("Tea,x,2\nTea,y,2\nGreen Tea,x,4\n", {"Tea": "4", "Green Tea": "4"}),
        ("A,Desk,2.4\nB,Lamp,2.4\nB,Desk Lamp,2.4\n", {"A": "2.4", "B": "4.8"}),
        ("A,1,150\nA,2,50\nA,3,10\nA,4,200\n", {"A": "410"}),
        ("Hill,x,2\nLake,y,5\nPage,z,1\n", {"Hill": "2", "Lake": "5", "Page": "1"}),
        ("A,Cover,2\nA,Page,1\n", {"A": "3"}),
        ("A,Pillow,2\n\nB,Sheet,1\n", {"A": "2", "B": "1"}),
    ],
)
def test_data_that_only_looks_like_a_total_or_a_footer_counts(totals, rows, expected):
    assert totals(f"shop,item,amount\n{rows}") == expected


@pytest.mark.parametrize(
    "text",
    [
        "shop,amount,note\nA,80\nB,2,400\nA,15,late\n",
        "shop,amount,memo\nA,80.00\nB,$2,400.50\n",
        "shop,amount,paid by,memo\nA,80,cash\nB,2,400,cash\n",
        "shop,amount,note\nA,8,\nB,1,250\nA,15,late\n",
        "shop,amount,receipt\nA,300,17\nB,1,200\nA,450\n",
        "shop,amount,purpose\nA,320,roof\nB,1,250\nA,75,organ\n",
        "shop,amount,receipt\nA,14.50,88123\nB,2,100.00\nA,240.00\n",
    ],
)
def test_an_unquoted_thousands_comma_is_refused(report, text):
    with pytest.raises(DataError, match="row 3") as raised:
        report(text)
    assert "quotes" in raised.value.suggestion


@pytest.mark.parametrize(
    "text",
    [
        "shop,amount,room\nA,3,Lobby\nA,2,101\n",
        "shop,amount,note\nA,3,late\nA,2,42\n",
        "shop;amount;note\nA;3;late\nA;2;101\n",
    ],
)
def test_two_cells_that_only_look_like_one_number_are_read(totals, text):
    assert totals(text) == {"A": "5"}


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("shop,Dr/Cr,amount\nA,CR,50\nA,DR,20\n", "30"),
        ("shop,收支,amount\nA,收入,50\nA,支出,20\n", "30"),
        ("shop,tipo,amount\nA,Crédito,50\nA,Débito,20\n", "30"),
        ("shop,S/H,amount\nA,H,50\nA,S,20\n", "30"),
        ("shop,type,amount\nA,Credit,50\nA,Debit,-20\n", "30"),
        ("shop,card type,amount\nA,Credit,50\nA,Debit,20\n", "70"),
        ("shop,grade,amount\nA,C,50\nA,D,20\n", "70"),
        ("shop,amount\nA,50.00 Dr\nA,20.00Cr.\n", "30"),
        ("shop,amount\nA,50.00 D\nA,20.00 C\n", "30"),
        ("shop;amount\nA;50,00 S\nA;20,00 H\n", "30"),
        ("shop,amount\nA,50.00\nA,20.00 H\n", "70"),
        ("shop,amount\nA,50.00\nA,20.00 CR\n", "30"),
        ("shop,amount\nA,Dr 50\nA,Cr 20\nTotal,Dr 30\n", "30"),
    ],
)
def test_debits_and_credits_have_opposite_signs(totals, text, total):
    assert totals(text) == {"A": total}


@pytest.mark.parametrize(
    ("name", "credit", "debit", "is_noted"),
    [
        ("type", "Wire Credit", "ACH Debit", True),
        ("payment type", "Credit", "Debit", True),
        ("type", "Credit card", "Debit card", False),
    ],
)
def test_a_column_that_may_give_the_sign_is_named(report, name, credit, debit, is_noted):
    output = report(f"shop,{name},amount\nA,{credit},50\nA,{debit},20\n")
    assert output["rows"] == [{"shop": "A", "amount": "70"}]
    assert any("debits" in note for note in output["notes"]) == is_noted


def test_expenses_are_the_rows_so_called(totals):
    assert totals("shop,type,amount\nA,Income,50\nA,Expense,20\n", sum="expenses") == {"A": "20"}


@pytest.mark.parametrize(
    ("header", "names", "groups"),
    [
        ("Contact ID", ["003Xb00000aBcDe", "003Xb00000aBcDE", "003Xb00000kLmNo"], 3),
        ("link", ["aB3xQ9", "ab3XQ9", "Zk8LmP"], 3),
        ("coupon code", ["x7kq", "x7Kq", "p2mz"], 3),
        ("account", ["cus_Nx81aQ", "cus_nX81Aq", "cus_Zk99121b"], 3),
        ("sku", ["AB-100", "ab-100", "AB-200"], 2),
        ("model", ["iPhone15", "IPHONE15", "Pixel"], 2),
    ],
)
def test_generated_ids_keep_their_case(report, header, names, groups):
    text = f"{header},amount\n" + "".join(f"{name},{at}5\n" for at, name in enumerate(names, 3))
    assert len(report(text, group_by=header)["rows"]) == groups


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Jäger Köln"),
        ("cp1252", "Hélène Muñoz"),
        ("gbk", "合肥 Web"),
        ("gbk", "王芳 李强"),
        ("cp1251", "Омск Тверь"),
        ("cp1250", "Łódź-Gdańsk-Kraków-Częstochowa Wrocław-Poznań-Białystok-Świętochłowice"),
        ("cp932", "さいたま 横浜"),
        ("cp949", "서울-김민수-이영희-책상-의자 부산-대구-인천-박지훈-합계"),
        ("big5", "台北 高雄"),
        *((unicode, "Zoë 宁波") for unicode in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
        ("utf-8", "Zoë Web"),
        ("utf-8", "€ Web"),
    ],
)
def test_reads_and_names_an_encoding_that_is_not_unicode(report, encoding, names):
    output = report("shop,amount\n{},9\n{},5\n".format(*names.split()).encode(encoding))
    assert [row["shop"] for row in output["rows"]] == names.split()
    assert any("input encoding" in note for note in output["notes"]) != encoding.startswith("utf")


@pytest.fixture
def workbook(tmp_path):
    """With a row for each of `cells`: a shop, a value or a formula, and its number format."""

    def workbook(*cells, results=()):
        with xlsxwriter.Workbook(tmp_path / "book") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["shop", "amount"])
            for row, (shop, value, shown) in enumerate(cells, 1):
                sheet.write(row, 0, shop)
                sheet.write(
                    row, 1, value, book.add_format({"num_format": shown}), *results[row - 1 : row]
                )
        return tmp_path / "book"

    return workbook


def test_formulas_that_a_script_saved_as_zero_are_refused(totals, workbook):
    cells = [("A", "=2*3", "0"), ("A", "=1-1", "0")]
    with pytest.raises(DataError, match="formula"):
        totals(workbook(*cells))
    assert totals(workbook(*cells, results=[6, 0])) == {"A": "6"}


@pytest.mark.parametrize("other", ['"$"#,##0.00', "[$£-809]0.00", '0.00 "CHF"', r"\¥0", "[$USD] 0"])
def test_currencies_that_only_the_format_shows_are_not_added(totals, workbook, other):
    euros = "#,##0.00 [$€-407];[Red]-#,##0.00 [$€-407]"
    with pytest.raises(DataError, match="currency"):
        totals(workbook(("A", 2, euros), ("A", 3, other)))
    same = workbook(("A", 1.125, euros), ("A", 3, '0 "EUR"'), ("B", 7, other))
    assert totals(same) == {"A": "4.125", "B": "7"}


def test_nor_are_they_in_xls(totals, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    for row, (shop, value, shown) in enumerate(
        [("shop", "amount", "@"), ("A", 2, '"€"0'), ("A", 3, '"$"0')]
    ):
        sheet.write(row, 0, shop)
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=shown))
    book.save(tmp_path / "book")
    with pytest.raises(DataError, match="currency"):
        totals(tmp_path / "book")


@pytest.mark.parametrize(
    ("debit", "credit", "value"),
    [
        ('""0.00" Dr"', '""0.00" Cr"', 20),
        ('"₹"0.00" Dr"', '"₹"0.00" Cr"', 20),
        ('0" Dr"', '0" Cr"', -20),
        ('0" Dr";0" Cr"', '0.00" Dr";0.00" Cr"', -20),
    ],
)
def test_a_side_that_only_the_format_shows(totals, workbook, debit, credit, value):
    assert totals(workbook(("A", 50, debit), ("A", value, credit))) == {"A": "30"}
