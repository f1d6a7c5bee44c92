"""Exports that bend their format, or that say more than who spoke."""

import json
from itertools import groupby
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from read_transcript.heading import title_in
from read_transcript.main import parse
from skillrail import DataError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
ENGLISH = [("Ana Ruiz", "Is the van booked?"), ("Tom", "Not yet."), ("Ana Ruiz", "Call them.")]
CHINESE = [("王芳", "车订好了吗？"), ("李明", "还没有。"), ("王芳", "今天去订。")]
both_languages = pytest.mark.parametrize("talk", [ENGLISH, CHINESE], ids=["en", "zh"])


def turns(text, name="m.txt"):
    grouped = groupby(parse(text, name).segments, lambda segment: segment.speaker)
    return [(speaker, " ".join(s.text for s in said)) for speaker, said in grouped]


def starts(text, name="m.txt"):
    return [segment.start for segment in parse(text, name).segments]


def write(pattern, talk, times=("0:03", "0:21", "1:08")):
    return "".join(
        pattern.format(n=n, name=name, text=text, time=time, cue=timing(n))
        for n, ((name, text), time) in enumerate(zip(talk, times, strict=True), 1)
    )


def timing(n):
    return f"00:00:{n:02}.000 --> 00:00:{n + 1:02}.000"


def cues(*texts):
    return "".join(f"{n}\n{timing(n)}\n{text}\n\n" for n, text in enumerate(texts, 1))


@both_languages
@pytest.mark.parametrize(
    "pattern",
    [
        "{cue}\n\n{name}: {text}\n\n",
        "{n}\n{cue}\n\n\n<v {name}>{text}</v>\n\nNOTE checked\n\n",
        "{n}\n\n{cue}\n\n{name}：{text}\n\n",
        "{cue}\n\n{name}: {text}\n",
        "{cue}\n\n{name}\n\n{text}\n\n",
        "{name}\n{cue}\n{text}\n\n",
        "{name}-{n}\n{cue}\n{text}\n\n",
        "{n} - {name}\n{cue}\n\n{text}\n\n",
        "cue-{n}\n{cue}\n{name}: {text}\n\n",
    ],
)
def test_blank_lines_and_ids_in_cues(pattern, talk):
    text = "WEBVTT\n\n" + write(pattern, talk)
    assert (turns(text), starts(text)) == (talk, [1, 2, 3])


@pytest.mark.parametrize("ids", [["intro", "body", "end"], ["Slide 1", "Slide 2", "Slide 3"]])
def test_chapters_are_not_speakers(ids):
    text = write("{name}\n{cue}\n{text}\n\n", [(each, "Hello.") for each in ids])
    assert turns(text) == [(None, "Hello. Hello. Hello.")]


@pytest.mark.parametrize("label", ["{}: ", ">> {}: ", "[{}] ", "<v {}>", "{}："])
def test_a_name_holds_until_the_voice_changes(label):
    ana, li = label.format("Ana"), label.format("李明")
    text = cues(f"{ana}One.", "Two.", "Three.", f"{li}好。", "[Music]", "行。", "走。")
    assert turns(text) == [
        ("Ana", "One. Two. Three."),
        ("李明", "好。"),
        (None, "[Music]"),
        ("李明", "行。 走。"),
    ]


def test_where_every_cue_is_named_one_with_no_name_is_unknown():
    text = cues("Ana: One.", "Ana: Two.", "Who?", "Me?", "- Tom: Three.\n- Ana: Four.")
    assert [speaker for speaker, _ in turns(text)] == ["Ana", None, "Tom", "Ana"]


@pytest.mark.parametrize(
    ("shown", "said"),
    [
        ([" \nso<00:00:01.300><c> we</c>", "so we\n ", "so we\nno", "no", "no\nno"], "so we no no"),
        (["大家好", "大家好\n周二停水", "周二停水\n请先蓄水"], "大家好 周二停水 请先蓄水"),
        (["a\nb\nc", "b\nc\nd", "c\nd\ne"], "a b c d e"),
        (["we", "we open", "we open today", "at nine"], "we open today at nine"),
        (["No.", "No.", "No.", "Stop."], "No. No. No. Stop."),
    ],
)
def test_rolling_captions_are_said_once(shown, said):
    assert turns(cues(*shown)) == [(None, said)]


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


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def within(tags, xml):
    for tag in reversed(tags.split()):
        xml = f"<w:{tag}>{xml}</w:{tag}>"
    return xml


