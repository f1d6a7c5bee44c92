import pytest

from skillrail import DataError

CLEAN = ["North 1200.5", "South 30"]
ROWS = "North,Desk,1200.5\nSouth,Lamp,30\n"
TABLE = f"region,product,amount\n{ROWS}"

SAVED_AS = {
    "semicolons": "region;amount\r\nNorth;1.200,50\r\nSouth;30,00\r\n",
    "sep line": "sep=;\nregion;amount\nNorth;1200,5\nSouth;30\n",
    "bom": f"\ufeff{TABLE}",
    "utf-16 tabs": TABLE.replace(",", "\t").encode("utf-16"),
    "old mac": TABLE.replace("\n", "\r"),
    "titles": f"Sales, March\nRegion:,All\n\n{TABLE}",
    "header spelling": f" REGION ,product,Amount (EUR)\n{ROWS}",
    "two languages": f"地区 Region,产品,金额/Amount\n{ROWS}",
    "two header rows": f"region,Details,\n,product,amount\n{ROWS}",
    "units row": f"region,product,amount\n,,EUR\n{ROWS}",
    "empty rows": "region,amount\n\nNorth,1200.5\n,\nSouth,30\n,\n",
    "repeated header": "region,amount\nNorth,1200.5\nregion,amount\nSouth,30\n",
    "footnotes": f"{TABLE}\nExported by the shop\n制表人：张三\n",
    "stamps": f"{TABLE}Rows:,2,\nGenerated,2026-03-01,\nConfidential\n",
    "signatures": f"{TABLE}制表：张三,审核：李四,日期：2026-03-01\n",
    "trailing commas": "region,count,amount\nNorth,2,1200.5,\nSouth,1,30,\n",
    "short row": "region,amount,note\nNorth,1200.5\nSouth,30,late\n",
    "comma in a note": "region,amount,note\nNorth,1200.5,late, again\nSouth,30,\n",
    "unnamed remark": "region,amount\nNorth,1200.5,checked\nSouth,30\n",
    "markdown": "| region | amount |\n|---|--:|\n| North | 1200.5 |\n| South | 30 |\n",
    "fenced": f"```csv\n{TABLE}```\n",
    "json": '[{"region": "North", "amount": 1200.5}, {"amount": "30", "region": "South"}]',
    "json columns": '{"region": {"0": "North", "1": "South"}, "amount": {"0": 1200.5, "1": 30}}',
    "json lines": '{"region": "North", "amount": 1200.5}\n{"region": "South", "amount": 30}\n',
    "json envelope": '{"errors": [], "data": {"rows": [["region", "amount"], '
    '["North", 1200.5], ["South", 30]]}}',
    "html": "<table><tr><td colspan=2>Sales<tr><th>region<th>amount"
    "<tr><td><b>North</b><td>1,200.50<tr><td>South&nbsp;<td>30</table>",
    "xml 2003": '<?xml version="1.0"?><Workbook><Table><Row><Cell ss:Index="2"><Data>region</Data>'
    "</Cell><Cell><Data>amount</Data></Cell></Row><Row><Cell/><Cell><Data>North</Data></Cell><Cell>"
    '<Data ss:Type="Number">1200.5</Data></Cell></Row><Row><Cell ss:Index="2"><Data>South</Data>'
    '</Cell><Cell><Data ss:Type="Number">30</Data></Cell></Row></Table></Workbook>',
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_reads_as_the_clean_one(read, pairs, way):
    assert pairs(read(SAVED_AS[way])) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        f"{TABLE}Total,,1230.5\n",
        f"{TABLE}Total,,999\n",
        f"{TABLE}Total,All,1230.5\n",
        f"{TABLE}合 计：,-,1230.5\n",
        "region,amount\nNorth,1200.5\nSouth,30\nAll regions,1230.5\n",
        f"{TABLE},,1230.5\n",
        f"{TABLE}Yhteensä,,1230.5\n",
        f"{TABLE}Total sales,,1230.5\nAverage,,615.25\n",
        "region,amount\nNorth,1200.5\nSouth,30\nTOTAL SALES,1231\n",
        "region,amount\nNorth,1200.5\nSouth,30\n本月合计,1230.5\n本年累计,9000\n",
        "region,rep,item,amount\nNorth,A,x,1200.5\nNorth,A,小计,1200.5\nSouth,B,y,30\n",
        "region,rep,item,amount\nNorth,A,x,1200.5\nNorth Total,A,all,1200.5\nSouth,B,y,30\n",
        f"region,product,amount\nTotal,,1230.5\n{ROWS}",
        "region,amount\nNorth,1200.5\nNorth Total,1200.5\nSouth,30\nSouth 汇总,30\n总计,1230.5\n",
    ],
)
def test_totals_are_left_out_and_noted(read, pairs, text):
    table = read(text)
    assert pairs(table) == CLEAN
    assert table.notes[0].startswith("Left out as a total: row")


