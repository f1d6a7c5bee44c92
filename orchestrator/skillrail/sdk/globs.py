"""The files that people have put in a folder, less what programs leave beside them."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path

#: What browsers, Office, sync tools and file managers write beside or before the real file.
_TEMPORARY = re.compile(
    r"[.~].*|.*(?:~|\.(?:te?mp|part|partial|filepart|(?:cr|op)?download|downloading|!sync|swp))"
    r"|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)
_ESCAPED = re.compile(r"\[([*?[])\]")


def files_matching(pattern: str) -> Iterator[Path]:
    """Also empty ones. Hidden and temporary names are left out."""
    depth = len(folder_of(pattern).parts)
    paths = map(Path, glob.iglob(pattern, recursive=True))  # noqa: PTH207
    return (path for path in paths if not any(map(_TEMPORARY.fullmatch, path.parts[depth:])))


def folder_of(pattern: str) -> Path:
    """The part of the pattern that has no wildcard."""
    fixed = (one for one in Path(pattern).parents if not glob.has_magic(_ESCAPED.sub("", str(one))))
    return Path(_ESCAPED.sub(r"\1", str(next(fixed, "/"))))
