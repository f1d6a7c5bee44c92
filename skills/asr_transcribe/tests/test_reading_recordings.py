import http.server
import threading
import wave
from pathlib import Path

import av
import numpy as np
import pytest

from _shared.audio import SAMPLE_RATE, open_recording
from skillrail import DataError
from skillrail.testing import run_skill

SKILL = Path(__file__).parents[1]
TIME = np.arange(40 * SAMPLE_RATE) / SAMPLE_RATE
#: A beep from 35 s to 36 s, so that a shift in time shows.
BEEP = 0.5 * np.sin(2 * np.pi * 440 * TIME) * ((TIME >= 35) & (TIME < 36))
NOISE = np.random.default_rng(0).normal(0, 0.05, len(TIME))


def refusal(path, model="/no/such/model"):
    """By default the model does not exist: a bad file must be refused without one."""
    with pytest.raises(DataError) as caught:
        run_skill(SKILL, {"file": path}, config={"model": model})
    assert path.name in caught.value.message
    return caught.value.code


def beep_of(path):
    recording = open_recording(path.rename(path.with_suffix("")), path.name)
    assert recording.seconds == pytest.approx(40, abs=0.3)
    loud = np.flatnonzero(np.abs(np.concatenate(list(recording.blocks()))) > 0.2) / SAMPLE_RATE
    return loud[loud > 30][[0, -1]].tolist()


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.wav", {"codec": "pcm_s24le", "rate": 44100, "layout": "stereo"}),
        ("phone.wav", {"codec": "pcm_mulaw", "rate": 8000}),
        ("a.flac", {}),
        ("a.mp3", {"codec": "mp3", "rate": 44100}),
        ("bare.mp3", {"codec": "mp3", "write_xing": "0"}),
        ("a.m4a", {"codec": "aac"}),
        ("a.aac", {"codec": "aac"}),
        ("a.opus", {"codec": "libopus", "rate": 48000}),
        ("browser.webm", {"codec": "libopus", "rate": 48000, "live": "1"}),
        ("a.aiff", {"codec": "pcm_s16be"}),
        ("a.ts", {"codec": "aac"}),
        ("a.mp4", {"codec": "aac", "layout": "stereo", "picture": True}),
        ("a.mkv", {"codec": "ac3", "rate": 48000, "layout": "5.1", "picture": True}),
    ],
)
def test_every_format_gives_the_same_sound(record, name, how):
    assert beep_of(record(BEEP, name, **how)) == pytest.approx([35, 36], abs=0.15)


def test_a_wav_whose_recorder_never_wrote_its_length_is_read(record):
    path = record(BEEP, "a.wav", "pcm_s16le")
    content = bytearray(path.read_bytes())
    for size in (4, content.index(b"data") + 4):
        content[size : size + 4] = b"\xff" * 4
    path.write_bytes(content)
    assert beep_of(path) == pytest.approx([35, 36], abs=0.01)


def scramble(path, start, share):
    content = bytearray(path.read_bytes())
    first, size = int(len(content) * start), int(len(content) * share)
    content[first : first + size] = bytes(size)
    path.write_bytes(content)
    return path


def test_a_little_damage_does_not_shift_what_follows(record):
    path = scramble(record(BEEP + NOISE / 10, "a.m4a", "aac"), 0.3, 0.02)
    assert beep_of(path) == pytest.approx([35, 36], abs=0.15)


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.flac", "flac")])
def test_much_damage_is_refused(record, name, codec):
    assert refusal(scramble(record(NOISE, name, codec), 0.2, 0.5)) == "DAMAGED_RECORDING"


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.flac", {}),
        ("a.wav", {"codec": "pcm_s16le"}),
        ("a.m4a", {"codec": "aac"}),
        ("web.m4a", {"codec": "aac", "movflags": "faststart"}),
        ("a.webm", {"codec": "libopus", "rate": 48000}),
    ],
)
def test_half_a_file_is_refused(record, name, how):
    path = record(NOISE, name, **how)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert refusal(path) == "DAMAGED_RECORDING"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "EMPTY_FILE"),
        (b"Ana: Hello.\n" * 100, "DAMAGED_RECORDING"),
        (np.random.default_rng(0).bytes(50_000), "DAMAGED_RECORDING"),
    ],
    ids=["empty", "text", "random"],
)
def test_what_is_no_recording_is_refused(tmp_path, content, code):
    (tmp_path / "call.mp3").write_bytes(content)
    assert refusal(tmp_path / "call.mp3") == code


def test_a_video_without_sound_is_refused(record):
    assert refusal(record(None, "a.mp4", picture=True)) == "NO_AUDIO_TRACK"


def test_too_long_a_recording_is_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 1, 10, 0, "NONE", ""))  # ten samples a second
        sound.writeframes(bytes(25 * 3600 * 10))
    assert refusal(tmp_path / "a.wav") == "RECORDING_TOO_LONG"


def tune():
    notes = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 5, 7, 9], 80) / 12)
    phase = 2 * np.pi * np.cumsum(np.repeat(notes, SAMPLE_RATE // 2)) / SAMPLE_RATE
    return 0.3 * np.exp(-4 * (TIME % 0.5)) * sum(np.sin(k * phase) / k**1.5 for k in range(1, 8))


def test_music_gives_no_invented_text(record):
    assert refusal(record(tune()), model="small") == "NO_SPEECH"


@pytest.mark.parametrize("sound", [0 * TIME, NOISE], ids=["silence", "noise"])
def test_a_recording_without_speech_is_refused(record, sound):
    assert refusal(record(sound)) == "NO_SPEECH"


def test_a_playlist_is_not_followed(record, tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    part = record(NOISE, "part.ts", "aac")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:40\n#EXTINF:40,\n{}\n#EXT-X-ENDLIST\n"
        for name, text in {
            "remote.m3u8": hls.format(f"http://127.0.0.1:{server.server_port}/part.ts"),
            "local.m3u8": hls.format(part),
            "list.ffconcat": "ffconcat version 1.0\nfile part.ts\n",
        }.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(DataError, match="not an audio or video file"):
                open_recording(tmp_path / name, name)
        server.shutdown()
    assert requests == []


def write_tracks(path, *tracks):
    """Each track is its channels and its language."""
    with av.open(str(path), "w") as container:
        layouts = ["mono" if len(channels) == 1 else "stereo" for channels, _ in tracks]
        streams = [container.add_stream("flac", SAMPLE_RATE, layout=layout) for layout in layouts]
        for stream, (_, language) in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
        for stream, layout, (channels, _) in zip(streams, layouts, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(np.array(channels, "f4"), "fltp", layout)
            frame.sample_rate, frame.pts = SAMPLE_RATE, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    "tracks",
    [
        [([BEEP, -BEEP], "und")],
        [([0 * BEEP, 0 * BEEP], "und"), ([BEEP], "und")],
        [([BEEP], "eng"), ([np.roll(BEEP, 2 * SAMPLE_RATE)], "fra")],
    ],
    ids=["inverted channel", "second track", "dub"],
)
def test_sound_is_heard_in_whichever_channel_and_track_it_is(tmp_path, tracks):
    assert beep_of(write_tracks(tmp_path / "a.mkv", *tracks)) == pytest.approx([35, 36], abs=0.1)
