"""Builds the environments of isolated skills on this machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from skillrail.catalog.checks.health import with_steps
from skillrail.catalog.install import install, prune
from skillrail.catalog.skill import Skill
from skillrail.client.backend import Backend
from skillrail.client.hints import shown
from skillrail.runs.versions.loading import OldVersions
from skillrail.sdk.errors import Refusal, SkillError, Unavailable
from skillrail.sdk.values import Json
from skillrail.settings import canonical_name


def install_skills(
    backend: Backend, names: Sequence[str], note: Callable[[str], None]
) -> list[Json]:
    """Of the named skills and their steps, or of all; also of old versions that runs hold."""
    results = []
    for skill in _chosen(backend, [canonical_name(name) for name in names], note):
        environment = skill.environment
        assert environment
        result: Json = {"name": skill.manifest.name, "version": skill.manifest.version}
        for warning in skill.warnings:
            if warning.code == "INVALID_REQUIREMENT":
                note(f"{environment.user}: {warning.message}")
        if not environment.is_built:
            note(f"Building the environment of {environment.user}")
        try:
            is_new = install(skill, environment, backend.settings.project)
            state = "built" if is_new else "up to date"
            result |= {"state": state, "path": str(environment.folder), "error": None}
        except SkillError as error:
            told = backend.store.redact(shown(error, backend.surface))
            result |= {"state": "failed", "path": None, "error": told}
        results.append(result)
    return results


def prune_environments(backend: Backend) -> list[str]:
    """The folders that it deleted. Needs Redis, to know which old versions runs hold."""
    catalog, settings = backend.catalog, backend.settings
    if error := next(iter(catalog.broken.values()), None):
        raise Refusal(
            f"Nothing was deleted, since a skill does not load: {error.message}",
            suggestion="Mend or remove it, so that its environment is known.",
        )
    skills = [*catalog.skills.values(), *_old_versions(backend)]
    pythons = (skill.environment.python for skill in skills if skill.environment)
    used = {python.parents[1] for python in pythons if python}
    return [str(one) for one in prune(settings.home / "environments", settings.project, used)]


def _chosen(backend: Backend, names: list[str], note: Callable[[str], None]) -> list[Skill]:
    catalog = backend.catalog
    skills = list(catalog.skills.values())
    with suppress(Unavailable):  # Redis is away when an image is built
        skills += _old_versions(backend)
    isolated = [skill for skill in skills if skill.environment]
    wanted: set[str] = set()
    for name in names:
        own = {skill.manifest.name for skill in isolated if skill.manifest.name == name}
        if not own:
            own = {s.manifest.name for s in isolated} & set(with_steps(catalog.get(name), catalog))
        if not own:
            raise Refusal(
                f"{name} is not isolated: it uses the worker's own packages.",
                suggestion="Add `environment: isolated` to its SKILL.md, or install them with pip.",
            )
        wanted |= own
    for error in () if names else catalog.broken.values():
        note(f"Left out, since it does not load: {error.message}")
    return [skill for skill in isolated if not names or skill.manifest.name in wanted]


def _old_versions(backend: Backend) -> Iterator[Skill]:
    old = OldVersions(backend.store, backend.catalog)
    for version in backend.store.versions.with_runs(fail_fast=True)[0].copies:
        name, _, number = version.partition(" ")
        own = backend.catalog.skills.get(name)
        if not (own and own.manifest.version == number) and (skill := old.find(name, number)):
            yield skill
