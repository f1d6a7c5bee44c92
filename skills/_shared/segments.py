"""The stretches of speech that the meeting skills pass to each other."""

from collections.abc import Mapping

from pydantic import BaseModel

from skillrail.sdk.minutes.speakers import labels_meant, note_on_strangers


class Segment(BaseModel):
    speaker: str | None = None
    text: str
    start: float | None = None
    end: float | None = None


def rename_speakers(segments: list[Segment], names: Mapping[str, str], chinese: bool) -> list[str]:
    """Renames in place. Returns a note for the minutes if a key names no speaker."""
    labels = list(dict.fromkeys(segment.speaker for segment in segments if segment.speaker))
    chosen: dict[str | None, str] = {}
    unused = []
    for key, name in names.items():
        meant = labels_meant(key, labels)
        chosen |= {label: name.strip() or label for label in meant}
        if not meant:
            unused.append(key)
    for segment in segments:
        segment.speaker = chosen.get(segment.speaker, segment.speaker)
    return [note_on_strangers(unused, labels, chinese)] if unused else []
