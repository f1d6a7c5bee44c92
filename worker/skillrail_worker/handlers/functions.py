"""Finds and calls a skill's functions. It needs no package, so as to run in an isolated skill."""

import inspect
import typing
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from skillrail.sdk.values import Json, is_model_class
from skillrail_worker.handlers.loader import load_module

if TYPE_CHECKING:
    from skillrail.catalog.skill import Skill

#: Makes the error to raise from pydantic's.
Refuse = Callable[[Any], BaseException]


def run_function(skill: "Skill", name: str = "run") -> Callable[..., Any]:
    run: object = getattr(load_module(skill, "main"), name, None)
    if not callable(run):
        raise ImportError(f"{skill.folder / 'main.py'} has no function {name}(params, ctx)")
    return run


@lru_cache(maxsize=256)
def caller_of(run: Callable[..., Any]) -> Callable[[Json, object, Refuse], Any]:
    """`run` takes a dict, or the pydantic model that it is annotated with, and maybe `ctx`."""
    parameters = list(inspect.signature(run).parameters.values())
    model = model_of(run, parameters[0].annotation) if parameters else None
    by_keyword = [p.name for p in parameters[1:2] if p.kind is p.KEYWORD_ONLY]

    def call(params: Json, ctx: object, refuse: Refuse) -> Any:
        given = validated(model, params, refuse) if model else params
        if by_keyword:
            return finished(run(given, **{by_keyword[0]: ctx}))
        return finished(run(*(given, ctx)[: len(parameters)]))

    return call


def finished(result: Any) -> Any:
    """What a function returned, whether or not it is `async`."""
    if not inspect.iscoroutine(result):
        return result
    import asyncio

    return asyncio.run(result)


def model_of(run: Callable[..., Any], hint: Any) -> Any:
    """The pydantic model that one of `run`'s annotations names."""
    if isinstance(hint, str):  # only this hint is read: `ctx` may be typed for checkers alone
        with suppress(NameError):
            hint = eval(hint, getattr(inspect.unwrap(run), "__globals__", {}))
    is_class = isinstance(hint, type) and typing.get_origin(hint) is None
    return hint if is_class and is_model_class(hint) else None


def validated(model: Any, value: object, refuse: Refuse) -> Any:
    """By a model of pydantic 2 or 1."""
    from pydantic import ValidationError

    try:
        return (getattr(model, "model_validate", None) or model.parse_obj)(value)
    except ValidationError as error:
        raise refuse(error) from error


def schema_of(model: Any, mode: str = "validation") -> Json:
    is_new = hasattr(model, "model_json_schema")
    return dict(model.model_json_schema(mode=mode) if is_new else model.schema())