@pytest.mark.parametrize(
    "xml",
    [
        within("p", run("Tom: Do ") + within("ins", run("not ")) + run("sign.")),
        within("p", run("Tom: Do not ") + within("del r delText", "ever ") + run("sign.")),
        within(
            "p",
            within("moveFrom", run("not ")) + run("Tom: Do ") + within("moveTo", run("not sign.")),
        ),
        within("p", within("pPr rPr del", "") + run("Tom: Do n")) + within("p", run("ot sign.")),
        within("sdt sdtContent sdt sdtContent p ins", run("Tom: Do not sign.")),
        within(
            "p", within("sdt sdtContent", run("Tom")) + within("smartTag", run(": Do not sign."))
        ),
        within("tbl sdt sdtContent tr sdt sdtContent tc p", run("Tom: Do not sign.")),
        within("p", run("Tom: Do not sign."))
        + within(
            "sdt", within("sdtPr showingPlcHdr", "") + within("sdtContent p", run("Click here."))
        ),
    ],
    ids=["inserted", "deleted", "moved", "joined", "control", "inline", "in a table", "prompt"],
)
def test_word_reads_as_it_is_shown(tmp_path, xml):
    document = docx.Document()
    first = document.add_paragraph("Ana: Shall I sign?")
    for block in reversed(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>")):
        first._p.addnext(block)
    document.save(tmp_path / "m.docx")
    segments = run_skill(SKILL, {"file": tmp_path / "m.docx"})["segments"]
    assert [(s["speaker"], s["text"]) for s in segments[1:]] == [("Tom", "Do not sign.")]


WHOLE = "Is it ready? It ships today."
WORDS = [
    ("is", 0.5, 1),
    ("it", 1, 1),
    ("ready", 1.5, 1),
    ("it", 4, 2),
    ("ships", 4.5, 2),
    ("today", 5, 2),
]
SERVICES = {
    "Deepgram": {
        "results": {
            "channels": [
                {
                    "alternatives": [
                        {
                            "transcript": WHOLE,
                            "words": [{"word": w, "start": t, "speaker": s} for w, t, s in WORDS],
                        },
                        {
                            "transcript": "Is it red?",
                            "words": [{"word": "red", "start": 1, "speaker": 1}],
                        },
                    ]
                }
            ]
        }
    },
    "Google": {
        "results": [
            {
                "alternatives": [
                    {
                        "transcript": WHOLE,
                        "words": [{"word": w, "startTime": f"{t}s"} for w, t, _ in WORDS],
                    }
                ]
            },
            {
                "alternatives": [
                    {
                        "words": [
                            {"word": w, "startTime": f"{t}s", "speakerTag": s} for w, t, s in WORDS
                        ]
                    }
                ]
            },
        ]
    },
    "Amazon": {
        "results": {
            "transcripts": [{"transcript": WHOLE}],
            "speaker_labels": {
                "segments": [
                    {"start_time": "0.5", "speaker_label": "1"},
                    {"start_time": "4", "speaker_label": "2"},
                ]
            },
            "items": [
                *({"start_time": str(t), "alternatives": [{"content": w}]} for w, t, _ in WORDS),
                {"type": "punctuation", "alternatives": [{"content": "."}]},
            ],
        }
    },
    "AssemblyAI": {
        "text": WHOLE,
        "utterances": None,
        "words": [
            {"text": w, "start": int(t * 1000), "end": int(t * 1000) + 400, "speaker": s}
            for w, t, s in WORDS
        ],
    },
    "Azure": {
        "combinedRecognizedPhrases": [{"display": WHOLE}],
        "recognizedPhrases": [
            {"speaker": 1, "offset": "PT0.5S", "nBest": [{"display": "Is it ready?"}]},
            {"speaker": 2, "offset": "PT4S", "nBest": [{"display": "It ships today."}]},
        ],
    },
    "Rev": {
        "monologues": [
            {
                "speaker": speaker,
                "elements": [
                    *(
                        {"type": "text", "value": word, "ts": at + n}
                        for n, word in enumerate(said.split())
                    ),
                    {"type": "punct", "value": mark},
                ],
            }
            for speaker, at, said, mark in [
                (1, 0.5, "Is it ready", "?"),
                (2, 4, "It ships today", "."),
            ]
        ]
    },
}


@pytest.mark.parametrize("service", SERVICES)
def test_speech_services(service):
    text = json.dumps(SERVICES[service])
    assert turns(text) == [("1", "Is it ready?"), ("2", "It ships today.")]
    assert starts(text) == [0.5, 4]


def test_chinese_words_are_joined_with_no_spaces():
    said = [("订", 0), ("好了", 0), ("吗", 0), ("还", 1), ("没有", 1)]
    words = [{"word": word, "start": at, "speaker": who} for at, (word, who) in enumerate(said)]
    assert turns(json.dumps({"words": words})) == [("0", "订好了吗"), ("1", "还没有")]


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
