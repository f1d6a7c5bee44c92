"""Says who spoke each segment. The minutes can do without that, so no failure stops them."""

import re
from typing import Any

from pydantic import BaseModel

from _shared.audio import open_recording
from _shared.segments import Segment
from _shared.speaker_names import rename_speakers
from _shared.spoken_language import language_code
from skillrail import Context, DataError, File

from .clustering import group_voices
from .encoder import load_encoder
from .labels import number_speakers
from .voices import sample_voices
from .weights import weights_file

NOTE = "The voices could not be told apart, so speakers are not shown."
CHINESE_NOTE = "未能区分发言人，因此没有标注发言人。"


class Params(BaseModel):
    file: File
    segments: list[Segment]
    language: str | None = None
    speakers: int | None = None
    speaker_names: dict[str, str] | None = None
    names: dict[str, str] | None = None


def run(params: Params, ctx: Context) -> dict[str, Any]:
    language = _language(params)
    chinese = language in ("zh", "yue")
    try:
        numbers = _speaker_numbers(params, ctx) if params.segments else []
    except Exception as error:
        advice = getattr(error, "suggestion", f"({type(error).__name__})")
        ctx.degrade(f"Speakers were not separated: {error} {advice}")
        notes = [CHINESE_NOTE if chinese else NOTE]
        return {"segments": params.segments, "language": language, "notes": notes}
    segments = [
        segment.model_copy(
            update={"speaker": f"发言人{number}" if chinese else f"Speaker {number}"}
        )
        for segment, number in zip(params.segments, numbers, strict=True)
    ]
    notes = rename_speakers(segments, params.speaker_names or params.names or {}, chinese)
    return {"segments": segments, "language": language, "notes": notes}


def prepare(ctx: Context) -> None:
    weights_file(ctx)


def _speaker_numbers(params: Params, ctx: Context) -> list[int]:
    spans = [(s.start, s.end) for s in params.segments if s.start is not None and s.end is not None]
    if len(spans) < len(params.segments):
        raise DataError("A segment has no times.", suggestion="Give each a start and an end.")
    voices = sample_voices(
        open_recording(ctx.path(params.file), params.file.name),
        spans,
        load_encoder(weights_file(ctx)),
        lambda done: ctx.progress(done, len(spans), "Telling the voices apart"),
    )
    heard = {index: voice for index, voice in enumerate(voices) if voice}
    if not heard:
        raise DataError(
            f"{params.file.name} has no sound at the times of the segments.",
            suggestion="Give the recording that the segments were made from.",
        )
    groups = group_voices(list(heard.values()), params.speakers)
    return number_speakers(spans, dict(zip(heard, groups, strict=True)))


def _language(params: Params) -> str:
    if code := language_code(params.language or ""):
        return code
    text = "".join(segment.text for segment in params.segments)
    characters, words = re.findall(r"[\u4e00-\u9fff]", text), re.findall(r"[A-Za-z]+", text)
    return "zh" if len(characters) > len(words) else "en"
