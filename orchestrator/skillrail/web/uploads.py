"""Reads a multipart body: text stays in memory, and files go to disk."""

import re
import shutil
from collections.abc import AsyncGenerator
from pathlib import Path

from python_multipart.exceptions import FormParserError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.inputs import MAX_INPUT_BYTES

MAX_PARTS = 20_000
MAX_NAME_BYTES = 255


def too_much_text(limit: int = MAX_INPUT_BYTES) -> Refusal:
    return Refusal(
        f"The request holds more than {limit:,} bytes of text.",
        code="INPUT_TOO_LARGE",
        suggestion="Upload large data as a file, in a multipart request.",
    )


def too_large_upload(max_file_mb: float) -> Refusal:
    return Refusal(
        f"The upload is larger than {max_file_mb:g} MB.",
        code="INPUT_TOO_LARGE",
        suggestion="Split the file, or raise max_file_mb in the settings.",
    )


def own_name(sent: str) -> str:
    """The last part of the name, as a file system can hold it. Its ending tells its type."""
    name = re.sub(r"[\x00-\x1f\x7f]", "", re.split(r"[/\\]", sent)[-1])
    name = name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
    return name if name.strip(". ") else "upload"


class _Parser(MultiPartParser):
    """What `request.form()` uses, less its leniency.

    Starlette takes a body that is cut off, reads text that is not UTF-8 as Latin-1, and caps no
    file and no sum of texts.
    """

    spool_max_size = 2**16
    is_whole = False
    max_file_mb = 0.0
    _part_bytes = _text_bytes = _file_bytes = 0

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self._part_bytes += end - start
        super().on_part_data(data, start, end)

    def on_part_end(self) -> None:
        super().on_part_end()
        value, size, self._part_bytes = self.items[-1][1], self._part_bytes, 0
        if not isinstance(value, str):
            self._file_bytes += size
        elif len(value.encode()) == size:
            self._text_bytes += size
        else:
            raise _malformed("a text field is not UTF-8")
        if self._file_bytes > self.max_file_mb * 2**20:
            raise too_large_upload(self.max_file_mb)
        if self._text_bytes > MAX_INPUT_BYTES:
            raise too_much_text()

    def on_end(self) -> None:
        self.is_whole = True


async def read_multipart(
    headers: Headers, chunks: AsyncGenerator[bytes, None], folder: Path, max_file_mb: float
) -> list[tuple[str, str | Path]]:
    """Each file gets a numbered folder under `folder`, and keeps its own name."""
    parser = _Parser(headers, chunks, max_fields=MAX_PARTS)
    parser.max_part_size, parser.max_file_mb = MAX_INPUT_BYTES, max_file_mb
    try:
        parts = (await parser.parse()).multi_items()
        if not parser.is_whole:
            raise _malformed("it ends before its last boundary")
        return await run_in_threadpool(
            lambda: [(name, _kept(part, folder / str(n))) for n, (name, part) in enumerate(parts)]
        )
    except (MultiPartException, FormParserError) as error:
        if str(error).startswith(("Part exceeded", "Too many")):
            raise Refusal(str(error), code="INPUT_TOO_LARGE") from error
        raise _malformed(str(error).rstrip(".")) from error
    except OSError as error:
        raise Unavailable(
            f"The upload cannot be written: {error.strerror}.",
            code="STORAGE_UNAVAILABLE",
            suggestion="Free space in the server's temporary folder, or set TMPDIR.",
        ) from error


def _kept(part: str | UploadFile, folder: Path) -> str | Path:
    if isinstance(part, str):
        return part
    if not part.filename:  # as a browser sends a file field that was left empty
        return ""
    folder.mkdir()
    with part.file, (path := folder / own_name(part.filename)).open("wb") as copy:
        shutil.copyfileobj(part.file, copy)
    return path


def _malformed(cause: str) -> Refusal:
    return Refusal(
        f"The multipart body cannot be read: {cause}.",
        suggestion="Let the HTTP client write it, as `curl -F file=@call.m4a` does.",
    )
