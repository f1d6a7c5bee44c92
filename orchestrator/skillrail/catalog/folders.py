"""Where skills lie on disk, which of their files count, and whether those have changed."""

import json
import os
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path

from skillrail.catalog.workflow.problems import BrokenSkill

MANIFEST = "SKILL.md"
SHARED = "_shared"
#: How many folders may lie between a root and a skill, or a skill and its modules.
MAX_FOLDER_DEPTH = 4
MAX_FILE_BYTES = 4 * 2**20
# A file written this recently may be written again with no new time stamp.
SETTLING_NS = 50_000_000

_NOT_SEARCHED = {SHARED, "__pycache__", "node_modules", "site-packages", "venv"}
_NOT_OWN = ("tests", "skillrail.yaml")
_PINS = ("requirements.txt", "pyproject.toml")
_WATCHED = (".py", ".json", ".whl", "uv.lock", ".txt", *_PINS)

#: Relative path -> size, inode and time of change, of each file that counts.
Stamp = dict[str, tuple[int, int, int]]
#: Relative path -> text.
Files = Mapping[str, str]


def skill_folders(folder: str, depth: int = 0) -> Iterator[tuple[str, Stamp]]:
    """Each skill at or under `folder`. Paths are strings, as this runs every second."""
    entries = _entries(folder)
    if any(entry.name.lower() == "skill.md" for entry in entries):
        yield folder, _stamp(entries, "", 0)
    elif depth < MAX_FOLDER_DEPTH:
        for entry in sorted(filter(_is_searched, entries), key=lambda entry: entry.name):
            yield from skill_folders(entry.path, depth + 1)


def stamp_of(folder: Path) -> Stamp:
    return _stamp(_entries(str(folder)), "", 0)


def own_files(folder: Path) -> dict[str, os.stat_result]:
    """All that a skill may need when it runs. Never a hidden file or the settings.

    A link counts only if it leads to another of these files.
    """
    found = dict(_listed(folder))
    for name in [name for name, status in found.items() if stat.S_ISLNK(status.st_mode)]:
        target = os.path.relpath(os.path.realpath(folder / name), folder.resolve())
        if target in found and stat.S_ISREG(found[target].st_mode):
            found[name] = found[target]
    return {name: status for name, status in found.items() if stat.S_ISREG(status.st_mode)}


def _listed(folder: Path, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    for entry in _entries(str(folder)):
        with suppress(FileNotFoundError):
            if entry.name[0] == "." or prefix + entry.name in _NOT_OWN:
                continue
            if not entry.is_symlink() and _is_searched(entry):
                yield from _listed(Path(entry.path), f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry.stat(follow_symlinks=False)


def is_settled(stamp: Stamp) -> bool:
    now = time.time_ns()
    return all(abs(now - changed) > SETTLING_NS for _, _, changed in stamp.values())


def shared_folder(folder: Path, root: Path | None = None) -> Path | None:
    """The nearest `_shared` above a skill, and not above `root` unless that is the skill."""
    for parent in folder.parents[:MAX_FOLDER_DEPTH]:
        if (parent / SHARED).is_dir():
            return parent / SHARED
        if parent == root:
            break
    return None


def read_files(folder: Path, stamp: Stamp) -> dict[str, str]:
    """The manifest, code and pins. Schemas are read when the manifest names them."""
    has_code = "main.py" in stamp or folder.name == SHARED
    files = {}
    for name in sorted(stamp):
        if name.lower() == "skill.md":
            files[MANIFEST] = read_text(folder / name)
        elif name in _PINS and has_code:
            files[name] = read_text(folder / name)
        elif name == "health_check.py" or (has_code and name.endswith(".py")):
            files[name] = read_text(folder / name, is_code=True)
    return files


def read_text(file: Path, *, is_code: bool = False) -> str:
    try:
        if not file.is_file():
            raise BrokenSkill(file, "UNREADABLE", "there is no such file")
        if file.stat().st_size > MAX_FILE_BYTES:
            raise BrokenSkill(file, "TOO_LARGE", f"the file is over {MAX_FILE_BYTES // 2**20} MB")
        data = file.read_bytes()
        text = decode_source(data) if is_code else data.decode(json.detect_encoding(data))
    except OSError as error:
        raise BrokenSkill(file, "UNREADABLE", str(error.strerror)) from error
    except (UnicodeDecodeError, SyntaxError) as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        raise BrokenSkill(file, "UNREADABLE", "not UTF-8; save the file as UTF-8", line) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_code(folder: Path, files: Files) -> None:
    """Compiles each module, and runs none."""
    for name, source in files.items():
        if not _is_module(name, files) or name == "health_check.py":
            continue
        try:
            compile(source, str(folder / name), "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
            line = getattr(error, "lineno", None)
            raise BrokenSkill(folder / name, "SYNTAX_ERROR", cause, line) from error


def check_run_is_kept(folder: Path, before: Files, after: Files) -> None:
    """An edit that loses `run` is a bad one, as is a file that an editor has only half written."""
    old, new = before.get("main.py"), after.get("main.py")
    if old and new is not None and not _may_define_run(new) and _may_define_run(old):
        raise BrokenSkill(folder / "main.py", "SKILL_LOAD_FAILED", "it has no function `run`")


def _may_define_run(source: str) -> bool:
    return "import *" in source or "run" in compile(source, "", "exec", dont_inherit=True).co_names


def _is_module(name: str, files: Files) -> bool:
    """A `.py` file in a plain subfolder may be a template or a script, and is left alone."""
    package = name.rpartition("/")[0]
    return name.endswith(".py") and (not package or f"{package}/__init__.py" in files)


def _stamp(entries: list[os.DirEntry[str]], prefix: str, depth: int) -> Stamp:
    stamp = {}
    for entry in entries:
        name = entry.name
        try:
            if name.endswith(_WATCHED) or name.lower() == "skill.md":
                if not name.startswith("."):
                    status = entry.stat()
                    stamp[prefix + name] = status.st_size, status.st_ino, status.st_ctime_ns
            elif depth < MAX_FOLDER_DEPTH and name != "tests" and _is_searched(entry):
                stamp |= _stamp(_entries(entry.path), f"{prefix}{name}/", depth + 1)
        except OSError:  # removed since it was listed
            continue
    return stamp


def _is_searched(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.name[0] != "." and entry.name not in _NOT_SEARCHED and entry.is_dir()
    except OSError:
        return False


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
