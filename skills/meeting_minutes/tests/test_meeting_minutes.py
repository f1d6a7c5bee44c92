import wave
from datetime import date
from pathlib import Path

import pytest

from skillrail import DataError, SkillError
from skillrail.testing import run_skill
from tests.chat_server import ChatServer

SKILL = Path(__file__).parents[1]
ENGLISH = """Office move
Date: 2026-03-10

Ana: The lease is signed, so we've decided to move on the first of April.
Ana: Tom, can you book the van by Friday?
Tom: Sure, I'll book the van by Friday.
Ana: Thanks, that's all.
"""
CHINESE = """王芳：今天说一下搬家的事。李明，你周五之前把货车订好。
李明：好的，我周五之前把货车订好。
王芳：行，散会。
"""


@pytest.fixture
def transcript(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "meeting").write_text(text, encoding)
        return tmp_path / "meeting"

    return save


def assignments(output):
    return [(item["owner"], item["deadline"]) for item in output["action_items"]]


def test_the_heading_gives_title_and_date(transcript):
    output = run_skill(SKILL, {"file": transcript(ENGLISH)})
    assert (output["title"], output["date"]) == ("Office move", "2026-03-10")
    assert (output["speakers"], output["method"]) == (["Ana", "Tom"], "extractive")
    assert assignments(output) == [("Tom", "2026-03-13")]
    assert "No meeting date" not in output["markdown"]


def test_the_users_title_and_date_win(transcript):
    inputs = {"file": transcript(ENGLISH), "title": "Move", "date": "2026-03-17", "speakers": 2}
    output = run_skill(SKILL, inputs)
    assert (output["title"], assignments(output)) == ("Move", [("Tom", "2026-03-20")])


def test_chinese_with_no_heading_is_dated_on_submission_and_posted(transcript):
    with ChatServer("dingtalk") as chat:
        inputs = {"file": transcript(CHINESE, "gb18030"), "channel": "team"}
        output = run_skill(SKILL, inputs, today=date(2026, 3, 10), channels={"team": chat.channel})
    assert (output["title"], assignments(output)) == ("会议纪要", [("李明", "2026-03-13")])
    assert chat.messages == [output["message"]]
    assert "未提供会议日期" in output["message"]


def test_nothing_is_posted_before_its_review(transcript):
    with ChatServer() as chat, pytest.raises(SkillError) as raised:
        inputs = {"file": transcript(ENGLISH), "channel": "team", "review": True}
        run_skill(SKILL, inputs, channels={"team": chat.channel})
    assert (raised.value.code, chat.requests) == ("APPROVAL_NEEDED", [])


def test_an_unknown_channel_is_found_before_the_file_is_read(transcript):
    with pytest.raises(SkillError) as raised:
        run_skill(SKILL, {"file": transcript(""), "channel": "taem"})
    assert raised.value.code == "UNKNOWN_CHANNEL"


def test_a_faulty_template_is_found_before_the_file_is_read(transcript):
    with pytest.raises(SkillError) as raised:
        run_skill(SKILL, {"file": transcript(""), "template": "retro"})
    assert raised.value.code == "UNKNOWN_TEMPLATE"


def test_an_agenda_s_file_is_passed_on_as_text(transcript, tmp_path):
    (agenda := tmp_path / "agenda.md").write_text("- Lease\n- Van")
    found = {"date": "2026-03-10", "language": "en", "method": "llm", "speakers": []}
    found |= {name: [] for name in ("topics", "decisions", "likely_decisions", "action_items")}
    fakes = {"extract_actions": lambda params: found | {"summary": params["agenda"]}}
    output = run_skill(SKILL, {"file": transcript(ENGLISH), "agenda": agenda}, fakes=fakes)
    assert output["summary"] == "- Lease\n- Van"


def test_a_voice_that_answers_to_a_name_has_it_throughout_the_minutes(transcript):
    text = ENGLISH.replace("Ana:", "Speaker 1:").replace("Tom:", "Speaker 2:")
    output = run_skill(SKILL, {"file": transcript(text + "Speaker 2: I'll pack the files today.")})
    assert output["speakers"] == ["Speaker 1", "Speaker 2"]
    assert "Speaker 1, Tom (Speaker 2)" in output["markdown"]
    assert output["markdown"].count("Speaker 2") == 1


def test_a_recording_takes_the_speech_steps(tmp_path):
    with wave.open(str(tmp_path / "call"), "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(32000))
    said = {"speaker": None, "text": "I'll book the van by Friday.", "start": 0.0, "end": 1.0}
    given = {}

    def transcribe(params):
        given.update(params)
        return {"segments": [said], "language": "en"}

    def diarize(params):
        given.update(params)
        return {"segments": params["segments"], "language": "en", "notes": ["No voices."]}

    options = {"speakers": 2, "glossary": ["van"], "model": "large", "speaker_names": {"1": "Tom"}}
    fakes = {"asr_transcribe": transcribe, "diarize_speakers": diarize}
    output = run_skill(SKILL, {"file": tmp_path / "call", **options}, fakes=fakes)
    assert options.items() <= given.items()
    assert output["speakers"] == []
    assert "No voices." in output["markdown"]


def test_a_file_with_no_speech_gives_no_minutes(transcript):
    with pytest.raises(DataError) as raised:
        run_skill(SKILL, {"file": transcript("WEBVTT\n")})
    assert raised.value.code == "NO_SPEECH"


def test_speaker_names_rename_in_a_transcript_and_a_stray_key_is_named(transcript):
    text = ENGLISH.replace("Ana:", "SPEAKER_01:")
    names = {"Speaker 1": "Ana", "tom": "Tom Lee", "Priya": "Priya K"}
    output = run_skill(SKILL, {"file": transcript(text), "speaker_names": names})
    assert output["speakers"] == ["Ana", "Tom Lee"]
    assert assignments(output) == [("Tom Lee", "2026-03-13")]
    assert "no speaker is called Priya" in output["message"]


def test_a_guessed_encoding_is_named_in_the_minutes(transcript):
    assert "GB18030" in run_skill(SKILL, {"file": transcript(CHINESE, "gb18030")})["markdown"]
