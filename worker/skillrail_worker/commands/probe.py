"""The process behind `skills health` and `skills check`: it imports skills, and calls none."""

import asyncio
import inspect
import runpy
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from skillrail.catalog.skill import Skill
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.values import Json
from skillrail.settings import Settings
from skillrail_worker.commands.protocol import Emit, serve
from skillrail_worker.execution.inline import standalone_context
from skillrail_worker.execution.journal import MemoryJournal
from skillrail_worker.handlers.loader import load_module
from skillrail_worker.handlers.python import model_of, run_function

_CHECK_NAMES = ("check", "health_check", "check_health", "run", "main")
_GOOD_WORDS = ("ok", "healthy", "up", "pass", "passed", "ready", "success", "true")


def probe_each(settings: Settings, job: tuple[Sequence[Skill], bool, float], emit: Emit) -> None:
    skills, with_health_check, seconds = job
    for skill in skills:
        emit(time_limit=seconds)
        try:
            schemas = _schemas_of(skill) if skill.kind == "python" else {}
            is_due = with_health_check and "health_check.py" in skill.files
            fault = _health_fault(skill, settings) if is_due else None
            emit(probe={"schemas": schemas, "fault": fault})
        except SkillrailError as error:
            emit(probe={"fault": f"{error.message} {error.suggestion}"})
        except (Exception, SystemExit) as error:
            emit(probe={"fault": f"{type(error).__name__}: {error}"})


def _schemas_of(skill: Skill) -> Json:
    """What the pydantic models on `run` would put in the skill's schema files."""
    run = run_function(skill)
    signature = inspect.signature(run)
    hints = [parameter.annotation for parameter in signature.parameters.values()]
    schemas = {}
    if "input_schema" in skill.schema_files and hints and (model := model_of(run, hints[0])):
        schemas["input_schema"] = model.model_json_schema()
    if "output_schema" in skill.schema_files and (
        model := model_of(run, signature.return_annotation)
    ):
        schemas["output_schema"] = model.model_json_schema(mode="serialization")
    return schemas


def _health_fault(skill: Skill, settings: Settings) -> str | None:
    try:
        module = load_module(skill, "health_check")
        found = (vars(module).get(name) for name in _CHECK_NAMES)
        check = next((f for f in found if getattr(f, "__module__", None) == module.__name__), None)
        is_script = "__main__" in skill.files["health_check.py"]
        if check is None or (is_script and check.__name__ == "main"):  # its exit code speaks
            if is_script:
                runpy.run_path(str(skill.folder / "health_check.py"), run_name="__main__")
            return None
        return _fault_in(_call_check(check, skill, settings))
    except SystemExit as stop:
        return f"health_check.py exited with {stop.code!r}" if stop.code else None


def _call_check(check: Callable[..., Any], skill: Skill, settings: Settings) -> object:
    ctx = standalone_context("health", skill, MemoryJournal(settings))
    answer = check(ctx) if inspect.signature(check).parameters else check()
    return asyncio.run(answer) if inspect.iscoroutine(answer) else answer


def _fault_in(answer: object) -> str | None:
    verdict = answer[0] if isinstance(answer, tuple) and answer else answer
    if isinstance(answer, Mapping):
        said = next((answer[key] for key in ("ok", "healthy", "status") if key in answer), "ok")
        verdict = str(said).lower() in _GOOD_WORDS and not answer.get("error")
    return f"health_check.py returned {answer!r:.300}" if verdict is False else None


if __name__ == "__main__":
    serve(probe_each)
