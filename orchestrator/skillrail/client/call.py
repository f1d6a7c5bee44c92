"""`skillrail skills call`: plans here, and runs the skill in a process of the worker package."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from skillrail.catalog.process import Died, TimedOut, run_command
from skillrail.catalog.skill import read_skill
from skillrail.client.backend import Backend
from skillrail.client.files import save_files
from skillrail.client.hints import shown
from skillrail.client.inputs import Inputs, split_raw
from skillrail.client.submission import plan_at_once, request_for
from skillrail.client.text import as_lines
from skillrail.engine.failures import timed_out, worker_lost
from skillrail.engine.plan import Plan
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.values import Json
from skillrail.settings import Settings

Note = Callable[[str], None]

# There is no run to retry here, and no log to read later.
_SUGGESTIONS = {
    "TIMEOUT": "Raise `timeout` in SKILL.md, or `skills.<name>.timeout` in the settings.",
    "WORKER_LOST": "Look above for a crash, or check the machine's memory.",
    "UNEXPECTED_ERROR": "This is a fault in the skill; the traceback is on standard error.",
}


def call_inline(backend: Backend, name: str, inputs: Inputs, out: Path | None, note: Note) -> Json:
    """`{"result", "meta"}` or `{"error"}`."""
    settings = backend.settings
    try:
        answer = _answer(plan_for_call(backend, name, inputs, note), settings, note)
        if out and "result" in answer:
            for saved in save_files(answer["result"], settings.file_store(), out):
                note(f"Saved {saved}")
    except SkillrailError as error:
        answer = {"error": error.as_dict()}
    if told := answer.get("error"):
        told["suggestion"] = _SUGGESTIONS.get(told["code"], told["suggestion"])
        answer["error"] = shown(told, backend.surface)
    return answer


def plan_for_call(backend: Backend, name: str, inputs: Inputs, note: Note) -> Plan:
    settings, store = backend.settings, backend.settings.file_store()
    if (skill := backend.catalog.get(name)).bad_edit:
        read_skill(skill.folder)  # raises: whoever calls by hand wants to try their edit
    given = split_raw(inputs, lambda path: store.put(path.name, path), settings.max_file_mb)
    plan = plan_at_once(backend, request_for(backend, None, [name], given))
    assert plan, "a named skill needs no model"
    for warning in plan.warnings:
        note(f"Warning: {warning}")
    return plan


def _answer(plan: Plan, settings: Settings, note: Note) -> Json:
    """The process masks the secrets in its events."""
    answer: Json = {}
    report = as_lines(note)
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
                        report(done, total, label)
    except TimedOut as error:
        raise timed_out(error.seconds).error from error
    except Died as error:
        raise worker_lost(str(error)).error from error
    return answer
