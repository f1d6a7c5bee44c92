"""One action on many runs, each under the rules that hold for it alone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from skillrail.client import models
from skillrail.client.backend import Backend
from skillrail.client.filters import Filters
from skillrail.client.hints import Surface, shown
from skillrail.engine.state import RunState
from skillrail.sdk.errors import Refusal, SkillrailError, Unreadable

if TYPE_CHECKING:
    from skillrail.client.run import Run

Action = Literal["retry", "cancel", "delete"]

#: With no `state` given. Nobody means to revive what was cancelled, or to undo what has failed.
#: A delete takes every state, so that it names the runs that it has to leave.
_STATES = {
    "retry": [RunState.FAILED, RunState.DEAD_LETTERED],
    "cancel": [state for state in RunState if not state.has_ended],
    "delete": list(RunState),
}


def states_for(action: Action, filters: Filters) -> list[RunState]:
    if action not in _STATES:
        raise Refusal(f"{action!r:.60} is no action.", suggestion=f"Use {', '.join(_STATES)}.")
    return [state for state in RunState if state == filters.get("state")] or _STATES[action]


def select(
    backend: Backend, action: Action, ids: Sequence[str] | None, filters: Filters
) -> list[str]:
    """In the order in which to act: the oldest is retried first, and cancelled last."""
    for name, value in filters.items():
        if isinstance(value, str) and not value.strip():  # an unset variable must not mean "all"
            raise Refusal(f"The filter `{name}` is empty.", suggestion="Fill it, or leave it out.")
    query = replace(backend.query(filters), states=states_for(action, filters))
    if ids is not None:
        if isinstance(ids, str) or any(filters.get(name) for name in filters.keys() - {"state"}):
            raise Refusal("`ids` is a list of runs, and takes no filter but `state`.")
        return list(dict.fromkeys(ids))
    found = list(backend.store.index.find(query))
    return found[::-1] if action == "retry" else found


def apply_to_each(
    surface: Surface, ids: Iterable[str], act: Callable[[str], "Run | None"]
) -> list[models.Outcome]:
    """One that is refused stops no other."""
    outcomes: list[models.Outcome] = []
    for run_id in dict.fromkeys(ids):
        try:
            run = act(run_id)
        except (Refusal, Unreadable) as refusal:
            outcomes.append({"id": run_id, "error": shown(refusal, surface, run_id)})
        except SkillrailError as outage:
            done = sum("state" in outcome for outcome in outcomes)
            outage.suggestion += f" Before this, {done:,} runs had been dealt with."
            raise
        else:
            outcomes.append({"id": run_id, "state": run.state if run else "deleted"})
    return outcomes
