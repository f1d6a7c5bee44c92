"""What the checks ask of a skill's code. They also run in an isolated skill: no package is used."""

import inspect
import re
import runpy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.values import Json
from skillrail_worker.handlers.functions import finished, model_of, run_function, schema_of
from skillrail_worker.handlers.loader import load_module

if TYPE_CHECKING:
    from skillrail.catalog.skill import Skill

_CHECK_NAMES = ("check", "health_check", "check_health", "run", "main")
_GOOD_WORDS = ("ok", "healthy", "up", "pass", "passed", "ready", "success", "true")


def schemas(skill: "Skill", _: Any) -> Json:
    """What the pydantic models on `run` would put in the skill's schema files."""
    run = run_function(skill)
    signature = inspect.signature(run)
    hints = [parameter.annotation for parameter in signature.parameters.values()]
    found = {}
    if "input_schema" in skill.schema_files and hints and (model := model_of(run, hints[0])):
        found["input_schema"] = schema_of(model)
    if "output_schema" in skill.schema_files and (
        model := model_of(run, signature.return_annotation)
    ):
        found["output_schema"] = schema_of(model, "serialization")
    return found


def config_fault(skill: "Skill", ctx: Any) -> str:
    """Its source says which models it reads its config with."""
    module = load_module(skill, "main")
    for name in re.findall(r"\.config_as\((\w+)\)", skill.files["main.py"]):
        try:
            if isinstance(model := getattr(module, name, None), type):
                ctx.config_as(model)
        except SkillrailError as error:
            return f"{error.message} {error.suggestion}"
    return ""


def health_fault(skill: "Skill", ctx: Any) -> str | None:
    try:
        module = load_module(skill, "health_check")
        found = (vars(module).get(name) for name in _CHECK_NAMES)
        check = next((f for f in found if getattr(f, "__module__", None) == module.__name__), None)
        is_script = "__main__" in skill.files["health_check.py"]
        if check is None or (is_script and check.__name__ == "main"):  # its exit code speaks
            if is_script:
                runpy.run_path(str(skill.folder / "health_check.py"), run_name="__main__")
            return None
        return _fault_in(finished(check(ctx) if inspect.signature(check).parameters else check()))
    except SystemExit as stop:
        return f"health_check.py exited with {stop.code!r}" if stop.code else None


def prepare(skill: "Skill", ctx: Any) -> bool:
    """False if it has no such hook: a `prepare(rows)` is the skill's own business."""
    hook = getattr(load_module(skill, "main"), "prepare", None)
    if not (callable(hook) and list(inspect.signature(hook).parameters) == ["ctx"]):
        return False
    finished(hook(ctx))
    return True


def _fault_in(answer: object) -> str | None:
    verdict = answer[0] if isinstance(answer, tuple) and answer else answer
    if isinstance(answer, Mapping):
        said = next((answer[key] for key in ("ok", "healthy", "status") if key in answer), "ok")
        verdict = str(said).lower() in _GOOD_WORDS and not answer.get("error")
    return f"health_check.py returned {answer!r:.300}" if verdict is False else None