@pytest.mark.parametrize(
    "text",
    [
        "region,amount\nA,1\nTotal Wine,5\nB,2\n",
        "region,shop,amount\nA,x,1\nB,y,2\nTotal Wine,,5\n",
        "region,amount\nGood,1\nPoor,2\nAverage,3\n",
        "region,amount\nA,1\nB,2\nC,3\n",
        "id,region,shop,amount\n1,A,x,5\n2,B,y,5\n3,C,,7\n",
        "region,shop,amount,task\nA,x,1,a\nB,y,2,b\nC,z,3,汇总\n",
        "region,shop,task,amount\nA,x,a,8\nB,y,all x,8\nC,z,b,8\n",
        "region,shop,task,amount\nA,x,a,8\nB,y,total,8\nC,z,b,8\n",
    ],
)
def test_data_that_looks_like_a_total_stays(read, text):
    assert len(read(text)) == 3


@pytest.mark.parametrize("label", [",,,", "N,A,Total,"])
def test_subtotals_are_known_by_their_arithmetic(read, label):
    rows = ["N,A,x,1", "N,A,y,2", f"{label}3", "N,A,z,4", f"{label}4", "N,A,x,5", f"{label}12"]
    table = read("\n".join(["region,rep,item,amount", *rows]))
    assert list(table.found["amount"]) == ["1", "2", "4", "5"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{TABLE}Total,,1230.5\n\nTarget,,2000\n", "below the last total: row 6"),
        ("region,rep,item,amount\nN,A,x,1\nN,A,Total,7\n", "mentions a total: row 3"),
        ('{"has_more": true, "rows": [{"region": "N", "amount": 1}]}', "one page of several"),
    ],
)
def test_a_doubt_is_noted(read, text, said):
    assert said in read(text).notes[-1]


def test_a_plain_table_needs_no_note(read):
    assert read(TABLE).notes == []


@pytest.mark.parametrize(
    ("content", "code", "said"),
    [
        ("region,amount\nNorth,1,200.50\n", "RAGGED_ROW", "row 2"),
        ("region,amount,note\nNorth,1,200.50,late\n", "RAGGED_ROW", "row 2"),
        ("region,amount,shop\nSouth,3,\nNorth,1,200.50,\n", "RAGGED_ROW", "row 3"),
        ('region,amount\n"North,1\nSouth,2\nEast,3\n', "UNREADABLE_TABLE", "row 2"),
        ("area,amount\nNorth,1\n", "COLUMN_NOT_FOUND", "area, amount"),
        ("region,amount,amount\nNorth,1,2\n", "AMBIGUOUS_COLUMN", r"'amount \(2\)'"),
        ('[{"region": "North",]', "UNREADABLE_TABLE", "not valid JSON"),
        ('[{"region": "North", "amount": 1}, 5]', "UNREADABLE_TABLE", "item 2"),
        pytest.param("[" * 100_000, "UNREADABLE_TABLE", "nests", id="nesting"),
        pytest.param("region,amount" + ",x" * 1000, "TABLE_TOO_LARGE", "1,000", id="width"),
        ("<html><p>Please log in", "UNREADABLE_TABLE", "web page"),
        (b"%PDF-1.7", "UNREADABLE_TABLE", "a PDF"),
        ("\n\n", "NO_ROWS", "no rows"),
    ],
)
def test_says_what_is_wrong_with_a_file(read, content, code, said):
    with pytest.raises(DataError, match=said) as raised:
        read(content)
    assert raised.value.code == code


def test_a_last_row_that_may_be_a_total_is_counted_and_noted(read):
    table = read("region,amount\nA,1\nB,2\nC,4\nCompany,7\n")
    assert len(table) == 4
    assert "equals the sum" in table.notes[0]


def test_rows_are_numbered_as_in_the_file(read):
    assert read('Sales\n\nregion,amount\n"North\nEast",1\n\nSouth,2\n').row_numbers.tolist() == [
        4,
        7,
    ]
