"""Turns a skill into one function of its input and context."""

import symtable
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from pydantic import ValidationError

from skillrail.catalog.skill import Skill
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.flow import invalid_input
from skillrail.sdk.context import Context
from skillrail.sdk.schemas import describe
from skillrail.sdk.values import Json
from skillrail_worker.handlers.functions import caller_of, run_function
from skillrail_worker.handlers.isolated.host import isolated_handler
from skillrail_worker.handlers.prompt.conversation import run_prompt
from skillrail_worker.handlers.prompt.tools import reconcile_scripts

Handler = Callable[[Json, Context], Any]


def handler_for(skill: Skill) -> Handler:
    if skill.kind == "remote":
        from skillrail_worker.handlers.remote import call_remote

        return partial(call_remote, skill.manifest)
    if skill.kind == "prompt":
        return partial(run_prompt, skill)
    return _handler_of(skill, "run")


def reconcile_handler_for(skill: Skill) -> Handler:
    if skill.kind == "prompt":
        return reconcile_scripts
    return _handler_of(skill, "reconcile")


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


def _handler_of(skill: Skill, function: str) -> Handler:
    if skill.environment:
        return isolated_handler(skill, function)
    return python_handler(run_function(skill, function), skill.manifest.name)


def python_handler(run: Callable[..., Any], skill_name: str) -> Handler:
    def refuse(error: ValidationError) -> Failure:
        refused = invalid_input(skill_name, describe(error))
        return Failure(Kind.REJECTED, refused, may_have_applied=False)

    call = caller_of(run)
    return lambda params, ctx: call(params, ctx, refuse)
