import re
from pathlib import Path

import numpy as np
import pytest

from _shared.audio import SAMPLE_RATE, open_recording
from benchmarks.speech_scoring import error_rate
from skillrail import SkillError, TransientError
from skillrail.testing import Sandbox, run_skill

SKILL = Path(__file__).parents[1]


def part(samples, start, end):
    return samples[int(start * SAMPLE_RATE) : int(end * SAMPLE_RATE)]


def sound_of(path):
    return np.concatenate(list(open_recording(path, path.name).blocks()))


def text_of(output):
    return " ".join(segment["text"] for segment in output["segments"])


def test_quiet_speech_after_long_silence_keeps_its_words_and_times(record, meeting):
    silence = np.zeros(45 * SAMPLE_RATE)
    sound = np.concatenate([silence, part(meeting, 0, 7), silence, part(meeting, 7, 12.6)]) / 100
    sandbox = Sandbox(SKILL)

    output = sandbox.run({"file": record(sound)})

    assert output["language"] == "en"
    said = (
        "Good morning, everyone. We need to settle the launch of the mobile app today. David, "
        "where do we stand? The build is nearly ready, but payments still fail on older Android "
        "phones."
    )
    assert error_rate([said], [text_of(output)], "en") < 0.1
    first, *_, question, answer = output["segments"]
    times = [first["start"], question["end"], answer["start"], answer["end"]]
    assert times == pytest.approx([45, 51.6, 97.2, 102.5], abs=0.3)
    assert answer["speaker"] is None
    done = [done for done, _, label in sandbox.progress if label == "Transcribing"]
    assert done == sorted(done)
    assert done[0] < done[1] < done[-1] == sandbox.progress[-1][1] == 102.6


@pytest.mark.slow
def test_the_glossary_settles_a_spelling(record, meeting):
    inputs = {"file": record(part(meeting, 35.5, 41.8)), "language": "EN", "glossary": ["Ana"]}
    assert re.findall(r"\bAnn?a\b", text_of(run_skill(SKILL, inputs))) == ["Ana"]


@pytest.mark.slow
def test_a_mixed_meeting_keeps_both_languages(record, meeting, reference_data):
    chinese = sound_of(reference_data("audio/zh/spliced.flac"))
    sound = np.concatenate(
        [part(chinese, 0.5, 9.8), part(meeting, 0, 4.7), part(chinese, 30, 35.5)]
    )

    output = run_skill(SKILL, {"file": record(sound)})

    assert output["language"] == "zh"
    texts = [segment["text"] for segment in output["segments"]]
    assert "这个指标" in texts[1]  # simplified
    assert "launch of the mobile app" in texts[-2]
    assert "发放现金" in texts[-1]


@pytest.mark.slow
def test_a_second_attempt_resumes_after_the_last_checkpoint(record, meeting, monkeypatch):
    from faster_whisper import WhisperModel

    encode, before, lost, after = WhisperModel.encode, [], [], []

    def encode_or_fail(model, features):
        # Not at a fixed call: how often a part is read again differs from one CPU to another.
        done, total, _ = sandbox.progress[-1]
        if done > total / 2 and not lost:
            lost.append(features)
            raise TransientError("The worker was lost.", applied=False)
        (after if lost else before).append(features)
        return encode(model, features)

    monkeypatch.setattr(WhisperModel, "encode", encode_or_fail)
    inputs = {"file": record(np.concatenate([meeting, meeting])), "language": "en"}
    sandbox = Sandbox(SKILL, config={"model": "tiny"})
    with pytest.raises(TransientError):
        sandbox.run(inputs)

    output = sandbox.run(inputs)

    assert before and np.array_equal(after[0], lost[0])
    assert not any(np.array_equal(old, new) for old in before for new in after)
    assert text_of(output).lower().count("marketing budget") == 2
    assert text_of(output).lower().count("good morning") == 2


@pytest.mark.parametrize(
    ("language", "config", "code"),
    [
        ("Klingon", {}, "UNKNOWN_LANGUAGE"),
        (None, {"device": "abacus"}, "INVALID_CONFIG"),
        (None, {"model": "/no/such/model"}, "MODEL_NOT_FOUND"),
    ],
)
def test_a_wrong_setting_is_named(record, meeting, language, config, code):
    with pytest.raises(SkillError) as caught:
        run_skill(SKILL, {"file": record(part(meeting, 0, 2)), "language": language}, config=config)
    assert caught.value.code == code


def test_a_damaged_model_is_named(record, meeting, tmp_path):
    (tmp_path / "model.bin").write_bytes(b"")
    with pytest.raises(SkillError) as caught:
        run_skill(SKILL, {"file": record(part(meeting, 0, 2))}, config={"model": str(tmp_path)})
    assert caught.value.code == "MODEL_UNUSABLE"
