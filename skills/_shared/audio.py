"""Reads the sound of any audio or video file as 16 kHz mono, a block at a time."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, groupby, zip_longest
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from skillrail import DataError

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
BLOCK_SAMPLES = 32 * SAMPLE_RATE
MAX_HOURS = 24
#: Packets that do not decode become silence, up to this share of the recording.
MAX_DAMAGED_SHARE = 0.05

# Formats that hold their own sound. Playlists (hls, concat, dash, sdp) name other files and URLs.
_FORMATS = (
    "aac,ac3,aiff,amr,amrnb,amrwb,ape,asf,au,avi,caf,dss,dts,eac3,flac,flv,loas,matroska,mov,mp3,"
    "mpeg,mpegts,mxf,ogg,oma,rm,tta,voc,w64,wav,wv"
)
# In the others, the length is a guess from the bit rate.
_FORMATS_THAT_STATE_A_LENGTH = {"flac", "matroska", "mov"}


@dataclass(frozen=True)
class Recording:
    path: Path
    name: str
    seconds: float
    #: The index of each track to hear, and the seconds by which it starts after the first.
    delays: Mapping[int, float]

    def blocks(self) -> Iterator[Samples]:
        """The sound in order, its tracks mixed. Every block but the last has BLOCK_SAMPLES."""
        for blocks in zip_longest(*map(self._blocks_of, self.delays)):
            heard = [block for block in blocks if block is not None]
            mix = np.zeros(max(map(len, heard)), np.float32)
            for block in heard:
                mix[: len(block)] += block
            yield mix / max(1, np.abs(mix).max()) if len(blocks) > 1 else mix

    def _blocks_of(self, index: int) -> Iterator[Samples]:
        parts: list[Samples] = []
        held = 0
        with _opened(self.path, self.name) as container:
            frames = self._frames(container, container.streams[index])
            for part in _resampled(chain(_silence(self.delays[index]), frames)):
                parts.append(part)
                held += len(part)
                while held >= BLOCK_SAMPLES:
                    block, rest = np.split(np.concatenate(parts), [BLOCK_SAMPLES])
                    parts, held = [rest], len(rest)
                    yield block
        if held:
            yield np.concatenate(parts)

    def _frames(self, container: Any, track: Any) -> Iterator[Any]:
        """Gaps and damage become silence, so that later times stay right."""
        due: float | None = None
        lost_seconds = 0.0
        for packet in container.demux(track):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                frames = []
                lost_seconds += float((packet.duration or 0) * track.time_base)
            for frame in frames:
                time = frame.time if frame.time is not None else due or 0.0
                if due is not None and 0.1 < time - due < self.seconds:
                    # Elsewhere a gap is a muted microphone; FLAC's reader skips damage unsaid.
                    lost_seconds += time - due if container.format.name == "flac" else 0
                    yield from _silence(time - due)
                due = max(due or time, time + frame.samples / frame.sample_rate)
                yield frame
            if lost_seconds > MAX_DAMAGED_SHARE * self.seconds:
                raise _damaged(f"{self.name} is damaged: much of its sound does not decode.")


def open_recording(path: Path, name: str) -> Recording:
    """Checks, without decoding it, that the file is a whole recording with sound."""
    if path.stat().st_size == 0:
        raise DataError(
            f"{name} is empty (0 bytes).",
            code="EMPTY_FILE",
            suggestion="Export or copy the recording again.",
        )
    with _opened(path, name) as container:
        starts, sound_end, last_packet_end = _measure(container, _tracks(container, name))
        first = min(starts.values(), default=0)
        seconds = sound_end - first
        stated = (container.duration or 0) / 1e6
        states_length = container.format.name.split(",")[0] in _FORMATS_THAT_STATE_A_LENGTH
    if (states_length and last_packet_end < 0.98 * stated - 1) or _is_half_a_wav(path):
        raise _damaged(f"{name} is cut short: it breaks off after {seconds:.0f} s.")
    if seconds > MAX_HOURS * 3600:
        raise DataError(
            f"{name} lasts {seconds / 3600:.0f} hours, and the limit is {MAX_HOURS}.",
            code="RECORDING_TOO_LONG",
            suggestion="Split the recording, and submit each part.",
        )
    return Recording(path, name, seconds, {i: start - first for i, start in starts.items()})


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Any]:
    nothing_else = {"format_whitelist": _FORMATS, "protocol_whitelist": "none"}
    try:
        with (
            path.open("rb") as source,
            av.open(source, "r", options=nothing_else, metadata_errors="ignore") as container,
        ):
            yield container
    except (av.FFmpegError, OSError) as error:
        raise _damaged(f"{name} is damaged, cut short, or not an audio or video file.") from error


def _tracks(container: Any, name: str) -> set[int]:
    """A screen recorder gives each source a track. One in another language is a dub."""
    main = container.streams.best("audio")
    if main is None:
        raise DataError(
            f"{name} has no audio track.",
            code="NO_AUDIO_TRACK",
            suggestion="Export the recording again with its sound, or give a transcript.",
        )
    untold = (None, "und")
    return {
        track.index
        for track in container.streams.audio
        if track.codec_context  # none where FFmpeg has no decoder, as for a phone's spatial sound
        and (main.language in untold or track.language in (*untold, main.language))
    } or {main.index}


def _measure(container: Any, tracks: set[int]) -> tuple[dict[int, float], float, float]:
    """When each of the tracks starts, when their sound ends, and when any track's packets do."""
    starts: dict[int, float] = {}
    sound_end = end = 0.0
    for packet in container.demux():
        if packet.pts is not None:
            packet_end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
            end = max(end, packet_end)
            if packet.stream.index in tracks:
                starts.setdefault(packet.stream.index, packet.pts * float(packet.time_base))
                sound_end = max(sound_end, packet_end)
    return starts, sound_end, end


