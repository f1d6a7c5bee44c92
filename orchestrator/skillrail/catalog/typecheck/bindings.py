"""Checks every binding of a frozen plan against the schemas, before its first step runs.

With a run's inputs in hand, only what is sure to go wrong is an error: a fault in a step that
may be skipped is a warning, and an output with no schema may hold anything.
"""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from skillrail.catalog.typecheck.inference import (
    InferredType,
    Source,
    Trace,
    TypeScope,
    UndoScope,
    ValueTest,
    known,
    list_of,
    record,
)
from skillrail.catalog.typecheck.location import PLAN, Location, broken_references
from skillrail.catalog.typecheck.shapes import ANYTHING, Shape, misfit
from skillrail.catalog.typecheck.step_inputs import bind, check_sleep
from skillrail.catalog.workflow.contract import MAX_ITEMS, Contract, Node, Workflow
from skillrail.catalog.workflow.problems import Problem, Severity, did_you_mean, step_path
from skillrail.catalog.workflow.references import references_in
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import MISSING, Json


def check_bindings(
    root: Workflow, given: Json | None, tests: list[ValueTest] | None = None
) -> list[Problem]:
    """`given` holds a run's inputs. With None, the check is for whatever inputs may come.

    Each test of a given value is added to `tests`.
    """
    tests = [] if tests is None else tests
    parts = {
        name: replace(known(f"the input {name}", value, Trace(name, tests)), input=name)
        for name, value in (given or {}).items()
    }
    check = _Check(given)
    check.through(root, record("$input", parts, is_open=given is None), certain=True)
    unknown = list(_unknown_inputs(root, given or {}))
    return list(dict.fromkeys([*unknown, *check.problems]))


class _Check:
    def __init__(self, given: Json | None) -> None:
        self.problems: list[Problem] = []
        self._is_run = given is not None
        self._inputs_taken: set[str] = set()

    def through(self, workflow: Workflow, inputs: InferredType, certain: bool) -> InferredType:
        """Walks a workflow, and returns its output."""
        schema = workflow.input_schema
        scope = TypeScope(inputs, takes_any_input=schema.get("additionalProperties") is not False)
        start = Location(workflow, scope, "", certain, self._is_run, self._inputs_taken)
        skippable: set[str] = set()
        names, outputs = [node.name for node in workflow.nodes], dict[int, InferredType]()
        scope.sleeps = {node.name for node in workflow.nodes if node.sleep is not None}
        for place in workflow.graph.order:
            node = workflow.nodes[place]
            scope.steps = {names[at]: outputs[at] for at in workflow.graph.ancestors[place]}
            location = replace(start, label=f"Step {node.name}", at=step_path(place), place=place)
            self.problems += broken_references(location, {"when": node.when, "unless": node.unless})
            runs = _will_run(node, scope, skippable)
            if runs is False and self._is_run:
                outputs[place] = InferredType()
                continue
            matters = runs is True if self._is_run else runs is not False
            location = replace(location, certain=certain and matters)
            output = self._step(location, node)
            outputs[place], scope.item = output if runs else output.maybe(), InferredType()
        scope.steps = {name: outputs[place] for place, name in enumerate(names)}
        location = replace(start, label=f"The output of {workflow.name}", at=("output",))
        self.problems += broken_references(location, workflow.output)
        output = scope.resolve("$last_output" if workflow.output is None else workflow.output)
        if cause := output.misfit(Shape.of(workflow.output_schema)):
            message = f"{location.label}, {output.origin}, does not fit its output_schema: {cause}."
            self.problems.append(location.problem("SCHEMA_MISMATCH", message))
        return replace(output, sure=True) if output.sources else known("$last_output", {})

    def _step(self, location: Location, node: Node) -> InferredType:
        keys = {"for_each": node.for_each, "approval": node.approval, "sleep": node.sleep}
        self.problems += broken_references(location, keys)
        if node.is_wait:
            self.problems += check_sleep(location.under("sleep"), node) if node.sleep else []
            return _output_of_wait(node)
        origin, location.scope.item = f"$steps.{node.name}", self._item(location, node)
        if not (workflow := node.workflow or node.each):
            return self._skill(location, node)
        self.problems += broken_references(location.under("with"), node.bindings)
        params, problems = bind(location, node, workflow)
        self.problems += problems
        inputs = self._inputs_of(workflow, params, location.scope, refused=bool(_errors(problems)))
        output = self.through(workflow, inputs, location.certain)
        return (
            record(origin, {"items": list_of(f"{origin}.items", output)}) if node.each else output
        )

    def _skill(self, location: Location, node: Node) -> InferredType:
        """For a step, or an undo, that calls a skill."""
        self.problems += broken_references(location.under("with"), node.bindings)
        # One choice that fits is enough.
        bound = ((choice, *bind(location, node, choice)) for choice in node.choices)
        taker, params, problems = min(bound, key=lambda one: _errors(one[2]))
        self.problems += problems
        severity: Severity = "warning" if self._is_run else "error"
        for choice in node.choices:
            for message in fallback_misfits(choice):
                self.problems.append(Problem(choice.name, severity, "FALLBACK_MISMATCH", message))
        if node.undo:
            given = _input_of(taker, params, location.scope)
            scope = UndoScope(location.scope, node.name, given, _output_of(node, of_one=True))
            label = f"The undo of step {node.name}"
            self._skill(replace(location.under("undo"), scope=scope, label=label), node.undo)
        return _output_of(node, of_one=node.for_each is None)

    def _item(self, location: Location, node: Node) -> InferredType:
        if node.for_each is None:
            return InferredType()
        items = location.scope.resolve(node.for_each)
        if cause := _too_long(items) or items.misfit(Shape.of({"type": "array"})):
            message = f"{location.label}: for_each takes a list, and got {items.origin}: {cause}."
            code = "INVALID_INPUT" if items.input and self._is_run else "SCHEMA_MISMATCH"
            self.problems.append(location.under("for_each").problem(code, message, items.input))
        # Each item of a list that is known already fails, or passes, by itself.
        found = tuple(source for source in items.at("0").sources if source.value is MISSING)
        return InferredType(found or (Source("$item"),))

    def _inputs_of(
        self, workflow: Workflow, params: dict[str, InferredType], outer: TypeScope, refused: bool
    ) -> InferredType:
        shape, parts = Shape.of(workflow.input_schema), {}
        lets_others_in = workflow.input_schema.get("additionalProperties") is not False
        if shape.is_open or (lets_others_in and self._is_run):
            others = {name: outer.named(name) for name in outer.names()}
            parts = {name: p if shape.is_open else p.maybe() for name, p in others.items()}
        for name, found in params.items():
            declared = Source(f"$input.{name}", shape.field(name) or ANYTHING)
            if refused:  # said once already
                found = InferredType((declared,))
            elif name in shape.names and any(s.shape is ANYTHING for s in found.sources):
                is_known = all(source.value is not MISSING for source in found.sources)
                sure = found.sure or name in shape.required
                found = found if is_known else InferredType((declared,), sure, found.input)
            parts[name] = found
        is_open = (shape.is_open or (lets_others_in and self._is_run)) and outer.is_open
        return record("$input", parts, is_open=is_open)


