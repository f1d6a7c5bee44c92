"""Pausing and resuming skills."""

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.views import timestamp
from skillrail.engine.permissions import is_granted
from skillrail.sdk.errors import Refusal
from skillrail.settings import canonical_name
from skillrail.store.workers import Load

#: Over HTTP. It stops everyone's runs, so the permissions of the skill itself are not enough.
PERMISSION = "skills.pause"


def set_paused(backend: Backend, name: str, *, is_paused: bool) -> models.Pause:
    if backend.surface == "http" and not is_granted(PERMISSION, backend.permissions):
        raise Refusal(
            f"Pausing and resuming a skill needs the permission {PERMISSION}.",
            code="PERMISSION_DENIED",
            suggestion="Use a token that has it.",
        )
    store, skill = backend.started(), canonical_name(name)
    if not (skill in store.load().paused or any(skill in w.skills for w in store.workers())):
        backend.catalog.refresh()
        backend.catalog.get(skill)  # a misspelt name must not pass for a pause
    if is_paused:
        store.limits.pause(skill, store.actor)
    else:
        store.limits.resume(skill)
    return _view(store.load(), skill)


def list_paused(backend: Backend) -> list[models.Pause]:
    load = backend.started().load()
    return [_view(load, skill) for skill in sorted(load.paused)]


def _view(load: Load, skill: str) -> models.Pause:
    pause = load.paused.get(skill)
    return {
        "skill": skill,
        "paused": pause is not None,
        "since": timestamp(pause.at) if pause else None,
        "by": pause.by if pause else None,
        "held": load.held("paused", skill=skill),
    }
