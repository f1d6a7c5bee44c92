"""Whether alerts, schedules and rollouts would work, before the night that they are needed."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from cronsim import CronSim

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.workflow.freeze import freeze
from skillrail.client.inputs import RawInput, as_raw_input
from skillrail.engine.plan import Plan, RunRequest
from skillrail.monitoring.doctor.finding import Finding
from skillrail.planning.planner import Planner
from skillrail.runs.rollouts import with_rollouts
from skillrail.sdk.errors import SkillrailError, Unavailable
from skillrail.sdk.files import File
from skillrail.sdk.models import fetch_model
from skillrail.sdk.values import to_json
from skillrail.settings import Schedule, Settings


def check_alerts(settings: Settings) -> Iterator[Finding]:
    """A worker keeps the skill for alerts even where the built-in skills are hidden."""
    if settings.alerts_channel and not settings.for_skill("send_chat_message").enabled:
        yield Finding(
            "error",
            "alerts_channel is set, but send_chat_message, which posts alerts, is disabled.",
            "Remove `skills.send_chat_message.enabled: false` from the settings.",
        )


def check_schedules(catalog: Catalog) -> Iterator[Finding]:
    """Files are not looked for: one may be written only just before it is due."""
    settings, planner = catalog.settings, Planner(catalog)
    for name, schedule in settings.schedules.items():
        zone = settings.zone_of(schedule)
        try:
            for skill in schedule.skills:
                catalog.get(skill)
            plan = _plan_of(schedule, planner, settings) if schedule.request else None
        except Unavailable as error:
            yield Finding.of(error, "warning", f"The schedule {name}: ")
            continue
        except SkillrailError as error:
            yield Finding.of(error, about=f"The schedule {name}: ")
            continue
        if plan and plan.confirm:
            asked = [*plan.unused, *([plan.send_at.words] if plan.send_at else [])]
            yield Finding(
                "warning",
                f"The schedule {name} would wait for approval each time, because of the words "
                f"{', '.join(f'“{words}”' for words in asked)}.",
                "Reword its `request`, or give `skills` and `inputs` in its place.",
            )
        elif due := next(CronSim(schedule.cron, datetime.now(zone)), None):
            yield Finding("ok", f"The schedule {name} is next due on {due:%a %F at %T}, {zone}.")
        else:
            yield Finding("warning", f"The schedule {name} is never due.", "Correct its `cron`.")


def _plan_of(schedule: Schedule, planner: Planner, settings: Settings) -> Plan:
    run_request = RunRequest(
        request=schedule.request, skills=schedule.skills, today=settings.today()
    )
    for name, given in schedule.inputs.items():
        if isinstance(value := as_raw_input(given), RawInput):
            run_request.typed[name] = value
        elif isinstance(value, Path):  # planning reads only the name
            run_request.inputs[name] = File(
                name=value.name, size=0, sha256="0" * 64, uri=""
            ).model_dump()
        else:
            run_request.inputs[name] = json.loads(to_json(value))
    if plan := planner.plan_at_once(run_request):
        return plan
    from skillrail.planning.retrieval.encoder import MODEL_FILES

    fetch_model(settings.planning.encoder, MODEL_FILES, _refuse_download)
    return planner.plan(run_request)


def _refuse_download(*_: object) -> None:
    raise Unavailable(
        "its request cannot be tried without the planner's model.",
        suggestion="Run `skillrail doctor --download`.",
    )


def check_rollouts(catalog: Catalog) -> Iterator[Finding]:
    for name, skill in catalog.settings.skills.items():
        if not (skill.enabled and skill.rollout):
            continue
        try:
            alone = Plan(skills=[name], root=freeze(catalog, [WorkflowStep(use=[name])]))
            with_rollouts(alone, catalog, run_id="")
        except SkillrailError as error:
            yield Finding.of(error, about=f"skills.{name}.rollout: ")
        else:
            share = f"{skill.rollout.percent:g}%"
            yield Finding("ok", f"{share} of the runs of {name} go to {skill.rollout.to}.")
