"""Finds the skills in the configured folders, and follows them as they change."""

import difflib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from skillrail.catalog import folders
from skillrail.catalog.environments import Environment
from skillrail.catalog.folders import Files, Stamp
from skillrail.catalog.last_good import LastGood
from skillrail.catalog.skill import Shared, Skill, make_skill
from skillrail.catalog.workflow.problems import BrokenSkill, Problem
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import digest
from skillrail.settings import BUNDLED, Settings, canonical_name

BUILT_IN = BUNDLED / "skills"


@dataclass(frozen=True)
class _SharedEntry:
    #: None while the files are too fresh for their stamps to be trusted.
    stamp: Stamp | None
    shared: Shared | None
    error: BrokenSkill | None


@dataclass(frozen=True)
class _Entry:
    stamp: Stamp | None
    root: Path
    folder: Path
    shared: Shared | None
    skill: Skill | None
    error: BrokenSkill | None
    inner_manifests: list[str]


class Catalog:
    """It takes no locks, so a thread may refresh it in a process that forks."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        #: Of two skills with one name, the one under the earlier root counts.
        self.roots = _roots(settings)
        #: The skills that loaded and are neither disabled nor archived.
        self.skills: dict[str, Skill] = {}
        #: What loading found. `checking` finds more.
        self.problems: list[Problem] = []
        self._absent: dict[str, Refusal] = {}
        self._entries: dict[str, _Entry] = {}
        self._shared: dict[Path, _SharedEntry] = {}
        self._last_good = LastGood(settings.home / "last-good")
        self._looked_at = 0.0
        self.refresh()

    def refresh(self, max_age: float = 0) -> bool:
        """Follows the disk, unless it looked within `max_age` s. True if anything changed."""
        if max_age and time.monotonic() - self._looked_at < max_age:
            return False
        shared: dict[Path, _SharedEntry] = {}
        entries: dict[str, _Entry] = {}
        for root in self.roots:
            for path, entry in self._scan(root, shared):
                entries.setdefault(path, entry)
        for path in self._entries.keys() - entries.keys():
            self._last_good.forget(Path(path))
        self._entries, self._shared, self._looked_at = entries, shared, time.monotonic()
        skills, problems, absent = self._sort_out(entries, shared)
        changed = skills != self.skills or problems != self.problems
        self._absent = absent
        if changed:
            self.skills, self.problems = skills, problems
        return changed

    def get(self, name: str) -> Skill:
        """Raises a Refusal that says why there is no such skill."""
        name, skills = canonical_name(name), self.skills
        if skill := skills.get(name):
            return skill
        if why := self._absent.get(name):
            raise Refusal(why.message, code=why.code, suggestion=why.suggestion, hints=why.hints)
        nearest = difflib.get_close_matches(name[:200], skills)
        raise Refusal(
            f"No skill is named {name!r:.200}.",
            code="UNKNOWN_SKILL",
            suggestion=f"Did you mean {' or '.join(nearest)}?" if nearest else "Check the name.",
            hints={} if nearest else {"skills": {}},
        )

    @property
    def broken(self) -> dict[str, BrokenSkill]:
        """The skills that do not load, by the names of their folders."""
        return {name: why for name, why in self._absent.items() if isinstance(why, BrokenSkill)}

    def root_of(self, skill: Skill) -> Path:
        return self._entries[str(skill.folder)].root

    def _scan(self, root: Path, shared: dict[Path, _SharedEntry]) -> Iterator[tuple[str, _Entry]]:
        by_parent: dict[str, Shared | None] = {}
        for path, stamp in folders.skill_folders(str(root)):
            if (parent := path.rpartition("/")[0]) not in by_parent:
                folder = folders.shared_folder(Path(path), root)
                if folder and folder not in shared:
                    shared[folder] = self._load_shared(folder)
                by_parent[parent] = shared[folder].shared if folder else None
            entry = self._entries.get(path)
            if not entry or entry.stamp != stamp or entry.shared is not by_parent[parent]:
                entry = self._load(root, Path(path), stamp, by_parent[parent])
            yield path, entry

    def _load_shared(self, folder: Path) -> _SharedEntry:
        stamp, before = folders.stamp_of(folder), self._shared.get(folder)
        if before and before.stamp == stamp:
            return before
        trusted = stamp if folders.is_settled(stamp) else None
        shared, error = self._last_good.load(
            folder, stamp, lambda files: (Shared(folder, files, digest(files)), files)
        )
        shared = shared and replace(shared, bad_edit=error.problem if error else None)
        unchanged = before and before.shared == shared
        return _SharedEntry(trusted, before.shared if before and unchanged else shared, error)

    def _load(self, root: Path, folder: Path, stamp: Stamp, shared: Shared | None) -> _Entry:
        def make(files: Files) -> tuple[Skill, Files]:
            skill = make_skill(folder, files)
            if skill.manifest.status == "archived":  # its code no longer has to compile
                return skill, {folders.MANIFEST: files[folders.MANIFEST]}
            return skill, skill.files

        trusted = stamp if folders.is_settled(stamp) else None
        skill, error = self._last_good.load(folder, stamp, make)
        if skill:
            skill = under_settings(skill, self.settings, error.problem if error else None)
        inner = sorted(name for name in stamp if name.lower().endswith("/skill.md"))
        return _Entry(trusted, root, folder, shared, skill and skill.sharing(shared), error, inner)

    def _sort_out(
        self, entries: dict[str, _Entry], shared: dict[Path, _SharedEntry]
    ) -> tuple[dict[str, Skill], list[Problem], dict[str, Refusal]]:
        skills: dict[str, Skill] = {}
        absent: dict[str, Refusal] = {}
        problems = list(_missing_roots(self.roots))
        problems += [_reported(e.error, e.shared) for e in shared.values() if e.error]
        for entry in entries.values():
            if entry.error:
                problems.append(_reported(entry.error, entry.skill))
            if not (skill := entry.skill):
                if entry.error:
                    absent.setdefault(canonical_name(entry.folder.name), entry.error)
                continue
            name = skill.manifest.name
            if why := _why_absent(skill, self.settings):
                absent[name] = why
            elif name not in skills:
                skills[name] = skill
                problems += [*skill.warnings, *_hidden_skills(entry, entries)]
            elif entry.root != BUILT_IN or skills[name].folder.is_relative_to(BUILT_IN):
                message = f"The name {name} is taken by {skills[name].file}, which is the one used."
                problems.append(Problem(str(skill.file), "error", "DUPLICATE_NAME", message))
            else:
                message = (
                    f"It takes the place of the built-in skill {name}, in requests and in every "
                    "workflow that uses that. If you did not mean it to, give it another name."
                )
                problems.append(
                    Problem(str(skills[name].file), "warning", "REPLACES_BUILT_IN", message)
                )
        return skills, problems, absent


def under_settings(skill: Skill, settings: Settings, bad_edit: Problem | None = None) -> Skill:
    own = settings.for_skill(skill.manifest.name)
    overrides = own.overrides | own.limits
    overrides["idempotent"] = skill.manifest.idempotency_under(own.config)
    if own.allow_scripts and skill.kind == "prompt":
        overrides |= {"idempotent": False, "keyed_if": None}
    key, user = skill.environment_key, f"{skill.manifest.name} {skill.manifest.version}"
    return replace(
        skill,
        environment=Environment(settings.home / "environments", key, user) if key else None,
        manifest=skill.manifest.model_copy(update=overrides),
        bad_edit=bad_edit,
        warnings=(*skill.warnings, *_idle_settings(skill, settings)),
    )


def _roots(settings: Settings) -> list[Path]:
    theirs = [root for root in settings.skills_path if root != BUILT_IN]
    # In a checkout the default, ./skills, is the built-in folder, and must not bring it back.
    asked_for = BUILT_IN in settings.skills_path and "skills_path" in settings.model_fields_set
    ours = [BUILT_IN] if settings.builtin_skills or asked_for else []
    return list(dict.fromkeys([*theirs, *ours]))


def _missing_roots(roots: list[Path]) -> Iterator[Problem]:
    for root in roots:
        if not root.is_dir() and root != Path("skills").resolve():
            message = "This entry of skills_path is not a folder."
            yield Problem(str(root), "error", "MISSING_FOLDER", message)


def _idle_settings(skill: Skill, settings: Settings) -> Iterator[Problem]:
    name = skill.manifest.name
    for fault in skill.manifest.faults_in(settings.for_skill(name)):
        yield Problem(str(skill.file), "error", "INVALID_SETTINGS", f"skills.{name}.{fault}")
    for key in settings.for_skill(name).overrides if skill.kind == "workflow" else ():
        message = (
            f"skills.{name}.{key} in the settings does nothing on a workflow: set it for the "
            "skills that its steps use"
        )
        yield Problem(str(skill.file), "warning", "IGNORED_KEY", message)


def _hidden_skills(entry: _Entry, entries: dict[str, _Entry]) -> Iterator[Problem]:
    """A skill's folder is its own: a SKILL.md in there may be a template, so it is not loaded."""
    for file in (entry.folder / name for name in entry.inner_manifests):
        if str(file.parent) not in entries:
            message = (
                f"It is not loaded, since it is nested inside the skill {entry.folder.name}. Move "
                "its folder beside that one, or add the folder to skills_path."
            )
            yield Problem(str(file), "warning", "NESTED_SKILL", message)


def _reported(error: BrokenSkill, kept: object) -> Problem:
    note = " (the last good version stays in use)" if kept else ""
    return replace(error.problem, message=error.problem.message + note)


def _why_absent(skill: Skill, settings: Settings) -> Refusal | None:
    manifest = skill.manifest
    if manifest.status == "archived":
        instead = f"Use {manifest.replacement}." if manifest.replacement else None
        return Refusal(
            f"The skill {manifest.name} is archived.",
            code="SKILL_ARCHIVED",
            suggestion=instead or f"Change `status` in {skill.file} to bring it back.",
        )
    if manifest.name in settings.skills and not settings.skills[manifest.name].enabled:
        return Refusal(
            f"The skill {manifest.name} is disabled.",
            code="SKILL_DISABLED",
            suggestion=f"Remove `skills.{manifest.name}.enabled: false` from the settings.",
        )
    return None
