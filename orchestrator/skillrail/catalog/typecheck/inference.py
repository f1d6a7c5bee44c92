"""What can be known of a workflow's values before it runs. It mirrors `engine.scope`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from skillrail.catalog.typecheck.shapes import ANYTHING, Shape, misfit
from skillrail.catalog.workflow.references import alternatives, is_reference
from skillrail.sdk.values import MISSING, Json, dig

_OPEN_OBJECT = Shape.of({"type": "object"})
_CLOSED_OBJECT = Shape.of({"type": "object", "additionalProperties": False})
_LIST = Shape.of({"type": "array"})


#: Whether other inputs of a run get the verdict that the checked ones got; see remembered.py.
ValueTest = Callable[[Json], bool]


@dataclass(frozen=True)
class Trace:
    """Where a known value is among the run's inputs, and where to note the tests of it."""

    name: str
    tests: list[ValueTest]
    path: tuple[str, ...] = ()

    def value_in(self, inputs: Json) -> Any:
        return reduce(dig, self.path, inputs[self.name])


def note_test(sources: Sequence["Source"], judge: Callable[..., object], verdict: object) -> None:
    """`judge`, given the values of these sources, has found that fault, or none."""
    # Not the sources, which would keep the values of this run in memory.
    origins, is_fault = [source.trace or source.value for source in sources], bool(verdict)

    def test(inputs: Json) -> bool:
        values = (one.value_in(inputs) if isinstance(one, Trace) else one for one in origins)
        return bool(judge(*values)) == is_fault

    if trace := next((source.trace for source in sources if source.trace), None):
        trace.tests.append(test)


@dataclass(frozen=True)
class Source:
    """One place that a value may come from."""

    origin: str
    shape: Shape = ANYTHING
    #: The value itself, where it is known already.
    value: Any = MISSING
    #: The fields or items of a value that is put together from others.
    parts: Mapping[str, "InferredType"] = field(default_factory=dict)
    trace: Trace | None = field(default=None, compare=False)

    def names(self) -> list[str]:
        if self.value is not MISSING:
            return list(self.value) if isinstance(self.value, dict) else []
        return [*self.parts, *(name for shape in self.shape.variants() for name in shape.names)]

    def at(self, name: str) -> "InferredType":
        origin = f"{self.origin}.{name}"
        if name in self.parts:
            return self.parts[name]
        if self.value is not MISSING:
            trace = self.trace and replace(self.trace, path=(*self.trace.path, name))
            return known(origin, dig(self.value, name), trace)
        shapes = self.shape.variants()
        found = [part for shape in shapes if (part := shape.field(name))]
        nullable = any("null" in shape.types for part in found for shape in part.variants())
        sure = all(name in shape.required for shape in shapes) and not nullable
        return InferredType(tuple(Source(origin, part) for part in found), sure)

    def misfit(self, wanted: Shape) -> str | None:
        if self.value is not MISSING:
            if self.value is None:
                return None
            note_test([self], wanted.refuses, cause := wanted.refuses(self.value, self.origin))
            return cause
        if not self.parts:
            return misfit(self.shape, wanted)
        causes = [self._misfit_of_parts(shape) for shape in wanted.variants()]
        return causes[0] if all(causes) else None

    def _misfit_of_parts(self, wanted: Shape) -> str | None:
        if wanted.types and not self.shape.types & wanted.types:
            return f"it is {self.shape.describe()}, not {wanted.describe()}"
        for name in wanted.required:
            if name not in self.parts and not self.at(name).sources:
                return f"it has no field {name}"
        for name, part in self.parts.items():
            if cause := part.misfit(wanted.field(name) or ANYTHING):
                return f"in its field {name} (from {part.origin}), {cause}"
        return None


@dataclass(frozen=True)
class InferredType:
    """A value to come: from the first of `sources` that has it. With none, it never comes."""

    sources: tuple[Source, ...] = ()
    sure: bool = False
    #: The run's input that gives it, or would.
    input: str | None = None

    @property
    def origin(self) -> str:
        return " or ".join(dict.fromkeys(source.origin for source in self.sources))

    @property
    def value(self) -> Any:
        return self.sources[0].value if self.sure and len(self.sources) == 1 else MISSING

    @property
    def truth(self) -> bool | None:
        """None when only the run can tell."""
        if not self.sources:
            return False
        return None if self.value is MISSING else bool(self.value)

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for source in self.sources for name in source.names()))

    def maybe(self) -> "InferredType":
        return replace(self, sure=False)

    def at(self, name: str) -> "InferredType":
        found = [source.at(name) for source in self.sources]
        return InferredType(
            tuple(source for part in found for source in part.sources),
            self.sure and all(part.sure for part in found),
            next((part.input for part in found if part.input), None),
        )

    def misfit(self, wanted: Shape) -> str | None:
        """Why none of the sources can serve, or None."""
        causes = [source.misfit(wanted) for source in self.sources]
        return causes[0] if causes and all(causes) else None


