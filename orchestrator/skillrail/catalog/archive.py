"""A skill's folder and its `_shared` as one file, whose bytes depend on their content alone."""

import io
import os
import shutil
import tempfile
import tokenize
import zipfile
from pathlib import Path

from skillrail.catalog import folders
from skillrail.catalog.folders import MANIFEST, SHARED, Files
from skillrail.catalog.skill import Shared, Skill, make_skill
from skillrail.catalog.workflow.problems import BrokenSkill
from skillrail.sdk.private import private_folder
from skillrail.sdk.values import digest

MAX_BYTES, MAX_FILES = 64 * 2**20, 5000

_OWN = "skill"


def files_of(skill: Skill) -> dict[str, tuple[Path, os.stat_result]]:
    """What is on disk for its archive, by its name there."""
    return {
        f"{top}/{name}": (folder / name, status)
        for top, (folder, _) in _parts(skill).items()
        for name, status in folders.own_files(folder).items()
    }


def is_as_on_disk(skill: Skill) -> bool:
    """False for the last good version of a bad edit, and once the folder has moved on."""
    try:
        return all(
            folders.read_files(folder, folders.stamp_of(folder)).items() <= files.items()
            for folder, files in _parts(skill).values()
        )
    except BrokenSkill:
        return False


def pack(skill: Skill) -> bytes:
    """The manifest and code are those that were loaded. Raises `BrokenSkill` or `OSError`."""
    on_disk = files_of(skill)
    if len(on_disk) > MAX_FILES or sum(s.st_size for _, s in on_disk.values()) > MAX_BYTES:
        limit = f"{MAX_FILES:,} files or {MAX_BYTES // 2**20} MB"
        raise BrokenSkill(skill.folder, "TOO_LARGE", f"it has over {limit}")
    loaded = {
        f"{top}/{name}": _encoded(name, text)
        for top, (_, files) in _parts(skill).items()
        for name, text in files.items()
    }
    assets = {name for name in on_disk if name.lower() != f"{_OWN}/{MANIFEST}".lower()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted({*assets, *loaded}):
            entry = zipfile.ZipInfo(name)
            is_program = name in on_disk and on_disk[name][1].st_mode & 0o100
            entry.external_attr = (0o700 if is_program else 0o600) << 16
            content = loaded[name] if name in loaded else on_disk[name][0].read_bytes()
            archive.writestr(entry, content)
    return packed.getvalue()


def unpack(packed: bytes, place: Path) -> None:
    """`place` appears whole or not at all, however many processes are at it."""
    private_folder(place.parent)
    partial = Path(tempfile.mkdtemp(dir=place.parent))
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            for entry in archive.infolist():
                Path(archive.extract(entry, partial)).chmod(entry.external_attr >> 16 & 0o700)
        partial.rename(place)
    except OSError:
        if not place.is_dir():
            raise
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def read_unpacked(place: Path) -> Skill:
    own, shared = place / _OWN, place / SHARED
    skill = make_skill(own, folders.read_files(own, folders.stamp_of(own)))
    files = folders.read_files(shared, folders.stamp_of(shared))
    return skill.sharing(Shared(shared, files, digest(files)) if shared.is_dir() else None)


def _parts(skill: Skill) -> dict[str, tuple[Path, Files]]:
    shared = {SHARED: (skill.shared.folder, skill.shared.files)} if skill.shared else {}
    return {_OWN: (skill.folder, skill.files), **shared}


def _encoded(name: str, text: str) -> bytes:
    """A module may name its own encoding."""
    lines = io.BytesIO(text.encode()).readline
    return text.encode(tokenize.detect_encoding(lines)[0] if name.endswith(".py") else "utf-8")
