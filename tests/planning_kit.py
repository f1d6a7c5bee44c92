"""Small catalogues for the planner's tests."""

from datetime import date

import yaml

from skillrail.catalog.catalog import Catalog
from skillrail.engine.plan import RunRequest
from skillrail.settings import Settings

CHANNELS = {
    "team": {"kind": "dingtalk", "url": "http://127.0.0.1:9/team"},
    "ops": {"kind": "slack", "url": "http://127.0.0.1:9/ops"},
}


def ask(request=None, file=None, **more):
    """Asked on a Wednesday."""
    if file:
        more["inputs"] = {"file": {"name": file, "size": 1, "sha256": "0" * 64, "uri": "stored"}}
    return RunRequest(request=request, today=date(2026, 3, 11), **more)


def takes(*required, **fields):
    shapes = {
        name: {"type": kind} if isinstance(kind, str) else kind for name, kind in fields.items()
    }
    return {"type": "object", "properties": shapes, "required": list(required)}


def write_skill(root, name, description="Does a thing.", **fields):
    folder = root / name
    folder.mkdir(parents=True, exist_ok=True)
    frontmatter = yaml.safe_dump({"name": name, "description": description, **fields})
    (folder / "SKILL.md").write_text(f"---\n{frontmatter}---\n")
    if "main_workflow" not in fields:
        (folder / "main.py").write_text("def run(params):\n    return {}\n")


def own_catalog(root, **settings):
    return Catalog(Settings(builtin_skills=False, skills_path=[root], **settings))


def built_in_catalog(*roots, **settings):
    return Catalog(Settings(skills_path=list(roots), channels=CHANNELS, **settings))
