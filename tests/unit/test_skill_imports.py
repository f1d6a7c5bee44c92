"""Skills are not one package, so import-linter cannot hold them to their rule. This does."""

import ast

import skillrail
from skillrail.settings import BUNDLED

SKILLS = BUNDLED / "skills"


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_built_in_skills_use_only_the_sdk_and_never_each_other():
    ours = {
        "skillrail",
        "skillrail_worker",
        *(file.parent.name for file in SKILLS.glob("*/SKILL.md")),
    }
    public = {f"skillrail.{name}" for name in skillrail.__all__}
    sources = [
        file for file in SKILLS.rglob("*.py") if "tests" not in file.relative_to(SKILLS).parts
    ]
    used = {(str(file), name) for file in sources for name in imported_names(file)}
    assert any(name in public for _, name in used)
    private = [(f, name) for f, name in used if name.split(".")[0] in ours and name not in public]
    assert [(f, name) for f, name in private if not name.startswith("skillrail.sdk.")] == []