def _will_run(node: Node, scope: TypeScope, skippable: set[str]) -> bool | None:
    """None when only the run can tell. Keeps `skippable`, the names that may be withheld."""
    wanted = True if node.when is None else scope.resolve(node.when).truth
    barred = scope.resolve(node.unless).truth
    if wanted is False or barred:
        return False
    takers = [node.workflow] if node.workflow else node.choices
    needs = {name for taker in takers for name in properties(taker.input_schema)}
    needs |= {p for path in references_in([node.bindings, node.for_each]) for p in path.split(".")}
    may_be_withheld = bool(needs & skippable)
    if may_be_withheld:
        skippable |= {node.name, *(n for taker in takers for n in properties(taker.output_schema))}
    for choice in node.choices:
        skippable |= {name for name, p in choice.empty_output_policy.items() if p.action == "skip"}
    return True if wanted and barred is False and not may_be_withheld else None


def _too_long(items: InferredType) -> str | None:
    sizes = [len(s.value) if isinstance(s.value, list) else 0 for s in items.sources]
    if (size := min(sizes, default=0)) > MAX_ITEMS:
        return f"its {size:,} items are more than {MAX_ITEMS:,}; split them over several runs"
    return None


def _input_of(taker: Contract, params: dict[str, InferredType], scope: TypeScope) -> InferredType:
    """A skill that declares no inputs, or welcomes others, is given every field."""
    schema = taker.input_schema
    takes_all = bool(schema.get("additionalProperties", not properties(schema)))
    others = {name: scope.named(name) for name in scope.names()} if takes_all else {}
    return record("its input", others | params, is_open=takes_all and scope.is_open)


def _output_of_wait(node: Node) -> InferredType:
    origin = f"$steps.{node.name}"
    if not node.wait_for:
        return record(origin, {})
    received = Source(f"{origin}.received", Shape.of({"type": "boolean"}))
    data = Source(f"{origin}.data", Shape.of(node.signal_schema))
    has_data = node.timeout is None and bool(node.signal_schema)
    parts = {"received": InferredType((received,), True), "data": InferredType((data,), has_data)}
    return record(origin, parts)


def _output_of(node: Node, *, of_one: bool) -> InferredType:
    """That of one call, or else the `items` of them all."""
    shapes = (_output_shape(choice, of_one=of_one) for choice in node.choices)
    return InferredType(tuple(Source(f"$steps.{node.name}", shape) for shape in shapes), sure=True)


