"""The inputs come in the user's own words, and are honoured or refused."""

from pathlib import Path

import pytest

from skillrail import DataError, SkillError
from skillrail.testing import run_skill
from tests.chat_server import ChatServer

REFUSAL = (DataError, SkillError)
SKILL = Path(__file__).parents[1]
SALES = """order,date,region,product,customer,quantity,amount
1,2026-01-30,North,Desk,Ana Silva,1,900.00
2,2026-02-11,South,Chair,Ben Okafor,4,200.50
3,2026-03-02,North,Chair,Ana Silva,6,300.00
3,2026-03-02,North,Lamp,Ana Silva,2,40.00
4,2026-03-31,South,Desk,Chen Wei,3,2700.00
5,2026-04-01,East,Lamp,Chen Wei,1,20.00
"""
CHINESE = (
    "日期,地区,产品,金额\n2026/3/1,华北,台灯,10\n2026/3/2,华南,台灯,20\n2026/4/2,华南,椅子,45\n"
)


@pytest.fixture
def report(tmp_path):
    def report(text=SALES, name="sales.csv", channels=None, **inputs):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return run_skill(SKILL, {"file": tmp_path / name, **inputs}, channels=channels or {})

    return report


def figures(output):
    return ", ".join(" ".join(map(str, row.values())) for row in output["rows"])


@pytest.mark.parametrize(
    "words",
    [
        "sales",
        "Revenue",
        "AMOUNTS",
        "销售额",
        "the sales figures",
        "order value",
        "orders",
        "sales amount",
        "total sales",
    ],
)
def test_everyday_words_find_the_amounts(report, words):
    assert figures(report(sum=words)) == "4160.5"


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        (
            {"group_by": "regions", "aggregate": "mean", "sum": "sale"},
            "South 1450.25, North 413.33, East 20",
        ),
        ({"aggregate": ["min", "max"], "sum": "order"}, "20 2700"),
        ({"aggregate": "count"}, "6"),
        ({"aggregate": "count", "sum": "sales"}, "6"),
        ({"aggregate": "count", "sum": "orders"}, "5"),
        ({"aggregate": "count", "sum": "customers", "only": "South"}, "2"),
        ({"aggregate": "count", "sum": "units"}, "17"),
        ({"aggregate": "count", "sum": "chairs"}, "10"),
        ({"aggregate": "count", "sum": "chair sales"}, "2"),
        ({"sum": "number of orders"}, "5"),
        ({"sum": "quantity and sales"}, "17 4160.5"),
        ({"sum": "sales numbers"}, "4160.5"),
        ({"sum": "订单数量"}, "5"),
        ({"sum": "items", "aggregate": "count"}, "17"),
        ({"group_by": "sales region", "only": "East"}, "East 20"),
        ({"sum": "sales volume"}, "17"),
        ({"sum": "lamp sales"}, "60"),
        ({"sum": "sales of desks"}, "3600"),
        ({"sum": "lamp and chair sales"}, "560.5"),
        ({"group_by": "each quarter"}, "2026-Q1 4140.5, 2026-Q2 20"),
        ({"group_by": "week", "start": "2026-03-30"}, "2026-W14 2720"),
        ({"group_by": "day", "end": "2026-01-31"}, "2026-01-30 900"),
        ({"start": "2026-03-01", "end": "2026-03-31"}, "3040"),
        ({"only": "the North region"}, "1240"),
        ({"only": "northern"}, "1240"),
        ({"only": ["north", "east"]}, "1260"),
        ({"only": ["north and east", "lamps"]}, "60"),
        ({"only": "Ana's orders"}, "1240"),
        ({"exclude": ["the lamps", "South"]}, "1200"),
        ({"exclude": "order 3"}, "3820.5"),
        ({"where": "> 300"}, "3600"),
        ({"where": "product = Desk", "sum": "North sales", "group_by": "产品"}, "Desk 900"),
        ({"where": ["orders >= $300", "sales < 1,000"]}, "1200"),
        ({"where": "amount > 1k"}, "2700"),
        ({"where": ["quantity > 2", "region != north"]}, "2900.5"),
        ({"where": "date < 2026-02-11"}, "900"),
    ],
)
def test_honours(report, inputs, expected):
    assert figures(report(**inputs)) == expected


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({"group_by": "region", "sum": "sales"}, "华南 65, 华北 10"),
        ({"sum": "台灯的销售额"}, "30"),
        ({"only": "华南地区", "exclude": "椅子"}, "20"),
        ({"group_by": "各地区", "sum": "订单数", "aggregate": "count"}, "华南 2, 华北 1"),
    ],
)
def test_honours_chinese(report, inputs, expected):
    assert figures(report(CHINESE, **inputs)) == expected


