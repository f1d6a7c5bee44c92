"""Lays minutes out by a template, and saves them as files."""

import json
from typing import Any

from _shared.segments import Segment
from _shared.templates.template import find_template
from _shared.templates.variables import variables_of
from skillrail import Context, File
from skillrail.sdk.minutes.record import Minutes

from .markdown import tidied
from .message import as_message
from .transcript import as_text, as_webvtt

#: The fields of minutes.json. It is sent on like any document, so it has no likely decisions.
_SAVED = {
    *("title", "date", "language", "method", "speakers", "guessed_names"),
    *("summary", "topics", "decisions", "action_items", "not_discussed"),
}


class Params(Minutes):
    segments: list[Segment]
    template: File | str | None = None


def run(params: Params, ctx: Context) -> dict[str, Any]:
    from .word import as_docx

    template, variables = find_template(params.template, ctx), variables_of(params)
    markdown, post = map(tidied, template.fill(variables))
    title, words = variables["title"], variables["words"]
    message = as_message(post) or title
    dateline = f"{words['date']}{words['colon']}{params.date}"
    for segment in params.segments:
        segment.speaker = segment.speaker and params.renamed.get(segment.speaker, segment.speaker)
    saved = params.model_dump(mode="json", include=_SAVED) | {"title": title, "markdown": markdown}
    files = [
        ctx.save("minutes.md", markdown),
        ctx.save("minutes.docx", as_docx(markdown, title, params.is_chinese)),
        ctx.save("minutes.json", json.dumps(saved, ensure_ascii=False, indent=2) + "\n"),
        ctx.save("transcript.txt", as_text(title, dateline, params.segments)),
        ctx.save("transcript.vtt", as_webvtt(title, dateline, params.segments)),
    ]
    likely = [decision.model_dump() for decision in params.likely_decisions]
    return {**saved, "likely_decisions": likely, "message": message, "files": files}
