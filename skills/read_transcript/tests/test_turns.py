"""Typed and exported turns: their times, titles, labels and speakers."""

from pathlib import Path

import pytest

from read_transcript.heading import title_in
from read_transcript.main import parse
from skillrail.testing import run_skill
from tests.transcript_kit import ENGLISH, both_languages, cues, starts, timing, turns, write

SKILL = Path(__file__).parents[1]


@both_languages
@pytest.mark.parametrize(
    "pattern",
    [
        "{name}\n{time}\n{text}\n\n",
        "{name}\n\n{time}\n\n{text}\n\n",
        "{time}\n{name}\n{text}\n",
        "{name} {time}\n{text}\n\n",
        "{name} ({time}): {text}\n",
        "[{time}] {name}: {text}\n",
    ],
)
@pytest.mark.parametrize(
    "times",
    [
        ("0 minutes 4 seconds", "1 minute", "1 hour, 2 minutes and 5 seconds"),
        ("4秒", "1 分钟", "1小时2分5秒"),
        ("4 sec", "1 min 0 secs", "1h2m5s"),
    ],
)
def test_times_in_words(pattern, times, talk):
    text = write(pattern, talk, times)
    assert (turns(text), starts(text)) == (talk, [4, 60, 3725])


def test_an_answer_in_minutes_is_speech():
    talk = [("Ana", "How long?"), ("Tom", "5 minutes"), ("Ana", "10 minutes"), ("Tom", "Fine.")]
    assert turns(write("{name}\n{text}\n\n", talk, "1234")) == talk
    assert turns(write("{name}\n{n} seconds\n{text}\n\n", talk, "1234")) == talk


@pytest.mark.parametrize(
    "pattern",
    [
        "[{time}:00] <{name}> {text}\n",
        "{time} <@{name}> {text}\n{time} -!- bo [~bo@host] has joined #ops\n",
        "2026-03-10T{time}:00Z < {name}> {text}\n*** bo is now known as bob\n",
        "Mar 10 {time}:00 <{name}>\t{text}\n",
    ],
)
def test_chat_logs(pattern):
    talk = [("wren", "tobi_k: is 1 < 2?"), ("小李", "是的"), ("next|away", "note: bye")]
    text = "--- Log opened\n" + write(pattern, talk, ("02:59", "03:00", "03:02"))
    assert (turns(text), starts(text)) == (talk, [0, 60, 180])


@pytest.mark.parametrize(
    "pattern",
    [
        "{name} ({time}): {text}\n",
        "{time} {name}: {text}\n",
        "{name} {time}\n{text}\n",
        "{name}\n{time}\n{text}\n",
    ],
)
@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        (("0:10", "0:42", "0:40", "0:55"), [10, 42, 40, 55]),
        (("0:10", "0:08", "0:58", "0:55"), [10, 8, 58, 55]),
        (("12:58:50", "12:59:40", "1:00:05", "1:01:10"), [0, 50, 75, 140]),
        (("12:58", "12:59", "01:00", "01:02"), [0, 60, 120, 240]),
        (("2:15 AM", "2:16 AM", "2:17 AM", "2:19 AM"), [0, 60, 120, 240]),
        ([f"2026-03-10 00:0{n}:00" for n in (1, 2, 3, 5)], [0, 60, 120, 240]),
        ([f"10/03/2026, 02:1{n}" for n in (1, 2, 3, 5)], [0, 60, 120, 240]),
        ([f"2026年3月10日 02:1{n}:00" for n in (1, 2, 3, 5)], [0, 60, 120, 240]),
    ],
)
def test_times_out_of_order_and_times_of_day(pattern, times, seconds):
    talk = [("Elsa", "Three bids."), ("王芳", "太贵了。"), ("Tanya", "I'll ask."), ("Elsa", "Do.")]
    text = write(pattern, talk, times)
    assert (turns(text), starts(text)) == (talk, seconds)


