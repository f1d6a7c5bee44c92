import json
import random
from datetime import date
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from read_transcript.heading import date_in, title_in
from read_transcript.main import parse
from skillrail import DataError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
ENGLISH = "Zoë: I’ll book the café.\nTom: Thanks, that’s all.\n"
CHINESE = "王芳：我周五之前订好会议室。\n李明：好的，谢谢。\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="meeting.txt", **inputs):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return run_skill(SKILL, {"file": path, **inputs})

    return read


def test_reference_layouts(reference_data):
    expectations = sorted(reference_data("transcripts").glob("*.expected.json"))
    assert len(expectations) >= 19
    for expected in expectations:
        file = expected.with_name(expected.name.removesuffix(".expected.json"))
        segments = run_skill(SKILL, {"file": file})["segments"]
        got = [{key: s[key] for key in ("speaker", "text", "start")} for s in segments]
        assert got == json.loads(expected.read_bytes())["segments"], file.name


@pytest.mark.parametrize("folder", ["ami/dev", "meetings"])
def test_whole_meetings_as_labelled_lines(reference_data, folder):
    for file in sorted(reference_data(folder).glob("*.json"))[:12]:
        said = [(u["speaker"], u["text"]) for u in json.loads(file.read_bytes())["utterances"]]
        segments = parse("".join(f"{who}: {text}\n" for who, text in said), "m.txt").segments
        assert [(s.speaker, s.text) for s in segments] == said, file.name


@pytest.mark.parametrize(
    ("text", "encoding", "language"),
    [
        *((ENGLISH, e, "en") for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *((CHINESE, e, "zh") for e in ("utf-8", "utf-16", "gb18030")),
    ],
)
def test_encodings(read, text, encoding, language):
    output = read(text.encode(encoding))
    assert (output["segments"], output["language"]) == (read(text)["segments"], language)


def test_utf_8_that_is_also_valid_gb18030(read):
    said = "Let's start with the café opening, and the crème brûlée. 档汲擂冠"
    assert read(f"Zoë: {said}\n" * 20)["segments"][0]["text"] == said


@pytest.mark.parametrize(
    "text",
    [
        '```json\n[{"speaker": "Ana", "text": "Hi."}]\n```',
        "sep=;\r\nSpeaker;Text\r\nAna;Hi.",
        "\x1b[32mAna\x1b[0m:\xa0Hi.",
    ],
)
def test_what_copying_leaves_behind(read, text):
    output = read(text)
    assert [(s["speaker"], s["text"]) for s in output["segments"]] == [("Ana", "Hi.")]
    assert output["title"] is None


def test_the_encoding_can_be_named(read):
    output = read("Ян: Привет.".encode("cp1251"), encoding="cp1251")
    assert output["segments"] == [{"speaker": "Ян", "text": "Привет.", "start": None, "end": None}]


@pytest.mark.parametrize("speech", [ENGLISH, "Ana  0:03\nHi.\n\nTom  0:05\nHello.", "We met."])
@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("Move\nDate: 2026-03-10", "Move"),
        ("# Move\n\n**Date**: Tuesday, 10th March 2026", "Move"),
        ("Title: Move\nWhen: Mar. 10, 2026 at 2 p.m.\nAttendees: Ana, Tom", "Move"),
        ("Move - Tue, Mar 10, 2026 2:00 PM\nAttendees\nAna, Tom", "Move"),
        ("Weekly sync: the move (10.03.2026)", "Weekly sync: the move"),
        ("Launch on 2026-05-01\n2026/3/10 14:00", "Launch on 2026-05-01"),
        ("Move\nTuesday 03/10/2026", "Move"),
        ("Move\nDate: 10-Mar-26", "Move"),
        ("Move-20260310_140000-Meeting Recording\nMarch 10, 2026, 2:00PM\n1h 5m 2s", "Move"),
        (
            "会议主题：搬家\n会议时间：2026年3月10日（周二）14:00-15:00\n参会人员：王芳、李明",
            "搬家",
        ),
        ("搬家筹备会 2026.03.10", "搬家筹备会"),
        ("Standup 9:30\n2026-03-10", "Standup 9:30"),
        ("Date: 2026-03-10\nChair: Ana", None),
        ("2026-03-10 14:00", None),
    ],
)
def test_title_and_date(heading, title, speech):
    transcript = parse(f"{heading}\n\n{speech}", "m.txt")
    assert transcript.segments == parse(speech, "m.txt").segments
    assert title_in(transcript.heading) == title
    assert [day.isoformat() for day in date_in(transcript.heading)[1]] == ["2026-03-10"]


@pytest.mark.parametrize("language", ["zh-CN", "Chinese", "中文"])
def test_the_language_can_be_named(read, language):
    assert read(ENGLISH, language=language)["language"] == "zh"


def test_a_date_in_speech_is_not_the_meetings(read):
    output = read("Ana: We open on March 10, 2026.\nTom: Good.")
    assert (output["title"], output["date"]) == (None, None)


def test_a_date_that_reads_two_ways_is_not_guessed(read):
    output = read(f"Date: 03/10/2026\n{ENGLISH}")
    assert output["date"] is None
    assert "03/10/2026" in output["notes"][0]
    assert read(f"Date: 03/10/2026\n{ENGLISH}", date="2026-03-10")["notes"] == []
    assert read(f"Date: 13/10/2026\n{ENGLISH}")["date"] == "2026-10-13"


