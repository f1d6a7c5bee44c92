"""Decides which project's worker continues a resumed run, in the shared private Redis."""

from pathlib import Path

from skillrail.sdk.errors import Refusal
from skillrail.sdk.projects import places_of, tag_of
from skillrail.store.records import RunRecord
from skillrail.store.store import Store


def adopt(store: Store, run: RunRecord) -> RunRecord:
    """Takes over a run that has no project, or whose project's folder is gone."""
    if store.project in ("", run.project):
        return run
    elsewhere = places_of(run.project) - places_of(store.project)
    if not any(Path(place).exists() for place in elsewhere):
        store.actions.adopt(run.id)
        return store.run(run.id)
    if all(w.tag != tag_of(run.project) for w in store.workers(of_all_projects=True)):
        raise Refusal(
            f"Run {run.id} belongs to another project, whose worker is not running.",
            code="OTHER_PROJECT",
            suggestion=f"Repeat the command with {' and '.join(sorted(places_of(run.project)))}"
            " as its project: in that folder, or with those settings.",
        )
    return run
