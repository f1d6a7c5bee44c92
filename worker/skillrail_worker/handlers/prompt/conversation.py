"""Runs a prompt skill. Each turn of the model and each call of a tool is a checkpoint."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from skillrail.catalog.skill import Skill
from skillrail.sdk.context import Context
from skillrail.sdk.errors import DataError, SkillError
from skillrail.sdk.files import File, is_file
from skillrail.sdk.llm.client import Llm, parse
from skillrail.sdk.values import Json, to_json
from skillrail_worker.handlers.prompt.tools import MAX_TEXT_BYTES, Tools

MAX_CALLS_PER_TURN = 16

_FILE_BY_NAME = {"type": "string", "description": "The name of a file that you have saved."}


class Config(BaseModel):
    max_turns: int = Field(30, ge=1)
    script_timeout: float = Field(120, gt=0)


def run_prompt(skill: Skill, params: Json, ctx: Context) -> Json:
    manifest = skill.manifest
    if (llm := ctx.llm) is None:
        raise SkillError(
            f"{manifest.name} has no main.py, so it is a prompt, and no language model is set.",
            code="LLM_NOT_CONFIGURED",
            suggestion="Set SKILLRAIL_LLM__BASE_URL and SKILLRAIL_LLM__MODEL, then retry the run.",
        )
    config = ctx.config_as(Config)
    tools = Tools(skill, ctx, config.script_timeout)
    # The input is a message of its own, so that nothing in it can rewrite the instruction.
    instruction = skill.body or manifest.description
    message = to_json(_with_files(params, tools, llm, ctx)) if params else manifest.description
    schema = manifest.output_schema and {"type": "object"} | manifest.output_schema
    if tools.resources or not schema or _shape_of(schema) != schema:
        try:
            answer = _converse(llm, instruction, message, schema, tools, config.max_turns, ctx)
            return _output(answer, schema, tools)
        except SkillError as error:
            if error.code != "LLM_NO_TOOLS" or tools.resources or schema:
                raise
    if schema:
        return dict(llm.json(instruction, message, schema))
    return {"text": llm.text(instruction, message)}


def _converse(
    llm: Llm,
    instruction: str,
    message: str,
    schema: Json,
    tools: Tools,
    max_turns: int,
    ctx: Context,
) -> Json:
    shape = _shape_of(schema)
    ending = f"End with JSON only, fitting this json schema:\n{to_json(shape)}" if shape else ""
    system = "\n\n".join(filter(None, [instruction, tools.guide(), ending]))
    messages: list[Json] = [
        {"role": "system", "content": system},
        {"role": "user", "content": message},
    ]

    def take_turn() -> Json:
        """An unusable answer raises here, so that a retry does not replay it."""
        said = llm.turn(messages, tools.definitions())
        if not said.get("tool_calls"):
            answer = _shaped(llm, said["content"], shape)
            _each_file_field(answer, schema, partial(_refuse_unsaved, tools))
            return {"answer": answer}
        if len(said["tool_calls"]) > MAX_CALLS_PER_TURN:
            raise DataError(
                f"The language model asked for over {MAX_CALLS_PER_TURN} tools at once.",
                code="LLM_BAD_REPLY",
                suggestion="Retry the run, or use a more capable model.",
            )
        return said

    for turn in range(1, max_turns + 1):
        said = ctx.checkpoint(f"turn {turn}", take_turn)
        if "answer" in said:
            tools.note_what_was_left()
            return dict(said["answer"])
        messages.append(said)
        for number, call in enumerate(said["tool_calls"], 1):
            ctx.progress(turn, None, (tool := call["function"])["name"][:40])
            room = llm.room_after(messages, tools.definitions()) // 2
            result = tools.call(
                f"turn {turn}, call {number}", tool["name"], tool["arguments"], room
            )
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    raise DataError(
        f"The language model had no answer after {max_turns} turns.",
        code="TOO_MANY_TURNS",
        suggestion="Raise `max_turns` in the skill's config and retry: it goes on from there.",
    )


def _shape_of(schema: Json) -> Json | None:
    """What the model answers with: it gives a file by its name."""
    return _each_file_field(schema, schema, lambda _: _FILE_BY_NAME) if schema else None


def _refuse_unsaved(tools: Tools, name: object) -> None:
    if name not in tools.saved:
        raise DataError(
            f"The language model answered with a file that it never saved: {name!r:.200}.",
            code="LLM_BAD_REPLY",
            suggestion="Retry the run, or use a more capable model.",
        )


def _shaped(llm: Llm, answer: str, shape: Json | None) -> Any:
    if not shape:
        return {"text": answer}
    try:
        return parse(answer, shape)
    except ValueError:
        return llm.json("Put this answer into JSON. Add nothing to it.", answer, shape)


def _output(answer: Json, schema: Json, tools: Tools) -> Json:
    """The files that no field of the schema takes go under `files`."""
    left = dict(tools.saved)

    def file_named(name: object) -> object:
        left.pop(str(name), None)
        return tools.saved.get(str(name), name)

    output: Json = _each_file_field(answer, schema, file_named)
    may_add = schema.get("additionalProperties") is not False and "files" not in output
    return output | {"files": list(left.values())} if left and may_add else output


def _each_file_field(value: Any, schema: Any, change: Callable[[Any], object]) -> Any:
    """`value` is the schema itself, or an instance of it."""
    if not isinstance(schema, dict):
        return value
    if schema.get("format") == "file":
        return change(value)
    inner = partial(_each_file_field, change=change)
    fields = schema.get("properties", {})
    if value is schema:
        parts = {"properties": {name: inner(part, part) for name, part in fields.items()}}
        parts["items"] = inner(schema.get("items"), schema.get("items"))
        return {name: parts.get(name, part) for name, part in schema.items()}
    if isinstance(value, dict):
        return {name: inner(part, fields.get(name)) for name, part in value.items()}
    return [inner(part, schema.get("items")) for part in value] if type(value) is list else value


def _with_files(value: object, tools: Tools, llm: Llm, ctx: Context) -> object:
    """A file's text goes in whole. Only a script can do more with one that does not fit."""
    if isinstance(value, list):
        return [_with_files(part, tools, llm, ctx) for part in value]
    if not isinstance(value, dict):
        return value
    if not is_file(value):
        return {key: _with_files(part, tools, llm, ctx) for key, part in value.items()}
    file = File.model_validate(value)
    name = tools.add_input(file)
    try:
        if ctx.path(file).stat().st_size > MAX_TEXT_BYTES:
            raise DataError(
                f"{file.name} is over {MAX_TEXT_BYTES // 2**20} MB, too long for a prompt.",
                code="LLM_TOO_LONG",
                suggestion="Split the file.",
            )
        text = ctx.read_text(file)
    except DataError as unreadable:
        if tools.may_run_scripts:
            return {"name": name, "bytes": file.size}
        raise tools.scripts_are_off() if tools.scripts else unreadable from None
    if tools.may_run_scripts and llm.tokens(text) > llm.context_tokens // 4:
        return {"name": name, "bytes": file.size}
    return {"name": name, "text": text}
