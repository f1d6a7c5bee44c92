"""What skills need of each other: dependencies, workflow steps and fallbacks."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import Manifest
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.problems import Problem, Severity
from skillrail.catalog.workflow.versions import satisfies
from skillrail.sdk.errors import Refusal


def check_dependencies(catalog: Catalog) -> Iterator[Problem]:
    for skill in catalog.skills.values():
        for severity, code, message in _faults(skill, catalog):
            yield Problem(str(skill.file), severity, code, message)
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


def _faults(skill: Skill, catalog: Catalog) -> Iterator[tuple[Severity, str, str]]:
    manifest = skill.manifest
    for name in dict.fromkeys([*_needs(manifest), *(rule.then for rule in manifest.fallback)]):
        try:
            if warning := deprecation(catalog.get(name).manifest):
                yield "warning", "DEPRECATED", f"{manifest.name} uses {name}, and {warning}"
        except Refusal as why:
            message = f"{manifest.name} needs {name}. {why.message} {why.suggestion}"
            yield "error", "MISSING_DEPENDENCY", message
    for message in unmet_ranges(manifest, catalog):
        yield "error", "UNMET_VERSION", message
    if manifest.replacement and manifest.replacement not in catalog.skills:
        message = f"Its replacement {manifest.replacement} is not here."
        yield "warning", "MISSING_DEPENDENCY", message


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
