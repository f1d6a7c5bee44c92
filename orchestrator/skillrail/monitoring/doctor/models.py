"""Whether the models are on this machine, and whether the language model answers."""

from collections.abc import Callable, Iterator
from contextlib import closing

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.process import Died, TimedOut, run_command
from skillrail.catalog.skill import Skill
from skillrail.client.text import as_lines
from skillrail.monitoring.doctor.finding import Finding
from skillrail.sdk.errors import DataError
from skillrail.sdk.llm.client import Llm
from skillrail.sdk.packages import missing_extra
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json
from skillrail.settings import LlmSettings, Settings

LLM_PATIENCE_SECONDS = 30


def check_downloads(
    catalog: Catalog, download: bool, tell: Callable[[str], None]
) -> Iterator[Finding]:
    """Of the planner, and of each skill with a `prepare`. One's crash costs no other."""
    preparing = [
        skill
        for skill in catalog.skills.values()
        if "prepare" in skill.files.get("main.py", "") and not skill.missing_packages
    ]
    for skill in preparing if missing_extra("planning") else [None, *preparing]:
        name = skill.manifest.name if skill else "the planner"
        try:
            outcome = _prepare(catalog.settings, skill, download, tell)
        except (TimedOut, Died) as error:
            advice = "Check the free memory and the network, then try again."
            outcome = {"error": {"message": f"Preparing failed: {error}.", "suggestion": advice}}
        for line in outcome.get("logs", []):
            yield Finding("ok" if line["level"] == "info" else "warning", line["message"])
        match outcome:
            case {"ready": True}:
                yield Finding("ok", f"The models of {name} are here.")
            case {"missing": True, "is_offline": is_offline}:
                yield Finding(
                    "error" if is_offline else "warning",
                    f"A model of {name} is missing"
                    + (", and HF_HUB_OFFLINE is set." if is_offline else "; a run must fetch it."),
                    "Run `skillrail doctor --download` on each machine with a worker, online.",
                )
            case {"error": {"message": message, "suggestion": suggestion}}:
                yield Finding("error", f"For {name}: {message}", suggestion)


def check_llm(settings: LlmSettings) -> Iterator[Finding]:
    """Asks for one word: only a real request tries the address, the key and the model's name."""
    if not settings.base_url:
        yield Finding("ok", "No language model is set; SKILLRAIL_LLM__BASE_URL would set one.")
        return
    impatient = settings.model_copy(update={"timeout": min(settings.timeout, LLM_PATIENCE_SECONDS)})
    try:
        Llm(impatient, lambda *_, **__: None).text("Answer in one word.", "Say OK.")
    except DataError as error:  # the server is right, and the model is weak
        yield Finding("warning", error.message, "Try a more capable model.")
    else:
        yield Finding("ok", "The language model answers.")


def _prepare(
    settings: Settings, skill: Skill | None, download: bool, tell: Callable[[str], None]
) -> Json:
    redact, report, outcome = Redactor(settings), as_lines(tell), {}
    with closing(run_command("prepare", settings, (skill, download), lambda _: None)) as events:
        for event in events:
            match event:
                case {"progress": [done, total, label]}:
                    report(done, total, redact(label))
                case {"outcome": found}:
                    outcome = found
    return outcome
