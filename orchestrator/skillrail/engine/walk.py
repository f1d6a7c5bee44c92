"""The walk through a plan's graph. flow.py stops it at unfinished steps; forecast.py goes on."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, cast

from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.engine.scope import Outputs, Scope, Withheld
from skillrail.sdk.values import Json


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


class NoOutput(Enum):
    SKIPPED = auto()
    #: Skipped for an empty field that it needs, as are the steps that need its own.
    WITHHELD = auto()
    #: The walk goes no further along this branch.
    UNFINISHED = auto()


Result = Mapping[str, Any] | NoOutput


@dataclass(frozen=True)
class Path:
    """What the walk has gathered on its way to a step."""

    #: The workflows that it lies in, outermost first.
    within: tuple[Workflow, ...]
    #: It is reached unless an earlier step fails, whatever the earlier steps give.
    is_sure: bool = True
    #: The entry whose approval it needs first: its own, or that of a workflow which it begins.
    approval: Node | None = None


class Walk(ABC):
    def __init__(self, outputs: Outputs, undeclared: Set[str]) -> None:
        self.outputs = outputs
        self._undeclared = undeclared

    @abstractmethod
    def step(self, node: Node, scope: Scope, path: Path) -> Result:
        """For a step that is not ruled out and has no output. The walk goes on changing `scope`."""

    @abstractmethod
    def output_of(self, scope: Scope, path: Path) -> Result:
        """Of the innermost workflow, once none of its steps is unfinished."""

    def through(self, inputs: Json, path: Path) -> Result:
        """Walks the innermost workflow of `path`."""
        workflow = path.within[-1]
        graph, results = workflow.graph, dict[int, Result]()
        scopes = _Scopes(workflow, inputs, self._undeclared, results)
        for place in graph.order:
            if not results.keys() >= set(graph.parents[place]):
                continue
            node, ancestors = workflow.nodes[place], graph.ancestors[place]
            result: Result | None = None if node.workflow else self.outputs.get(node.id)
            if result is None:
                has_begun = path.approval and any(
                    not isinstance(results[other], NoOutput) for other in ancestors
                )
                own_path = replace(path, approval=None) if has_begun else path
                result = self.enter(node, scopes.after(ancestors), own_path)
            if result is not NoOutput.UNFINISHED:
                results[place] = result
        if len(results) < len(workflow.nodes):
            return NoOutput.UNFINISHED
        return self.output_of(scopes.after(tuple(range(len(results)))), path)

    def enter(self, node: Node, scope: Scope, path: Path) -> Result:
        """For an entry whose ancestors have all settled."""
        if (wanted := self.has_run(node) or _is_wanted(node, scope)) is False:
            return NoOutput.SKIPPED
        approval = node if scope.holds(node.approval) else path.approval
        is_sure = path.is_sure and bool(wanted)
        try:
            if not node.workflow:
                return self.step(node, scope, Path(path.within, is_sure, approval))
            inputs = scope.input_for(node.bindings, node.workflow.open_input_schema)
        except Withheld:
            return NoOutput.WITHHELD
        result = self.through(inputs, Path((*path.within, node.workflow), is_sure, approval))
        return result if wanted or isinstance(result, NoOutput) else Unknown(result)

    def has_run(self, node: Node) -> bool:
        return any(self.outputs.get(step.id) is not None for step in node.steps())


class _Scopes:
    """Builds scopes by listed order. Along a chain, each only adds to the one before."""

    def __init__(
        self, workflow: Workflow, inputs: Json, undeclared: Set[str], results: Mapping[int, Result]
    ) -> None:
        self._nodes, self._results = workflow.nodes, results
        self._inputs, self._undeclared = inputs, undeclared
        self._scope = Scope(inputs, undeclared)
        self._held: tuple[int, ...] = ()

    def after(self, places: tuple[int, ...]) -> Scope:
        if places[: len(self._held)] != self._held:
            self._scope, self._held = Scope(self._inputs, self._undeclared), ()
        for place in places[len(self._held) :]:
            if (result := self._results[place]) is NoOutput.WITHHELD:
                self._scope.withhold(self._nodes[place])
            elif result is not NoOutput.SKIPPED:
                self._scope.add(self._nodes[place], cast(Json, result))
        self._held = places
        return self._scope


def _is_wanted(node: Node, scope: Scope) -> bool | None:
    """None when it depends on an output that is not known yet."""
    when = True if node.when is None else _holds(node.when, scope)
    unless = node.unless is not None and _holds(node.unless, scope)
    if when is False or unless:
        return False
    return True if when and unless is False else None


def _holds(condition: object, scope: Scope) -> bool | None:
    is_unknown = isinstance(scope.resolve(condition, needed=False), Unknown)
    return None if is_unknown else scope.holds(condition)
