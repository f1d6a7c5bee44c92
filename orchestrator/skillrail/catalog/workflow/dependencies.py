"""What skills need of each other: dependencies, workflow steps and fallbacks."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import Manifest
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.problems import KeyPath, Problem, step_path
from skillrail.catalog.workflow.versions import satisfies
from skillrail.sdk.errors import Refusal


def check_dependencies(catalog: Catalog) -> Iterator[Problem]:
    for skill in catalog.skills.values():
        yield from _faults(skill, catalog)
    yield from _cycles(catalog)


def unmet_ranges(manifest: Manifest, catalog: Catalog) -> Iterator[str]:
    for needed in manifest.dependencies:
        other = catalog.skills.get(needed.skill)
        if other and not satisfies(other.manifest.version, needed.version):
            yield (
                f"{manifest.name} needs {needed.skill} {needed.version}, and the version here is "
                f"{other.manifest.version}."
            )


def deprecation(manifest: Manifest) -> str | None:
    if manifest.status != "deprecated":
        return None
    instead = f"; use {manifest.replacement} instead" if manifest.replacement else ""
    return f"{manifest.name} is deprecated{instead}."


def _needs(manifest: Manifest) -> list[str]:
    steps = [name for step in manifest.main_workflow for name in step.skills]
    return list(dict.fromkeys([*(needed.skill for needed in manifest.dependencies), *steps]))


def _first_use(manifest: Manifest, name: str) -> KeyPath:
    for place, step in enumerate(manifest.main_workflow):
        if name in step.skills:
            return step_path(place, "use" if name in step.use else "undo")
    return ()


def _faults(skill: Skill, catalog: Catalog) -> Iterator[Problem]:
    manifest = skill.manifest
    for name in dict.fromkeys([*_needs(manifest), *(rule.then for rule in manifest.fallback)]):
        at = _first_use(manifest, name)
        try:
            if warning := deprecation(catalog.get(name).manifest):
                message = f"{manifest.name} uses {name}, and {warning}"
                yield skill.problem(at, "warning", "DEPRECATED", message)
        except Refusal as why:
            message = f"{manifest.name} needs {name}. {why.message} {why.suggestion}"
            yield skill.problem(at, "error", "MISSING_DEPENDENCY", message)
    for message in unmet_ranges(manifest, catalog):
        yield skill.problem((), "error", "UNMET_VERSION", message)
    if manifest.replacement and manifest.replacement not in catalog.skills:
        message = f"Its replacement {manifest.replacement} is not here."
        yield skill.problem((), "warning", "MISSING_DEPENDENCY", message)


def _cycles(catalog: Catalog) -> Iterator[Problem]:
    """A fallback has no fallback of its own, so fallbacks form no cycle."""
    graph = {name: _needs(skill.manifest) for name, skill in catalog.skills.items()}
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle: list[str] = error.args[1][::-1]
            message = f"These skills need each other in a cycle: {' -> '.join(cycle)}."
            for name in cycle[1:]:
                yield Problem(str(catalog.skills[name].file), "error", "CYCLIC_DEPENDENCY", message)
                graph[name] = []
        else:
            return
