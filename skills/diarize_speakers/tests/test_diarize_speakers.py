from pathlib import Path

import pytest

from benchmarks.speech_scoring import diarization_error, reference_turns
from skillrail.settings import BUNDLED
from skillrail.testing import Sandbox, run_skill

SKILL = Path(__file__).parents[1]
MEETING = BUNDLED / "examples" / "meeting" / "meeting.m4a"
#: The example meeting's turns: start, end, and the speaker's number.
TURNS = [
    (0, 6.7, 1),
    (7.2, 15.3, 2),
    (16, 22.3, 3),
    (22.8, 29.3, 1),
    (29.8, 35.1, 2),
    (35.7, 41.4, 1),
    (42, 48.2, 3),
    (48.9, 53.3, 1),
    (53.9, 57.1, 2),
]


def segments_of(turns, text="Hello."):
    return [{"speaker": None, "text": text, "start": start, "end": end} for start, end, _ in turns]


def speakers(turns, **inputs):
    output = run_skill(SKILL, {"file": MEETING, "segments": segments_of(turns), **inputs})
    return [segment["speaker"] for segment in output["segments"]]


def test_three_voices_are_numbered_in_order_of_first_speech():
    sandbox, given = Sandbox(SKILL), segments_of(TURNS[::-1])

    output = sandbox.run({"file": MEETING, "segments": given})

    labelled = [
        {**segment, "speaker": f"Speaker {number}"}
        for segment, (_, _, number) in zip(given, TURNS[::-1], strict=True)
    ]
    assert output == {"segments": labelled, "language": "en", "notes": []}
    assert not sandbox.degraded
    assert sandbox.progress[-1][:2] == (len(TURNS), len(TURNS))


@pytest.mark.parametrize("turns", [TURNS[:1], [turn for turn in TURNS if turn[2] == 1]])
def test_one_voice_is_one_speaker(turns):
    assert set(speakers(turns)) == {"Speaker 1"}


@pytest.mark.parametrize(("count", "found"), [(1, 1), (2, 2), (4, 4), (50, len(TURNS))])
def test_a_given_count_is_kept(count, found):
    assert len(set(speakers(TURNS, speakers=count))) == found


@pytest.mark.parametrize("field", ["speaker_names", "names"])
def test_names_replace_labels_in_any_language(field):
    names = {"Speaker 1": "Sarah", "3": "Anna", "Speaker 12": "Nobody"}
    assert speakers(TURNS[:3], language="中文", **{field: names}) == ["Sarah", "发言人2", "Anna"]


def test_a_name_for_no_speaker_is_noted():
    inputs = {"segments": segments_of(TURNS[:1]), "speaker_names": {"Speaker 4": "Ana"}}
    assert "Speaker 4" in run_skill(SKILL, {"file": MEETING, **inputs})["notes"][0]


def test_a_segment_with_no_sound_takes_its_neighbour():
    turns = [*TURNS[:3], (15.3, 15.3, 2), (500, 501, 3)]
    assert speakers(turns) == [f"Speaker {number}" for _, _, number in turns]


@pytest.mark.parametrize(
    ("file", "turns", "config", "cause"),
    [
        (Path(__file__), TURNS, {}, "not an audio or video file"),
        (MEETING, [(None, None, 1)], {}, "no times"),
        (MEETING, [(500, 510, 1)], {}, "no sound at the times"),
        (MEETING, TURNS, {"model": "/no/such/model"}, "/no/such/model"),
        (MEETING, TURNS, {"model": str(SKILL)}, "pretrained.pt"),
    ],
)
@pytest.mark.parametrize(("text", "note"), [("Hello.", "not shown"), ("大家好。", "发言人")])
def test_a_failure_gives_the_segments_back_with_a_note(file, turns, config, cause, text, note):
    sandbox, given = Sandbox(SKILL, config=config), segments_of(turns, text)

    output = sandbox.run({"file": file, "segments": given})

    assert output["segments"] == given
    assert note in output["notes"][0]
    assert sandbox.degraded
    assert any(cause in line["message"] for line in sandbox.logs)


@pytest.mark.parametrize(("name", "count"), [("call/sample", 2), ("libri/spliced", 4)])
def test_real_voices_are_told_apart_and_counted(reference_data, name, count):
    recording = reference_data(f"audio/{name}.flac")
    turns = reference_turns(recording)
    given = [{**turn, "speaker": None} for turn in turns]

    labelled = run_skill(SKILL, {"file": recording, "segments": given})["segments"]

    assert len({segment["speaker"] for segment in labelled}) == count
    assert diarization_error([turns], [labelled]) <= 0.15