@pytest.mark.parametrize(
    ("inputs", "named"),
    [
        ({"sum": "profit"}, "profit"),
        ({"sum": "net sales"}, "net sales"),
        ({"sum": "lamp expenses"}, "expenses"),
        ({"sum": "costs"}, "costs"),
        ({"sum": "cost of sales"}, "cost of sales"),
        ({"sum": "sofa sales"}, "sofa"),
        ({"sum": "lamp sales and desk quantity"}, "different rows"),
        ({"group_by": "region and colour"}, "colour"),
        ({"only": "North and West"}, "'West'"),
        ({"only": "North East"}, "North East"),
        ({"exclude": "refunds"}, "refunds"),
        ({"only": ["East", "Desk"]}, "region: East · product: Desk"),
        ({"where": "margin > 5"}, "margin"),
        ({"where": "region > 5"}, "region"),
        ({"where": "region > North"}, "region"),
        ({"where": "large"}, "large"),
        ({"where": "> a lot"}, "a lot"),
        ({"start": "2026-11-01"}, "runs from 2026-01-30 to 2026-04-01"),
    ],
)
def test_refuses_by_name_and_posts_nothing(report, inputs, named):
    with ChatServer("slack") as chat, pytest.raises(REFUSAL, match=named):
        report(channel="team", channels={"team": chat.channel}, **inputs)
    assert not chat.messages


def test_the_heading_says_what_was_computed_over_which_rows(report):
    output = report(
        group_by="region", aggregate="mean", end="2026-03-31", exclude="lamps", where="> 250"
    )
    assert output["markdown"].splitlines()[0] == (
        r"# Average amount by region · up to 2026-03-31 · without product Lamp · amount \> 250"
        " · 3 of 6 rows"
    )


def test_what_reads_two_ways_is_refused_until_it_is_settled(report):
    text = "ordered,shipped,from,to,amount\n2026-03-30,2026-04-02,Rome,Oslo,1\n"
    text += "2026-04-03,2026-04-04,Oslo,Rome,2\n"
    with pytest.raises(REFUSAL, match="'ordered' and 'shipped'"):
        report(text, start="2026-04-01")
    assert figures(report(text, start="2026-04-01", date_column="ordered")) == "2"
    with pytest.raises(REFUSAL, match="'from Oslo' or 'to Oslo'"):
        report(text, only="Oslo")
    assert figures(report(text, only="to Oslo")) == "1"


def test_rows_that_are_left_out_still_settle_the_format_and_do_not_stop_the_run(report):
    assert figures(report("city;amount\nRome;1.200\nOslo;3,5\n", only="Rome")) == "1200"
    assert figures(report("city,amount\nRome,€2\nOslo,n/a\n", exclude="Oslo")) == "2"


def test_a_group_with_no_numbers_has_no_average(report):
    text = "city,amount\nRome,\nOslo,3\nOslo,\n"
    assert figures(report(text, group_by="city", aggregate="mean")) == "Oslo 3, Rome None"


def test_an_unknown_channel_stops_the_run_before_the_file_is_read(report):
    with pytest.raises(REFUSAL) as raised:
        report(sum="profit", channel="nowhere")
    assert raised.value.code == "UNKNOWN_CHANNEL"
