"""A place in a plan that is being checked, and the references that lead nowhere from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.typecheck.inference import TypeScope
from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.catalog.workflow.problems import KeyPath, Problem, Severity, did_you_mean
from skillrail.catalog.workflow.references import lookalikes_in, references_in
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import MISSING

#: The `path` of a problem outside any workflow.
PLAN = "plan"


@dataclass(frozen=True)
class Location:
    workflow: Workflow
    scope: TypeScope
    #: How a message starts, such as "Step total".
    label: str
    #: Whether a fault here is sure to matter.
    certain: bool
    #: Whether a run's real inputs are in hand.
    is_run: bool
    #: The run's inputs that the steps so far have taken.
    inputs_taken: set[str]
    #: Where in the workflow's manifest.
    at: KeyPath = ()
    #: The step's place in the workflow; None for the workflow's output.
    place: int | None = None

    def under(self, *keys: str) -> "Location":
        return replace(self, at=(*self.at, *keys))

    def steps_beside(self) -> list[Node]:
        """Those that may run at the same time: it does not need them, nor they it."""
        if self.place is None:
            return []
        ancestors = self.workflow.graph.ancestors
        apart = set(range(len(ancestors))) - {self.place, *ancestors[self.place]}
        return [self.workflow.nodes[at] for at in sorted(apart) if self.place not in ancestors[at]]

    def giver_beside(self, field: str) -> str | None:
        """A step beside it that makes this field, and does not only pass it on."""
        for node in self.steps_beside():
            for skill in [node.workflow] if node.workflow else node.choices:
                makes = properties(skill.output_schema).keys() - properties(skill.input_schema)
                if field in makes and node.for_each is None:
                    return node.name
        return None

    def problem(
        self, code: str, message: str, field: str | None = None, *, fatal: bool = True
    ) -> Problem:
        severity: Severity = "error" if fatal and self.certain else "warning"
        return Problem(self.workflow.name or PLAN, severity, code, message, field, self.at)


def with_its_line(problem: Problem, catalog: Catalog) -> str:
    """Its message, after the file and line if it is a workflow's own fault."""
    if problem.field or not problem.at or not (skill := catalog.skills.get(problem.path)):
        return problem.message
    return f"{skill.file}, line {skill.line_of(problem.at)}: {problem.message}"


def broken_references(location: Location, binding: object) -> Iterator[Problem]:
    if isinstance(binding, dict):
        for key, part in binding.items():
            yield from broken_references(location.under(key), part) if part else ()
        return
    for reference in references_in(binding):
        if problem := _broken_reference(location, reference):
            yield problem
    for text in lookalikes_in(binding):
        message = (
            f"{location.label}: {text!r:.80} is passed as it is. A reference is a whole value "
            "that starts with $input, $steps, $last_output or $item."
        )
        yield location.problem("NOT_A_REFERENCE", message, fatal=False)


def _broken_reference(location: Location, reference: str) -> Problem | None:
    scope, path = location.scope, reference.split(".")
    start = f"{location.label}: {reference} leads nowhere"
    if path[0] == "$item" and not scope.item.sources:
        return location.problem("UNKNOWN_FIELD", f"{start}: only `for_each` gives an $item.")
    if path[0] == "$last_output" and not scope.steps.keys() - scope.sleeps:
        return location.problem("UNKNOWN_STEP", f"{start}: no step comes before it.")
    if path[0] == "$steps" and any(path[1:2] == [node.name] for node in location.steps_beside()):
        message = (
            f"{location.label} reads {reference}, and does not need {path[1]}, which may not have "
            f"finished. Add {path[1]} to its `needs`."
        )
        return replace(location, certain=True).problem("STEP_NOT_NEEDED", message)
    if path[0] == "$steps" and path[1:] and path[1] not in scope.steps:
        message = f"{start}: no earlier step is named {path[1]}."
        return location.problem("UNKNOWN_STEP", message + did_you_mean(path[1], scope.steps))
    if path[0] == "$input" and location.is_run:
        return None
    for end in range(2 if path[0] == "$steps" else 1, len(path)):
        holder, name = scope.resolve(".".join(path[:end])), path[end]
        if any(source.value is not MISSING for source in holder.sources) or not holder.sources:
            break
        if name not in holder.names() and not holder.at(name).sources:
            is_closed = location.workflow.input_schema.get("additionalProperties") is False
            has = ", ".join(holder.names()) or "no fields"
            message = f"{start}: {'.'.join(path[:end])} has no {name}; it has {has}."
            fatal = is_closed or path[:end] != ["$input"]
            return location.problem("UNKNOWN_FIELD", message, fatal=fatal)
    return None
