"""Mends the end of the private Redis's append-only file, which a power cut can tear.

Each of our scripts is one transaction in it. Left to itself, Redis 7.0 keeps the start of a torn
one, and at the restart after next applies that half. It does not start at all on a tail of zeros.
"""

import mmap
import os
import re
import shutil
from datetime import datetime
from pathlib import Path

from skillrail.sdk.private import private_file

_MULTI, _EXEC = b"*1\r\n$5\r\nMULTI\r\n", b"*1\r\n$4\r\nEXEC\r\n"
#: The first thing that Redis writes after each start.
_SELECT = b"*2\r\n$6\r\nSELECT\r\n"
_BRACKET = re.compile(re.escape(_MULTI) + b"|" + re.escape(_EXEC))
_COUNT, _LENGTH = re.compile(rb"\*(\d{1,9})\r\n"), re.compile(rb"\$(\d{1,12})\r\n")


def newest_file(folder: Path) -> Path | None:
    """The one that Redis appends to. Before Redis 7 there is no other."""
    manifest = folder / "appendonlydir" / "appendonly.aof.manifest"
    file = folder / "appendonly.aof"
    if manifest.exists():
        names = re.findall(rb"^file (\S+) .*type i", manifest.read_bytes(), re.M)
        file = manifest.with_name(os.fsdecode(names[-1])) if names else file
    return file if file.is_file() and file.stat().st_size else None


def torn_parts(file: Path) -> list[tuple[int, int]]:
    """The spans of bytes that were never written whole, and so were never confirmed to anyone."""
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as data:
        sound = data.find(_SELECT) if data[:5] == b"REDIS" else 0  # past a snapshot at its head
        if sound < 0:
            return []
        torn, began = [], None
        for bracket in _BRACKET.finditer(data, sound):
            if bracket[0] == _EXEC:
                began, sound = None, bracket.end()
                continue
            if began is not None:  # torn earlier, and Redis has been started on it since
                restart = data.rfind(_SELECT, began, bracket.start())
                sound = restart if restart > 0 else bracket.start()
                torn.append((began, sound))
            began = bracket.start()
        end = _end_of_commands(data, sound)
        return torn if end == len(data) else [*torn, (end, len(data))]


def repair(folder: Path) -> Path | None:
    """While Redis is down. Returns the copy of the file as it was, if it had to be changed."""
    if not ((file := newest_file(folder)) and (torn := torn_parts(file))):
        return None
    copy = folder / f"{file.name}.{datetime.now():%Y%m%d-%H%M%S-%f}.damaged"
    shutil.copyfile(file, private_file(copy))
    content = bytearray(file.read_bytes())
    for start, end in reversed(torn):
        del content[start:end]
    with private_file(partial := folder / "mended.partial").open("wb") as mended:
        mended.write(content)
        mended.flush()
        os.fsync(mended.fileno())
    partial.replace(file)
    return copy


def _end_of_commands(data: mmap.mmap, at: int) -> int:
    """Where the whole commands from `at` on end, or a transaction begins."""
    while data[at : at + len(_MULTI)] != _MULTI and (count := _COUNT.match(data, at)):
        end = count.end()
        for _ in range(int(count[1])):
            if not (length := _LENGTH.match(data, end)):
                return at
            end = length.end() + int(length[1]) + 2
            if data[end - 2 : end] != b"\r\n":
                return at
        at = end
    return at