@pytest.mark.parametrize(
    ("top", "row"),
    [("time,speaker,text\n", "{time},{name},{text}\n"), ("", "[{time}] {name}: {text}\n")],
)
def test_dated_turns_date_the_meeting(tmp_path, top, row):
    times = [f"2026-03-10T02:15:{second}+08:00" for second in (10, 20, 45)]
    (tmp_path / "m.txt").write_text(top + write(row, ENGLISH, times), "utf-8")
    output = run_skill(SKILL, {"file": tmp_path / "m.txt"})
    assert [segment["start"] for segment in output["segments"]] == [0, 10, 35]
    assert output["date"] == "2026-03-10"


@both_languages
@pytest.mark.parametrize(
    "title", ["Heron: Weekly Sync", "Acme: budget review", "苍鹭项目：每周例会"]
)
@pytest.mark.parametrize(
    "pattern", ["\n{name}: {text}\n", "{name}：{text}\n", "\n{name}:\n{text}\n"]
)
def test_a_title_with_a_colon(title, pattern, talk):
    text = f"{title}\n{write(pattern, talk)}"
    assert (title_in(parse(text, "m.txt").heading), turns(text)) == (title, talk)


def test_a_greeting_is_no_title():
    talk = [("Gwen", "Morning all"), *ENGLISH]
    assert turns(write("{name}: {text}\n\n", talk, "1234")) == talk


@both_languages
@pytest.mark.parametrize(
    "top",
    [
        "**{name}** *{time}*",
        "**{name}** _({time})_",
        "__{name}__ · `{time}`",
        "*{time}* **{name}**",
        "*[{time}]* - **{name}:**",
        "**{name}:** *{time}*",
        "**{name}***{time}*",
        "### {name} *{time}*",
        "**{name}**  \n*{time}*",
        "**{name}** [{time}](https://example.com/r?t=3)",
        "**{name}** <sub>{time}</sub>",
    ],
)
def test_markdown_round_name_and_time(top, talk):
    text = "# Move\n\n## Transcript\n\n" + write(top + "\n\n> {text}\n\n", talk)
    assert (turns(text), starts(text)) == (talk, [3, 21, 68])


@both_languages
@pytest.mark.parametrize(
    "label", ["Note", "Background", "ACTION ITEM", "Next steps", "背景", "备注", "Hinweis"]
)
def test_labels_in_typed_notes_are_nobody(label, talk):
    text = write(f"{{name}}: {{text}}\n{label}: The hall is shut.\n", talk)
    assert turns(text) == [(name, f"{said} {label}: The hall is shut.") for name, said in talk]


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        (cues("ANA: so we", "begin", "with this", "TOM: fine", "by", "me"), ["ANA", "TOM"]),
        (cues("(Ana) Hi.", "More.", "(Tom) Yes.", "(Ana) Bye."), ["Ana", "Tom", "Ana"]),
        (f"Ana Li\n{timing(1)}\nHi.\n\nTom Oz\n{timing(2)}\nYes.", ["Ana Li", "Tom Oz"]),
        ("Retro: What went wrong?\nClient: Acme\n\nAna: Hi.\n\nTom: Yes.", ["Ana", "Tom"]),
        ("Gwen: The van broke down again today\nAna: Oh.\nTom: No.", ["Gwen", "Ana", "Tom"]),
        ("Ana: Hi.\nNote: A.\nQuestion: B?\nNote: C.\nQuestion: D?\nTom: Yes.", ["Ana", "Tom"]),
        ("Question: Why?\nAnswer: So.\nQuestion: And?\nAnswer: No.", ["Question", "Answer"] * 2),
        ("[Mar 10, 2026 02:15:00] Ana: Hi.\n[Mar 10, 2026 02:16:00] Tom: Yes.", ["Ana", "Tom"]),
        ("**Ana** *00:03* Hi there.\n\n**Tom** *00:21* Yes.", ["Ana", "Tom"]),
        ("Move\n45 minutes\n\nAna\n0 seconds\nHi.\n\nTom\n9 seconds\nYes.", ["Ana", "Tom"]),
        ('[{"speaker": 1.0, "text": "Hi."}, {"speaker": 1, "text": "Yes."}]', ["1"]),
    ],
)
def test_who_speaks(text, speakers):
    assert [speaker for speaker, _ in turns(text)] == speakers
