"""The main job, from the command line, with real models."""

import json
import wave

import pytest

from skillrail.settings import BUNDLED
from tests.chat_server import ChatServer
from tests.cluster import Cluster, share_vectors

EXAMPLE = BUNDLED / "examples" / "meeting"
REQUEST = "Write the minutes of this meeting"


@pytest.fixture(scope="module")
def chat():
    with ChatServer("dingtalk") as server:
        yield server


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, chat):
    settings = {"builtin_skills": True, "lease_seconds": 15, "channels": {"team": chat.channel}}
    with Cluster(tmp_path_factory.mktemp("minutes"), **settings) as started:
        share_vectors(started.folder / "home")
        started.start_worker()
        yield started


def done(run):
    return [step["skill"] for step in run["steps"] if step["state"] == "succeeded"]


def test_a_recording_becomes_minutes_and_is_transcribed_only_once(cluster, tmp_path):
    arguments = ("-f", EXAMPLE / "meeting.m4a", "-i", "date=2026-03-10", "--out", tmp_path)
    run = cluster.cli_json("run", REQUEST, *arguments)
    assert done(run)[1:] == [
        "asr_transcribe",
        "diarize_speakers",
        "extract_actions",
        "review_minutes",
        "render_minutes",
    ]
    minutes = run["output"]
    deadlines = [item["deadline"] for item in minutes["action_items"]]
    assert deadlines == ["2026-03-13", "2026-03-18", "2026-03-31"]
    assert (len(minutes["speakers"]), minutes["method"]) == (3, "extractive")
    assert (tmp_path / "minutes.md").read_text() == minutes["markdown"]
    assert {path.suffix for path in tmp_path.iterdir()} == {".md", ".docx", ".json", ".txt", ".vtt"}

    fixed = cluster.client.correct(run["id"], {"speaker_names": {"1": "Sal"}}).wait(90)
    found = cluster.client.minutes(run["id"])
    assert found["segments"][0]["speaker"] == "Sal"
    recording = cluster.client.file(fixed.id, found["recording"]["sha256"])
    assert recording.read_bytes() == (EXAMPLE / "meeting.m4a").read_bytes()

    again = cluster.cli_json("run", "把这个录音整理成会议纪要", *arguments)
    assert [s["meta"]["cached"] for s in again["steps"] if s["skill"] == "asr_transcribe"] == [True]


def test_a_request_that_no_rule_knows_is_planned_by_a_worker_or_declined(cluster):
    file = ("-f", EXAMPLE / "meeting.txt")
    run = cluster.cli_json("run", "I was away, who ended up owning what in that discussion?", *file)
    assert [item["owner"] for item in run["output"]["action_items"]] == ["David", "Anna", "Sarah"]
    assert cluster.client.logs(run["id"])[0]["step"] == "(plan)"
    declined = cluster.cli_json("run", "Book me a flight to Lisbon", exit_code=2)
    assert declined["error"]["code"] == "NO_MATCHING_SKILL"


def test_reviewed_minutes_are_posted_only_once_approved_and_as_corrected(cluster, chat):
    arguments = ("-f", EXAMPLE / "meeting.txt", "-i", "channel=team", "-i", "review=true")
    run = cluster.cli_json("run", REQUEST, *arguments, exit_code=3)
    assert "render_minutes" not in done(run) and not chat.messages
    cluster.cli_json("approve", run["id"], "-i", "speaker_names=Anna=Hanna")
    cluster.cli_json("status", run["id"], "--wait")
    [message] = chat.messages
    assert "Hanna" in message and "Anna" not in message


def write_silence(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(2 * 16_000 * 5))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("empty.m4a", lambda path: path.touch()),
        ("blank.txt", lambda path: path.write_text("\n \n")),
        (
            "damaged.m4a",
            lambda path: path.write_bytes((EXAMPLE / "meeting.m4a").read_bytes()[:900]),
        ),
        ("silent.wav", write_silence),
    ],
)
def test_a_file_with_no_meeting_in_it_fails_clearly(cluster, tmp_path, name, write):
    write(tmp_path / name)
    ended = cluster.cli("run", REQUEST, "-f", tmp_path / name, "--json")
    run = json.loads(ended.stdout)
    assert (ended.returncode, run["state"], run["output"]) == (1, "failed", None)
    assert name in run["error"]["message"] and run["error"]["code"] != "UNEXPECTED_ERROR"
    assert "Traceback" not in ended.stderr
