"""`skills new --describe`: has a language model write a skill. None of its code is run here."""

import ast
import tempfile
import unicodedata
from collections.abc import Callable
from pathlib import Path

import yaml
from pydantic import BaseModel, Field

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.checks.check import static_check
from skillrail.catalog.compat import SENTENCE_KEYS
from skillrail.catalog.frontmatter import parse_frontmatter
from skillrail.catalog.scaffold import example_files, write_folder
from skillrail.catalog.workflow.problems import BrokenSkill
from skillrail.sdk.errors import Refusal
from skillrail.sdk.llm.client import Llm
from skillrail.settings import Settings

#: How often the model is shown its errors.
MAX_CORRECTIONS = 3

_RULES = """\
You write a skill for Skillrail: a SKILL.md, a main.py and a file of pytest tests.
- `run(params, ctx)` returns a dict that fits `output_schema`. Use only Python's standard library, httpx and pydantic.
- Call services only with `ctx.http`, an httpx.Client. Read addresses and tokens from the dict `ctx.config`.
- A file input is `{type: object, format: file}`. Read it with `ctx.read_text(file)` or `ctx.path(file)`. \
`ctx.save(name, content)` returns a file for the output.
- Say `idempotent: false` if it sends, writes or pays for anything. Put each such call in `ctx.checkpoint(name, function)`.
- Raise `DataError` for bad data and `TransientError` for a passing fault. Tests reach no real service.
Here is another skill, to show the form."""  # noqa: E501


class _Written(BaseModel):
    manifest: str = Field(description="The whole of SKILL.md, with its --- lines.")
    code: str = Field(description="main.py")
    tests: str


def write_skill(
    name: str, description: str, settings: Settings, tell: Callable[[str], None]
) -> dict[str, str]:
    """Its files by path, once they pass every check that imports nothing."""
    if not description.strip():
        raise Refusal("The description is empty.", suggestion="Say what the skill is to do.")
    if not settings.llm.base_url:
        raise Refusal(
            "No language model is set, so nothing can write a skill from words.",
            code="NO_LLM",
            suggestion="Set `llm.base_url` and `llm.model`, or start from the plain scaffold.",
        )
    llm = Llm(settings.llm, lambda message, **_: tell(message))
    example = {
        path: text for path, text in example_files("word_count").items() if path != "README.md"
    }
    asked = f"Write the skill {name}. {description}"
    system = f"{_RULES}\n\n{_listing(example)}"
    question = asked
    for _ in range(1 + MAX_CORRECTIONS):
        written = llm.json(system, question, _Written)
        files = {
            "SKILL.md": _as_experimental(written.manifest, name),
            "main.py": written.code,
            f"tests/test_{name}.py": written.tests,
        }
        if not (errors := "\n".join(_errors_in(name, files, settings))):
            return files
        tell(f"The model's draft has errors:\n{errors}")
        question = f"{asked}\n\nYour last draft:\n{_listing(files)}\n\nMend these:\n{errors}"
    raise Refusal(
        f"After {MAX_CORRECTIONS} corrections the model's skill still has errors: {errors}",
        code="BAD_DRAFT",
        suggestion="Describe a smaller job, or use a more capable model. Nothing was written.",
    )


def _listing(files: dict[str, str]) -> str:
    return "\n".join(f"# {path}\n{text}" for path, text in files.items())


def _as_experimental(manifest: str, name: str) -> str:
    """One that cannot be read is left for the check to explain."""
    front, _, body = manifest.strip().removeprefix("---").partition("\n---")
    manifest = f"---\n{front.strip()}\n---{body}"
    try:
        fields = parse_frontmatter(manifest, Path(), SENTENCE_KEYS).fields
    except BrokenSkill:
        return manifest
    fields = {"name": name} | fields | {"name": name, "status": "experimental"}
    written = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False)
    return f"---\n{written}---{body.rstrip()}\n"


def _errors_in(name: str, files: dict[str, str], settings: Settings) -> list[str]:
    # Apart from `skills_path`, where a worker would take it up.
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "skills" / name
        write_folder(folder, files)
        roots = [folder.parent, *settings.skills_path]
        catalog = Catalog(settings.model_copy(update={"home": Path(scratch), "skills_path": roots}))
        problems = [str(p) for p in static_check(catalog) if p.severity == "error"]
    errors = [text.replace(f"{folder}/", "") for text in problems if str(folder) in text]
    for path, text in files.items():
        if any(unicodedata.category(c) in ("Cc", "Cf") for c in set(text) - {"\n", "\t"}):
            errors.append(f"{path} holds a control character, which its reader would not see.")
    return errors or _code_errors(files)


def _code_errors(files: dict[str, str]) -> list[str]:
    errors = []
    for path in (path for path in files if path.endswith(".py")):
        wanted = "run" if path == "main.py" else "test"
        try:
            names = [getattr(node, "name", "").lower() for node in ast.parse(files[path]).body]
        except SyntaxError as error:
            errors.append(f"{path}:{error.lineno}: {error.msg}")
        else:
            if wanted not in (name if wanted == "run" else name[:4] for name in names):
                errors.append(f"{path} defines no {wanted} function.")
    return errors
