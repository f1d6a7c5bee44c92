"""The steps that a run may yet take, as far as its inputs and the outputs so far tell."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.catalog.workflow.references import references_in
from skillrail.engine.scope import Outputs, Scope, undeclared_inputs
from skillrail.engine.walk import NoOutput, Path, Result, Unknown, Walk
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import MISSING, Json


@dataclass(frozen=True)
class Upcoming:
    node: Node
    #: The workflows that it lies in, outermost first.
    within: tuple[Workflow, ...]
    #: It will be called unless an earlier step fails, whatever the earlier steps give.
    is_sure: bool
    scope: Scope
    #: What a `for_each` step runs over; None if that is not known yet.
    items: object

    @property
    def is_effect(self) -> bool:
        return self.node.is_effect_in(self.within)

    @property
    def output_fields(self) -> list[str]:
        if self.node.for_each is not None:
            return ["items"]
        return [name for choice in self.node.choices for name in properties(choice.output_schema)]

    def inputs_for(self, skill: Contract) -> list[Json]:
        """Its input; for a `for_each` step, each item's. Parts of them may be `Unknown`."""
        items = self.items if isinstance(self.items, list) else [Unknown()]
        return [self.scope.input_for(self.node.bindings, skill.input_schema, one) for one in items]

    def inner_steps(self) -> list["Upcoming"]:
        """What the items of a `for_each` over a workflow may go through, whatever they are."""
        if not self.node.each:
            return []
        met: list[Upcoming] = []
        inputs = self.scope.input_for(
            self.node.bindings, self.node.each.open_input_schema, Unknown()
        )
        path = Path((*self.within, self.node.each), self.is_sure)
        _Forecast({}, self.scope.undeclared, met.append).through(inputs, path)
        return [one for step in met if step.items != [] for one in (step, *step.inner_steps())]

    def known_inputs(self) -> list[Json]:
        """Leaves out a `for_each` step's own list, which every item would repeat."""
        return [
            {k: v for k, v in one.items() if (v is None or v is not self.items) and is_known(v)}
            for one in self.inputs_for(self.node.choices[0])
        ]


#: Called with each step that is not ruled out. Returns its output, or None if that is unknown.
Outcome = Callable[[Upcoming], Mapping[str, Any] | None]


def forecast(root: Workflow, inputs: Json, outputs: Outputs) -> list[Upcoming]:
    """The unfinished steps in order, without those that will surely be skipped."""
    met: list[Upcoming] = []
    _Forecast(outputs, undeclared_inputs(root, inputs), met.append).through(inputs, Path((root,)))
    return [step for step in met if step.items != [] and step.node.id not in outputs]


def replay(root: Workflow, inputs: Json, outcome: Outcome) -> None:
    """Goes through the steps from the first, with the outputs that `outcome` gives them."""
    _Forecast({}, undeclared_inputs(root, inputs), outcome).through(inputs, Path((root,)))


class _Forecast(Walk):
    def __init__(self, outputs: Outputs, undeclared: Set[str], outcome: Outcome) -> None:
        super().__init__(outputs, undeclared)
        self._outcome = outcome
        #: The fields and steps that an unfinished step may withhold from those that need them.
        self._maybe_withheld: set[str] = set()

    def enter(self, node: Node, scope: Scope, path: Path) -> Result:
        if self.has_run(node) or not (self._maybe_withheld and self._maybe_withheld & _needs(node)):
            return super().enter(node, scope, path)
        result = super().enter(node, scope, replace(path, is_sure=False))
        if not isinstance(result, NoOutput):
            self._maybe_withheld |= {node.name, *result}
        return result

    def output_of(self, scope: Scope, path: Path) -> Result:
        output = scope.output_of(path.within[-1])
        return output if isinstance(output, Mapping) else {}

    def step(self, node: Node, scope: Scope, path: Path) -> Result:
        is_sure = path.is_sure
        scope.input_for(node.bindings, node.choices[0].input_schema)  # raises if it is withheld
        items = None if node.for_each is None else scope.resolve(node.for_each)
        if node.for_each is not None and (items is MISSING or items is None):
            items = []
        elif isinstance(items, Unknown):
            items, is_sure = None, False  # the list may turn out empty
        step = Upcoming(node, path.within, is_sure, scope.copy(), items)
        if (output := self._outcome(step)) is not None:
            return output
        for choice in node.choices:
            policies = choice.empty_output_policy.items()
            self._maybe_withheld |= {
                name.split(".")[0] for name, p in policies if p.action == "skip"
            }
        return Unknown(step.output_fields)


def _needs(node: Node) -> set[str]:
    """The names of the fields that it takes, and every name along its references."""
    skills = [node.workflow] if node.workflow else node.choices
    paths = references_in([node.bindings, node.for_each])
    declared = {name for skill in skills for name in properties(skill.input_schema)}
    return declared | {part for path in paths for part in path.split(".")}


def is_known(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_known, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, Unknown)
