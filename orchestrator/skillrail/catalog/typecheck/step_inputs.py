"""What one step will be given, and what is wrong with that."""

from collections.abc import Iterator

from skillrail.catalog.typecheck.inference import InferredType, first_of, known
from skillrail.catalog.typecheck.location import Location
from skillrail.catalog.typecheck.shapes import Shape
from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.catalog.workflow.problems import Problem, did_you_mean
from skillrail.sdk.schemas import properties, violation
from skillrail.sdk.values import MISSING


def bind(
    location: Location, node: Node, taker: Contract | Workflow
) -> tuple[dict[str, InferredType], list[Problem]]:
    """What each input of `taker` will be, and what is wrong with that."""
    shape, declared = Shape.of(taker.input_schema), properties(taker.input_schema)
    params: dict[str, InferredType] = {}
    problems: list[Problem] = []
    for name in dict.fromkeys([*declared, *shape.required, *node.bindings]):
        if name in node.bindings:
            found = location.scope.resolve(node.bindings[name])
        else:
            found = location.scope.named(name)
            problems += _hiding(location, taker, name)
        if "default" in declared.get(name, {}):
            default = known(f"the default of {name}", declared[name]["default"])
            problems += _misfit(location, node, taker, name, found)
            found = default if found.value is None else first_of([found, default])
        elif name in shape.required and _is_absent(found, shape.field(name)):
            problems += _missing(location, node, taker, name, found)
        else:
            problems += _misfit(location, node, taker, name, found)
        params[name] = found
        location.inputs_taken.add(found.input or "")
    return params, problems or list(_as_a_whole(location, taker, params))


def _missing(
    location: Location, node: Node, taker: Contract | Workflow, name: str, found: InferredType
) -> Iterator[Problem]:
    if location.is_run and (field := found.input):
        yield location.problem("MISSING_INPUT", f"{taker.name} needs the input {field}.", field)
    elif name not in node.bindings or location.is_run:
        there = ", ".join(location.scope.names()) or "nothing"
        yield location.problem(
            "MISSING_INPUT",
            f"{location.label}: nothing supplies {taker.name}.{name}, which is required; there is "
            f"{there}. Bind it under `with`, or add it to the workflow's input_schema.",
        )


def _misfit(
    location: Location, node: Node, taker: Contract | Workflow, name: str, found: InferredType
) -> Iterator[Problem]:
    shape, is_bound = Shape.of(taker.input_schema), name in node.bindings
    if not (wanted := shape.field(name)):
        message = f"{location.label}: {taker.name} has no input {name}."
        fatal = taker.input_schema.get("additionalProperties") is False
        yield location.problem(
            "UNKNOWN_FIELD", message + did_you_mean(name, shape.names), fatal=fatal
        )
    elif not (cause := found.misfit(wanted)):
        return
    elif location.is_run and found.input and found.value is not MISSING:
        message = f"The input {found.input} is not valid for {taker.name}: {cause}"
        yield location.problem("INVALID_INPUT", message, found.input)
    else:
        fatal = found.sure or name in shape.required or (is_bound and not location.is_run)
        message = f"{location.label}: {found.origin} does not fit {taker.name}.{name}: {cause}."
        yield location.problem("SCHEMA_MISMATCH", message, fatal=fatal)


def _as_a_whole(
    location: Location, taker: Contract | Workflow, params: dict[str, InferredType]
) -> Iterator[Problem]:
    """Rules that span fields, such as "a file or a URL", once every value is known."""
    if not location.is_run or location.scope.steps:
        return
    if taker.input_schema.get("additionalProperties") is not False:
        params = {name: location.scope.named(name) for name in location.scope.names()} | params
    values = {name: found.value for name, found in params.items() if found.sources}
    if any(value is MISSING or value is None for value in values.values()):
        return
    if cause := violation(values, taker.input_schema):
        yield location.problem("INVALID_INPUT", f"The input of {taker.name} is not valid: {cause}")


def _hiding(location: Location, taker: Contract | Workflow, name: str) -> Iterator[Problem]:
    scope = location.scope
    is_an_input = name in scope.inputs.names() or name in location.inputs_taken
    if not (is_an_input and scope.input(name).sources):
        return
    if location.is_run and (location.workflow.name or name in location.inputs_taken):
        return  # a workflow's author hears of it from `skills check`
    hiders = [step for step, output in scope.steps.items() if name in output.names()]
    if hiders:
        message = (
            f"{location.label}: $steps.{hiders[-1]}.{name} hides $input.{name} from {taker.name}."
            + ("" if location.is_run else " Say under `with` which one is meant.")
        )
        yield location.problem("HIDDEN_INPUT", message, name, fatal=False)


def _is_absent(found: InferredType, wanted: Shape | None) -> bool:
    return not found.sources or (found.value is None and bool(wanted and wanted.refuses(None)))