def known(origin: str, value: Any, trace: Trace | None = None) -> InferredType:
    if value is MISSING:
        return InferredType()
    return InferredType((Source(origin, value=value, trace=trace),), sure=True)


def record(
    origin: str, parts: Mapping[str, InferredType], *, is_open: bool = False
) -> InferredType:
    shape = _OPEN_OBJECT if is_open else _CLOSED_OBJECT
    return InferredType((Source(origin, shape, parts=parts),), sure=True)


def list_of(origin: str, item: InferredType) -> InferredType:
    """Its first item stands for them all."""
    return InferredType((Source(origin, _LIST, parts={"0": item.maybe()}),), sure=True)


def first_of(candidates: Iterable[InferredType]) -> InferredType:
    sources: tuple[Source, ...] = ()
    given_by = None
    for inferred in candidates:
        # Sources that say nothing are all alike, and a long chain has many.
        fresh = (s for s in inferred.sources if not (_is_blank(s) and any(map(_is_blank, sources))))
        sources, given_by = (*sources, *fresh), given_by or inferred.input
        if inferred.sure:
            return InferredType(sources, True, given_by)
    return InferredType(sources, False, given_by)


class TypeScope:
    """What the steps of one workflow will be able to see."""

    def __init__(self, inputs: InferredType, *, takes_any_input: bool) -> None:
        self.inputs = inputs
        self.steps: dict[str, InferredType] = {}
        #: Those of `steps` that leave `$last_output` as it was.
        self.sleeps: set[str] = set()
        self.item = InferredType()
        self._takes_any_input = takes_any_input

    def input(self, name: str) -> InferredType:
        found = self.inputs.at(name)
        would_arrive = self._takes_any_input and name not in self.inputs.names()
        return replace(found, input=name) if would_arrive else found

    def output(self, name: str) -> InferredType:
        """The newest earlier output field of that name."""
        return first_of(step.at(name) for step in reversed(self.steps.values()))

    def named(self, name: str) -> InferredType:
        """What an input with no `with` entry takes."""
        return first_of([self.output(name), self.input(name)])

    def names(self) -> list[str]:
        layers = (self.inputs, *self.steps.values())
        return list(dict.fromkeys(name for layer in layers for name in layer.names()))

    @property
    def is_open(self) -> bool:
        """Whether there may be fields beyond `names`."""
        return bool(self.named("\0").sources)

    def resolve(self, binding: Any) -> InferredType:
        if is_reference(binding):
            return self._follow(binding.split("."))
        if (options := alternatives(binding)) is not None:
            found = (self.resolve(option) for option in options)
            return first_of(option for option in found if option.value is not None)
        if _is_literal(binding):
            return known(f"the value {binding!r:.40}", binding)
        if isinstance(binding, dict):
            return record("the mapping", {k: self.resolve(part) for k, part in binding.items()})
        items = {str(n): self.resolve(part) for n, part in enumerate(binding)}
        return InferredType((Source("the list", _LIST, parts=items),), sure=True)

    def _follow(self, path: list[str]) -> InferredType:
        match path:
            case ["$input", name, *rest]:
                found = self.input(name)
            case ["$steps", name, *rest]:
                found = self.steps.get(name, InferredType())
            case [start, *rest]:
                outputs = [out for name, out in self.steps.items() if name not in self.sleeps]
                found = {
                    "$input": self.inputs,
                    "$steps": record("$steps", self.steps),
                    "$last_output": first_of(reversed(outputs)),
                    "$item": self.item,
                }[start]
        for name in rest:
            found = found.at(name)
        return found


class UndoScope(TypeScope):
    """References also see the step's output. Names come from that, then from the step's input."""

    def __init__(
        self, scope: TypeScope, step: str, given: InferredType, output: InferredType
    ) -> None:
        super().__init__(scope.inputs, takes_any_input=False)
        self.steps, self.sleeps, self.item = scope.steps | {step: output}, scope.sleeps, scope.item
        self._layers = output, given

    def named(self, name: str) -> InferredType:
        return first_of(layer.at(name) for layer in self._layers)

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for layer in self._layers for name in layer.names()))


def _is_blank(source: Source) -> bool:
    return not source.shape.schema and source.value is MISSING


def _is_literal(binding: object) -> bool:
    if is_reference(binding) or alternatives(binding) is not None:
        return False
    if isinstance(binding, dict | list):
        return all(map(_is_literal, binding.values() if isinstance(binding, dict) else binding))
    return True
