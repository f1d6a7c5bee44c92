"""What `needs` makes of a workflow's list of steps. A step is known by its place in the list."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from skillrail.catalog.workflow.problems import did_you_mean


class BadNeeds(ValueError):
    def __init__(self, place: int, message: str, advice: str) -> None:
        super().__init__(message)
        self.place, self.advice = place, advice


@dataclass(frozen=True)
class Graph:
    #: The steps that each step needs directly.
    parents: list[tuple[int, ...]]
    #: All that it needs, directly or not, in listed order.
    ancestors: list[tuple[int, ...]]
    #: Every step, after all that it needs.
    order: list[int]

    @classmethod
    def of(cls, names: Sequence[str], needs: Sequence[Sequence[str] | None]) -> "Graph":
        """A step whose needs are None follows the one above. Raises `BadNeeds`."""
        places = {name: place for place, name in enumerate(names)}
        parents = []
        for place, needed in enumerate(needs):
            if unknown := next((name for name in needed or () if name not in places), None):
                message = f"Step {names[place]} needs {unknown}, which is no step of its workflow."
                meant = did_you_mean(unknown.removeprefix("$steps."), names)
                raise BadNeeds(place, message + meant, f"The ids are: {', '.join(names):.300}.")
            above = range(place)[-1:]
            parents.append(tuple(above if needed is None else sorted({places[n] for n in needed})))
        order = _in_order(names, parents)
        ancestors: list[tuple[int, ...]] = [()] * len(names)
        for place in order:
            found = set(parents[place]).union(*(ancestors[parent] for parent in parents[place]))
            ancestors[place] = tuple(sorted(found))
        return cls(parents, ancestors, order)


def _in_order(names: Sequence[str], parents: list[tuple[int, ...]]) -> list[int]:
    if all(parent < place for place, own in enumerate(parents) for parent in own):
        return list(range(len(names)))
    try:
        return list(TopologicalSorter(dict(enumerate(parents))).static_order())
    except CycleError as error:
        cycle: list[int] = error.args[1][::-1]
        path = " -> ".join(names[place] for place in cycle)
        # The first listed is sure to have `needs`. The others may only follow the step above.
        raise BadNeeds(
            min(cycle),
            f"These steps need each other in a cycle: {path}.",
            "Take one out of `needs`. A step with no `needs` follows the one above.",
        ) from None
