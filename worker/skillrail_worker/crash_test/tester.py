"""Runs a step undisturbed, then breaks it in each way and resumes it as the engine would."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from skillrail.catalog.process import START_UP_SECONDS
from skillrail.client.crash_test import Reply
from skillrail.engine.failures import DeadLetter, Kind, decide, rejected
from skillrail.engine.transition import StepResult
from skillrail.sdk.files import KEPT
from skillrail_worker.crash_test.guesses import Guesses
from skillrail_worker.crash_test.judge import FAULTS, Finding, unprotected
from skillrail_worker.crash_test.recorder import Fault, Replies, Trouble
from skillrail_worker.crash_test.trial import Bench, Trial, Work
from skillrail_worker.execution.inline import InlineRunner
from skillrail_worker.execution.step import Step, execute, reconcile

#: Of one scenario, the first included.
MAX_ATTEMPTS = 4
#: Of one step. A longer one is broken at its start and at its end.
MAX_MOMENTS, MAX_CALLS = 80, 20
#: How many default replies are tried on a skill that cannot read them.
MAX_GUESSES = 20

_POSTS = re.compile(r"""\.(post|patch)\(|\(\s*["'](POST|PATCH)["']""")

_TROUBLES: dict[Trouble, str] = {
    "no reply": "no reply to",
    "500": "a 500 from",
    "504": "a 504 from",
    "no connection": "no connection for",
    "429": "a 429 from",
    "400": "a 400 from",
}


@dataclass
class CrashTester(InlineRunner):
    """Tests each step of a plan as its turn comes."""

    replies: dict[str, Reply] = field(default_factory=dict)
    #: Told how many seconds the next attempt may take.
    on_attempt: Callable[[float], None] = lambda _: None
    findings: dict[object, Finding] = field(default_factory=dict)
    is_safe: bool = True
    requests: dict[str, None] = field(default_factory=dict)
    scenarios: int = 0
    #: By skill that had its turn, the methods of its requests.
    methods: dict[str, set[str]] = field(default_factory=dict)
    used_patterns: set[str | None] = field(default_factory=set)

    def execute(self, step: Step) -> StepResult:
        step = replace(step, attempt=1)
        bench, clean = self._undisturbed(step)
        first, last = clean[0], clean[-1]
        self.requests |= dict.fromkeys(call.label for trial in clean for call in trial.calls)
        methods = self.methods.setdefault(step.contract.name, set())
        methods |= {call.method for trial in clean for call in trial.calls}
        self._judge(step, "its own error or snooze", clean, len(first.writes) or None)
        usual = sum(len(trial.writes) for trial in clean) if last.result else None
        for fault, when in self._faults(step, first):
            self.scenarios += 1
            self._judge(step, when, trials := self._scenario(bench, step, fault), usual)
            if fault.trouble == "crash" and len(trials[0].moments) <= fault.at:
                self._note_own_memory(step)
        if last.stopped and not last.result:
            self._ask_reconcile(bench, step, last)
        if last.result:
            return last.result
        if not last.stopped and (last.calls or last.has_snoozed or last.has_asked_model):
            how = "kept snoozing." if last.has_snoozed else f"failed: {last.failure.error.message}"
            how = f"had not ended after {len(last.calls)} requests." if last.is_endless else how
            self.not_judged(
                step.contract.name,
                f"With no crash, {step.contract.name} {how} What follows that was not reached.",
                "Give the recorder the replies that it expects.",
                is_harmless=step.contract.idempotent is False,
            )
        raise rejected(last.failure.error)

    def note_unreached(self, skills: Iterable[str]) -> None:
        """Of a plan that went to its end: `safe` must not seem to cover what never ran."""
        for name in skills:
            if name not in self.methods:
                message = f"The skill {name} was not reached."
                self.not_judged(name, message, "Test it alone.", is_harmless=True)
            if any(finding.skill == name for finding in self.findings.values()):
                continue
            skill = self.catalog.get(name)
            code = "".join(text for path, text in skill.files.items() if path.endswith(".py"))
            has_posts = ".http" in code and _POSTS.search(code)
            if has_posts and self.methods[name].isdisjoint({"POST", "PATCH"}):
                message = f"{name} has a POST or PATCH in its code, and sent none."
                advice = "Give it an input and replies that lead there."
                would_repeat = skill.manifest.idempotent is True and "read_only" not in code
                self.not_judged(name, message, advice, is_harmless=not would_repeat)

    def not_judged(self, skill: str, message: str, suggestion: str, *, is_harmless: bool) -> None:
        self.findings[message] = Finding("not_judged", skill, None, message, suggestion)
        self.is_safe &= is_harmless

    def _note_own_memory(self, step: Step) -> None:
        self.not_judged(
            name := step.contract.name,
            f"{name} did less when it was started afresh, so it was not crashed at each request.",
            "If it marks its work as done in a file, a crash can come before that mark. Use "
            "`ctx.checkpoint` or `ctx.keep`, which the test can reset.",
            is_harmless=step.contract.idempotent is False,
        )

    def _ask_reconcile(self, bench: Bench, step: Step, stopped: Trial) -> None:
        """On its word, a step that is not idempotent repeats what the test could not judge."""
        if bench.skill.kind == "python" and self.can_reconcile(name := step.contract.name):
            asked = self._attempt(bench, reconcile, step, stopped.checkpoints)
            if self._says_to_repeat(step, asked) and not asked.stopped:
                self.not_judged(
                    name,
                    f"The reconcile of {name} says to repeat that part, and asks no receiver.",
                    "Have it look where the effect would show, or remove it.",
                    is_harmless=False,
                )

    def _undisturbed(self, step: Step) -> tuple[Bench, list[Trial]]:
        skill, guesses = self.catalog.get(step.contract.name), Guesses()
        for _ in range(MAX_GUESSES):
            bench = Bench(skill, self.journal.settings, Replies(self.replies, guesses.reply()))
            last = (trials := self._scenario(bench, step, None))[-1]
            met_the_default = any(None in trial.patterns for trial in trials)
            if not (met_the_default and guesses.learn_from(last)):
                break
        return bench, trials

    def _faults(self, step: Step, clean: Trial) -> Iterator[tuple[Fault, str]]:
        if not clean.calls or clean.is_endless:
            return
        if len(clean.moments) > MAX_MOMENTS or len(clean.calls) > MAX_CALLS:
            self.not_judged(
                name := step.contract.name,
                f"{name} is long, so it was broken only near its start and its end.",
                "Test it with a smaller input too.",
                is_harmless=True,
            )
        for at in _ends(len(clean.moments), MAX_MOMENTS):
            yield Fault("crash", at), f"a crash {clean.moments[at]}"
        for at in _ends(clean.throttles, MAX_CALLS):
            yield Fault("throttle", at), "a long wait in `ctx.throttle`"
        for at in _ends(len(clean.calls), MAX_CALLS):
            for trouble, words in _TROUBLES.items():
                yield Fault(trouble, at), f"{words} {clean.calls[at].label}"

    def _scenario(self, bench: Bench, step: Step, fault: Fault | None) -> list[Trial]:
        """Every attempt that the engine would make, and a retry that needs no force."""
        shutil.rmtree(Path(self.journal.files.url, KEPT), ignore_errors=True)
        trials = [trial := self._attempt(bench, execute, step, {}, fault)]
        while not trial.result and len(trials) < MAX_ATTEMPTS:
            if trial.is_endless or (not fault and trial.stopped):
                break
            step = replace(step, attempt=step.attempt + 1)
            decision = decide(step.contract, trial.failure, len(trials), applied_earlier=False)
            if not trial.has_snoozed and decision == DeadLetter("outcome_unknown"):
                if not self.can_reconcile(step.contract.name):
                    break
                trials.append(asked := self._attempt(bench, reconcile, step, trial.checkpoints))
                if not self._says_to_repeat(step, asked):
                    break
            trials.append(trial := self._attempt(bench, execute, step, trial.checkpoints))
            if not (trial.result or trial.has_snoozed or trial.failure.kind is Kind.TRANSIENT):
                break
        return trials

    def _says_to_repeat(self, step: Step, asked: Trial) -> bool:
        if asked.calls:
            self.not_judged(
                name := step.contract.name,
                f"The reconcile of {name} asks the receiver, for which the recorder cannot answer.",
                "Test it against a server, with `Sandbox.crash`.",
                is_harmless=True,
            )
        return not asked.calls and asked.failure.kind is Kind.DID_NOT_APPLY

    def _attempt(
        self,
        bench: Bench,
        work: Work,
        step: Step,
        checkpoints: dict[str, str],
        fault: Fault | None = None,
    ) -> Trial:
        self.on_attempt(step.contract.timeout + START_UP_SECONDS)
        trial = bench.attempt(work, step, checkpoints, fault)
        trial.asks_only = work is reconcile
        self.used_patterns |= trial.patterns
        if trial.has_asked_model:
            self.not_judged(
                name := step.contract.name,
                f"{name} asks the language model, whose answers the test made up.",
                "See in `requests` that they led to all that it sends.",
                is_harmless=True,
            )
        for what in trial.stopped:
            self.not_judged(
                name := step.contract.name,
                f"{name} went round `ctx.http`, so this was stopped and not judged: {what}.",
                "Use `ctx.http`; or make sure yourself that it is safe to repeat.",
                # A step that is not idempotent is never repeated after a crash.
                is_harmless=step.contract.idempotent is False,
            )
        return trial

    def _judge(self, step: Step, when: str, trials: list[Trial], usual: int | None) -> None:
        """`usual` is the number of writes in an undisturbed run."""
        name, attempts = step.contract.name, [trial for trial in trials if not trial.asks_only]
        earlier = list(attempts[0].writes)
        for trial in attempts[1:]:
            is_known = usual is not None and trial.result
            surplus = len(earlier) + len(trial.writes) - (usual or 0) if is_known else None
            for kind, call in unprotected(step.contract.idempotent, earlier, trial.writes, surplus):
                fault, suggestion = FAULTS[kind]
                message = f"After {when}, {call.label} {fault}."
                finding = Finding(kind, name, call.label, message, suggestion)
                self.findings.setdefault((kind, name, call.label), finding)
                self.is_safe = False
            earlier += trial.writes


def _ends(count: int, most: int) -> list[int]:
    return [at for at in range(count) if at < most // 2 or at >= count - most // 2]
