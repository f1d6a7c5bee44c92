"""What one step will be given, and what is wrong with that."""

from collections.abc import Iterator
from datetime import UTC

from skillrail.catalog.typecheck.inference import (
    InferredType,
    UndoScope,
    first_of,
    known,
    note_test,
)
from skillrail.catalog.typecheck.location import Location
from skillrail.catalog.typecheck.shapes import Shape
from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.catalog.workflow.problems import Problem, did_you_mean
from skillrail.sdk.durations import duration_or_time
from skillrail.sdk.schemas import properties, violation
from skillrail.sdk.values import MISSING


def bind(
    location: Location, node: Node, taker: Contract | Workflow
) -> tuple[dict[str, InferredType], list[Problem]]:
    """What each input of `taker` will be, and what is wrong with that."""
    shape, declared = Shape.of(taker.input_schema), properties(taker.input_schema)
    params: dict[str, InferredType] = {}
    problems: list[Problem] = []
    is_undo = isinstance(location.scope, UndoScope)
    for name in dict.fromkeys([*declared, *shape.required, *node.bindings]):
        here, unneeded = location, None
        if name in node.bindings:
            here, found = location.under("with", name), location.scope.resolve(node.bindings[name])
        else:
            found = location.scope.named(name)
            if not is_undo:
                problems += _hiding(location, taker, name)
                unneeded = _from_beside(location, taker, name)
        if unneeded:
            problems.append(unneeded)
        elif "default" in declared.get(name, {}):
            default = known(f"the default of {name}", declared[name]["default"])
            problems += _misfit(here, node, taker, name, found)
            found = default if found.value is None else first_of([found, default])
        elif name in shape.required and _is_absent(found, shape.field(name)):
            problems += _missing(here, node, taker, name, found)
        else:
            problems += _misfit(here, node, taker, name, found)
        params[name] = found
        location.inputs_taken.add(found.input or "")
    return params, problems or list(_as_a_whole(location, taker, params))


def check_sleep(location: Location, node: Node) -> Iterator[Problem]:
    """For a `sleep` that is a reference. Any other was checked when it was read."""
    found, start = (
        location.scope.resolve(node.sleep),
        f"{location.label} cannot tell how long to sleep",
    )
    field = found.input if location.is_run else None
    if field and (not found.sources or found.value is None):
        yield location.problem("MISSING_INPUT", f"{location.label} needs the input {field}.", field)
    elif found.value is not MISSING:
        note_test(found.sources, _why_no_time, cause := _why_no_time(found.value))
        if cause:
            yield location.problem("INVALID_INPUT", f"{start}: {cause}.", field)
    elif cause := found.misfit(Shape.of({"type": ["number", "string"]})):
        message = f"{start} from {found.origin}: {cause}. Point it at a duration or a time."
        yield location.problem("SCHEMA_MISMATCH", message)


def _why_no_time(value: object) -> str | None:
    try:
        duration_or_time(value, UTC)
    except ValueError as error:
        return str(error)
    return None


def _from_beside(location: Location, taker: Contract | Workflow, name: str) -> Problem | None:
    """An input taken by name, which only a step that is not needed is known to give."""
    scope = location.scope
    if name in scope.inputs.names() or scope.output(name).sources:
        return None
    if not (giver := location.giver_beside(name)):
        return None
    message = (
        f"{location.label} takes {name} by name, and does not need {giver}, which gives it. Add "
        f"{giver} to its `needs`, or say under `with` where {name} comes from."
    )
    has_default = "default" in properties(taker.input_schema).get(name, {})
    if name in taker.input_schema.get("required", []) and not has_default:
        return location.under("needs").problem("STEP_NOT_NEEDED", message)
    if location.is_run or has_default:
        return None
    return location.under("needs").problem("STEP_NOT_NEEDED", message, fatal=False)


def _missing(
    location: Location, node: Node, taker: Contract | Workflow, name: str, found: InferredType
) -> Iterator[Problem]:
    if location.is_run and (field := found.input):
        yield location.problem("MISSING_INPUT", f"{taker.name} needs the input {field}.", field)
    elif name not in node.bindings or location.is_run:
        there = ", ".join(location.scope.names()) or "nothing"
        advice = "Bind it under `with`, or add it to the workflow's input_schema."
        if isinstance(location.scope, UndoScope):
            there += " in the step's output and input"
            advice = f"Bind it, as in `undo: {{use: {taker.name}, with: {{{name}: ...}}}}`."
        yield location.problem(
            "MISSING_INPUT",
            f"{location.label}: nothing supplies {taker.name}.{name}, which is required; there is "
            f"{there}. {advice}",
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
    names, schema = list(values), taker.input_schema

    def judge(*parts: object) -> str | None:
        return violation(dict(zip(names, parts, strict=True)), schema)

    note_test([params[name].sources[0] for name in names], judge, cause := judge(*values.values()))
    if cause:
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
