"""Where a run stands: a pure function of its plan and the outputs so far."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from typing import Any

from skillrail.catalog.workflow.contract import BUILT_IN, MAX_ITEMS, Contract, Node, Workflow
from skillrail.engine.ids import node_id_of
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs, Scope, undeclared_inputs
from skillrail.engine.walk import NoOutput, Path, Result, Walk
from skillrail.sdk.errors import SkillError
from skillrail.sdk.schemas import properties, violation
from skillrail.sdk.values import MISSING, Json
from skillrail.settings import Settings


@dataclass(frozen=True)
class Ready:
    """A step that can run now."""

    node: Node
    contract: Contract
    scope: Scope
    #: The entry whose approval it needs first: its own, or that of a workflow which it begins.
    approval: Node | None = None
    #: What a `for_each` step runs over.
    items: list[Any] | None = None
    #: The workflows that it lies in, outermost first.
    within: tuple[Workflow, ...] = ()
    #: See `Plan`.
    items_get_their_list: bool = False

    @property
    def needs_approval(self) -> bool:
        return self.approval is not None

    @property
    def is_effect(self) -> bool:
        is_built_in = self.contract.version == BUILT_IN
        return self.items != [] and (self.node if is_built_in else self.contract).is_effect_in(
            self.within
        )

    def config(self, skill: str, settings: Settings) -> Json:
        """The skill's config, on top of its workflows' and, for a fallback, the failed skill's."""
        return settings.layered_config([*(w.name for w in self.within), self.contract.name, skill])

    def inherited(self, skill: str, settings: Settings) -> set[str]:
        """The keys of that config which are not written under the skill's own name."""
        return self.config(skill, settings).keys() - settings.for_skill(skill).config.keys()

    def params(self, item: int | None = None) -> Json:
        """An item's skill gets the whole list only if it asks: each would pay for a copy of it."""
        node, schema = self.node, self.contract.input_schema
        params = self.scope.input_for(node.bindings, schema, self.item(item))
        if self.items is None or node.each or self.items_get_their_list:
            return params
        schemas = [skill.input_schema for skill in self.contract.callables()]
        asked = set(node.bindings).union(
            *([*properties(s), *s.get("required", [])] for s in schemas)
        )
        return {k: value for k, value in params.items() if value is not self.items or k in asked}

    def item(self, index: int | None) -> Any:
        """What `$item` stands for. A list that was rewritten at approval may be longer."""
        items = self.items or []
        return MISSING if index is None or index >= len(items) else items[index]


@dataclass(frozen=True)
class Finished:
    output: Json


@dataclass(frozen=True)
class Position:
    #: The steps whose ancestors have all settled, started or not. A chain has at most one.
    ready: list[Ready]
    #: The output, once no step is left; or the workflow's own error, found between two steps.
    #: Other branches may be ready in spite of an error.
    end: Finished | SkillError | None
    #: The steps skipped on the way that `outputs` did not know of.
    skipped: list[str]
    #: What that error undoes; see `undo_scope`.
    undo: str | None = None

    def find(self, step_id: str) -> Ready | None:
        """The ready step of that id. An item, such as `post[3]`, has its `for_each` step's."""
        node_id = node_id_of(step_id)
        return next((ready for ready in self.ready if ready.node.id == node_id), None)


def advance(plan: Plan, outputs: Outputs) -> Position:
    walk = _Advance(outputs, undeclared_inputs(plan.root, plan.inputs), plan.items_get_their_list)
    return walk.position(plan.inputs, (plan.root,))


def advance_item(ready: Ready, index: int, params: Json, outputs: Outputs) -> Position:
    """Where one item of a `for_each` step stands in its workflow, which it began with `params`."""
    assert ready.node.each
    workflow = ready.node.each.prefixed(f"{ready.node.id}[{index}]/")
    walk = _Advance(outputs, ready.scope.undeclared, ready.items_get_their_list)
    return walk.position(params, (*ready.within, workflow))


def undo_scope(within: Sequence[Workflow]) -> str | None:
    """A failure in these workflows undoes the steps whose ids start with this. None for none."""
    first = next((w.nodes[0] for w in within if w.on_failure == "undo"), None)
    return first.id.removesuffix(first.name) if first else None


class _Advance(Walk):
    def __init__(self, outputs: Outputs, undeclared: Set[str], items_get_their_list: bool) -> None:
        super().__init__(outputs, undeclared)
        self._items_get_their_list = items_get_their_list
        self._ready: list[Ready] = []
        self._skipped: list[str] = []
        self._errors: list[tuple[SkillError, str | None]] = []

    def position(self, inputs: Json, within: tuple[Workflow, ...]) -> Position:
        output = self.through(inputs, Path(within))
        if self._errors:
            error, undo = self._errors[0]
            return Position(self._ready, error, self._skipped, undo)
        end = None if isinstance(output, NoOutput) else Finished(dict(output))
        return Position(self._ready, end, self._skipped)

    def through(self, inputs: Json, path: Path) -> Result:
        workflow = path.within[-1]
        if workflow.name and (problem := violation(inputs, workflow.input_schema)):
            return self._fail(invalid_input(workflow.name, problem), path)
        return super().through(inputs, path)

    def enter(self, node: Node, scope: Scope, path: Path) -> Result:
        result = super().enter(node, scope, path)
        if result is NoOutput.SKIPPED or result is NoOutput.WITHHELD:
            self._skipped += [step.id for step in node.steps() if step.id not in self.outputs]
        return result

    def step(self, node: Node, scope: Scope, path: Path) -> Result:
        try:
            ready = _ready(node, scope.copy(), path)  # also if it was skipped: it may be withheld
        except SkillError as error:
            return self._fail(error, path)
        if node.id in self.outputs:
            return NoOutput.SKIPPED
        self._ready.append(
            replace(ready, items_get_their_list=True) if self._items_get_their_list else ready
        )
        return NoOutput.UNFINISHED

    def output_of(self, scope: Scope, path: Path) -> Result:
        try:
            return _output_of(path.within[-1], scope)
        except SkillError as error:
            return self._fail(error, path)

    def _fail(self, error: SkillError, path: Path) -> Result:
        self._errors.append((error, undo_scope(path.within)))
        return NoOutput.UNFINISHED


def invalid_input(skill: str, problem: str) -> SkillError:
    return SkillError(
        f"The input of {skill} is not valid: {problem}",
        code="INVALID_INPUT",
        suggestion="Correct the input.",
        hints={"skill": {"name": skill}, "retry": {"inputs": ["KEY"]}},
    )


def _ready(node: Node, scope: Scope, path: Path) -> Ready:
    items = None if node.for_each is None else _items(node, scope)
    sample = items[0] if items else MISSING
    problems = []
    for contract in node.choices:
        params = scope.input_for(node.bindings, contract.input_schema, sample)
        # A single skill's bad input fails later, in its step, where a retry can edit it.
        has_no_choice = len(node.choices) == 1 or items == []
        if has_no_choice or not (problem := violation(params, contract.input_schema)):
            return Ready(node, contract, scope, path.approval, items, path.within)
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
