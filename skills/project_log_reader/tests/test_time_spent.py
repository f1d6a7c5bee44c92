from pathlib import Path

import pytest

from _shared.work_logs.durations import duration
from skillrail import DataError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
SPELLINGS = {
    90: "1h + 30m|1h+0.5h|45m + 45m|0:45 + 0:45|1 + 0.5|1h 30m 0s|1 hr, 30 mins|1:30 h|"
    "1:30hrs|90:00 min|5400s|an hour and a half|one and a half hours|1½ h|1 1/2 hours|PT1H30M|"
    "ninety minutes|一个半小时|1小时30分|1 Std. 30 Min.|1,5 h|1 hour & 30 minutes|1h plus 30m",
    45: "three quarters of an hour|forty-five minutes|四十五分钟|三刻钟|.75h|45:00 mins|0:45:00 h",
    75: "an hour and a quarter|1時間15分|1 heure 15|1 hora 15 minutos|~1.25h|about 75 min",
    30: "half an hour|a half hour|半小时|半个小时|30 minutes",
    120: "two hours|两小时|2个小时|1h 1h|0d 2h 0m|0 days 02:00:00|P0DT2H",
}


@pytest.fixture
def hours(tmp_path):
    def hours(header, cells, **inputs):
        rows = "".join(
            f"2026-03-0{day};Ana;A;{cell}\n" for day, cell in enumerate(cells.split(), 1)
        )
        (tmp_path / "log").write_text(f"date;person;project;{header}\n{rows}", encoding="utf-8")
        output = run_skill(SKILL, {"file": tmp_path / "log", **inputs})
        return [item["hours"] for item in output["log_items"]]

    return hours


@pytest.mark.parametrize(
    ("minutes", "text"), [(m, text) for m, texts in SPELLINGS.items() for text in texts.split("|")]
)
def test_reads_a_duration(minutes, text):
    assert duration(text) * 60 == minutes


@pytest.mark.parametrize("text", ["7", "1d 2h", "9:00-17:00", "1h +", "2 30", "1h 75", "5 months"])
def test_what_is_no_duration(text):
    assert duration(text) is None


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("Time Spent", "1800 9000 28800", [0.5, 2.5, 8]),
        ("durationSeconds", "900 1800", [0.25, 0.5]),
        ("Duration", "45:00 1:30:00 07:30", [0.75, 1.5, 0.125]),
        ("Duration (mm:ss)", "45:00 07:30", [0.75, 0.125]),
        ("Duration", "7:30 1:30:00", [7.5, 1.5]),
        ("Hours", "160 120 40", [160, 120, 40]),
        ("Effort", "37.5 40", [37.5, 40]),
    ],
)
def test_the_column_shows_its_unit(hours, header, cells, expected):
    assert hours(header, cells, columns={"hours": header}) == expected


def test_numbers_that_may_be_minutes_need_their_unit(hours):
    with pytest.raises(DataError) as raised:
        hours("Duration", "30 90")
    assert "`time_unit`" in raised.value.suggestion
    assert hours("Duration", "30 90", time_unit="minutes") == [0.5, 1.5]
