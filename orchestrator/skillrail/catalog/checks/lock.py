"""`skills.lock` remembers each version's schemas, so that a change with no new version shows."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from skillrail.catalog.checks.schema_syntax import without_annotations
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.problems import Problem
from skillrail.sdk.private import replacing
from skillrail.sdk.values import digest

LOCK_FILE = "skills.lock"
_SCHEMAS = ("input_schema", "output_schema")


class _Locked(BaseModel):
    version: str
    input_schema: str
    output_schema: str


_LOCK = TypeAdapter(dict[str, _Locked])


def check_lock(
    root: Path, skills: Sequence[Skill], *, write: bool, afresh: bool
) -> Iterator[Problem]:
    """`write` records new skills and new versions. `afresh` also accepts every change."""
    file = root / LOCK_FILE
    try:
        before = _LOCK.validate_json(file.read_bytes()) if file.exists() and not afresh else {}
    except (OSError, ValidationError):
        message = "The lock file cannot be read. Restore it, or run `skills check --relock`."
        yield Problem(str(file), "error", "INVALID_LOCK", message)
        return
    after = dict(before)
    for skill in skills:
        name, now = skill.manifest.name, _locked(skill)
        if name in before and before[name].version == now.version:
            for key in _SCHEMAS:
                if getattr(before[name], key) != getattr(now, key):
                    message = (
                        f"The {key} of {name} has changed, and its version is still {now.version}. "
                        "Raise the version; if nothing uses it yet, run `skills check --relock`."
                    )
                    yield Problem(str(skill.file), "error", "SCHEMA_CHANGED", message)
        elif name in before or skill.manifest.input_schema or skill.manifest.output_schema:
            after[name] = now
    if write and (after != before or (afresh and file.exists())):
        try:
            _write(file, after)
        except OSError as error:
            message = f"The lock file cannot be written: {error.strerror}."
            yield Problem(str(file), "warning", "LOCK_NOT_WRITTEN", message)


def _locked(skill: Skill) -> _Locked:
    manifest = skill.manifest
    digests = {key: digest(without_annotations(getattr(manifest, key)))[:16] for key in _SCHEMAS}
    return _Locked(version=manifest.version, **digests)


def _write(file: Path, lock: dict[str, _Locked]) -> None:
    # A line for each skill, so that two branches seldom conflict.
    lines = (
        f"  {json.dumps(name)}: {json.dumps(lock[name].model_dump())}" for name in sorted(lock)
    )
    with replacing(file) as partial:
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n")
