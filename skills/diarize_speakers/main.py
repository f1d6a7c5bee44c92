"""Says who spoke each segment. The minutes can do without that, so no failure stops them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from _shared.audio import open_recording
from _shared.segments import Segment, rename_speakers
from _shared.spoken_language import language_code, language_of
from skillrail import Context, DataError, File

from .clustering import group_voices
from .encoder import load_encoder
from .voices import Span, sample_voices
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
    language = language_code(params.language or "") or language_of(params.segments)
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


def number_speakers(spans: Sequence[Span], groups: Mapping[int, int]) -> list[int]:
    """From 1, in order of first speech. A span with no group takes that of the nearest in time."""
    known = sorted(groups, key=spans.__getitem__)
    numbers = {group: n for n, group in enumerate(dict.fromkeys(groups[i] for i in known), 1)}
    starts, ends = np.array([spans[index] for index in known]).T

    def nearest(start: float, end: float) -> int:
        return known[int(np.argmin(np.maximum(starts - end, start - ends)))]

    return [numbers[groups[i if i in groups else nearest(*span)]] for i, span in enumerate(spans)]
