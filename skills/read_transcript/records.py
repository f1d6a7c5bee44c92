"""What every reader returns, and its segments from records: a table's rows or JSON objects."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from _shared.segments import Segment

from .speakers import split_speakers
from .times import SPAN, count_from_start, to_seconds

#: The text, speaker, start and end of some speech, as far as they are given.
Record = dict[str, str]

# Within a field, the earlier name wins where a record has several.
_NAMES = {
    "text": "text transcript transcription content utterance speech sentence dialogue dialog"
    " caption message line token"
    " 内容 发言内容 说话内容 文本 文本内容 文字 转写 转写内容 转写文本 发言 原文",
    "speaker": "speakername speaker speakerlabel speakerid name participant who person author user"
    " spk 发言人 说话人 讲话人 发言者 说话者 姓名 参会人 角色",
    "start": "start starttime startsec startseconds startms begin begintime from timestamp time"
    " timecode offset 开始时间 起始时间 开始 时间 时间戳 时间点 发言时间",
    "end": "end endtime endsec endseconds endms stop to 结束时间 结束",
}
_FIELDS = {
    name: (field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}
_SPAN = re.compile(SPAN)
#: Speech takes well under a second a character, so more than this means milliseconds.
_SLOWEST_SPEECH = 10


@dataclass
class Transcript:
    segments: list[Segment]
    #: The lines above the speech, where the title and date are looked for.
    heading: list[str] = field(default_factory=list)


@lru_cache(maxsize=256)
def fields_named(names: tuple[str, ...]) -> dict[str, int]:
    """The position among `names` of each of text, speaker, start and end that is there."""
    keys = (re.sub(r"[(（].*|[\W_]", "", name).lower() for name in names)
    found = sorted((*_FIELDS[key], place) for place, key in enumerate(keys) if key in _FIELDS)
    return {field: place for field, _, place in reversed(found)}


def segments_of(records: Sequence[Record]) -> list[Segment]:
    segments = [_segment(record) for record in records]
    if not any(segment.speaker for segment in segments):
        said = split_speakers([segment.text for segment in segments])
        for segment, (speaker, speech) in zip(segments, said, strict=True):
            segment.speaker, segment.text = speaker, speech
    if _in_milliseconds(segments):
        for segment in segments:
            segment.start = segment.start and segment.start / 1000
            segment.end = segment.end and segment.end / 1000
    count_from_start(segments, next((r["start"] for r in records if r.get("start")), ""))
    return segments


def _segment(record: Record) -> Segment:
    start, end = record.get("start", ""), record.get("end")
    if span := _SPAN.fullmatch(start.strip()):
        start, end = span["start"], span["end"] or end
    return Segment(
        speaker=" ".join(record.get("speaker", "").split()) or None,
        text=" ".join(record.get("text", "").split()),
        start=to_seconds(start),
        end=to_seconds(end),
    )


def _in_milliseconds(segments: list[Segment]) -> bool:
    paces = sorted(
        ((segment.end or following.start or 0) - segment.start) / len(segment.text)
        for segment, following in zip(segments, [*segments[1:], *segments[-1:]], strict=True)
        if segment.start is not None and segment.text
    )
    is_whole = all(float(segment.start or 0).is_integer() for segment in segments)
    return bool(paces) and is_whole and paces[len(paces) // 2] > _SLOWEST_SPEECH
