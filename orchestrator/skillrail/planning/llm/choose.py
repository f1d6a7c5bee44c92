"""The third layer: a language model picks among the candidates, and gives their parameters."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, RootModel, model_validator

from skillrail.catalog.manifest import Manifest, SkillName
from skillrail.catalog.typecheck.shapes import Shape
from skillrail.catalog.workflow.references import is_reference
from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.draft import Call, IncompletePlan, Value
from skillrail.planning.llm.prompt import INSTRUCTION, REPLANNING, write_prompt
from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import files_in
from skillrail.sdk.llm.client import Llm
from skillrail.sdk.values import Json

MAX_CALLS = 20


class Choice(BaseModel):
    skill: SkillName = Field(validation_alias=AliasChoices("skill", "name", "use", "tool"))
    parameters: Json | None = Field(
        None, validation_alias=AliasChoices("parameters", "params", "inputs", "arguments", "with")
    )


class Choices(RootModel[list[Choice]]):
    root: list[Choice] = Field(max_length=MAX_CALLS)

    @model_validator(mode="before")
    @classmethod
    def _unwrap(cls, value: Any) -> Any:
        """Models like to put the array in an object, or to give a lone step bare."""
        if not isinstance(value, dict):
            return value
        inner = list(value.values())
        return inner[0] if len(inner) == 1 and isinstance(inner[0], list) else [value]


def ask_model(
    llm: Llm,
    run_request: RunRequest,
    skills: Sequence[Manifest],
    facts: Json,
    build: Callable[[list[Call]], Plan],
) -> Plan | None:
    """None when the model finds that nothing fits. A reply that `build` refuses goes back once.

    Raises IncompletePlan for an input that nobody has, and the client's errors as they come.
    """
    offered = {skill.name: skill for skill in skills}
    outcomes: list[Plan | Refusal | None] = []

    def check(choices: Choices) -> None:
        try:
            calls = [_call(choice, offered, run_request) for choice in choices.root]
            outcomes.append(build(calls) if calls else None)
        except Refusal as refusal:
            missing = refusal.missing if isinstance(refusal, IncompletePlan) else []
            outcomes.append(refusal)
            # No model can supply the file, and one that omits an input twice has not got it.
            if missing != ["file"] and not (missing and len(outcomes) > 1):
                advice = " If the request does not state it, leave it out." if missing else ""
                raise ValueError(refusal.message + advice) from None

    instruction = INSTRUCTION + (REPLANNING if "failed" in facts else "")
    llm.json(instruction, write_prompt(llm, run_request, skills, facts), Choices, check)
    if isinstance(outcome := outcomes[-1], Refusal):
        raise outcome
    return outcome


def _call(choice: Choice, offered: Mapping[str, Manifest], run_request: RunRequest) -> Call:
    if not (skill := offered.get(choice.skill)):
        raise Refusal(f"{choice.skill} is not one of the skills: {', '.join(offered)}.")
    call, schema = Call(skill), Shape.of(skill.input_schema)
    for name, value in (choice.parameters or {}).items():
        if not (shape := schema.field(name)):
            known = ", ".join(schema.names) or "none"
            raise Refusal(f"{skill.name} has no parameter {name}; it has: {known}.")
        if value is None or name in run_request.inputs or name in run_request.typed:
            continue
        if is_reference(value) and value not in (run_request.request or ""):
            call.bindings[name] = value
        elif any(variant.is_file for variant in shape.variants()) and name == "file":
            continue  # only the caller can give it
        elif _holds_a_file(value):
            raise Refusal(f"{skill.name}.{name}: a file cannot be written out. Leave it out.")
        else:
            call.values[name] = Value(value, "the language model")
    return call


def _holds_a_file(value: Any) -> bool:
    try:
        return any(files_in(value))
    except ValueError:  # shaped as a file, with a hash that is not one
        return True
