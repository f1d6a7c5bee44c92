"""The sandbox: a catalogue, fakes, arranged failures and a virtual clock."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.manifest import WorkflowStep
from skillrail.catalog.skill import read_skill
from skillrail.catalog.workflow.contract import BUILT_IN
from skillrail.catalog.workflow.freeze import freeze
from skillrail.catalog.workflow.problems import did_you_mean
from skillrail.client.crash_test import crash_test, read_replies
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.plan import Plan
from skillrail.sdk.durations import duration_or_time, time_in
from skillrail.sdk.errors import Refusal, SkillError, Snooze, TransientError
from skillrail.sdk.files import File
from skillrail.sdk.inputs import take_in
from skillrail.sdk.private import replacing
from skillrail.sdk.values import Json
from skillrail.settings import Settings, canonical_name
from skillrail.testing.run import SandboxRun
from skillrail_worker.execution.inline import Fault, InlineRunner
from skillrail_worker.execution.inline_once import Attempts
from skillrail_worker.execution.inline_records import InlineStep
from skillrail_worker.execution.inline_run import InlineRun
from skillrail_worker.execution.journal import MemoryJournal


class Sandbox:
    """One skill, given by its folder. `run` makes one attempt at it, and `start` a whole run.

    The skills beside it, and the built-in ones, are there for a workflow or a fallback to use.

    `config` is the skill's own. `fakes` maps names of skills to functions that stand in for
    them, as `run` in main.py would; `NAME.reconcile` stands in for that function. `now` sets the
    clock. Other keywords are settings, such as `channels` or `llm`; the environment and
    `skillrail.yaml` are not read.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        config: Mapping[str, Any] | None = None,
        today: date | None = None,
        now: datetime | str | None = None,
        fakes: Mapping[str, Callable[..., Any]] | None = None,
        **settings: Any,
    ) -> None:
        folder = Path(folder).resolve()
        self._name = read_skill(folder).manifest.name  # raises for a broken one
        given = {"home": _home(), "skills_path": [folder, folder.parent], **settings}
        if config is not None:
            given["skills"] = {**settings.get("skills", {}), self._name: {"config": config}}
        self._settings = _SettingsAsGiven(**given)
        self._runner = InlineRunner(
            Catalog(self._settings),
            MemoryJournal(self._settings, self._record),
            now=time_in(now or today or datetime.now(UTC), self._settings.timezone),
            today=today,
            fakes={canonical_name(name): fake for name, fake in (fakes or {}).items()},
        )
        self._attempts = Attempts(self._runner, _raise_a_snooze, "Test it with `Sandbox.start`.")
        self._runs: list[InlineRun] = []
        #: What was logged, each line with its `level` and `message`. Secrets are masked.
        self.logs: list[Json] = []
        #: Each `(done, total, label)` that was reported.
        self.progress: list[tuple[Any, ...]] = []
        #: The context's named values. Set some before `run`, or read them after it.
        self.values = self._runner.values

    def run(self, inputs: Mapping[str, Any] | None = None) -> Json:
        """The checked output of one more attempt. A `Path` among the inputs becomes a file.

        Raises what the skill raised, or a `SkillError` with a code such as INVALID_INPUT.
        """
        try:
            return self._attempts.run(self._plan(inputs))
        except Failure as failure:
            crash = failure.__cause__ if failure.kind is Kind.DEFECT and failure.traceback else None
            error = crash or failure.error
            cause = error.__cause__ or (None if failure.__cause__ is error else failure.__cause__)
        raise error from cause

    def start(self, inputs: Mapping[str, Any] | None = None) -> SandboxRun:
        """A new run, with retries, waits and undo, taken as far as it goes at this time."""
        try:
            self._runs.append(run := InlineRun(self._runner, self._plan(inputs)))
        except Failure as denied:
            raise denied.error from None
        run.go_on()
        return SandboxRun(run, self.advance)

    @property
    def now(self) -> datetime:
        """The virtual clock, in UTC."""
        return self._runner.now

    def advance(self, by_or_to: float | str | timedelta | datetime) -> None:
        """Moves the clock by a duration, or to a time. What falls due runs at its own time."""
        when = duration_or_time(by_or_to, self._settings.timezone)
        end = when if isinstance(when, datetime) else self.now + timedelta(seconds=when)
        if end < self.now:
            raise ValueError(f"the clock is at {self.now}, and cannot go back to {end}")
        while True:
            due = [step.due_at for run in self._runs if (step := run.next_due) and step.due_at]
            self._runner.move_to(min([end, *due]))
            for run in self._runs:
                run.go_on()
            if self.now == end:
                return

    def fail(
        self,
        step: str,
        error: BaseException | None = None,
        *,
        transient: bool = False,
        times: int | None = None,
    ) -> None:
        """Has a step, or every step that uses a skill, raise in place of running.

        It raises `error`, else a `SkillError`, or with `transient` a `TransientError` that took
        no effect. With no `times`, every attempt does.
        """
        if error and transient:
            raise ValueError("give an error or transient=True, not both")
        message = f"The test made {step} fail."
        made = TransientError(message, applied=False) if transient else SkillError(message)
        self._arrange(Fault(step, inf if times is None else times, error or made))

    def crash(self, step: str, *, applied: bool, times: int = 1) -> None:
        """Loses the worker in that step, after the skill has run or before. Nobody learns which."""
        self._arrange(Fault(step, times, applied=applied))

    def crash_test(
        self,
        inputs: Mapping[str, Any] | None = None,
        replies: Mapping[str, Any] | Path | None = None,
    ) -> Json:
        """What `skillrail skills crash-test` prints. It runs the real skills, in processes."""
        if self._runner.fakes:
            raise ValueError("a crash test takes no fakes; give it `replies`")
        return crash_test(self._plan(inputs), self._settings, read_replies(replies), print)

    @property
    def degraded(self) -> bool:
        """Whether the last `run` fell back or called `ctx.degrade`."""
        return self._attempts.degraded

    def cancel(self) -> None:
        """Makes `ctx.cancelled` true, and stops the skill at its next checkpoint."""
        self._runner.journal.is_cancelled = True

    def path(self, file: Mapping[str, Any]) -> Path:
        """Where to read a file in the output."""
        return self._settings.file_store().local_path(File.model_validate(file))

    def _plan(self, inputs: Mapping[str, Any] | None = None) -> Plan:
        files = self._settings.file_store()
        given = take_in(inputs or {}, lambda p: files.put(p.name, p), self._settings.max_file_mb)
        root = freeze(self._runner.catalog, [WorkflowStep(use=[self._name])])
        return Plan(skills=[self._name], root=root, inputs=given)

    def _arrange(self, fault: Fault) -> None:
        """A misspelt target would let a test pass with nothing having failed."""
        plan = self._plan()
        steps = [one for step in plan.root.all_steps() for one in (step, step.undo) if one]
        used = [skill for step in steps for one in step.choices for skill in one.callables()]
        skills = [skill.name for skill in used if skill.version != BUILT_IN]
        node, _ = plan.locate(fault.target) or (None, ())
        if fault.target not in skills and not (node and node.choices[0].version != BUILT_IN):
            known = [*skills, *(step.id for step in plan.root.steps() if not step.is_wait)]
            meant = did_you_mean(fault.target, set(known))
            raise Refusal(
                f"{self._name} calls no skill at {fault.target!r}.{meant}",
                suggestion="Name a skill, or a step such as charge, charge:undo or each[0]/post.",
            )
        self._runner.faults.append(fault)

    def _record(self, log: Json | None = None, progress: Sequence[Any] = (), **_: object) -> None:
        if log:
            self.logs.append(log)
        elif progress:
            self.progress.append(tuple(progress))


