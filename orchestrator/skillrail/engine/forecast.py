"""The steps that a run may yet take, as far as its inputs and the outputs so far tell."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, cast

from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.catalog.workflow.references import references_in
from skillrail.engine.scope import Outputs, Scope, Withheld, undeclared_inputs
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import MISSING, Json


class Unknown(Mapping[str, Any]):
    """A value that a step has yet to give. It lists the declared fields, and has any other too."""

    def __init__(self, fields: Iterable[str] = ()) -> None:
        self._fields = list(fields)

    def __getitem__(self, name: str) -> "Unknown":
        return Unknown()

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __eq__(self, other: object) -> bool:
        return self is other  # so that it never counts as empty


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
        return any(choice.is_effect_in(self.within) for choice in self.node.choices)

    @property
    def output_fields(self) -> list[str]:
        if self.node.for_each is not None:
            return ["items"]
        return [name for choice in self.node.choices for name in properties(choice.output_schema)]

    def inputs_for(self, skill: Contract) -> list[Json]:
        """Its input; for a `for_each` step, each item's. Parts of them may be `Unknown`."""
        items = self.items if isinstance(self.items, list) else [Unknown()]
        return [self.scope.input_for(self.node.bindings, skill.input_schema, one) for one in items]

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
    _Walk(outputs, undeclared_inputs(root, inputs), met.append).through((root,), inputs)
    return [step for step in met if step.items != [] and step.node.id not in outputs]


def replay(root: Workflow, inputs: Json, outcome: Outcome) -> None:
    """Goes through the steps from the first, with the outputs that `outcome` gives them."""
    _Walk({}, undeclared_inputs(root, inputs), outcome).through((root,), inputs)


class _Walk:
    def __init__(self, outputs: Outputs, undeclared: Set[str], outcome: Outcome) -> None:
        self._outputs = outputs
        self._undeclared = undeclared
        self._outcome = outcome
        #: The fields and steps that an unfinished step may withhold from those that need them.
        self._maybe_withheld: set[str] = set()

    def through(self, within: tuple[Workflow, ...], inputs: Json, is_sure: bool = True) -> Any:
        """Returns what is known of the output of the innermost workflow."""
        workflow, scope = within[-1], Scope(inputs, self._undeclared)
        for node in workflow.nodes:
            try:
                if (output := self._enter(node, scope, within, is_sure)) is not None:
                    scope.add(node, cast(Json, output))
            except Withheld:
                scope.withhold(node)
        return scope.output_of(workflow)

    def _enter(
        self, node: Node, scope: Scope, within: tuple[Workflow, ...], is_sure: bool
    ) -> Mapping[str, Any] | None:
        if not node.workflow and (output := self._outputs.get(node.id)) is not None:
            return output
        has_run = any(self._outputs.get(step.id) is not None for step in node.steps())
        if (wanted := has_run or _is_wanted(node, scope)) is False:
            return None
        may_be_withheld = not has_run and bool(
            self._maybe_withheld and self._maybe_withheld & _needs(node)
        )
        is_sure = is_sure and bool(wanted) and not may_be_withheld
        if node.workflow:
            inputs = scope.input_for(node.bindings, node.workflow.open_input_schema)
            given = self.through((*within, node.workflow), inputs, is_sure)
            fields = given if isinstance(given, Mapping) else {}
            result = fields if wanted else Unknown(fields)
        else:
            result = self._step(node, scope, within, is_sure)
        if may_be_withheld:
            self._maybe_withheld |= {node.name, *result}
        return result

    def _step(
        self, node: Node, scope: Scope, within: tuple[Workflow, ...], is_sure: bool
    ) -> Mapping[str, Any]:
        scope.input_for(node.bindings, node.choices[0].input_schema)  # raises if it is withheld
        items = None if node.for_each is None else scope.resolve(node.for_each)
        if node.for_each is not None and (items is MISSING or items is None):
            items = []
        elif isinstance(items, Unknown):
            items, is_sure = None, False  # the list may turn out empty
        step = Upcoming(node, within, is_sure, scope.copy(), items)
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


def _is_wanted(node: Node, scope: Scope) -> bool | None:
    """None when it depends on an output that is not known yet."""
    when = True if node.when is None else _holds(node.when, scope)
    unless = _holds(node.unless, scope)
    if when is False or unless:
        return False
    return True if when and unless is False else None


def _holds(condition: object, scope: Scope) -> bool | None:
    is_unknown = isinstance(scope.resolve(condition, needed=False), Unknown)
    return None if is_unknown else scope.holds(condition)


def is_known(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(is_known, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, Unknown)
