"""A skill as lists and pages show it."""

from collections.abc import Iterator
from typing import cast
from urllib.parse import urlsplit

from skillrail.catalog.skill import Skill
from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.catalog.workflow.dependencies import deprecation
from skillrail.client import models
from skillrail.sdk.schemas import properties
from skillrail.sdk.values import Json, to_json


def listed(skill: Skill) -> models.Skill:
    fields = skill.manifest.model_dump(mode="json", include=set(models.Skill.__annotations__))
    return cast(models.Skill, fields | {"kind": skill.kind})


def details(skill: Skill) -> Json:
    return skill.manifest.model_dump(mode="json", by_alias=True) | {
        "handler": _address(skill),
        "kind": skill.kind,
        "path": str(skill.folder),
        "requirements": list(skill.requirements),
        "missing_packages": list(skill.missing_packages),
        "body": skill.body,
    }


def page(skill: Skill) -> str:
    manifest = skill.manifest
    facts = {
        "status": deprecation(manifest) or manifest.status,
        "folder": skill.folder,
        "handler": _address(skill),
        "owner": manifest.owner,
        "permissions": ", ".join(manifest.required_permissions),
        "environment": "isolated" if skill.environment else None,
        "packages": ", ".join(skill.requirements),
        "missing": ", ".join(skill.missing_packages),
    }
    if skill.kind != "workflow":  # whose steps each have their own
        facts |= {
            "idempotent": str(manifest.idempotent).lower(),
            "limits": f"{manifest.timeout:g} s, {manifest.max_retries} retries",
            "queue": manifest.queue,
            "fallback": ", ".join(f"{rule.then} on {rule.when}" for rule in manifest.fallback),
        }
    sections = {
        "Use it when": [manifest.when_to_use] if manifest.when_to_use else [],
        "Examples": manifest.examples,
        "Not for": manifest.not_for,
        "Inputs": list(_fields(manifest.input_schema)),
        "Outputs": list(_fields(manifest.output_schema)),
        "Steps": list(_steps(skill)),
        "Facts": [f"{name}: {value}" for name, value in facts.items() if value],
    }
    parts = [f"{manifest.name} {manifest.version} ({skill.kind})\n{manifest.description}"]
    parts += ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
    return "\n\n".join([*parts, skill.body]).strip()


def _address(skill: Skill) -> str | None:
    """Without the password and the query, where a secret may be."""
    if not skill.manifest.handler:
        return None
    url = urlsplit(skill.manifest.handler)
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"


def _fields(schema: Json) -> Iterator[str]:
    shape = Shape.of(schema)
    for name, part in properties(schema).items():
        kind = (shape.field(name) or ANYTHING).describe()
        traits = [" | ".join(map(str, part.get("enum", []))) or kind]
        traits += ["required"] if name in shape.required else []
        traits += [f"default {to_json(part['default'])}"] if "default" in part else []
        yield f"{name} ({', '.join(traits)}) {part.get('description', '')}".rstrip()


def _steps(skill: Skill) -> Iterator[str]:
    for number, step in enumerate(skill.manifest.main_workflow, 1):
        rules = step.model_dump(
            include={"when", "unless", "approval", "for_each"}, exclude_none=True
        )
        terms = "".join(f", {key} {value}" for key, value in rules.items())
        title = f"{step.title}: " if step.title else ""
        yield f"{number}. {title}{' or '.join(step.use)}{terms}"
