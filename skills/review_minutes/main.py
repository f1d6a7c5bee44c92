"""The step at which minutes wait for a person, and which makes their edits whole."""

from typing import Any

from skillrail import Context
from skillrail.sdk.minutes.record import Minutes
from skillrail.sdk.minutes.review import reviewed
from skillrail.sdk.minutes.speakers import note_on_strangers, rename


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    # Not bound as an input, or a reviewer would be shown everything twice.
    draft = params.get("draft") or ctx.get("$steps.extract_actions") or params
    minutes = reviewed(Minutes(**draft), Minutes(**params))
    minutes.is_reviewed = bool(ctx.get("$input.review"))
    if strangers := rename(minutes, params.get("speaker_names") or {}):
        minutes.notes.append(note_on_strangers(strangers, minutes.speakers, minutes.is_chinese))
    return minutes.model_dump(mode="json")
