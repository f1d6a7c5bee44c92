"""`skillrail skills call`: plans here, and runs the skill in a process of the worker package."""

import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from skillrail.catalog.catalog import Catalog, read_skill
from skillrail.catalog.process import Died, TimedOut, run_command
from skillrail.cli.output import note
from skillrail.client.files import save_files
from skillrail.engine.failures import timed_out, worker_lost
from skillrail.engine.plan import Plan, RunRequest
from skillrail.planning.planner import Planner
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.inputs import take_in
from skillrail.sdk.values import Json
from skillrail.settings import Settings, load_settings

SECONDS_BETWEEN_PROGRESS_LINES = 2

# There is no run to retry here, and no log to read later.
_SUGGESTIONS = {
    "TIMEOUT": "Raise `timeout` in SKILL.md, or `skills.<name>.timeout` in the settings.",
    "WORKER_LOST": "Look above for a crash, or check the machine's memory.",
    "UNEXPECTED_ERROR": "This is a fault in the skill; the traceback is on standard error.",
}


def call_inline(
    name: str, files: Mapping[str, Path], typed: dict[str, str], out: Path | None
) -> Json:
    """`{"result", "meta"}` or `{"error"}`."""
    try:
        settings = load_settings()
        answer = _answer(_plan(name, files, typed, settings), settings)
        if out and "result" in answer:
            for saved in save_files(answer["result"], settings.file_store(), out):
                note(f"Saved {saved}")
    except SkillrailError as error:
        answer = {"error": error.as_dict()}
    if (code := answer.get("error", {}).get("code")) in _SUGGESTIONS:
        answer["error"]["suggestion"] = _SUGGESTIONS[code]
    return answer


def _plan(name: str, files: Mapping[str, Path], typed: dict[str, str], settings: Settings) -> Plan:
    catalog, store = Catalog(settings), settings.file_store()
    if (skill := catalog.get(name)).bad_edit:
        read_skill(skill.folder)  # raises: whoever calls by hand wants to try their edit
    inputs = take_in(files, lambda path: store.put(path.name, path), settings.max_file_mb)
    run_request = RunRequest(
        skills=[name],
        inputs=inputs,
        typed=typed,
        today=settings.today(),
        permissions=settings.permissions,
    )
    plan = Planner(catalog).plan_at_once(run_request)
    assert plan, "a named skill needs no model"
    for warning in plan.warnings:
        note(f"Warning: {warning}")
    return plan


def _answer(plan: Plan, settings: Settings) -> Json:
    """The process masks the secrets in its events."""
    answer: Json = {}
    shown_at = time.monotonic()
    try:
        with closing(run_command("call", settings, plan, note)) as events:
            for event in events:
                match event:
                    case {"result": _} | {"error": _}:
                        answer = event
                    case {"log": {"level": level, "message": message, **fields}}:
                        pairs = (f"{name}={value}" for name, value in fields.items())
                        note(" ".join([f"{level}: {message}", *pairs]))
                    case {"progress": [done, total, label]}:
                        if time.monotonic() - shown_at > SECONDS_BETWEEN_PROGRESS_LINES:
                            shown_at = time.monotonic()
                            amount = f"{done / total:.0%}" if total else f"{done:g}"
                            note(f"{label or 'Progress'}: {amount}")
    except TimedOut as error:
        raise timed_out(error.seconds).error from error
    except Died as error:
        raise worker_lost(str(error)).error from error
    return answer
