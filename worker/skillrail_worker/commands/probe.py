"""The process behind `skills health` and `skills check`: it imports skills, and calls none."""

from collections.abc import Sequence

from skillrail.catalog.skill import Skill
from skillrail.sdk.context import Context
from skillrail.sdk.errors import SkillrailError
from skillrail.settings import Settings
from skillrail_worker.commands.protocol import Emit, serve
from skillrail_worker.execution.inline import standalone_context
from skillrail_worker.execution.journal import MemoryJournal
from skillrail_worker.handlers import hooks
from skillrail_worker.handlers.isolated.host import call_hook


def probe_each(settings: Settings, job: tuple[Sequence[Skill], bool, float], emit: Emit) -> None:
    skills, with_health_check, seconds = job
    for skill in skills:
        emit(time_limit=seconds)
        try:
            ctx = standalone_context("health", skill, MemoryJournal(settings))
            schemas = call_hook(hooks.schemas, skill, ctx) if skill.kind == "python" else {}
            is_due = with_health_check and "health_check.py" in skill.files
            fault = call_hook(hooks.health_fault, skill, ctx) if is_due else None
            setup = _setup_due(skill, settings, ctx) if with_health_check else ""
            emit(probe={"schemas": schemas, "fault": fault, "setup": setup})
        except SkillrailError as error:
            emit(probe={"fault": f"{error.message} {error.suggestion}"})
        except (Exception, SystemExit) as error:
            emit(probe={"fault": f"{type(error).__name__}: {error}"})


def _setup_due(skill: Skill, settings: Settings, ctx: Context) -> str:
    """What the settings lack for it."""
    if skill.kind != "python":
        return ""
    if not settings.channels and any("ctx.channel(" in source for source in skill.files.values()):
        return "No channel is set. Add one under `channels` in skillrail.yaml."
    return str(call_hook(hooks.config_fault, skill, ctx))


if __name__ == "__main__":
    serve(probe_each)