def _output_shape(contract: Contract, *, of_one: bool) -> Shape:
    schema = output_schema_of(contract)
    policies = contract.empty_output_policy
    shape = Shape(schema, schema)
    if policies and schema:  # a field that may be empty may also be missing
        required = [name for name in shape.required if name not in policies]
        fields: Json = {name: {} for name in shape.required} | properties(schema)
        shape = Shape(schema | {"required": required, "properties": fields}, schema)
    if not of_one:
        items = {"items": {"type": "array", "items": shape.schema}}
        shape = Shape({"type": "object", "properties": items, "required": ["items"]}, schema)
    return shape


def _errors(problems: list[Problem]) -> int:
    return sum(problem.severity == "error" for problem in problems)


def _written(nodes: list[Node]) -> list[object]:
    """All that may hold a reference."""
    return [
        [n.bindings, n.when, n.unless, n.approval, n.for_each, n.undo and n.undo.bindings]
        for n in nodes
    ]


def _misspelling_of(name: str, root: Workflow, given: Json) -> str | None:
    """A workflow's input that `name` nearly is. Passed over, `reveiw` would skip an approval."""
    workflows = [workflow for workflow in root.workflows() if workflow.name]
    if any(workflow.input_schema.get("additionalProperties") for workflow in workflows):
        return None
    nodes = [node for workflow in workflows for node in workflow.nodes]
    paths = references_in([_written(nodes), [workflow.output for workflow in workflows]])
    theirs = {path.split(".")[1] for path in paths if path.startswith("$input.")}
    theirs |= {name for workflow in workflows for name in properties(workflow.input_schema)}
    if name in theirs or any(name in properties(skill.input_schema) for skill in root.skills()):
        return None
    return next(iter(get_close_matches(name, theirs - given.keys(), cutoff=0.8)), None)


def _unknown_inputs(root: Workflow, given: Json) -> Iterator[Problem]:
    takers = [
        t for node in root.nodes for t in ([node.workflow] if node.workflow else node.choices)
    ]
    names = [name for taker in takers for name in properties(taker.input_schema)]
    used = {
        *names,
        *(part for path in references_in(_written(root.nodes)) for part in path.split(".")),
    }
    closed = all(taker.input_schema.get("additionalProperties") is False for taker in takers)
    for name in given:
        if name not in used and (meant := _misspelling_of(name, root, given)):
            message = f"{name} is not an input of any step. Did you mean {meant}?"
            yield Problem(PLAN, "error", "INVALID_INPUT", message, name)
            continue
        if name in used or not ((hint := did_you_mean(name, set(names))) or closed):
            continue
        skills = " or ".join(dict.fromkeys(str(taker.name) for taker in takers))
        hint = hint or f" The inputs are: {', '.join(dict.fromkeys(names)) or 'none'}."
        message = f"{name} is not an input of {skills}.{hint}"
        yield Problem(PLAN, "error" if closed else "warning", "INVALID_INPUT", message, name)


def fallback_misfits(contract: Contract) -> Iterator[str]:
    """A fallback gets the failed step's input, and its output stands in for that step's."""
    for other in (fallback.then for fallback in contract.fallbacks):
        inputs = _misfits(
            "input", (contract.name, contract.input_schema), (other.name, other.input_schema)
        )
        outputs = _misfits(
            "output", (other.name, output_schema_of(other)), (contract.name, contract.output_schema)
        )
        for cause in (*inputs, *outputs):
            yield f"The fallback {other.name} does not fit {contract.name}: {cause}."


def output_schema_of(contract: Contract) -> Json:
    """The output as later steps see it, with the old names of renamed fields."""
    schema, fields = contract.output_schema, properties(contract.output_schema)
    aliases = {old: new for old, new in contract.output_aliases.items() if new in fields}
    if not aliases:
        return schema
    required = schema.get("required", [])
    return schema | {
        "properties": {old: fields[new] for old, new in aliases.items()} | fields,
        "required": [*required, *(old for old, new in aliases.items() if new in required)],
    }


def _misfits(side: str, giver: tuple[str, Json], taker: tuple[str, Json]) -> Iterator[str]:
    given, wanted = Shape.of(giver[1]), Shape.of(taker[1])
    defaulted = [k for k, part in properties(taker[1]).items() if "default" in part]
    for name in dict.fromkeys([*wanted.required, *wanted.names]):
        offer, need, theirs = given.field(name), wanted.field(name), f"{taker[0]}.{name}"
        if not offer and name in wanted.required and not (side == "input" and name in defaulted):
            has = ", ".join(f"{giver[0]}.{field}" for field in given.names) or "nothing"
            yield f"the {side} {theirs} is required, and there is only {has}"
        elif offer and need and (cause := misfit(offer, need)):
            yield f"the {side} {giver[0]}.{name} cannot serve as {theirs}: {cause}"
