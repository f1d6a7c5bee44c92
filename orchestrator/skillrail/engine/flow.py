"""Where a run stands: a pure function of its plan and the outputs so far."""

from dataclasses import dataclass, replace
from typing import Any

from skillrail.catalog.workflow.contract import MAX_ITEMS, Contract, Node, Workflow
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs, Scope, Withheld, undeclared_inputs
from skillrail.sdk.errors import SkillError
from skillrail.sdk.schemas import violation
from skillrail.sdk.values import MISSING, Json
from skillrail.settings import Settings


@dataclass(frozen=True)
class Ready:
    """A step that can run now."""

    node: Node
    contract: Contract
    scope: Scope
    needs_approval: bool
    #: What a `for_each` step runs over.
    items: list[Any] | None
    #: The workflows that it lies in, outermost first.
    within: tuple[Workflow, ...] = ()

    @property
    def is_effect(self) -> bool:
        return self.items != [] and self.contract.is_effect_in(self.within)

    def config(self, skill: str, settings: Settings) -> Json:
        """The skill's config, on top of its workflows' and, for a fallback, the failed skill's."""
        return settings.layered_config([*(w.name for w in self.within), self.contract.name, skill])

    def inherited(self, skill: str, settings: Settings) -> set[str]:
        """The keys of that config which are not written under the skill's own name."""
        return self.config(skill, settings).keys() - settings.for_skill(skill).config.keys()

    def params(self, item: int | None = None) -> Json:
        value = MISSING if item is None or self.items is None else self.items[item]
        return self.scope.input_for(self.node.bindings, self.contract.input_schema, value)


@dataclass(frozen=True)
class Finished:
    output: Json


@dataclass(frozen=True)
class Position:
    #: The steps that can run now, started or not. A chain has at most one.
    ready: list[Ready]
    #: Set when no step is left. An error here is the workflow's own, found between two steps.
    end: Finished | SkillError | None
    #: The steps skipped on the way that `outputs` did not know of.
    skipped: list[str]

    def find(self, step_id: str) -> Ready | None:
        """The ready step of that id. An item, such as `post[3]`, has its `for_each` step's."""
        node_id = step_id.partition("[")[0]
        return next((ready for ready in self.ready if ready.node.id == node_id), None)


def advance(plan: Plan, outputs: Outputs) -> Position:
    walk = _Walk(plan, outputs)
    try:
        at = walk.through(plan.root, plan.inputs, False)
    except SkillError as error:
        return Position([], error, walk.skipped)
    if isinstance(at, Ready):
        return Position([at], None, walk.skipped)
    return Position([], at, walk.skipped)


class _Walk:
    def __init__(self, plan: Plan, outputs: Outputs) -> None:
        self.skipped: list[str] = []
        self._outputs = outputs
        self._undeclared = undeclared_inputs(plan.root, plan.inputs)

    def through(self, workflow: Workflow, inputs: Json, needs_approval: bool) -> Ready | Finished:
        """`needs_approval` says that the workflow needs approval before its first step."""
        scope = Scope(inputs, self._undeclared)
        for node in workflow.nodes:
            try:
                at = self._enter(node, scope, needs_approval)
            except Withheld:
                scope.withhold(node)
                at = None
            if isinstance(at, Ready):
                return replace(at, within=(workflow, *at.within))
            if at:
                scope.add(node, at.output)
                needs_approval = False
            else:
                self.skipped += [s.id for s in node.steps() if s.id not in self._outputs]
        return Finished(_output_of(workflow, scope))

    def _enter(self, node: Node, scope: Scope, needs_approval: bool) -> Ready | Finished | None:
        if not node.workflow and (output := self._outputs.get(node.id)) is not None:
            return Finished(output)
        has_run = any(self._outputs.get(step.id) is not None for step in node.steps())
        if not has_run and not _is_wanted(node, scope):
            return None
        needs_approval = needs_approval or scope.holds(node.approval)
        if node.workflow:
            inputs = scope.input_for(node.bindings, node.workflow.open_input_schema)
            if problem := violation(inputs, node.workflow.input_schema):
                raise invalid_input(str(node.workflow.name), problem)
            return self.through(node.workflow, inputs, needs_approval)
        ready = _ready(
            node, scope, needs_approval
        )  # also for a skipped step: it may raise `Withheld`
        return None if node.id in self._outputs else ready


def invalid_input(skill: str, problem: str) -> SkillError:
    return SkillError(
        f"The input of {skill} is not valid: {problem}",
        code="INVALID_INPUT",
        suggestion="Correct the input.",
        hints={"skill": {"name": skill}, "retry": {"inputs": ["KEY"]}},
    )


def _is_wanted(node: Node, scope: Scope) -> bool:
    return (node.when is None or scope.holds(node.when)) and not scope.holds(node.unless)


def _ready(node: Node, scope: Scope, needs_approval: bool) -> Ready:
    items = None if node.for_each is None else _items(node, scope)
    sample = items[0] if items else MISSING
    problems = []
    for contract in node.choices:
        params = scope.input_for(node.bindings, contract.input_schema, sample)
        # A single skill's bad input fails later, in its step, where a retry can edit it.
        has_no_choice = len(node.choices) == 1 or items == []
        if has_no_choice or not (problem := violation(params, contract.input_schema)):
            return Ready(node, contract, scope, needs_approval, items)
        problems.append(f"{problem} (for {contract.name})")
    raise invalid_input(node.choices[0].name, "; ".join(problems))


def _items(node: Node, scope: Scope) -> list[Any]:
    items = scope.resolve(node.for_each)
    if items is MISSING or items is None:
        return []
    if not isinstance(items, list) or len(items) > MAX_ITEMS:
        raise SkillError(
            f"Step {node.id}: {node.for_each} must be a list of at most {MAX_ITEMS:,} items.",
            code="INVALID_INPUT",
            suggestion="Point `for_each` at a list, or split the work over several runs.",
        )
    return items


def _output_of(workflow: Workflow, scope: Scope) -> Json:
    output = scope.output_of(workflow)
    if output is MISSING:
        return {}
    if problem := violation(output, {"type": "object", **workflow.output_schema}):
        raise SkillError(
            f"The output of {workflow.name} is not valid: {problem}",
            code="INVALID_OUTPUT",
            suggestion="Mend the workflow's `output` or `output_schema`, then upgrade the run.",
            hints={"retry": {"upgrade": True}},
        )
    return dict(output)
