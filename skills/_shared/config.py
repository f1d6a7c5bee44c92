"""A skill's `config` from the settings, as a typed model."""

import textwrap
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from skillrail import Context, SkillError

M = TypeVar("M", bound=BaseModel)


def config_for(model: type[BaseModel], ctx: Context) -> dict[str, Any]:
    """Without what a workflow's config holds for its other steps. A typo of its own stays in."""
    foreign = ctx.inherited - model.model_fields.keys()
    return {key: value for key, value in ctx.config.items() if key not in foreign}


def read_config(model: type[M], config: Mapping[str, Any], skill: str, example: str) -> M:
    """`example` is a working `config` in YAML, shown to whoever has none or a wrong one."""
    try:
        return model.model_validate({k: v for k, v in config.items() if v is not None})
    except ValidationError as error:
        # Not `str(error)`, which quotes the values, secrets and all.
        problems = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    lines = textwrap.indent(example.strip(), " " * 6)
    raise SkillError(
        f"The config of {skill} is not valid: {problems}." if config else f"{skill} is not set up.",
        code="INVALID_CONFIG" if config else "NOT_CONFIGURED",
        suggestion=f"Write this in skillrail.yaml:\nskills:\n  {skill}:\n    config:\n{lines}",
    )
