"""The stretches of speech that the meeting skills pass to each other."""

import re
from collections.abc import Mapping

from pydantic import BaseModel

_NUMBERED = re.compile(r"(?:speaker|spk|voice|发言人|说话人|讲话人|发言者|说话者)?[_#-]?0*(\d+)")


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
        meant = [key] if key in labels else [each for each in labels if _key(each) == _key(key)]
        chosen |= {label: name.strip() or label for label in meant}
        if not meant:
            unused.append(key)
    for segment in segments:
        segment.speaker = chosen.get(segment.speaker, segment.speaker)
    if not unused:
        return []
    if chinese:
        keys, known = "、".join(unused), "、".join(labels) or "无"
        return [f"speaker_names 中的 {keys} 不是发言人，因此未采用。发言人有：{known}。"]
    keys, known = ", ".join(unused), ", ".join(labels) or "none"
    return [f"In speaker_names, no speaker is called {keys}. The speakers found: {known}."]


def _key(label: str) -> str:
    """`Speaker 1`, `SPEAKER_01`, `发言人1` and `1` are one label."""
    plain = "".join(label.casefold().split())
    return number[1] if (number := _NUMBERED.fullmatch(plain)) else plain
