"""A skill's `config` from the settings, as a typed model."""

from collections.abc import Callable, Mapping, Set
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from skillrail.sdk.errors import SkillError
from skillrail.sdk.schemas import describe

M = TypeVar("M", bound=BaseModel)


def read_config(
    model: type[M],
    config: Mapping[str, Any],
    inherited: Set[str],
    skill: str,
    warn: Callable[[str], None],
) -> M:
    known = {field.alias or name for name, field in model.model_fields.items()}
    # A workflow's config may hold keys for its other steps. A typo in the skill's own stays in.
    given = {k: v for k, v in config.items() if v is not None and k not in inherited - known}
    if "extra" not in model.model_config and (unused := given.keys() - known):
        warn(f"{skill} does not use these keys of its config: {', '.join(sorted(unused))}.")
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = describe(error)
    raise SkillError(
        f"The config of {skill} is not valid: {problems}." if given else f"{skill} is not set up.",
        code="INVALID_CONFIG" if given else "NOT_CONFIGURED",
        suggestion=f"Write this in skillrail.yaml:\nskills:\n  {skill}:\n    config:{lines}"
        if (lines := _example(model))
        else f"Correct skills.{skill}.config in the settings.",
    )


def _example(model: type[BaseModel]) -> str:
    """A line of YAML for each field that is required or has an example."""
    return "".join(
        f"\n      {field.alias or name}: {(field.examples or [f'YOUR_{name.upper()}'])[0]}"
        + (f"  # {field.description}" if field.description else "")
        for name, field in model.model_fields.items()
        if field.is_required() or field.examples
    )
