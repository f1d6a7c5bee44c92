"""Lays out a meeting's decisions and actions as minutes, and saves them as files."""

import json
from typing import Any

from _shared.segments import Segment
from skillrail import Context

from .page import Minutes, one_line, page_of
from .plain import as_markdown, as_message, as_transcript
from .wording import wording_for


class Params(Minutes):
    segments: list[Segment]
    llm_failed: bool = False
    date_assumed: bool = False
    notes: tuple[str, ...] = ()


def run(params: Params, ctx: Context) -> dict[str, Any]:
    from .word import as_docx

    words = wording_for(params.language)
    minutes = params.model_copy(update={"title": one_line(params.title or "") or words.title})
    has_deadlines = any(item.deadline for item in params.action_items)
    notes = [
        *([words.llm_failed] if params.llm_failed else []),
        *([words.draft] if params.method == "extractive" else []),
        *([words.date_assumed] if params.date_assumed and has_deadlines else []),
        *params.notes,
    ]
    page = page_of(minutes, notes, words)
    markdown = as_markdown(page)
    result = minutes.model_dump(mode="json", include=set(Minutes.model_fields))
    result["markdown"] = markdown
    files = [
        ctx.save("minutes.md", markdown),
        ctx.save("minutes.docx", as_docx(page)),
        ctx.save("minutes.json", json.dumps(result, ensure_ascii=False, indent=2) + "\n"),
        ctx.save("transcript.txt", as_transcript(page, params.segments)),
    ]
    return {**result, "message": as_message(page), "files": files}
