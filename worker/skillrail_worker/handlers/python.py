"""Turns a skill into one function of its input and context."""

import asyncio
import inspect
import symtable
import typing
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from pydantic import BaseModel, ValidationError

from skillrail.catalog.skill import Skill
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.flow import invalid_input
from skillrail.sdk.context import Context
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json
from skillrail_worker.handlers.loader import load_module
from skillrail_worker.handlers.prompt.conversation import run_prompt
from skillrail_worker.handlers.prompt.tools import reconcile_scripts

Handler = Callable[[Json, Context], Any]


def handler_for(skill: Skill) -> Handler:
    if skill.kind == "remote":
        from skillrail_worker.handlers.remote import call_remote

        return partial(call_remote, skill.manifest)
    if skill.kind == "prompt":
        return partial(run_prompt, skill)
    return python_handler(run_function(skill), skill.manifest.name)


def reconcile_handler_for(skill: Skill) -> Handler:
    if skill.kind == "prompt":
        return reconcile_scripts
    return python_handler(run_function(skill, "reconcile"), skill.manifest.name)


def can_reconcile(skill: Skill) -> bool:
    """Told from its source, since a skill's code runs only under a lease."""
    if skill.kind == "prompt":
        return skill.manifest.idempotent is False
    return skill.kind == "python" and _binds_reconcile(skill.files["main.py"])


@lru_cache(maxsize=256)
def _binds_reconcile(source: str) -> bool:
    with suppress(KeyError, SyntaxError, ValueError):
        return symtable.symtable(source, "main.py", "exec").lookup("reconcile").is_local()
    return False


def run_function(skill: Skill, name: str = "run") -> Callable[..., Any]:
    run: object = getattr(load_module(skill, "main"), name, None)
    if not callable(run):
        raise ImportError(f"{skill.folder / 'main.py'} has no function {name}(params, ctx)")
    return run


@lru_cache(maxsize=256)
def python_handler(run: Callable[..., Any], skill_name: str) -> Handler:
    """`run` takes a dict, or the pydantic model that it is annotated with, and maybe `ctx`."""
    parameters = list(inspect.signature(run).parameters.values())
    model = model_of(run, parameters[0].annotation) if parameters else None
    by_keyword = [p.name for p in parameters[1:2] if p.kind is p.KEYWORD_ONLY]

    def handle(params: Json, ctx: Context) -> Any:
        given = _as_model(params, model, skill_name) if model else params
        if by_keyword:
            result = run(given, **{by_keyword[0]: ctx})
        else:
            result = run(*(given, ctx)[: len(parameters)])
        return asyncio.run(result) if inspect.iscoroutine(result) else result

    return handle


def model_of(run: Callable[..., Any], hint: Any) -> type[BaseModel] | None:
    """The pydantic model that one of `run`'s annotations names."""
    if isinstance(hint, str):  # only this hint is read: `ctx` may be typed for checkers alone
        with suppress(NameError):
            hint = eval(hint, getattr(inspect.unwrap(run), "__globals__", {}))
    is_class = isinstance(hint, type) and typing.get_origin(hint) is None
    return hint if is_class and issubclass(hint, BaseModel) else None


def _as_model(params: Json, model: type[BaseModel], skill_name: str) -> BaseModel:
    try:
        return model.model_validate(params)
    except ValidationError as error:
        refused = invalid_input(skill_name, describe(error))
        raise Failure(Kind.REJECTED, refused, may_have_applied=False) from error
