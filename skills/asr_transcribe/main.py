"""Transcribes a recording piece by piece, with a checkpoint for each."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from itertools import islice
from typing import Any

from pydantic import BaseModel

from _shared.audio import Recording, open_recording
from _shared.speech import detect_speech
from _shared.spoken_language import language_code
from skillrail import Context, DataError, File, SkillError

from .model import Config, choose_device, load_model, model_folder, size_named
from .pieces import Piece, cut_into_pieces
from .transcriber import BATCH, SpokenSegment, Transcriber
from .whisper import Whisper


class Params(BaseModel):
    file: File
    language: str | None = None
    glossary: list[str] | None = None
    model: str | None = None


def run(params: Params, ctx: Context) -> dict[str, Any]:
    recording = open_recording(ctx.path(params.file), params.file.name)
    config = ctx.config_as(Config)
    if params.model:
        config = config.model_copy(update={"model": size_named(params.model)})
    language = _asked_language(params.language)
    segments = _transcribe(recording, language, params.glossary or [], config, ctx)
    if not segments:
        raise DataError(
            f"No speech was found in {recording.name}: it holds only silence, noise or music.",
            code="NO_SPEECH",
            suggestion="Play the file, and check that the right microphone or track was recorded.",
        )
    return {
        "segments": [segment.model_dump(exclude={"language"}) for segment in segments],
        "language": _main_language(segments),
    }


def prepare(ctx: Context) -> None:
    config = ctx.config_as(Config)
    choose_device(config.device, ctx)
    model_folder(config.model, ctx)


def _transcribe(
    recording: Recording,
    language: str | None,
    glossary: Sequence[str],
    config: Config,
    ctx: Context,
) -> list[SpokenSegment]:
    segments: list[SpokenSegment] = []

    @cache  # on first need: a silent file, or one that is all in checkpoints, needs no model
    def transcriber() -> Transcriber:
        terms = list(dict.fromkeys(filter(None, map(str.strip, glossary))))
        whisper = Whisper(load_model(config, ctx), terms)
        if len(whisper.glossary) < len(terms):
            ctx.log.warning(f"Only the first {len(whisper.glossary)} glossary terms fit the model.")
        return Transcriber(whisper, language)

    def report(seconds: float) -> None:
        total = round(recording.seconds, 1)
        ctx.progress(min(round(seconds, 1), total), total, "Transcribing")

    def transcribe_batch(batch: Sequence[Piece]) -> None:
        fresh: list[list[SpokenSegment]] = []

        def transcribe_from(first: int) -> list[SpokenSegment]:
            if not fresh:
                start, end = batch[first].start_seconds, batch[-1].end_seconds
                ready = transcriber()
                report(start)
                fresh.extend(
                    ready.transcribe(
                        batch[first:],
                        _main_language(segments),
                        on_work=lambda share: report(start + share * (end - start)),
                    )
                )
            return fresh[first - len(batch)]

        for index, piece in enumerate(batch):
            saved: list[Any] = ctx.checkpoint(piece.name, partial(transcribe_from, index))
            segments.extend(map(SpokenSegment.model_validate, saved))

    pieces = cut_into_pieces(detect_speech(recording.blocks()))
    while batch := list(islice(pieces, BATCH)):
        if ctx.cancelled:
            raise SkillError("The run was cancelled.", code="CANCELLED")
        transcribe_batch(batch)
        report(batch[-1].end_seconds)
    report(recording.seconds)
    return segments


def _main_language(segments: Sequence[SpokenSegment]) -> str | None:
    spoken: Counter[str] = Counter()
    for segment in segments:
        spoken[segment.language] += round(100 * ((segment.end or 0) - (segment.start or 0)))
    return max(spoken, key=spoken.__getitem__, default=None)


def _asked_language(written: str | None) -> str | None:
    if written is None or written.strip().casefold() in ("", "auto"):
        return None
    if code := language_code(written):
        return code
    raise SkillError(
        f"{written!r} is not a language that can be transcribed.",
        code="UNKNOWN_LANGUAGE",
        suggestion="Give a code or a name, such as en, zh or German, or leave it out to detect it.",
    )
