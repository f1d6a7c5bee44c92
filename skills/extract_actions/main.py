"""Finds a meeting's topics, summary, decisions and action items."""

import datetime
import re
from typing import Any

from pydantic import BaseModel

from _shared.segments import Segment
from _shared.spoken_language import language_of
from skillrail import Context, DataError, SkillError, TransientError

from .content import Content
from .draft import draft_minutes
from .draft.talk import read_talk
from .prompted import prompted_minutes
from .speech import without_markers

MAX_CHARACTERS = 2_000_000


class Params(BaseModel):
    segments: list[Segment]
    date: datetime.date | None = None
    language: str | None = None
    agenda: str | list[str] | None = None


def run(params: Params, ctx: Context) -> dict[str, Any]:
    segments = _spoken(params.segments)
    day = params.date or ctx.today
    language = _language(params.language, segments)
    talk = read_talk(segments, day, params.agenda)
    minutes: Content | None = None
    method: dict[str, Any] = {"method": "extractive"}
    if ctx.llm:
        try:
            minutes = prompted_minutes(talk, day, language, ctx.llm, ctx)
            method = {"method": "llm"}
        except (TransientError, DataError, SkillError) as error:
            ctx.degrade(f"The minutes are an extractive draft. {error.message} {error.suggestion}")
            method["llm_failed"] = True
    return {
        "date": day.isoformat(),
        "date_assumed": params.date is None,
        "language": language,
        **method,
        "speakers": list(dict.fromkeys(s.speaker for s in segments if s.speaker)),
        "guessed_names": talk.voices.names,
        **(minutes or draft_minutes(talk)).model_dump(mode="json"),
    }


def _spoken(segments: list[Segment]) -> list[Segment]:
    if sum(len(segment.text) for segment in segments) > MAX_CHARACTERS:
        raise DataError(
            f"The transcript has over {MAX_CHARACTERS:,} characters.",
            code="TRANSCRIPT_TOO_LONG",
            suggestion="Send one meeting at a time.",
        )
    spoken = [
        segment for segment in segments if re.search(r"[^\W_]", without_markers(segment.text))
    ]
    if not spoken:
        raise DataError(
            "The transcript holds no words.",
            code="NO_SPEECH",
            suggestion="Check that the file is the meeting's recording or transcript.",
        )
    return spoken


def _language(given: str | None, segments: list[Segment]) -> str:
    """A code such as zh, from one such as zh-CN, else from the words."""
    if code := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", (given or "").strip().lower()):
        return code[1]
    return language_of(segments)
