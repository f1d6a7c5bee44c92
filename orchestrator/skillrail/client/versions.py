"""The versions of skills that runs hold, and withdrawing one."""

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.views import timestamp
from skillrail.sdk.errors import Refusal
from skillrail.settings import canonical_name

#: Over HTTP. It stops everyone's runs, so the permissions of the skill itself are not enough.
PERMISSION = "skills.withdraw"


def list_versions(backend: Backend, *, fail_fast: bool = False) -> list[models.SkillVersion]:
    held, runs = backend.store.versions.with_runs(fail_fast=fail_fast)
    if held.copies or held.withdrawn:
        backend.catalog.refresh()
    found: list[models.SkillVersion] = []
    for version in sorted({*held.copies, *held.withdrawn}):
        name, _, number = version.partition(" ")
        skill, withdrawal = backend.catalog.skills.get(name), held.withdrawn.get(version)
        found.append(
            {
                "skill": name,
                "version": number,
                "current": bool(skill and skill.manifest.version == number),
                "runs": runs[version],
                "stored": bool(held.copies.get(version)),
                "withdrawn": bool(withdrawal),
                "since": timestamp(withdrawal.at) if withdrawal else None,
                "by": withdrawal.by if withdrawal else None,
            }
        )
    return found


def set_withdrawn(
    backend: Backend, name: str, number: str, *, is_withdrawn: bool
) -> models.SkillVersion:
    if backend.surface == "http" and not backend.may(PERMISSION):
        raise Refusal(
            f"Withdrawing and restoring a version needs the permission {PERMISSION}.",
            code="PERMISSION_DENIED",
            suggestion="Use a token that has it.",
        )
    store, name = backend.started(), canonical_name(name)
    before = _find(backend, name, number) or _unused(backend, name, number)
    if is_withdrawn:
        store.versions.withdraw(f"{name} {number}", store.actor)
    else:
        store.versions.restore(f"{name} {number}")
    return _find(backend, name, number) or {**before, "withdrawn": False, "since": None, "by": None}


def _find(backend: Backend, name: str, number: str) -> models.SkillVersion | None:
    versions = list_versions(backend)
    return next((v for v in versions if (v["skill"], v["version"]) == (name, number)), None)


def _unused(backend: Backend, name: str, number: str) -> models.SkillVersion:
    """One that no run holds must be in use somewhere: a slip must not pass for a withdrawal."""
    known = {one["version"] for one in list_versions(backend) if one["skill"] == name}
    known |= {worker.skills[name] for worker in backend.store.workers() if name in worker.skills}
    skill = backend.catalog.skills.get(name) if known else backend.catalog.get(name)
    if skill and skill.kind == "workflow":
        raise Refusal(
            f"{name} is a workflow, which each run has its own copy of.",
            suggestion="Pause it, or withdraw a version of a skill that it uses.",
        )
    known |= {skill.manifest.version} if skill else set()
    if number not in known:
        raise Refusal(
            f"No run, worker or folder has {name} {number:.60}, only {', '.join(sorted(known))}.",
            code="UNKNOWN_VERSION",
            suggestion="Check the version.",
        )
    return {
        "skill": name,
        "version": number,
        "current": bool(skill and skill.manifest.version == number),
        "runs": 0,
        "stored": False,
        "withdrawn": False,
        "since": None,
        "by": None,
    }