def _is_half_a_wav(path: Path) -> bool:
    """FFmpeg passes over this. Recorders that stream leave a size of 2 or 4 GB as a blank."""
    with path.open("rb") as source:
        header = source.read(12)
    stated = int.from_bytes(header[4:8], "little")
    is_wav = header.startswith(b"RIFF") and header.endswith(b"WAVE")
    return is_wav and path.stat().st_size < 0.98 * stated and stated < 0x7FFF_0000


def _resampled(frames: Iterable[Any]) -> Iterator[Samples]:
    # Rate and channels can change in mid-file, and a resampler takes only one kind.
    kinds = groupby(frames, lambda f: (f.layout.nb_channels, f.layout.name, f.rate, f.format.name))
    for (channels, *_), alike in kinds:
        layout = "stereo" if channels == 2 else "mono"
        resampler = av.AudioResampler("fltp", layout, SAMPLE_RATE, frame_size=SAMPLE_RATE)
        for frame in chain(alike, [None]):
            if frame is not None:
                frame.pts = None
            for converted in resampler.resample(frame):
                yield _mono(np.nan_to_num(converted.to_ndarray(), posinf=0, neginf=0))


def _mono(channels: Samples) -> Samples:
    """A miswired cable inverts one side of a stereo pair, and their sum would be silence."""
    if len(channels) == 1:
        return channels.ravel()
    together, apart = channels[0] + channels[1], channels[0] - channels[1]
    mix: Samples = apart if np.square(apart).sum() > 2 * np.square(together).sum() else together
    return mix * np.float32(0.5**0.5)


def _silence(seconds: float) -> Iterator[Any]:
    for left in range(round(seconds * SAMPLE_RATE), 0, -BLOCK_SAMPLES):
        zeros = np.zeros((1, min(left, BLOCK_SAMPLES)), np.float32)
        frame = av.AudioFrame.from_ndarray(zeros, format="flt", layout="mono")
        frame.sample_rate = SAMPLE_RATE
        yield frame


def _damaged(message: str) -> DataError:
    return DataError(
        message,
        code="DAMAGED_RECORDING",
        suggestion="Copy or export it again. `ffmpeg -i FILE mended.wav` saves what still plays.",
    )
