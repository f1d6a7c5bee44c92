"""`skills new --from-run`: a run's plan as a workflow, with none of the run's data."""

import re
from collections.abc import Iterable, Iterator

import yaml

from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.catalog.workflow.references import is_reference
from skillrail.engine.plan import Plan
from skillrail.engine.scope import undeclared_inputs
from skillrail.planning.text.words import EMAIL, QUOTED, URL
from skillrail.sdk.errors import Refusal
from skillrail.sdk.files import FILE_SCHEMA, files_in, is_file
from skillrail.sdk.schemas import properties
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json, leaves
from skillrail.store.records import RunRecord

MAX_EXAMPLE_CHARS = 300
#: A value that was read from the request is wording, unless it is long, a number or a name.
_IS_DATA = re.compile(r".{16}|[\dA-Z]|[\u3400-\u9fff]{6}", re.DOTALL)
#: What may be a secret though no input names it: by the words before it, or by its look.
_MAY_BE_SECRET = re.compile(
    r"((?:pass(?:word|code|phrase)|token|secret|key|pin|密码|口令|密钥|令牌)(?: is | ?[:=：是为] ?)"
    r"|\b(?:with|using) (?:the )?(?:password|token|secret|api.key|pin) |bearer |密码 ?)[!-~]+"
    r"|(?<![a-z\d_-])(?:\d[ -]?){6,}\d(?![a-z\d_-])"
    r"|(?<![a-z\d_-])(?=[a-z_-]*\d)[a-z\d_-]{9,}",
    re.IGNORECASE,
)
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array"}


def workflow_from(run: RunRecord, name: str, redact: Redactor) -> str:
    """The text of its SKILL.md."""
    if not (plan := run.plan):
        raise Refusal(
            f"Run {run.id} has no plan to copy.", suggestion="Use a run that got past planning."
        )
    bound = [(own, value) for node in plan.root.nodes for own, value in node.bindings.items()]
    loose = [
        name
        for name in undeclared_inputs(plan.root, plan.inputs)
        if not any(own != name and value == f"$input.{name}" for own, value in bound)
    ]
    steps = [_step(node, sorted(loose)) for node in plan.root.nodes]
    used = [step["use"].replace("_", " ") for step in steps]
    example = _example(run, plan, redact)
    manifest = {
        "name": name,
        "version": "0.1.0",
        "description": f"{name.replace('_', ' ')}: {', then '.join(used)}."[:400],
        **({"examples": [example]} if example else {}),
        "input_schema": _input_schema(plan, steps),
        "main_workflow": steps,
    }
    return f"---\n{yaml.dump(manifest, Dumper=_Plain, allow_unicode=True, sort_keys=False)}---\n"


class _Plain(yaml.SafeDumper):
    def ignore_aliases(self, _: object) -> bool:
        return True


def _used(node: Node) -> Contract | Workflow:
    return node.workflow or node.choices[0]


def _step(node: Node, loose: list[str]) -> Json:
    """Once the new schema names the `loose` inputs, they reach a step only if they are bound."""
    used = _used(node)
    step: Json = {"use": used.rollout_of or used.name}
    if node.name != step["use"]:
        step["id"] = node.name
    is_open = used.input_schema.get("additionalProperties", True) is not False
    bindings = {name: f"$input.{name}" for name in loose if is_open} | node.bindings
    return step | ({"with": bindings} if bindings else {})


def _input_schema(plan: Plan, steps: list[Json]) -> Json:
    """Each input as the first step that takes it describes it.

    The first step's other inputs are there too, since requests that it used to take now come here.
    """
    fields: Json = {}
    required: dict[str, None] = {}
    definitions: Json = {}
    for node, step in zip(plan.root.nodes, steps, strict=True):
        schema = _used(node).input_schema
        for own, name in _inputs_read(schema, step.get("with", {}), plan.inputs):
            if own in properties(schema):
                fields.setdefault(name, properties(schema)[own])
                definitions |= schema.get("$defs", {})
            if own in schema.get("required", []) and name in plan.inputs:
                required[name] = None
    first = _used(plan.root.nodes[0]).input_schema
    fields = {
        n: f for n, f in properties(first).items() if n not in steps[0].get("with", {})
    } | fields
    definitions |= first.get("$defs", {})
    for name, value in plan.inputs.items():
        fields.setdefault(name, FILE_SCHEMA if is_file(value) else _type_of(value))
    parts = {"properties": fields, "required": list(required), "$defs": definitions}
    return {"type": "object", **{key: part for key, part in parts.items() if part}}


def _inputs_read(schema: Json, bindings: Json, inputs: Json) -> Iterator[tuple[str, str]]:
    """The step's name for each, and the run's."""
    for own in properties(schema) | bindings:
        bound = bindings.get(own)
        if is_reference(bound) and (found := re.fullmatch(r"\$input\.([^.|\s]+)", str(bound))):
            yield own, found[1]
        elif own in inputs and own not in bindings:
            yield own, own


def _type_of(value: object) -> Json:
    return {} if value is None else {"type": _TYPES.get(type(value), "object")}


def _example(run: RunRecord, plan: Plan, redact: Redactor) -> str:
    """The request's wording, less its messages, addresses, file names and other values."""
    text = redact(run.without_secrets(run.run_request.request or ""))
    values = [*leaves(plan.inputs), *(file.name for file in files_in(plan.inputs))]
    given = leaves([run.run_request.inputs, run.run_request.typed])
    data = {*filter(_IS_DATA.search, _texts(values)), *_texts(given)}
    for value in sorted(data, key=len, reverse=True):
        if value != run.run_request.request:  # which a prompt takes whole
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(value)}(?![A-Za-z0-9])", "…", text)
    text = QUOTED.sub('"…"', URL.sub("https://example.com", text))
    text = " ".join(EMAIL.sub("someone@example.com", text).split())
    return _MAY_BE_SECRET.sub(r"\1…", text)[:MAX_EXAMPLE_CHARS]


def _texts(values: Iterable[object]) -> list[str]:
    return [str(value) for value in values if type(value) in (str, int, float) and value != ""]
