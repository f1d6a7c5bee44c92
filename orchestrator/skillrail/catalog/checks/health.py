"""Whether each skill can run here: its packages, its imports and its own `health_check.py`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from pydantic import BaseModel

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.process import Died, TimedOut, run_command
from skillrail.catalog.resources import names_a_script, resources_in
from skillrail.catalog.skill import Skill
from skillrail.sdk.packages import missing_packages
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json
from skillrail.settings import Settings

SECONDS_PER_SKILL = 30.0


class Probe(BaseModel):
    """What importing a skill showed."""

    fault: str | None = None
    #: The schemas of its pydantic models, by key of the manifest.
    schemas: dict[str, Json] = {}
    setup: str = ""


@dataclass(frozen=True)
class Health:
    name: str
    healthy: bool
    #: What is wrong, and what to do; empty for a healthy skill.
    message: str = ""
    missing_packages: tuple[str, ...] = ()
    #: What to add to the settings before it can be used. That is no fault, if nobody wants it.
    setup: str = ""


def check_health(
    catalog: Catalog, names: Sequence[str] = (), seconds: float = SECONDS_PER_SKILL
) -> list[Health]:
    """The health of the named skills, or of all, with those that do not load."""
    skills = [catalog.get(name) for name in names] or list(catalog.skills.values())
    used = {skill.manifest.name: with_steps(skill, catalog) for skill in skills}
    needed = {name: catalog.skills[name] for steps in used.values() for name in steps}
    probes = probe(list(needed.values()), catalog.settings, with_health_check=True, seconds=seconds)
    faults = {name: _fault(skill, probes.get(name), catalog) for name, skill in needed.items()}
    found = []
    for skill in skills:
        name = skill.manifest.name
        ailing = [step for step in used[name] if faults[step]]
        message = faults[name] or (f"Its step {ailing[0]} is not healthy." if ailing else "")
        # Packages are the cause only if every fault is one of packages.
        missing = [needed[step].missing_packages for step in ailing]
        packages = tuple(dict.fromkeys(chain(*missing))) if all(missing) else ()
        setup = probes.get(name, Probe()).setup
        found.append(Health(name, not message, message, skill.missing_packages or packages, setup))
    if not names:
        found += [Health(name, False, error.message) for name, error in catalog.broken.items()]
    return sorted(found, key=lambda health: health.name)


def probe(
    skills: Sequence[Skill],
    settings: Settings,
    *,
    with_health_check: bool = False,
    seconds: float = SECONDS_PER_SKILL,
) -> dict[str, Probe]:
    """Imports the skills that have code, in another process. A crash or a hang costs only one."""
    waiting = [
        skill
        for skill in skills
        if not skill.missing_packages
        and (skill.kind == "python" or (with_health_check and "health_check.py" in skill.files))
    ]
    probes: list[Probe] = []
    while rest := waiting[len(probes) :]:
        order = rest, with_health_check, seconds
        try:
            with closing(run_command("probe", settings, order, lambda _: None)) as events:
                for event in events:
                    probes += [Probe(**event["probe"])] if "probe" in event else []
        except (TimedOut, Died) as error:
            probes.append(Probe(fault=f"It did not answer: {error}."))
    redact = Redactor(settings)
    return {
        skill.manifest.name: Probe(
            fault=redact(found.fault), schemas=found.schemas, setup=redact(found.setup)
        )
        for skill, found in zip(waiting, probes, strict=False)
    }


def describe_missing(skill: Skill) -> str:
    error = missing_packages("It", skill.missing_packages)
    return f"{error.message} {error.suggestion}"


def _fault(skill: Skill, found: Probe | None, catalog: Catalog) -> str:
    if skill.bad_edit:
        return f"Its last good version is in use: {skill.bad_edit.path}: {skill.bad_edit.message}"
    if skill.missing_packages:
        return describe_missing(skill)
    if notice := skill.last_good_notice:
        return f"{notice} Run `skillrail skills install {skill.manifest.name}`."
    if skill.kind == "prompt" and not catalog.settings.llm.base_url:
        return "It is a prompt, and no language model is set. Set SKILLRAIL_LLM__BASE_URL."
    name = skill.manifest.name
    are_off = skill.kind == "prompt" and not catalog.settings.for_skill(name).allow_scripts
    if are_off and names_a_script(skill.body, resources_in(skill.folder)):
        return f"Its scripts are off. If you trust them, set skills.{name}.allow_scripts."
    for name in _step_skills(skill):
        if name not in catalog.skills:
            return f"Its step {name} is not among the skills. Run `skillrail skills check`."
    return (found and found.fault) or ""


def _step_skills(skill: Skill) -> list[str]:
    return [name for step in skill.manifest.main_workflow for name in step.skills]


def with_steps(skill: Skill, catalog: Catalog) -> list[str]:
    """The skill's name, and those of the steps inside it at any depth."""
    names = [skill.manifest.name]
    for name in names:
        inner = dict.fromkeys(_step_skills(catalog.skills[name]))
        names += [step for step in inner if step in catalog.skills and step not in names]
    return names
