"""A skill's `config` from the settings, as a typed model of pydantic 2, or of 1 if isolated."""

from collections.abc import Callable, Mapping, Set
from typing import TYPE_CHECKING, Any, TypeVar, cast

from skillrail.sdk.errors import SkillError

if TYPE_CHECKING:
    from pydantic import BaseModel

M = TypeVar("M", bound="BaseModel")


def read_config(
    model: type[M],
    config: Mapping[str, Any],
    inherited: Set[str],
    skill: str,
    warn: Callable[[str], None],
    describe: Callable[[Any], str],
) -> M:
    from pydantic import ValidationError

    is_old = not hasattr(model, "model_validate")
    fields = cast(Any, model).__fields__ if is_old else model.model_fields
    known = {field.alias or name for name, field in fields.items()}
    # A workflow's config may hold keys for its other steps. A typo in the skill's own stays in.
    given = {k: v for k, v in config.items() if v is not None and k not in inherited - known}
    if "extra" not in getattr(model, "model_config", {}) and (unused := given.keys() - known):
        warn(f"{skill} does not use these keys of its config: {', '.join(sorted(unused))}.")
    try:
        return model.parse_obj(given) if is_old else model.model_validate(given)
    except ValidationError as error:
        problems = describe(error)
    raise SkillError(
        f"The config of {skill} is not valid: {problems}." if given else f"{skill} is not set up.",
        code="INVALID_CONFIG" if given else "NOT_CONFIGURED",
        suggestion=f"Write this in skillrail.yaml:\nskills:\n  {skill}:\n    config:{lines}"
        if not is_old and (lines := _example(model))
        else f"Correct skills.{skill}.config in the settings.",
    )


def _example(model: "type[BaseModel]") -> str:
    """A line of YAML for each field that is required or has an example."""
    return "".join(
        f"\n      {field.alias or name}: {(field.examples or [f'YOUR_{name.upper()}'])[0]}"
        + (f"  # {field.description}" if field.description else "")
        for name, field in model.model_fields.items()
        if field.is_required() or field.examples
    )
