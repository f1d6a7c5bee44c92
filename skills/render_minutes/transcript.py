"""The transcript as text and as WebVTT. read_transcript reads both again."""

import html

from _shared.segments import Segment
from _shared.templates.variables import one_line
from skillrail.sdk.minutes.record import clock

#: Of UTF-8, in which a second of English is about as long as a second of Chinese.
_BYTES_A_SECOND = 14
_ESTIMATED = "NOTE The transcript has no times, so these are estimated from its words."


def as_text(title: str, dateline: str, segments: list[Segment]) -> str:
    blocks = [f"# {title}\n{dateline}"]
    for segment in segments:
        time = "" if segment.start is None else f"[{clock(segment.start)}] "
        speaker = f"{segment.speaker}: " if segment.speaker else ""
        blocks.append(one_line(time + speaker + segment.text))
    return "\n\n".join(blocks) + "\n"


def as_webvtt(title: str, dateline: str, segments: list[Segment]) -> str:
    blocks = [f"WEBVTT {title.replace('-->', '→')}", f"NOTE {dateline}"]
    if all(segment.start is None for segment in segments):
        blocks.append(_ESTIMATED)
    spoken = [segment for segment in segments if one_line(segment.text)]
    for segment, (start, end) in zip(spoken, _times(spoken), strict=True):
        voice = f"<v {_escaped(segment.speaker)}>" if segment.speaker else ""
        blocks.append(f"{_stamp(start)} --> {_stamp(end)}\n{voice}{_escaped(segment.text)}")
    return "\n\n".join(blocks) + "\n"


def _times(segments: list[Segment]) -> list[tuple[float, float]]:
    """WebVTT wants cues in order of their starts, each with an end that is after its start."""
    times, start, end = [], 0.0, 0.0
    for segment, following in zip(segments, [*segments[1:], None], strict=False):
        start = end if segment.start is None else max(segment.start, start)
        end = segment.end or 0
        if end < start + 0.001:
            end = start + max(1, len(segment.text.encode(errors="replace")) / _BYTES_A_SECOND)
            if following and (following.start or 0) >= start + 0.001:
                end = min(end, following.start or end)
        times.append((start, end))
    return times


def _stamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"


def _escaped(text: str) -> str:
    return html.escape(one_line(text), quote=False)
