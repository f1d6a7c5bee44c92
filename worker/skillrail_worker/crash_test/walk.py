"""Takes a plan as far as it can go, so that as many of its skills as may be get their turn."""

from skillrail.engine.plan import Plan
from skillrail.engine.state import StepState
from skillrail_worker.execution.inline import InlineRunner
from skillrail_worker.execution.inline_run import InlineRun


def walk(runner: InlineRunner, plan: Plan) -> None:
    """Through its waits to its end, then back through its undo steps. Raises `Failure`."""
    run = InlineRun(runner, plan, attempt=1)
    _go_on(runner, run)
    if failure := run.root.failure:
        raise failure
    run.cancel("CANCELLED", "The crash test undoes the run.", undo=True)
    _go_on(runner, run)
    if failure := next((step.failure for step in run.undos if step.failure), None):
        raise failure


def _go_on(runner: InlineRunner, run: InlineRun) -> None:
    while True:
        run.go_on()
        waiting = {step.waits_for: step for step in run.steps.values()}
        if (step := waiting.get("approval")) and step.state is StepState.WAITING:
            run.approve(step, {})
        elif step := waiting.get("signal"):
            run.signal(str(step.ready.node.wait_for), {})
        elif (step := run.next_due) and step.due_at:
            runner.move_to(step.due_at)
        else:
            return
