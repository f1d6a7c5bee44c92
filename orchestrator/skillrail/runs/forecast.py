"""The steps that a run may yet take, as far as its inputs and the outputs so far tell."""

from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, cast

from skillrail.catalog.frozen import Node, Workflow
from skillrail.runs.scope import Outputs, Scope, Withheld, undeclared_inputs
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import MISSING, Json


class _Unknown(Mapping[str, Any]):
    """A value that a step has yet to give. It lists the declared fields, and has any other too."""

    def __init__(self, fields: Iterable[str] = ()) -> None:
        self._fields = list(fields)

    def __getitem__(self, name: str) -> "_Unknown":
        return _Unknown()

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

    def known_inputs(self) -> list[Json]:
        """The part of its input that is known already; for a `for_each` step, of each item's."""
        schema = self.node.choices[0].input_schema
        items = self.items if isinstance(self.items, list) else [_Unknown()]
        inputs = (self.scope.input_for(self.node.bindings, schema, item) for item in items)
        return [{name: value for name, value in one.items() if _is_known(value)} for one in inputs]


def forecast(root: Workflow, inputs: Json, outputs: Outputs) -> list[Upcoming]:
    """The unfinished steps in order, less those that will surely be skipped."""
    walk = _Walk(outputs, undeclared_inputs(root, inputs))
    walk.through((root,), inputs, is_sure=True)
    return walk.upcoming


class _Walk:
    def __init__(self, outputs: Outputs, undeclared: Set[str]) -> None:
        self.upcoming: list[Upcoming] = []
        self._outputs = outputs
        self._undeclared = undeclared
        #: An unfinished step may withhold a field, and so skip the steps that need it.
        self._may_withhold = False

    def through(self, within: tuple[Workflow, ...], inputs: Json, *, is_sure: bool) -> Any:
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
        is_sure = is_sure and bool(wanted)
        if node.workflow:
            inputs = scope.input_for(node.bindings, node.workflow.open_input_schema)
            given = self.through((*within, node.workflow), inputs, is_sure=is_sure)
            fields = given if isinstance(given, Mapping) else {}
            return fields if wanted else _Unknown(fields)
        self._expect(node, scope, within, is_sure)
        if node.for_each is not None:
            return _Unknown(["items"])
        policies = (p for choice in node.choices for p in choice.empty_output_policy.values())
        self._may_withhold |= any(policy.action == "skip" for policy in policies)
        return _Unknown(name for c in node.choices for name in properties(c.output_schema))

    def _expect(
        self, node: Node, scope: Scope, within: tuple[Workflow, ...], is_sure: bool
    ) -> None:
        items = None if node.for_each is None else scope.resolve(node.for_each)
        if node.for_each is not None and (items is MISSING or items is None or items == []):
            return
        if isinstance(items, _Unknown):
            items, is_sure = None, False  # the list may turn out empty
        scope.input_for(node.bindings, node.choices[0].input_schema)  # raises if it is withheld
        if node.id not in self._outputs:
            is_sure = is_sure and not self._may_withhold
            self.upcoming.append(Upcoming(node, within, is_sure, scope.copy(), items))


def _is_wanted(node: Node, scope: Scope) -> bool | None:
    """None when it hangs on an output that is still to come."""
    when = True if node.when is None else _holds(node.when, scope)
    unless = _holds(node.unless, scope)
    if when is False or unless:
        return False
    return True if when and unless is False else None


def _holds(condition: object, scope: Scope) -> bool | None:
    is_unknown = isinstance(scope.resolve(condition, needed=False), _Unknown)
    return None if is_unknown else scope.holds(condition)


def _is_known(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_known, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, _Unknown)