def run_skill(folder: str | Path, inputs: Mapping[str, Any] | None = None, **options: Any) -> Json:
    """Short for `Sandbox(folder, **options).run(inputs)`."""
    return Sandbox(folder, **options).run(inputs)


def assert_crash_safe(
    folder: str | Path,
    inputs: Mapping[str, Any] | None = None,
    replies: Mapping[str, Any] | Path | None = None,
    **options: Any,
) -> Json:
    """Fails if a crash could make the skill repeat an effect. Returns the crash test's report."""
    report = Sandbox(folder, **options).crash_test(inputs, replies)
    if not report["safe"]:
        findings = (f"{one['message']} {one['suggestion']}" for one in report["findings"])
        raise AssertionError("\n".join(findings))
    return report


def _raise_a_snooze(step: InlineStep, seconds: float) -> None:
    """It ends an attempt. The clock jumps over every other wait."""
    if step.waits_for == "snooze":
        raise Snooze(seconds)


class _SettingsAsGiven(Settings):
    @staticmethod
    def _sources() -> list[Json]:
        return []


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    """Lives as long as the process, so that a test can read the files in an output."""
    return tempfile.TemporaryDirectory(prefix="skillrail-test-")


def _home() -> Path:
    """Its own, but with the environments that `skills install` has built in the user's."""
    home, real = Path(_scratch().name), os.environ.get("SKILLRAIL_HOME") or "~/.skillrail"
    with suppress(Refusal):
        real = str(Settings().home)
    with replacing(home / "environments") as link:
        link.symlink_to(Path(real, "environments").expanduser())
    return home
