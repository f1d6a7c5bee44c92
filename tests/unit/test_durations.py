"""The one parser of durations and times."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from skillrail.sdk.durations import duration_or_time

SHANGHAI = ZoneInfo("Asia/Shanghai")
NINE_THERE = datetime(2027, 1, 31, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (0, 0),
        ("1.5", 1.5),
        ("250ms", 0.25),
        ("90s", 90),
        ("1h 30m", 5400),
        ("3d", 259_200),
        (timedelta(minutes=5), 300),
        ("2027-01-31T09:00", NINE_THERE),
        ("2027-01-31 02:00+01:00", NINE_THERE),
        (datetime(2027, 1, 31, 9), NINE_THERE),
        (date(2027, 1, 31), NINE_THERE - timedelta(hours=9)),
    ],
)
def test_what_is_read(written, read):
    assert duration_or_time(written, SHANGHAI) == read


@pytest.mark.parametrize(
    "written",
    [
        -1,
        "-5m",
        "1h-5m",
        "soon",
        "",
        "5 months",
        True,
        None,
        float("nan"),
        1e12,
        10**400,
        "2027-13-01",
    ],
)
def test_what_is_refused(written):
    with pytest.raises(ValueError, match=r"duration|time"):
        duration_or_time(written, SHANGHAI)
