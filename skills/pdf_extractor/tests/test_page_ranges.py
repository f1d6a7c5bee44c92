import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdf_extractor.page_ranges import MAX_PAGES, describe, select_pages
from skillrail import DataError, SkillError

SPELLINGS = {
    (1, 2, 3): ["1-3", " 1 – 3 ", "1~3", "1..3", "1 to 3", "pp. 1-3", "p1-p3", "first 3 pages"],
    (2, 3, 4): ["第2到4页", "第2页至第4页", "２－４", "from page 2 through page 4.", "2-3,3-4"],
    (3, 7, 10): ["3,7,10", "10, 3, 7,", "3 7 10", "3、7、10", "3，7；10", "Pages 3, 7 and 10"],
    (11, 12): ["11-", "11-end", "11 to the last page", "last 2", "最后2页", "11-99999"],
    (1, 12): ["first and last", "首页和最后一页", "[1, 12]"],
    tuple(range(2, 13)): [
        "skip page 1",
        "except the cover page",
        "跳过第1页",
        "除了第1页以外",
        "after page 1",
    ],
    (10, 11, 12): ["page 10 onwards", "from page 10 on", "从第10页开始", "starting at page 10"],
    (9, 10, 11, 12): ["9 and later", "page 9 forward", "9+", "9ff.", "第9页以后", "第8页之后"],
    (1, 2, 4): ["pages 1-4, but not page 3", "1-4 except 3"],
    tuple(range(1, 13)): ["", "all", "All pages", "全部", "前50页"],
}


@pytest.mark.parametrize(
    ("typed", "pages"), [(typed, pages) for pages, forms in SPELLINGS.items() for typed in forms]
)
def test_ranges_as_people_type_them(typed, pages):
    assert select_pages(typed, 12) == list(pages)


@pytest.mark.parametrize(
    "typed",
    [
        "0",
        "13",
        "3,13",
        "5-2",
        "-3",
        "1-2-3",
        "1.5",
        "intro",
        "last 0",
        "except 13",
        "except all",
        "9" * 5000,
    ],
)
def test_what_names_no_page_is_refused_with_the_page_count(typed):
    with pytest.raises(SkillError, match="which has 12"):
        select_pages(typed, 12)


def test_a_very_long_document_is_read_in_parts():
    assert len(select_pages(f"2-{MAX_PAGES + 1}", 9000)) == MAX_PAGES
    with pytest.raises(DataError, match="9,000 pages"):
        select_pages("", 9000)


@settings(derandomize=True)
@given(st.sets(st.integers(1, 30), min_size=1).map(sorted))
def test_pages_named_in_a_message_can_be_typed_back(pages):
    assert select_pages(describe(pages), 30) == pages
