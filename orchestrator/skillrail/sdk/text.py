"""A user's bytes as text."""

import codecs
import re
import string
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from skillrail.sdk.errors import DataError, SkillError
from skillrail.sdk.file_kinds import Kind, kind_of

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "big5hkscs", "cp932", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
]
#: A name or two say little, so the encodings that our users meet most have a head start.
_ODDS: dict[str | None, float] = {"Windows-1252": 3, "GB18030": 5}
_FEW_BYTES = 24
_UTF_16 = re.compile(rb"\xff\xfe|\xfe\xff|(?:[^\0]{0,400}\0){2}[^\0]")
_PAST_ASCII = re.compile(rb"[\x80-\xff][0-9@-\xff]*")
_SAMPLE_WORDS = 2000


def read_text(path: Path, name: str, encoding: str | None, log: Callable[[str], None]) -> str:
    if not path.stat().st_size:
        return ""
    if not encoding and (kind := kind_of(path, name)) not in (Kind.TEXT, Kind.MARKUP):
        raise DataError(
            f"{name} is not text: it is {kind.value}.",
            code="UNREADABLE_TEXT",
            suggestion="Save it as plain text.",
        )
    return decode(path.read_bytes(), name, encoding, log)


def decode(data: bytes, name: str, encoding: str | None, log: Callable[[str], None]) -> str:
    """The text of the file `name`, without a byte order mark. `encoding` overrules detection.

    `log` is told of a detected encoding that is not Unicode, since that is a guess.
    """
    import chardet

    sample = _sample(data)
    weight = _FEW_BYTES / max(len(sample), _FEW_BYTES)
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    best = max(guesses, key=lambda g: g["confidence"] * _ODDS.get(g["encoding"], 1) ** weight)
    taken = encoding or best["encoding"] or "utf-8"
    try:
        text = data.decode(taken)
    except LookupError:
        raise SkillError(
            f"{encoding!r} is not a known encoding.",
            code="INVALID_INPUT",
            suggestion="Use a name such as utf-8, utf-16, gb18030 or cp1252.",
        ) from None
    except UnicodeError as error:
        raise DataError(
            f"{name} is not text in {taken}: {error}.",
            code="UNREADABLE_TEXT",
            suggestion="Save it as UTF-8, or name its encoding with the input `encoding`.",
        ) from None
    if not encoding and not codecs.lookup(taken).name.startswith("utf"):
        log(f"Read the file as {taken}. If letters look wrong, set the input encoding.")
    return text.removeprefix("\ufeff")


def _sample(data: bytes) -> bytes:
    """The words that are not ASCII. An English header and digits would drown out two names."""
    if _UTF_16.match(data):
        return data[:4096]
    words = []
    for rest in () if data.isascii() else islice(_PAST_ASCII.finditer(data), _SAMPLE_WORDS):
        before = data[max(rest.start() - 20, 0) : rest.start()]
        words.append(before[len(before.rstrip(string.ascii_letters.encode())) :] + rest[0])
    return b" ".join(dict.fromkeys(words))
