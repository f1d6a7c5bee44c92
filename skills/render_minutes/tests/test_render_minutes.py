import json
from pathlib import Path

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from _shared.templates.template import Template
from _shared.templates.variables import variables_of
from render_minutes.message import as_message
from skillrail import SkillError
from skillrail.sdk.minutes.record import Minutes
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
            "topic": None,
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
def test_what_was_said_stays_text_in_markdown_and_in_the_post(said):
    def shown(text):
        item = {"text": text, "task": text, "owner": text, "quote": text}
        changes = {"title": text, "decisions": [item], "action_items": [item], "speakers": [text]}
        changes |= {"notes": [text], "topics": [{"title": text, "summary": text}] * 2}
        changes["summary"] = ""
        document, post = Template("standard").fill(variables_of(Minutes(**MEETING | changes)))
        return MarkdownIt("js-default", {"html": True}).render(document), as_message(post)

    said = " ".join(said.split())
    escaped = said.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    html, message = shown("PLACE")
    assert shown(said) == (html.replace("PLACE", escaped), message.replace("PLACE", said))


TOPICS = [
    {"title": "Lease", "summary": "It is signed.", "start": 5},
    {"title": "Transport", "summary": "A van is needed.", "start": 3600},
]
BY_TOPIC = {
    "summary": "The lease came first. It is signed. A van is needed.",
    "topics": TOPICS,
    "decisions": [MEETING["decisions"][0] | {"topic": 0}, {"text": "Keep the desks", "topic": 7}],
    "likely_decisions": [{"text": "Paint it green", "topic": 0}],
    "action_items": [MEETING["action_items"][0] | {"topic": 1}, {"task": "Pack the files"}],
    "not_discussed": ["Parking"],
}


def documents(output, files):
    body = docx.Document(files["minutes.docx"]).element.body
    in_word = "".join(node.text or "" for node in body.iter("{*}t"))
    return [output["markdown"], output["message"], in_word]


@pytest.mark.parametrize(("language", "other"), [("en", "Other items"), ("zh", "其他事项")])
def test_each_item_stands_under_its_topic_and_none_is_lost(language, other):
    output, files = render(**BY_TOPIC, language=language)
    parts = ["Lease", "00:05", "It is signed.", "Go on Monday", "Transport", "Book the van"]
    parts += [other, "Keep the desks", "Pack the files", "Parking"]
    for text in documents(output, files):
        assert sorted(parts, key=text.index) == parts and text.count("It is signed.") == 1


@pytest.mark.parametrize("template", ["standard", "Stand up", "decisions_only", "站会"])
def test_likely_decisions_are_in_the_output_alone_and_no_decision_is_said(template):
    output, files = render(**BY_TOPIC | {"decisions": []}, template=template)
    assert [one["text"] for one in output["likely_decisions"]] == ["Paint it green"]
    assert "green" not in files["minutes.json"].read_text("utf-8")
    for text in documents(output, files):
        assert "green" not in text and "No decisions" in text
        assert ("Book the van" in text) == (template != "decisions_only")


def test_a_summary_that_a_person_wrote_is_shown_above_the_topics():
    output, _ = render(**BY_TOPIC, rewritten=["summary"])
    assert "The lease came first." in output["message"]


def test_one_topic_has_no_heading():
    output, _ = render(topics=TOPICS[:1], summary="It is signed.")
    assert "Lease" not in output["markdown"] and output["markdown"].count("It is signed.") == 1


def test_every_form_follows_a_team_s_template(tmp_path):
    source = """# Protokoll: {{ title }}

| Wer | Was |
|---|---|
{% for item in action_items %}
| {{ item.owner }} | {{ item.task }} |
{% endfor %}

{% for item in action_items %}
- {{ item.task }}{% if item.owner %} (*{{ item.owner }}*){% endif %}
{% endfor %}
"""
    (file := tmp_path / "ours.j2").write_text(source, "utf-16", newline="\r\n")
    actions = [{"task": "a | b {{ 7 * 7 }}", "owner": "Tom"}, {"task": "<b>Pack</b>"}]
    output, files = render(template=file, action_items=actions)
    document = docx.Document(files["minutes.docx"])
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["Wer", "Was"],
        ["Tom", "a | b {{ 7 * 7 }}"],
        ["", "<b>Pack</b>"],
    ]
    assert document.paragraphs[0].text == "Protokoll: The move"
    assert output["message"].endswith("• a | b {{ 7 * 7 }} (Tom)\n• <b>Pack</b>")


@pytest.mark.parametrize("dropped", [{}, {"start": None}])
def test_the_webvtt_is_in_order_and_can_be_read_again(dropped):
    odd = {"speaker": "R&D <2>", "text": "If a < b --> <i>c</i> &amp; d", "start": 3.0, "end": 1}
    segments = [s | dropped for s in (SEGMENTS[0], odd, SEGMENTS[2])]
    _, files = render(segments=segments, renamed={"Tom": "Tim"})
    assert files["transcript.vtt"].read_text("utf-8").count("-->") == 3
    again = run_skill(SKILL.with_name("read_transcript"), {"file": files["transcript.vtt"]})
    assert (again["title"], again["date"]) == ("The move", "2026-03-10")
    assert [s["speaker"] for s in again["segments"]] == ["Ana", "R&D <2>", "Tim"]
    assert [s["text"] for s in again["segments"]] == [s["text"] for s in segments]
    starts = [s["start"] for s in again["segments"]]
    assert starts == sorted(starts) and all(s["end"] > s["start"] for s in again["segments"])


def test_a_quote_that_only_repeats_its_decision_is_left_out():
    decision = {"text": "We go.", "quote": "We go.", "speaker": "Ana", "start": 12}
    assert "\n- We go. (Ana, 00:12)\n\n" in render(decisions=[decision])[0]["markdown"]


def test_spaces_after_a_templates_tag_do_not_end_its_table(tmp_path):
    rows = "{% for item in action_items %} \n| {{ item.task }} |\n{% endfor %} \n"
    (file := tmp_path / "ours.j2").write_text(f"| Task |\n| --- |\n{rows}")
    assert render(template=file)[0]["markdown"] == "| Task |\n| --- |\n| Book the van |\n"
