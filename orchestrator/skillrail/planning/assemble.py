"""Turns a draft into a plan: freezes the chain, gathers its inputs and checks every binding."""

from collections.abc import Iterator, Sequence

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.typecheck.location import with_its_line
from skillrail.catalog.typecheck.remembered import RememberedChecks
from skillrail.catalog.typecheck.shapes import Shape
from skillrail.catalog.workflow.contract import Workflow
from skillrail.catalog.workflow.freeze import catalog_warnings, freeze
from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.draft import Call, Draft, IncompletePlan
from skillrail.planning.slots.coerce import coerce_inputs
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json

MAX_FROZEN_CHAINS = 256


class Assembler:
    """Serves one state of the catalogue, since it remembers the chains that it has frozen."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._frozen: dict[str, tuple[Workflow, list[str], RememberedChecks]] = {}

    def assemble(self, draft: Draft, run_request: RunRequest) -> Plan:
        """Raises IncompletePlan when the chain cannot run on its inputs."""
        given = dict.fromkeys([*run_request.inputs, *run_request.typed])
        found, sources, bindings = place_values(draft.calls, given)
        root, notices, check = self._freeze([call.skill.name for call in draft.calls], bindings)
        inputs = (
            found | run_request.inputs | coerce_inputs(run_request.typed, root, run_request.today)
        )
        plan = Plan(
            skills=[call.skill.name for call in draft.calls],
            root=root,
            inputs=inputs,
            layer=draft.layer,
            reason=draft.reason,
            candidates=draft.candidates,
            sources=dict.fromkeys(given, "given") | sources,
            warnings=[*draft.warnings, *notices],
        )
        return checked(plan, self._catalog, list(self._unmet_needs(draft.calls, plan)), check)

    def _freeze(
        self, names: list[str], bindings: list[Json]
    ) -> tuple[Workflow, list[str], RememberedChecks]:
        key = repr((names, bindings))
        if not (frozen := self._frozen.get(key)):
            if len(self._frozen) >= MAX_FROZEN_CHAINS:
                self._frozen.clear()
            chain = [
                WorkflowStep(use=[n], bindings=b) for n, b in zip(names, bindings, strict=True)
            ]
            root = freeze(self._catalog, chain)
            frozen = self._frozen[key] = (
                root,
                catalog_warnings(self._catalog, root),
                RememberedChecks(root),
            )
        return frozen

    def _unmet_needs(self, calls: list[Call], plan: Plan) -> Iterator[tuple[str, str]]:
        for call, node in zip(calls, plan.root.nodes, strict=True):
            for name in call.needs:
                if name not in plan.inputs and name not in node.bindings:
                    message = f"{call.skill.name} needs the input {name}."
                    if name == "channel":
                        known = ", ".join(self._catalog.settings.channels) or "none yet"
                        message += f" The channels in the settings: {known}."
                    yield name, message


def place_values(
    calls: Sequence[Call], given: dict[str, None], *, apart: bool = False
) -> tuple[Json, dict[str, str], list[Json]]:
    """The run's inputs, their sources, and each call's bindings. What the caller gave wins.

    Values travel as inputs and never as bindings, so no text can pass for a reference. One that
    would reach a step it was not meant for gets a name of its own, as all do when `apart`.
    """
    inputs: Json = {}
    sources: dict[str, str] = {}
    bindings: list[Json] = [dict(call.bindings) for call in calls]
    for place, call in enumerate(calls):
        for name, found in call.values.items():
            key = name
            if apart or (name not in given and _is_contested(name, found.value, calls)):
                key, repeat = f"{call.skill.name}_{name}".replace(".", "_"), 1
                while key in inputs or key in given:
                    repeat += 1
                    key = f"{call.skill.name}_{repeat}_{name}".replace(".", "_")
            if key not in given:
                inputs[key], sources[key] = found.value, found.source
            if place or key != name:  # else an earlier output of that name would hide it
                bindings[place][name] = f"$input.{key}"
    return inputs, sources, bindings


def checked(
    plan: Plan,
    catalog: Catalog,
    unmet: Sequence[tuple[str, str]] = (),
    check: RememberedChecks | None = None,
) -> Plan:
    """Adds the check's warnings to `plan`, or raises IncompletePlan with its errors."""
    problems = (check or RememberedChecks(plan.root))(plan.inputs)
    plan.warnings += [p.message for p in problems if p.severity == "warning"]
    errors = [problem for problem in problems if problem.severity == "error"]
    if not errors and not unmet:
        return plan
    absent = {p.field: p.message for p in errors if p.code == "MISSING_INPUT" and p.field}
    others = [with_its_line(p, catalog) for p in errors if p.code != "MISSING_INPUT" or not p.field]
    absent |= dict(unmet)
    # How to attach a file is also worth saying to someone who gave its path as text.
    as_text = [name for name, value in plan.inputs.items() if isinstance(value, str)]
    files = [name for name in (*absent, *as_text) if _is_file(name, plan)]
    wanted = {"files": files, "inputs": [name for name in absent if name not in files]}
    hints: Json = {"add": wanted} if absent or files else {}
    raise IncompletePlan(
        plan,
        " ".join([*others, *absent.values()]),
        suggestion="Give what is missing." if absent else "Correct the input.",
        hints=hints | {"skill": {"name": plan.skills[-1]}},
        missing=[] if others else list(absent),
    )


def _is_file(name: str, plan: Plan) -> bool:
    shapes = (Shape.of(skill.input_schema).field(name) for skill in plan.root.skills())
    return name == "file" or any(shape.variants()[0].is_file for shape in shapes if shape)


def _is_contested(name: str, value: object, calls: Sequence[Call]) -> bool:
    takers = (call for call in calls if name in properties(call.skill.input_schema))
    return any(name not in call.values or call.values[name].value != value for call in takers)
