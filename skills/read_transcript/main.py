"""Reads a transcript, whatever its layout, as segments."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from _shared.segments import Segment, rename_speakers
from _shared.spoken_language import language_of
from _shared.word import docx_text
from skillrail import Context, DataError, File
from skillrail.sdk.file_kinds import Kind, kind_of
from skillrail.sdk.text import decode

from .chat_log import read_chat_log
from .cues import read_cues
from .heading import date_in, title_in, with_year
from .json_export import read_json
from .records import Transcript
from .rewrites import in_known_spellings
from .tables import read_table
from .turns import read_turns

_MOST_MB = 50
#: Code fences, a spreadsheet's `sep=` line and a comment above JSON: left by copying and saving.
_WRAPPING = re.compile(r"\A(?:sep=.|// .*)\r?\n|^```\w*\r?$", re.MULTILINE)
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]"
)
_LANGUAGE_NAMES = {"english": "en", "英文": "en", "chinese": "zh", "中文": "zh", "auto": ""}
_SOUND_NOT_SPEECH = re.compile(r"\[[^\[\]]{1,30}\]|[\W\d_]")


class Params(BaseModel):
    file: File
    encoding: str | None = None
    language: str | None = None
    date: str | None = None
    speaker_names: dict[str, str] | None = None
    speakers: int | None = None
    glossary: list[str] | None = None
    model: str | None = None


def run(params: Params, ctx: Context) -> dict[str, Any]:
    name = params.file.name
    notes: list[str] = []
    transcript = parse(_text_of(ctx.path(params.file), name, params.encoding, notes), name)
    if not any(_SOUND_NOT_SPEECH.sub("", segment.text) for segment in transcript.segments):
        raise DataError(
            f"{name} holds no speech.",
            code="NO_SPEECH",
            suggestion="Check that it is the meeting's transcript, and that the export finished.",
        )
    language = _code_of(params.language or "") or language_of(transcript.segments)
    heading = with_year(transcript.heading, ctx.today)
    written, days = date_in(heading)
    if len(days) > 1 and not params.date:
        notes.append(_ambiguous_date_note(written, language))
    notes += rename_speakers(transcript.segments, params.speaker_names or {}, language == "zh")
    notes += _notes_on_recording_inputs(params, transcript.segments, language)
    return {
        "segments": [segment.model_dump() for segment in transcript.segments],
        "language": language,
        "title": title_in(heading),
        "date": days[0].isoformat() if len(days) == 1 else None,
        "notes": notes,
    }


def parse(text: str, name: str) -> Transcript:
    text = unicodedata.normalize("NFC", _WRAPPING.sub("", _INVISIBLE.sub("", text)))
    lines = re.sub("[\xa0\u202f\u3000]", " ", text).replace("\r\r\n", "\n").splitlines()
    trimmed = [line.strip() for line in lines]
    transcript = (
        read_json(text, name)
        or read_cues(trimmed)
        or read_chat_log(trimmed)
        or read_table(lines, name)
        or read_turns(in_known_spellings(trimmed))
    )
    return Transcript([s for s in transcript.segments if s.text], transcript.heading)


def _text_of(path: Path, name: str, encoding: str | None, notes: list[str]) -> str:
    kind = kind_of(path, name)
    if kind not in (Kind.TEXT, Kind.DOCX) and not (encoding and kind is Kind.BINARY):
        raise DataError(
            f"{name} is {kind.value}, not a transcript that can be read.",
            code="UNSUPPORTED_FILE",
            suggestion="Give text, VTT, SRT, docx, JSON or CSV. A recording needs asr_transcribe.",
        )
    if path.stat().st_size > _MOST_MB * 2**20:
        raise DataError(
            f"{name} is larger than {_MOST_MB} MB, the limit for a transcript.",
            code="FILE_TOO_LARGE",
            suggestion="Give one meeting at a time.",
        )
    if kind is Kind.DOCX:
        return docx_text(path, name)
    return decode(path.read_bytes(), name, encoding, notes.append)


def _code_of(language: str) -> str:
    """`zh-CN` and `Chinese` are `zh`."""
    written = re.split("[-_]", language.strip().lower())[0]
    return _LANGUAGE_NAMES.get(written, written)


def _notes_on_recording_inputs(params: Params, segments: list[Segment], language: str) -> list[str]:
    """A workflow takes a recording or a transcript, so it may pass on what suits only the first."""
    named = len({segment.speaker for segment in segments} - {None})
    notes = []
    if params.speakers not in (None, named):
        notes.append(
            f"speakers 只用于录音，因此未采用。文字记录中有 {named} 位发言人。"
            if language == "zh"
            else f"The input speakers is for recordings and was not used. The file names {named}."
        )
    if params.glossary:
        notes.append(
            "glossary 只用于录音，因此未采用。请直接在文字记录中更正用词。"
            if language == "zh"
            else "The input glossary is for recordings and was not used: correct words in the file."
        )
    if params.model:
        notes.append(
            "model 只用于录音，因此未采用。"
            if language == "zh"
            else "The input model is for recordings and was not used."
        )
    return notes


def _ambiguous_date_note(written: str, language: str) -> str:
    if language == "zh":
        return f"标题中的日期 {written} 有两种读法，因此未采用。请用 date 指定会议日期。"
    return f"The heading's date, {written}, reads two ways and was not used: set the input date."
