"""The process behind `skillrail skills call`."""

import json
import os
import sys
import time
from math import inf

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.process import SECRETS_MARK, START_UP_SECONDS
from skillrail.engine.failures import Failure, Kind
from skillrail.engine.plan import Plan
from skillrail.settings import Settings
from skillrail_worker.commands.protocol import Emit, serve
from skillrail_worker.execution.inline import InlineRunner
from skillrail_worker.execution.inline_once import Attempts
from skillrail_worker.execution.inline_records import InlineStep
from skillrail_worker.execution.journal import MemoryJournal

#: A longer wait is refused. To jump over it would have the next step act before its time.
MAX_WAIT_SECONDS = 60


def call_once(settings: Settings, plan: Plan, emit: Emit) -> None:
    def on_event(secrets: list[str] | None = None, **event: object) -> None:
        if secrets:
            print(SECRETS_MARK + json.dumps(secrets), file=sys.stderr)
        else:
            emit(**event)

    runner = InlineRunner(Catalog(settings), MemoryJournal(settings, on_event))

    def wait_in_place(step: InlineStep, seconds: float) -> None:
        signal = step.ready.node.wait_for
        why = f", since no signal {signal} can reach a call" if signal else ""
        runner.journal.log("info", f"Step {step.id} waits here for {seconds:.3g} s{why}.", {})
        if runner.journal.is_timed:
            emit(time_limit=seconds + START_UP_SECONDS)
        time.sleep(seconds)
        runner.journal.skipped -= seconds  # they have really passed

    advice = "Submit it as a run, or test it in a Sandbox."
    attempts = Attempts(runner, wait_in_place, advice, MAX_WAIT_SECONDS)
    terminal = [int(descriptor) for descriptor in sys.argv[1:]]
    for descriptor in terminal:
        os.set_inheritable(descriptor, False)

    def on_debugger(event: str, _: object) -> None:
        """`breakpoint()` gets the caller's input and terminal, and ends the time limits."""
        if event == "pdb.Pdb":
            runner.journal.is_timed, runner.journal.deadline = False, inf
            emit(time_limit=inf)
            for target, descriptor in enumerate(terminal):
                os.dup2(descriptor, target)

    sys.addaudithook(on_debugger)
    started = time.monotonic()
    try:
        result = attempts.run(plan)
    except Failure as failure:
        print(failure.traceback or "", end="", file=sys.stderr)
        is_unsafe = any(c.idempotent is False for step in plan.root.steps() for c in step.choices)
        if failure.kind is Kind.TRANSIENT and failure.may_have_applied and is_unsafe:
            failure.error.suggestion = "It may have taken effect: look before you call it again."
        emit(error=runner.journal.redact(failure.error.as_dict()))
        return
    meta = {
        "version": runner.catalog.get(plan.skills[0]).manifest.version,
        "duration_ms": round((time.monotonic() - started) * 1000),
        "degraded": attempts.degraded,
    }
    emit(result=result, meta=meta)


if __name__ == "__main__":
    serve(call_once)
