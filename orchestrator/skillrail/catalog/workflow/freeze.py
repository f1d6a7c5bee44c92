"""Freezes a chain of skills, with the workflows and fallbacks that they use."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import Manifest, UndoStep, WorkflowStep
from skillrail.catalog.workflow import built_in
from skillrail.catalog.workflow.contract import Contract, Fallback, Node, Workflow
from skillrail.catalog.workflow.dependencies import deprecation, unmet_ranges
from skillrail.catalog.workflow.graph import BadNeeds, Graph
from skillrail.catalog.workflow.problems import BadStep, step_path
from skillrail.sdk.errors import Refusal
from skillrail.settings import RetryPolicy

MAX_NESTING = 16
MAX_STEPS = 1000
#: The keys of a step that a `Node` holds as they were written.
AS_WRITTEN = WorkflowStep.model_fields.keys() & Node.model_fields.keys() - {"id", "undo", "timeout"}


def freeze(catalog: Catalog, chain: Sequence[WorkflowStep]) -> Workflow:
    """Raises Refusal for an unknown skill, or a workflow that cannot be flattened."""
    root = Workflow(nodes=_Freezer(catalog).nodes(chain, prefix="", inside=()))
    by_signal: dict[str | None, Node] = {}
    for step in (step for step in root.all_steps() if step.signal_schema):
        # A signal is checked when it is sent, which may be before any step waits for it.
        if (first := by_signal.setdefault(step.wait_for, step)).signal_schema != step.signal_schema:
            raise Refusal(
                f"The steps {first.id} and {step.id} wait for {step.wait_for} with two schemas.",
                code="INVALID_WORKFLOW",
                suggestion="Give them the same schema, or signals of different names.",
            )
    return root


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
        names = step_names(steps)
        for place, name in enumerate(names):
            if name in names[:place]:
                with self._at(inside, place, "id"):
                    raise _invalid(f"Two steps have the id {name}.", "Give each its own.")
        try:
            Graph.of(names, [step.needs for step in steps])
        except BadNeeds as bad:
            with self._at(inside, bad.place, "needs"):
                raise _invalid(str(bad), bad.advice) from None
        # A workflow that is the whole plan lends its steps no prefix.
        is_whole_plan = not inside and len(steps) == 1
        nodes = []
        for place, (step, name) in enumerate(zip(steps, names, strict=True)):
            self._count += 1
            if self._count > MAX_STEPS:
                raise _invalid(f"The plan has more than {MAX_STEPS} steps.")
            written = step.model_dump(include=AS_WRITTEN)
            node = Node(id=prefix + name, policy=step.overrides, **written)
            with self._at(inside, place, "use"):
                manifests = [self._manifest(skill) for skill in step.use]
            if node.is_wait:
                _fill_wait(node, step)
            elif any(manifest.main_workflow for manifest in manifests):
                for key, fault in _misplaced_on_a_workflow(node.id, step):
                    with self._at(inside, place, key):
                        raise fault
                if step.for_each is None:
                    inner = "" if is_whole_plan else f"{node.id}/"
                    node.workflow = self._workflow(manifests[0], inner, inside)
                else:
                    node.each = self._workflow(manifests[0], "", inside)
                    node.choices = [_under(step, built_in.each_contract(node.each))]
            else:
                node.choices = [_under(step, self._contract(one, inside)) for one in manifests]
            with self._at(inside, place, "undo"):
                node.undo = self._undo(node.id, step.undo, inside) if step.undo else None
            nodes.append(node)
        return nodes

    @contextmanager
    def _at(self, inside: tuple[str, ...], place: int, key: str) -> Iterator[None]:
        """A refusal in this block names that key's file and line."""
        try:
            yield
        except Refusal as cause:
            if not inside:
                raise
            skill = self._catalog.get(inside[-1])
            raise BadStep(skill.file, skill.line_of(step_path(place, key)), cause) from None

    def _manifest(self, skill: str) -> Manifest:
        manifest = self._catalog.get(skill).manifest
        if unmet := next(unmet_ranges(manifest, self._catalog), None):
            raise _invalid(unmet)
        return manifest

    def _undo(self, step_id: str, undo: UndoStep, inside: tuple[str, ...]) -> Node:
        if (manifest := self._manifest(undo.use)).main_workflow:
            message = f"The undo of step {step_id}, {undo.use}, is a workflow."
            raise _invalid(message, "Name one skill that takes the step back.")
        contract = _under(undo, self._contract(manifest, inside))
        return Node(
            id=f"{step_id}:undo", choices=[contract], bindings=undo.bindings, policy=undo.overrides
        )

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


def _under(policy: RetryPolicy, contract: Contract) -> Contract:
    return contract.model_copy(update=policy.overrides)


def _fill_wait(node: Node, step: WorkflowStep) -> None:
    """When it wakes is its input, so that a reference there is treated like any other."""
    contract = built_in.wait_for_contract() if step.wait_for else built_in.sleep_contract()
    contract.queue = step.queue or contract.queue
    node.choices, node.timeout = [contract], step.timeout
    node.bindings = {built_in.WAKE_AFTER: step.timeout if step.wait_for else step.sleep}


def _misplaced_on_a_workflow(step_id: str, step: WorkflowStep) -> Iterator[tuple[str, Refusal]]:
    if len(step.use) > 1:
        yield "use", _invalid(f"Step {step_id}: `use: [a, b]` takes no workflow.", "Name only one.")
    # The queue of a `for_each` step is where its items are started.
    idle = [key for key in step.overrides if key != "queue" or step.for_each is None]
    for key in ["undo"] if step.undo else idle:
        message = f"Step {step_id} uses a workflow, where `{key}` does nothing."
        yield key, _invalid(message, "Put it on that workflow's steps.")


def step_names(steps: Sequence[WorkflowStep]) -> list[str]:
    """Each step's id: its own, else its skill's name, with `_2` for a repeat."""
    taken, names = {step.id for step in steps if step.id}, []
    for step in steps:
        name, repeat = step.id or step.default_id, 1
        while not step.id and name in taken:
            repeat += 1
            name = f"{step.default_id}_{repeat}"
        taken.add(name)
        names.append(name)
    return names


def _invalid(message: str, suggestion: str = "Mend the workflow.") -> Refusal:
    return Refusal(message, code="INVALID_WORKFLOW", suggestion=suggestion, hints={"check": {}})
