"""Keeps apart the projects that share the private Redis, so that each runs only its own skills.

A project is known by the places that its skills and settings come from. Each has a worker and
queues of its own. `store/scripts/lib/keys.lua` has the same rules.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path


def project_of(skills_path: Sequence[Path], config: Path | None) -> str:
    """Its places, each between line breaks; a folder with no skills and no settings has none."""
    sources = [source for source in (*skills_path, config) if source and source.exists()]
    # Under their usual names both stand for their folder, so adding the other changes nothing.
    places = {s.parent if s.name in ("skills", "skillrail.yaml") else s for s in sources}
    written = "".join(f"\n{place}" for place in sorted(places)) + "\n"
    return written.encode(errors="replace").decode()


def places_of(project: str) -> set[str]:
    return set(filter(None, project.split("\n")))


def tag_of(project: str) -> str:
    """What ends the names of its queues and keys."""
    return project and f"@{hashlib.sha1(project.encode()).hexdigest()[:12]}"


def split_queue(queue: str) -> tuple[str, str]:
    """The name that users know it by, and its project's tag."""
    name, at, tag = queue.partition("@")
    return name, at + tag
