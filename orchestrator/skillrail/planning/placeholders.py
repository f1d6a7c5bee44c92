"""Planning looks only at a file's name, so a plan that will not run need not store it."""

import hashlib
from pathlib import Path

from skillrail.sdk.files import File


def stand_in(path: Path) -> File:
    with path.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    return File(
        name=path.name, size=path.stat().st_size, sha256=sha256, uri=path.resolve().as_uri()
    )
