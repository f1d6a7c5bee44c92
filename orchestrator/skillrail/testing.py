"""Runs a skill or a workflow in a test: with the worker's own executor, and no Redis."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.skill import Skill, read_skill
from skillrail.catalog.workflow.freeze import freeze
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.plan import Plan
from skillrail.sdk.files import File
from skillrail.sdk.inputs import take_in
from skillrail.sdk.values import Json
from skillrail.settings import Settings, canonical_name
from skillrail_worker.execution.inline import InlineRunner
from skillrail_worker.execution.journal import MemoryJournal
from skillrail_worker.handlers.python import Handler, handler_for, python_handler

__all__ = ["Sandbox", "run_skill"]


class Sandbox:
    """One skill, given by its folder. Each `run` is another attempt at the same step.

    The skills beside it, and the built-in ones, are there for a workflow or a fallback to use.

    `config` is the skill's own. `fakes` maps names of skills to functions that stand in for
    them, as `run` in main.py would. Other keywords are settings, such as `channels` or `llm`;
    the environment and `skillrail.yaml` are not read.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        config: Mapping[str, Any] | None = None,
        today: date | None = None,
        fakes: Mapping[str, Callable[..., Any]] | None = None,
        **settings: Any,
    ) -> None:
        folder = Path(folder).resolve()
        self._name = read_skill(folder).manifest.name  # raises for a broken one
        self._fakes = {canonical_name(name): fake for name, fake in (fakes or {}).items()}
        given = {"home": _scratch().name, "skills_path": [folder, folder.parent], **settings}
        if config is not None:
            given["skills"] = {**settings.get("skills", {}), self._name: {"config": config}}
        self._settings = _SettingsAsGiven(**given)
        journal, today = (
            MemoryJournal(self._settings, self._record),
            today or self._settings.today(),
        )
        self._runner = InlineRunner(Catalog(self._settings), today, journal, self._handler)
        #: What was logged, each line with its `level` and `message`. Secrets are masked.
        self.logs: list[Json] = []
        #: Each `(done, total, label)` that was reported.
        self.progress: list[tuple[Any, ...]] = []
        #: The context's named values. Set some before `run`, or read them after it.
        self.values = self._runner.values

    def run(self, inputs: Mapping[str, Any] | None = None) -> Json:
        """The checked output. A `Path` among the inputs becomes a file.

        Raises what the skill raised, or a `SkillError` with a code such as INVALID_INPUT.
        """
        files = self._settings.file_store()
        plan = Plan(
            skills=[self._name],
            root=freeze(self._runner.catalog, [WorkflowStep(use=[self._name])]),
            inputs=take_in(
                inputs or {}, lambda p: files.put(p.name, p), self._settings.max_file_mb
            ),
        )
        try:
            return self._runner.run(plan)
        except Failure as failure:
            crash = failure.__cause__ if failure.kind is Kind.DEFECT and failure.traceback else None
            error = crash or failure.error
            cause = error.__cause__ or (None if failure.__cause__ is error else failure.__cause__)
        raise error from cause

    @property
    def degraded(self) -> bool:
        """Whether the last run fell back or called `ctx.degrade`."""
        return self._runner.degraded

    def cancel(self) -> None:
        """Makes `ctx.cancelled` true, and stops the skill at its next checkpoint."""
        self._runner.journal.is_cancelled = True

    def path(self, file: Mapping[str, Any]) -> Path:
        """Where to read a file in the output."""
        return self._settings.file_store().local_path(File.model_validate(file))

    def _record(self, log: Json | None = None, progress: Sequence[Any] = (), **_: object) -> None:
        if log:
            self.logs.append(log)
        elif progress:
            self.progress.append(tuple(progress))

    def _handler(self, skill: Skill) -> Handler:
        fake = self._fakes.get(skill.manifest.name)
        return python_handler(fake, skill.manifest.name) if fake else handler_for(skill)


def run_skill(folder: str | Path, inputs: Mapping[str, Any] | None = None, **options: Any) -> Json:
    """Short for `Sandbox(folder, **options).run(inputs)`."""
    return Sandbox(folder, **options).run(inputs)


class _SettingsAsGiven(Settings):
    @staticmethod
    def _sources() -> list[Json]:
        return []


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Lives as long as the process, so that a test can read the files in an output."""
    return tempfile.TemporaryDirectory(prefix="skillrail-test-")
