"""What a file holds, going by its content."""

import re
import zipfile
from enum import Enum
from pathlib import Path

from skillrail.sdk.errors import DataError

_HEAD_BYTES = 8192
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-~]\x00){4}|(?s:.){0,400}?[:\r]\x00[ \n]\x00")


class Kind(Enum):
    """Each value completes the sentence "The file is ..."."""

    TEXT = "text"
    DOCX = "a Word document"
    PDF = "a PDF"
    IMAGE = "an image"
    MARKUP = "a web page, XML or RTF"
    OLD_OFFICE = "an old or password-protected Office file"
    SPREADSHEET = "a spreadsheet"
    ARCHIVE = "an archive"
    BINARY = "binary data"


_SIGNATURES = {
    Kind.PDF: re.compile(rb"%PDF-"),
    Kind.IMAGE: re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|RIFF(?s:.{4})WEBP"),
    Kind.MARKUP: re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<!doctype|<html|<\?xml|<svg|\{\\rtf)"),
    Kind.OLD_OFFICE: re.compile(rb"\xd0\xcf\x11\xe0"),
}


def kind_of(path: Path, name: str) -> Kind:
    """Audio and video are `BINARY`. An empty file is an error."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not head:
        raise DataError(
            f"{name} is empty.", code="EMPTY_FILE", suggestion="Export or copy the file again."
        )
    if head.startswith(b"PK\x03\x04"):
        return _kind_of_archive(path)
    for kind, signature in _SIGNATURES.items():
        if signature.match(head):
            return kind
    if _UTF_16.match(head):
        return Kind.TEXT
    # A stray control character does not make text binary; compressed data has one in ten.
    is_binary = b"\0" in head[:64] or len(_CONTROL_BYTE.findall(head)) > 1 + len(head) // 100
    return Kind.BINARY if is_binary else Kind.TEXT


def _kind_of_archive(path: Path) -> Kind:
    try:
        with zipfile.ZipFile(path) as archive:
            folders = {member.partition("/")[0] for member in archive.namelist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return Kind.BINARY
    if "word" in folders:
        return Kind.DOCX
    return Kind.SPREADSHEET if "xl" in folders else Kind.ARCHIVE
