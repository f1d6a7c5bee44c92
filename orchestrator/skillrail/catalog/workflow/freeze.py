"""Freezes a chain of skills, with the workflows and fallbacks that they use."""

from collections.abc import Sequence

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import Manifest, WorkflowStep
from skillrail.catalog.workflow.contract import Contract, Fallback, Node, Workflow
from skillrail.catalog.workflow.dependencies import deprecation, unmet_ranges
from skillrail.sdk.errors import Refusal

MAX_NESTING = 16
MAX_STEPS = 1000


def freeze(catalog: Catalog, chain: Sequence[WorkflowStep]) -> Workflow:
    """Raises Refusal for an unknown skill, or a workflow that cannot be flattened."""
    return Workflow(nodes=_Freezer(catalog).nodes(chain, prefix="", inside=()))


def catalog_warnings(catalog: Catalog, root: Workflow) -> list[str]:
    """What to tell whoever runs this plan: a deprecated skill, an ignored key, a bad edit."""
    warnings: list[str | None] = []
    skills = catalog.skills
    for name in dict.fromkeys(str(used.name) for used in root.skills()):
        if skill := skills.get(name):
            warnings += [deprecation(skill.manifest), skill.last_good_notice]
            # Another tool's prompt is full of keys that were never meant for Skillrail.
            ignored = (p for p in skill.warnings if p.code == "IGNORED_KEY" and skill.is_ours)
            warnings += [f"{problem.path}: {problem.message}" for problem in ignored]
    return list(filter(None, warnings))


class _Freezer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._count = 0

    def nodes(
        self, steps: Sequence[WorkflowStep], prefix: str, inside: tuple[str, ...]
    ) -> list[Node]:
        nodes = []
        # A workflow that is the whole plan lends its steps no prefix.
        is_whole_plan = not inside and len(steps) == 1
        for step, name in zip(steps, step_names(steps), strict=True):
            self._count += 1
            if self._count > MAX_STEPS:
                raise _invalid(f"The plan has more than {MAX_STEPS} steps.")
            node = Node(id=prefix + name, **step.model_dump(exclude={"id", "use"}))
            manifests = [self._catalog.get(skill).manifest for skill in step.use]
            for manifest in manifests:
                if unmet := next(unmet_ranges(manifest, self._catalog), None):
                    raise _invalid(unmet)
            if not any(manifest.main_workflow for manifest in manifests):
                node.choices = [self._contract(manifest, inside) for manifest in manifests]
            elif len(manifests) > 1 or step.for_each is not None:
                raise _invalid(f"Step {node.id}: `for_each` and `use: [a, b]` take no workflow.")
            else:
                inner = "" if is_whole_plan else f"{node.id}/"
                node.workflow = self._workflow(manifests[0], inner, inside)
            nodes.append(node)
        return nodes

    def _workflow(self, manifest: Manifest, prefix: str, inside: tuple[str, ...]) -> Workflow:
        path = (*inside, manifest.name)
        if manifest.name in inside:
            raise _invalid(f"A workflow uses itself: {' -> '.join(path)}.")
        if len(path) > MAX_NESTING:
            raise _invalid(f"Workflows nest more than {MAX_NESTING} deep at {manifest.name}.")
        shared = manifest.model_dump(include=set(Workflow.model_fields))
        return Workflow(nodes=self.nodes(manifest.main_workflow, prefix, path), **shared)

    def _contract(
        self, manifest: Manifest, inside: tuple[str, ...], *, with_fallbacks: bool = True
    ) -> Contract:
        contract = Contract(**manifest.model_dump(include=set(Contract.model_fields)))
        path = (*inside, manifest.name)
        config = self._catalog.settings.layered_config(path)
        contract.idempotent = manifest.idempotency_under(config)
        for rule in manifest.fallback if with_fallbacks else []:
            other = self._catalog.get(rule.then).manifest
            if other.main_workflow:
                raise _invalid(f"The fallback of {manifest.name}, {other.name}, is a workflow.")
            then = self._contract(other, path, with_fallbacks=False)
            contract.fallbacks.append(Fallback(when=rule.when, then=then))
        return contract


def step_names(steps: Sequence[WorkflowStep]) -> list[str]:
    """Each step's id: its own, else its skill's name, with `_2` for a repeat."""
    given = [step.id for step in steps if step.id]
    if repeated := {name for name in given if given.count(name) > 1}:
        raise _invalid(f"Two steps have the id {min(repeated)}.")
    taken, names = set(given), []
    for step in steps:
        name, repeat = step.id or step.use[0], 1
        while not step.id and name in taken:
            repeat += 1
            name = f"{step.use[0]}_{repeat}"
        taken.add(name)
        names.append(name)
    return names


def _invalid(message: str) -> Refusal:
    return Refusal(
        message, code="INVALID_WORKFLOW", suggestion="Mend the workflow.", hints={"check": {}}
    )
