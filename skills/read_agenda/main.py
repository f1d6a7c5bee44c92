"""Reads an agenda's file before a workflow's slow steps."""

from pydantic import BaseModel

from _shared.word import docx_text
from skillrail import Context, DataError, File
from skillrail.sdk.file_kinds import Kind, kind_of
from skillrail.sdk.text import read_text

#: Far more than any agenda, and less than most transcripts that are given in its place.
MAX_CHARS = 20_000
MAX_FILE_MB = 20


class Params(BaseModel):
    agenda: File | list[str] | str


def run(params: Params, ctx: Context) -> dict[str, str | list[str]]:
    if isinstance(agenda := params.agenda, File):
        lines = map(str.rstrip, _text_of(agenda, ctx).splitlines())
        agenda = "\n".join(filter(None, lines))
    if sum(map(len, agenda)) > MAX_CHARS:
        raise _unusable(f"The agenda has more than {MAX_CHARS:,} characters.")
    if not "".join(agenda).strip():
        raise _unusable("The agenda has no items.")
    return {"agenda": agenda}


def _text_of(file: File, ctx: Context) -> str:
    path = ctx.path(file)
    if file.size > MAX_FILE_MB * 2**20:
        raise _unusable(f"The agenda {file.name} is larger than {MAX_FILE_MB} MB.")
    if (kind := kind_of(path, file.name)) is Kind.DOCX:
        return docx_text(path, file.name)
    if kind is not Kind.TEXT:
        raise _unusable(f"The agenda {file.name} is {kind.value}.")
    return read_text(path, file.name, None, ctx.log.info)


def _unusable(message: str) -> DataError:
    suggestion = "Give its items, one a line, as text or in a text or Word file."
    return DataError(message, code="INVALID_AGENDA", suggestion=suggestion)
