from pathlib import Path

import pytest

from _shared.table_source import Opened, TableInput
from _shared.work_logs.copies import keep_copy
from skillrail import DataError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
URL = "https://logs.example/export"


@pytest.fixture
def copied(tmp_path):
    (tmp_path / "log").write_text("date,person,project,hours\n03/04/2026,Ana,A,2\n")
    opened = Opened(tmp_path / "log", "log", TableInput(date_order="mdy"), URL)
    with pytest.raises(DataError, match="no entries"):  # the fake only leaves the copy
        run_skill(SKILL, fakes={SKILL.name: lambda _, ctx: keep_copy(opened, ctx)}, home=tmp_path)
    return {"config": {"source": URL}, "home": tmp_path}


def test_reads_the_copy_as_its_source_was_read(copied):
    output = run_skill(SKILL, **copied)
    assert output["log_items"][0]["date"] == "2026-03-04"
    assert "cached copy" in output["notes"][0]


def test_an_empty_period_says_that_the_copy_may_be_too_old(copied):
    with pytest.raises(DataError, match=r"no entries.* old"):
        run_skill(SKILL, {"start": "2026-03-09"}, **copied)


def test_never_stands_in_for_a_file(copied, tmp_path):
    with pytest.raises(DataError) as raised:
        run_skill(SKILL, {"file": tmp_path / "log"}, **copied)
    assert raised.value.code == "NO_CACHED_COPY"
