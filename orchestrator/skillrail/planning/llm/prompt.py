"""What a language model is told: the candidates' selection text and schemas, never bodies."""

from collections.abc import Mapping, Sequence
from typing import Any

from skillrail.catalog.manifest import Manifest
from skillrail.catalog.typecheck.shapes import Shape
from skillrail.engine.plan import RunRequest
from skillrail.sdk.files import is_file
from skillrail.sdk.llm.client import Llm
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json, to_json

MAX_TEXT_CHARS = 1000
MAX_VALUE_CHARS = 300

INSTRUCTION = """\
You plan which skills carry out a request. Answer with an array of \
{"skill": NAME, "parameters": {...}} in the order in which they run, or [] if no skill fits.
- Use only the skills listed, and as few as will do. A skill already does the steps it includes.
- Give only parameters that the request states. Never invent an address, a channel or an id.
- Leave out files and given inputs: they reach the skills by name.
- An output reaches a later input of the same name. For another name, write "$steps.SKILL.FIELD".
- Write dates as YYYY-MM-DD."""

REPLANNING = """
A step has failed. Plan only what is left, in a way that avoids the error. \
Never repeat a finished step. Answer [] if there is no other way."""


def abridged(values: Mapping[str, Any]) -> Json:
    """Values as a prompt shows them: files by name, and the long ones cut."""

    def short(value: Any) -> Any:
        if is_file(value):
            return f"(the file {value['name']})"
        written = to_json(value)
        return value if len(written) <= MAX_VALUE_CHARS else f"{written[:MAX_VALUE_CHARS]}…"

    return {name: short(value) for name, value in values.items()}


def write_prompt(llm: Llm, run_request: RunRequest, skills: Sequence[Manifest], facts: Json) -> str:
    """The least likely skills are left out until it fits the model's window."""
    cards = [_card(skill) for skill in skills]
    while True:
        prompt = to_json(
            {
                "skills": cards,
                "today": f"{run_request.today:%Y-%m-%d, %A}",
                "given_inputs": abridged(run_request.inputs | run_request.typed),
                **facts,
                "request": run_request.request,
            }
        )
        if len(cards) <= 1 or llm.tokens(INSTRUCTION + prompt) < 0.8 * llm.context_tokens:
            return prompt
        cards.pop()


def _card(skill: Manifest) -> Json:
    card = {
        "name": skill.name,
        "description": skill.description[:MAX_TEXT_CHARS],
        "when_to_use": skill.when_to_use[:MAX_TEXT_CHARS],
        "not_for": skill.not_for[:3],
        "includes": [name for step in skill.main_workflow for name in step.use],
        "parameters": {
            name: _kind(skill.input_schema, name) for name in properties(skill.input_schema)
        },
        "required": skill.input_schema.get("required"),
        "outputs": list(properties(skill.output_schema)),
    }
    return {key: part for key, part in card.items() if part}


def _kind(schema: Json, name: str) -> str:
    shape = Shape(properties(schema)[name], schema)
    limits = [
        to_json(variant.schema[key])
        for variant in shape.variants()
        for key in ("enum", "format", "pattern")
        if key in variant.schema and not variant.is_file
    ]
    kind = " ".join([shape.describe(), *limits]).replace('"', "").removeprefix("anything ")
    return f"{kind} {shape.schema.get('description', '')}"[:MAX_VALUE_CHARS].strip()
