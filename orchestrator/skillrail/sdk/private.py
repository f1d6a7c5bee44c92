"""Folders and files that only their owner can read, as all under the home folder must be."""

import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def private_folder(folder: Path) -> None:
    """`mkdir` would leave the parents that it makes open to all."""
    if not folder.parent.exists():
        private_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


def private_file(file: Path) -> Path:
    """Makes it, and its folder, if it is not there."""
    private_folder(file.parent)
    os.close(os.open(file, os.O_CREAT | os.O_RDONLY, 0o600))
    return file


@contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `file` only if the block succeeds."""
    partial = file.with_name(f"{file.name}.{uuid.uuid4().hex}")
    try:
        yield partial
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def close_to_others(folder: Path) -> None:
    """Leaves one that is shared on purpose: with a group alone, or with all, as /tmp is."""
    with suppress(OSError):
        mode = folder.stat().st_mode
        if stat.S_ISDIR(mode) and mode & stat.S_IRWXO and not mode & stat.S_ISVTX:
            folder.chmod(0o700)
