"""Which tables are transcripts."""

import pytest

from read_transcript.main import parse
from skillrail import DataError
from tests.transcript_kit import turns


@pytest.mark.parametrize("separator", [",", ";", "\t", " | ", "   "])
@pytest.mark.parametrize("name", ["m.csv", "m.txt"])
@pytest.mark.parametrize(
    "sheet",
    [
        "order,date,region,product,amount\n1,2026-03-02,North,Pen,9.50\n2,2026-03-03,South,Ink,4",
        "Sales\n\nregion,sales\nNorth,30\nSouth,4\nEast,12\nWest,7",
        "日期,地区,产品,金额\n2026年3月2日,华东,钢笔,95\n2026年3月3日,华南,墨水,40",
        "name,line,amount\nAna,Pens,30\nTom,Ink,4",
        "person,task,hours\nAna,We fixed the login page.,8\nTom,It is in review.,6",
        "name,team,mail\nAna,Sales,ana@example.com\nTom,Legal,tom@example.com",
    ],
    ids=["sales", "titled", "Chinese", "headed like speech", "work log", "staff"],
)
def test_a_table_with_no_speech_is_refused(sheet, name, separator):
    with pytest.raises(DataError, match="no column of speech"):
        parse(sheet.replace(",", separator), name)


def test_a_table_headed_with_speakers_is_a_transcript_however_terse():
    text = "speaker,text,duration\nAna,budget first,4\nTom,fine,2"
    assert turns(text, "m.csv") == [("Ana", "budget first"), ("Tom", "fine")]
