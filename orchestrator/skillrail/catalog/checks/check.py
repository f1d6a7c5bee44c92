"""`skillrail skills check`: all that can be found wrong with a catalogue short of running it."""

import json
import logging
from collections.abc import Iterator
from functools import lru_cache

from jsonschema import Draft202012Validator, SchemaError, validators

from skillrail.catalog.catalog import BUILT_IN, Catalog
from skillrail.catalog.checks.health import describe_missing, probe
from skillrail.catalog.checks.lint import lint
from skillrail.catalog.checks.lock import check_lock
from skillrail.catalog.checks.schema_syntax import without_annotations
from skillrail.catalog.checks.steps import check_steps
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.skill import Skill
from skillrail.catalog.typecheck.bindings import check_bindings
from skillrail.catalog.typecheck.location import with_its_line
from skillrail.catalog.workflow.dependencies import check_dependencies
from skillrail.catalog.workflow.freeze import freeze
from skillrail.catalog.workflow.problems import BadStep, Problem, step_path
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json

MAX_LOGGED_WARNINGS = 20


def quick_check(catalog: Catalog) -> list[Problem]:
    """The checks that import no skill and write no file."""
    return _in_order([*_static(catalog), *_locks(catalog, write=False, afresh=False)])


def static_check(catalog: Catalog) -> list[Problem]:
    """All that can be told from the skills' own files, with none of their code run."""
    return _in_order([*_static(catalog), *_against_metaschema(catalog)])


def full_check(catalog: Catalog, *, relock: bool = False) -> list[Problem]:
    """Also imports each skill, in another process, and brings the lock files up to date."""
    locks = _locks(catalog, write=True, afresh=relock)
    return _in_order([*static_check(catalog), *_of_code(catalog), *locks])


def log_problems(catalog: Catalog, log: logging.Logger) -> None:
    """For start-up: every error, and no more warnings than a log can bear."""
    problems = quick_check(catalog)
    warnings = [problem for problem in problems if problem.severity == "warning"]
    for problem in problems:
        if problem.severity == "error":
            log.error(str(problem))
    for problem in warnings[:MAX_LOGGED_WARNINGS]:
        log.warning(str(problem))
    if (more := len(warnings) - MAX_LOGGED_WARNINGS) > 0:
        log.warning(f"`skillrail skills check` has {more} more warnings.")


def write_schemas(catalog: Catalog) -> list[str]:
    """Writes the schema files that have drifted from their models, and returns their paths."""
    skills = [skill for skill in catalog.skills.values() if skill.schema_files]
    written = []
    for name, found in probe(skills, catalog.settings).items():
        skill = catalog.skills[name]
        for key, schema in found.schemas.items():
            if schema != getattr(skill.manifest, key):
                file = skill.folder / skill.schema_files[key]
                try:
                    file.write_text(
                        json.dumps(schema, ensure_ascii=False, indent=2) + "\n", "utf-8"
                    )
                except OSError as error:
                    raise Refusal(
                        f"{file} cannot be written: {error.strerror}.",
                        suggestion="Check the folder's permissions.",
                    ) from error
                written.append(str(file))
    return written


def _in_order(problems: list[Problem]) -> list[Problem]:
    return sorted(dict.fromkeys(problems), key=lambda problem: (problem.path, problem.severity))


def _static(catalog: Catalog) -> Iterator[Problem]:
    skills = list(catalog.skills.values())
    yield from catalog.problems
    yield from (of_needs := list(check_dependencies(catalog)))
    unfit = {problem.path for problem in of_needs if problem.severity == "error"}
    yield from _bindings([skill for skill in skills if str(skill.file) not in unfit], catalog)
    yield from lint(skills)
    for skill in skills:
        yield from check_steps(skill, catalog)
        if skill.missing_packages:  # another worker may have them
            yield Problem(str(skill.file), "warning", "MISSING_PACKAGES", describe_missing(skill))


def _bindings(skills: list[Skill], catalog: Catalog) -> Iterator[Problem]:
    found: dict[str, list[Problem]] = {}
    for skill in skills:
        name = skill.manifest.name
        if not (skill.manifest.main_workflow or skill.manifest.fallback):
            continue
        try:
            found[name] = check_bindings(freeze(catalog, [WorkflowStep(use=[name])]), None)
        except BadStep as bad:
            yield bad.problem
            if bad.problem.path != str(skill.file):
                yield skill.problem((), "error", "INVALID_WORKFLOW", bad.message)
        except Refusal as error:
            found[name] = [Problem(name, "error", "INVALID_WORKFLOW", error.message)]
    faulty = {name for name, problems in found.items() if any(p.path == name for p in problems)}
    for name, problems in found.items():
        for problem in problems:
            # A fault inside a nested workflow is its own, unless it shows only with these inputs.
            skill, kind = catalog.skills[name], (problem.severity, problem.code)
            if problem.path == name:
                yield skill.problem(problem.at, *kind, problem.message)
            elif problem.path not in faulty and problem.severity == "error":
                yield skill.problem((), *kind, with_its_line(problem, catalog))


def _against_metaschema(catalog: Catalog) -> Iterator[Problem]:
    for skill in catalog.skills.values():
        for key in ("input_schema", "output_schema"):
            if cause := _schema_error(json.dumps(getattr(skill.manifest, key))):
                yield Problem(str(skill.file), "error", "INVALID_SCHEMA", f"{key}.{cause}")
        for place, step in enumerate(skill.manifest.main_workflow):
            if step.signal_schema and (cause := _schema_error(json.dumps(step.signal_schema))):
                at = step_path(place, "schema")
                yield skill.problem(at, "error", "INVALID_SCHEMA", f"schema.{cause}")


@lru_cache(maxsize=256)
def _schema_error(schema_json: str) -> str | None:
    schema = json.loads(schema_json)
    try:
        validators.validator_for(schema, default=Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        return f"{'.'.join(map(str, error.absolute_path))}: {error.message:.200}"
    return None


def _of_code(catalog: Catalog) -> Iterator[Problem]:
    for name, found in probe(list(catalog.skills.values()), catalog.settings).items():
        skill = catalog.skills[name]
        if found.fault:
            yield Problem(str(skill.folder / "main.py"), "error", "SKILL_LOAD_FAILED", found.fault)
        for key, schema in found.schemas.items():
            if where := _difference(getattr(skill.manifest, key), schema):
                message = (
                    f"The file has drifted from the model in main.py, in {where}. "
                    "Run `skillrail skills check --write-schemas`."
                )
                file = skill.folder / skill.schema_files[key]
                yield Problem(str(file), "error", "SCHEMA_DRIFT", message)


def _difference(in_file: Json, in_model: Json) -> str:
    """The fields and keywords in which two schemas differ."""
    ours, theirs = (
        bare | {"$schema": None} | bare.pop("properties", {}) | {"properties": None}
        for bare in map(without_annotations, (in_file, in_model))
    )
    return ", ".join(key for key in ours | theirs if ours.get(key) != theirs.get(key))


def _locks(catalog: Catalog, *, write: bool, afresh: bool) -> Iterator[Problem]:
    for root in catalog.roots:
        skills = [skill for skill in catalog.skills.values() if catalog.root_of(skill) == root]
        # The built-in skills' lock is part of a release: only --relock in a checkout writes it.
        is_theirs = root != BUILT_IN or (afresh and root in catalog.settings.skills_path)
        yield from check_lock(root, skills, write=write and is_theirs, afresh=afresh and is_theirs)
