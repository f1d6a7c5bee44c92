"""Whether alerts, schedules and rollouts would work, before the night that they are needed."""

import json
import os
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
from skillrail.sdk.globs import files_matching, folder_of
from skillrail.sdk.models import fetch_model
from skillrail.sdk.values import to_json
from skillrail.settings import WATCH_CRON, Schedule, Settings, canonical_name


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
            needs_a_plan = schedule.request or schedule.each
            plan = _plan_of(schedule, planner, settings) if needs_a_plan else None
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
        elif not (due := next(CronSim(schedule.cron, datetime.now(zone)), None)):
            yield Finding("warning", f"The schedule {name} is never due.", "Correct its `cron`.")
        elif schedule.cron != WATCH_CRON or not schedule.each:
            yield Finding("ok", f"The schedule {name} is next due on {due:%a %F at %T}, {zone}.")
        if schedule.each:
            yield from _check_folder(name, schedule.each)
        if unknown := [c for c in schedule.notify if canonical_name(c) not in settings.channels]:
            message = f"The schedule {name} notifies {', '.join(unknown)}, which is no channel."
            yield Finding("error", message, "Add it under `channels`, or correct the name.")


def _check_folder(name: str, pattern: str) -> Iterator[Finding]:
    folder, about = folder_of(pattern), f"The schedule {name} watches {pattern}"
    if not (os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)):  # noqa: PTH112
        message = f"{about}, but {folder} is no folder that can be read here."
        yield Finding("warning", message, "Create or mount it where a worker runs.")
    elif os.path.isdir(pattern):  # noqa: PTH112
        yield Finding("error", f"{about}, which is a folder.", f"Write it as {pattern}/*.")
    else:
        files = [path for path in files_matching(pattern) if path.is_file()]
        yield Finding("ok", f"{about}. Files that match now: {len(files)}.")
        if empty := [path.name for path in files if not path.stat().st_size]:
            message = f"{about}, and passes over these empty files: {', '.join(empty[:10])}."
            yield Finding("warning", message, "Copy them again, or remove them.")


def _plan_of(schedule: Schedule, planner: Planner, settings: Settings) -> Plan:
    run_request = RunRequest(
        request=schedule.request, skills=schedule.skills, today=settings.today()
    )
    dropped = {"file": Path(f"file{_suffix_of(schedule.each)}")} if schedule.each else {}
    for name, given in (schedule.inputs | dropped).items():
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


def _suffix_of(pattern: str) -> str:
    """A request is planned by its file's kind, so a file that is there is the best guide."""
    suffix = next(files_matching(pattern), Path(pattern)).suffix
    return suffix if suffix[1:].isalnum() else ""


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
