from datetime import date

import pytest

from skillrail.planning.dates import find_dates
from skillrail.sdk.errors import Refusal

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("last week's report", "2026-03-02", "2026-03-08"),
        ("生成上周的周报", "2026-03-02", "2026-03-08"),
        ("汇总上周一共多少工时", "2026-03-02", "2026-03-08"),
        ("上上周", "2026-02-23", "2026-03-01"),
        ("the week before last", "2026-02-23", "2026-03-01"),
        ("上个月", "2026-02-01", "2026-02-28"),
        ("last quarter", "2025-10-01", "2025-12-31"),
        ("Q1 2025", "2025-01-01", "2025-03-31"),
        ("for December", "2025-12-01", "2025-12-31"),
        ("the past 7 days", "2026-03-05", "2026-03-11"),
        ("最近两周", "2026-02-26", "2026-03-11"),
        ("week 10", "2026-03-02", "2026-03-08"),
        ("the week of March 4", "2026-03-02", "2026-03-08"),
        ("March 2-8", "2026-03-02", "2026-03-08"),
        ("from Dec 29 to Jan 4", "2025-12-29", "2026-01-04"),
        ("Dec 30 to Jan 5, 2025", "2024-12-30", "2025-01-05"),
        ("between 2026-03-02 and 2026-03-08", "2026-03-02", "2026-03-08"),
        ("3月2日到8日", "2026-03-02", "2026-03-08"),
        ("十二月二十五号", "2025-12-25", "2025-12-25"),
        ("上周五的会", "2026-03-06", "2026-03-06"),
        ("Monday's standup", "2026-03-09", "2026-03-09"),
        ("上个月5号", "2026-02-05", "2026-02-05"),
        ("上周日志", "2026-03-02", "2026-03-08"),
        ("the first of March", "2026-03-01", "2026-03-01"),
    ],
)
def test_days_and_periods(text, first, last):
    found = find_dates(text, WEDNESDAY)
    assert [(str(mention.first), str(mention.last)) for mention in found] == [(first, last)]


@pytest.mark.parametrize(
    "text",
    [
        *("you may send it", "weekly report", "version 1.2.3", "pages 3-5", "P2026-031"),
        *("the first and second pages", "写周报", "出一下周报"),
    ],
)
def test_other_words_are_not_dates(text):
    assert find_dates(text, WEDNESDAY) == []


@pytest.mark.parametrize("text", ["by Monday", "due in five days", "by the 16th", "五天内"])
def test_a_deadline_lies_ahead(text):
    assert find_dates(text, WEDNESDAY, ahead=True)[0].first == date(2026, 3, 16)


@pytest.mark.parametrize("text", ["03/04/2026", "26/03/04"])
def test_a_date_that_reads_two_ways_is_refused(text):
    with pytest.raises(Refusal, match=r"can mean .*2026-03-04"):
        find_dates(text, WEDNESDAY)


def test_a_day_that_does_not_exist_is_refused():
    with pytest.raises(Refusal, match="no such date as 2026-02-30"):
        find_dates("on 2026-02-30", WEDNESDAY)
