"""Runs a skill that has no code: its body is the instruction for the configured model."""

from skillrail.catalog.skill import Skill
from skillrail.sdk.context import Context
from skillrail.sdk.errors import DataError, SkillError
from skillrail.sdk.files import File, is_file
from skillrail.sdk.values import Json, to_json

#: Far beyond any model's window; the model's own limit is checked when it is asked.
MAX_FILE_BYTES = 8 * 2**20


def run_prompt(skill: Skill, params: Json, ctx: Context) -> Json:
    manifest = skill.manifest
    if ctx.llm is None:
        raise SkillError(
            f"{manifest.name} has no main.py, so it is a prompt, and no language model is set.",
            code="LLM_NOT_CONFIGURED",
            suggestion="Set SKILLRAIL_LLM__BASE_URL and SKILLRAIL_LLM__MODEL, then retry the run.",
        )
    # The input is a message of its own, so that nothing in it can rewrite the instruction.
    instruction = skill.body or manifest.description
    message = to_json(_with_files_read(params, ctx)) if params else manifest.description
    if manifest.output_schema:
        return dict(ctx.llm.json(instruction, message, {"type": "object"} | manifest.output_schema))
    return {"text": ctx.llm.text(instruction, message)}


def _with_files_read(value: object, ctx: Context) -> object:
    if is_file(value):
        file = File.model_validate(value)
        return {"name": file.name, "text": _text_of(file, ctx)}
    if isinstance(value, dict):
        return {key: _with_files_read(part, ctx) for key, part in value.items()}
    return [_with_files_read(part, ctx) for part in value] if isinstance(value, list) else value


def _text_of(file: File, ctx: Context) -> str:
    if ctx.path(file).stat().st_size > MAX_FILE_BYTES:
        raise DataError(
            f"{file.name} is over {MAX_FILE_BYTES // 2**20} MB, too long for a prompt.",
            code="LLM_TOO_LONG",
            suggestion="Split the file.",
        )
    return ctx.read_text(file)
