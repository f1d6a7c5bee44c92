import json
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from render_minutes.page import Minutes, page_of
from render_minutes.plain import as_markdown
from render_minutes.wording import ENGLISH
from skillrail import SkillError
from skillrail.testing import Sandbox, run_skill

SKILL = Path(__file__).parents[1]
SEGMENTS = [
    {"speaker": "Ana", "text": "We go on Monday, then.", "start": 12.0, "end": None},
    {"speaker": None, "text": "9:45 suits me.", "start": 20.0, "end": None},
    {"speaker": "Tom", "text": "I'll book the van by Friday.", "start": 3725.0, "end": None},
]
MEETING = {
    "title": "The move",
    "date": "2026-03-10",
    "language": "en",
    "method": "llm",
    "speakers": ["Ana", "Tom"],
    "summary": "The move was planned.",
    "decisions": [
        {"text": "Go on Monday", "quote": "We go on Monday, then.", "speaker": "Ana", "start": 12}
    ],
    "action_items": [
        {
            "owner": "Tom",
            "task": "Book the van",
            "deadline": "2026-03-13",
            "deadline_text": "by Friday",
            "quote": "I'll book the van by Friday.",
            "speaker": "Tom",
            "start": 3725,
        }
    ],
    "segments": SEGMENTS,
}
ROW = ["Book the van", "Tom", "2026-03-13", "Tom: “I'll book the van by Friday.”", "1:02:05"]


def render(**changes):
    sandbox = Sandbox(SKILL)
    output = sandbox.run(MEETING | changes)
    return output, {file["name"]: sandbox.path(file) for file in output["files"]}


def test_every_form_holds_the_action():
    output, files = render()
    assert f"| {' | '.join(ROW)} |" in output["markdown"]
    assert files["minutes.md"].read_text("utf-8") == output["markdown"]
    assert [
        cell.text for cell in docx.Document(files["minutes.docx"]).tables[0].rows[1].cells
    ] == ROW
    assert json.loads(files["minutes.json"].read_bytes())["action_items"] == MEETING["action_items"]
    assert "1. Book the van\n    Owner: Tom · Deadline: 2026-03-13" in output["message"]
    assert "draft" not in output["markdown"]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("dropped", [{}, {"start": None}, {"speaker": None}])
def test_the_transcript_can_be_read_again(language, dropped):
    segments = [s | dropped for s in SEGMENTS if s["speaker"] or "start" not in dropped]
    _, files = render(segments=segments, language=language)
    again = run_skill(SKILL.with_name("read_transcript"), {"file": files["transcript.txt"]})
    assert (again["segments"], again["title"], again["date"]) == (
        segments,
        "The move",
        "2026-03-10",
    )


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Meeting minutes", "Extractive draft", "could not be used", "No action items"]),
        ("zh", ["会议纪要", "摘录式草稿", "未能使用", "没有待办事项"]),
    ],
)
def test_a_draft_with_no_actions_says_so(language, sentences):
    output, files = render(
        language=language,
        title=None,
        method="extractive",
        llm_failed=True,
        action_items=[],
        notes=["No speakers."],
    )
    in_word = " ".join(p.text for p in docx.Document(files["minutes.docx"]).paragraphs)
    for text in (output["markdown"], output["message"], in_word):
        assert [s for s in (*sentences, "No speakers.") if s not in text] == []


def test_characters_that_word_cannot_hold_are_dropped():
    _, files = render(title="The\x00 move\x0b\x1b")
    assert docx.Document(files["minutes.docx"]).paragraphs[0].text == "The move"


def test_a_meeting_with_no_speech_is_refused():
    with pytest.raises(SkillError) as raised:
        render(segments=[])
    assert raised.value.code == "INVALID_INPUT"


MARKUP = [*"\\`*_[]()<>|~#&-+=!.: \n", "a", "1", "&lt;", "<b>", "http://a.example", "---", "王"]


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_what_was_said_stays_text_in_markdown(said):
    def shown(text):
        item = {"text": text, "task": text, "owner": text, "quote": text}
        changes = {"title": text, "decisions": [item], "action_items": [item], "speakers": [text]}
        page = page_of(Minutes(**MEETING | changes), [text], ENGLISH)
        return MarkdownIt("js-default", {"html": True}).render(as_markdown(page))

    escaped = " ".join(said.split()).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert shown(said) == shown("PLACE").replace("PLACE", escaped)