def test_a_table_in_word(tmp_path):
    document = docx.Document()
    document.add_heading("Move", 0)
    table = document.add_table(0, 2)
    for texts in (("Speaker", "Text"), ("Ana", 'Say "hi",\nthen go.')):
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            cell.text = text
    document.save(tmp_path / "m.docx")
    output = run_skill(SKILL, {"file": tmp_path / "m.docx"})
    assert output["title"] == "Move"
    assert [(s["speaker"], s["text"]) for s in output["segments"]] == [
        ("Ana", 'Say "hi", then go.')
    ]


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("m.txt", b"", "EMPTY_FILE"),
        ("m.txt", b" \r\n\n", "NO_SPEECH"),
        ("m.txt", b"# Move\nDate: 2026-03-10\nAttendees: Ana\n", "NO_SPEECH"),
        ("m.vtt", b"WEBVTT\n\n", "NO_SPEECH"),
        ("m.vtt", b"WEBVTT\n\n00:01.000 --> 00:02.000\n[Music]\n", "NO_SPEECH"),
        ("m.csv", b"Speaker,Text\n", "NO_SPEECH"),
        ("m.csv", b"region,sales\nNorth,3\nSouth,4\n", "UNSUPPORTED_FILE"),
        ("m.json", b'{"name": "a package"}', "NO_SPEECH"),
        ("m.json", b'{"segments": [{"text": "Hel', "DAMAGED_FILE"),
        ("m.txt", random.Random(1).randbytes(3000), "UNSUPPORTED_FILE"),
        ("m.txt", b"%PDF-1.7\n", "UNSUPPORTED_FILE"),
        ("m.docx", b"PK\x03\x04 cut short", "UNSUPPORTED_FILE"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_files(read, name, content, code):
    with pytest.raises(DataError, match=name) as raised:
        read(content, name)
    assert raised.value.code == code


PIECES = [
    *'\n\n\n \t:,;|"[]()#*-',
    "Ana",
    "王",
    "0:03",
    "1",
    " --> ",
    "<v A>",
    "Text",
    "Date",
    "Hi.",
]


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["m.txt", "m.csv"]))
def test_any_text_gives_segments_or_a_clear_error(pieces, name):
    try:
        transcript = parse("".join(pieces), name)
    except DataError as error:
        assert name in error.message
    else:
        assert all(segment.text.strip() for segment in transcript.segments)
        assert title_in(transcript.heading) != ""


@pytest.mark.parametrize(
    "text",
    [
        'WEBVTT\n\n1 "Ana" (12)\n0:03.000 --> 0:06.000\nHi.\n\n'
        '2 "Tom" (34)\n1:07.000 --> 1:09.000\nBye.',
        "0:00:03.000,0:00:06.000\nAna: Hi.\n\n0:01:07.000,0:01:09.000\nTom: Bye.",
        "[3.00s -> 6.00s] Ana: Hi.\n[67.00s -> 69.00s] Tom: Bye.",
        "Ana (3.0): Hi.\nTom (67.0): Bye.",
        "00:00:03 From Ana to Everyone:\n\tHi.\n00:01:07\t From  Tom : Bye.",
        "AR\nAna\n0 minutes 3 seconds0:03\nAna 0 minutes 3 seconds\nHi.\n"
        "Tom\n1 minute 7 seconds1:07\nTom 1 minute 7 seconds\nBye.",
        '[{"text": "Hi. Bye.", "parts": [{"spk": "Ana", "text": "Hi.", "start": 3000},'
        '{"spk": "Tom", "text": "Bye.", "start": 67000}]}]',
        "Ana\n0 minutes 3 seconds0:03\nHi.\n\nTom\n1 minute 7 seconds1:07\nBye.",
        '{"tokens": [{"token": "Hi.", "spk": "Ana", "start": 3000},'
        '{"token": "Bye.", "spk": "Tom", "start": 67000}]}',
    ],
    ids=[
        "Webex",
        "SubViewer",
        "span in seconds",
        "seconds",
        "Zoom chat",
        "Teams pane",
        "FunASR",
        "Teams pane with names once",
        "tokens",
    ],
)
def test_other_spellings_of_name_and_time(read, text):
    said = [(s["speaker"], s["start"], s["text"]) for s in read(text)["segments"]]
    assert said == [("Ana", 3, "Hi."), ("Tom", 67, "Bye.")]


@pytest.mark.parametrize("lines", [["Hello all.", "Budget first.", "Thanks."], ["开会", "散会"]])
def test_short_lines_after_a_time_are_speech_not_names(read, lines):
    segments = read("".join(f"[00:0{n}] {line}\n" for n, line in enumerate(lines)))["segments"]
    assert [(s["speaker"], s["text"]) for s in segments] == [(None, line) for line in lines]


@pytest.mark.parametrize(
    ("heading", "title", "day"),
    [
        ("Move - March 10", "Move", "2026-03-10"),
        ("Move\nDate: Tuesday 10th March, 2pm", "Move", "2026-03-10"),
        ("12月30日 搬家", "搬家", "2025-12-30"),
        ("Plans for the March 2 move", "Plans for the March 2 move", None),
    ],
)
def test_a_date_with_no_year_is_the_latest_such_day(tmp_path, heading, title, day):
    (tmp_path / "m.txt").write_text(f"{heading}\n\n{ENGLISH}", "utf-8")
    output = run_skill(SKILL, {"file": tmp_path / "m.txt"}, today=date(2026, 3, 12))
    assert (output["title"], output["date"]) == (title, day)


@pytest.mark.parametrize("text", [ENGLISH, CHINESE])
def test_inputs_for_a_recording_are_not_dropped_in_silence(read, text):
    count, glossary = read(text, speakers=3, glossary=["Zoë"])["notes"]
    assert "speakers" in count
    assert "glossary" in glossary
    assert read(text, speakers=2, glossary=[])["notes"] == []
