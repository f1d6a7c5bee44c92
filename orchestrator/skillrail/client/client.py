"""The one way in. The command line, the HTTP API and the MCP server are shells over it.

Planning and deciding are imported by the methods that need them: reading a run needs neither.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast

from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.client import bulk, models
from skillrail.client.backend import CATALOG_MAX_AGE_SECONDS, Backend
from skillrail.client.files import save_files
from skillrail.client.filters import Filters, Labels
from skillrail.client.hints import Surface, advising, shown
from skillrail.client.inputs import Inputs
from skillrail.client.run import Run
from skillrail.client.views import log_view, plan_view, summary_view
from skillrail.sdk.errors import Refusal
from skillrail.sdk.lazy import lazy
from skillrail.sdk.values import Json
from skillrail.settings import Settings, canonical_name, load_settings

if TYPE_CHECKING:
    from skillrail.client.admin import Admin
    from skillrail.sdk.models import Progress


class Client:
    """Safe to share between threads. Without `settings`, it uses the command line's.

    A call that is turned down raises `Refusal`; one that cannot reach Redis, `Unavailable`.
    Skillrail's own shells name the `surface` that shows its advice, and the entry of `api_tokens`
    that it acts for.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        surface: Surface = "python",
        token: str | None = None,
    ) -> None:
        self.settings = settings or load_settings()
        self.surface = surface
        self._backend = Backend(self.settings, surface, token)

    @lazy
    def admin(self) -> "Admin":
        """For Skillrail's own server, commands and triggers; not kept stable."""
        from skillrail.client.admin import Admin

        return Admin(self._backend)

    def submit(
        self,
        request: str | None = None,
        *,
        skills: Sequence[str] = (),
        inputs: Inputs = None,
        key: str | None = None,
        confirmed: bool = False,
        at: datetime | str | None = None,
        delay: timedelta | float | str | None = None,
        priority: str | None = None,
        labels: Labels = None,
        notify: str | Sequence[str] | None = None,
        traceparent: str | None = None,
    ) -> Run:
        """Creates a run and returns at once. A `Path` among the inputs is stored as a file.

        If its plan leaves part of the request unused, the run waits before its first effect,
        unless it is `confirmed`. It sleeps until the time `at`, or for a `delay`, before it starts.
        The channels in `notify` are told when it ends or needs a person.
        """
        from skillrail.client.submission import submit
        from skillrail.runs.submit import Key

        own_key = None if key is None else Key(key, self._backend.caller)
        return submit(
            self._backend,
            request,
            skills,
            inputs,
            own_key,
            confirmed=confirmed,
            at=at,
            delay=delay,
            priority=priority,
            labels=labels,
            notify=notify,
            traceparent=traceparent,
        )

    def plan(
        self,
        request: str | None = None,
        *,
        skills: Sequence[str] = (),
        inputs: Inputs = None,
        confirmed: bool = False,
        progress: "Progress | None" = None,
    ) -> models.Plan:
        """What `submit` would run, and why. `progress` hears of a model's download."""
        from skillrail.client.submission import preview

        plan, error = preview(self._backend, request, skills, inputs, progress)
        view = plan_view(plan)
        view["confirm"] &= not confirmed
        if error:
            view["error"] = shown(error, self.surface)
        return view

    def get(self, run_id: str) -> Run:
        self._backend.started()
        return Run(self._backend, run_id, self._backend.get(run_id))

    def runs(
        self,
        *,
        limit: int = 20,
        offset: int = 0,
        before: str | None = None,
        **filters: Unpack[Filters],
    ) -> list[models.RunSummary]:
        """Newest first. `before`, a run's id, gives a next page that new runs do not shift."""
        _check_page(limit, offset)
        records = self._backend.runs(filters, limit, before, offset)
        viewer = self._backend.viewer()
        return [summary_view(record, viewer) for record in records]

    def counts(self, *, skill: str | None = None) -> dict[str, int]:
        """The number of runs in each state."""
        return self._backend.started().index.counts(
            skill and canonical_name(skill), self._backend.scope
        )

    def dead_letters(
        self,
        *,
        run_id: str | None = None,
        skill: str | None = None,
        reason: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[models.DeadLetter]:
        """Newest first, each with its input, attempts, error and the commands that settle it."""
        from skillrail.client.dead_letters import dead_letter_view, find_dead_letters

        _check_page(limit or 0, offset)
        found = find_dead_letters(self._backend, run_id, skill, reason)
        page = islice(found, offset, None if limit is None else offset + limit)
        return [dead_letter_view(self._backend, letter) for letter in page]

    def logs(self, run_id: str, *, limit: int | None = None, offset: int = 0) -> list[Json]:
        """Oldest first. A negative `offset` counts from the end."""
        _check_page(limit or 0, 0)
        store = self._backend.started()
        last = -1 if limit is None or offset < 0 else offset + limit - 1
        lines = store.log(run_id, offset, last)[:limit]
        return log_view(self._backend.get(run_id), lines, self.surface)

    def file(self, run_id: str, name: str) -> Path:
        """A file that the run made or was given, by its name or sha256. Do not write to it."""
        return self.get(run_id).details.file(name)[1]

    def workers(self) -> list[models.Worker]:
        return [cast(models.Worker, one.model_dump()) for one in self._backend.started().workers()]

    def skills(self) -> list[models.Skill]:
        """Those that are loaded here, by name."""
        from skillrail.client.skills import listed

        self._backend.catalog.refresh(CATALOG_MAX_AGE_SECONDS)
        return [listed(skill) for _, skill in sorted(self._backend.catalog.skills.items())]

    def skill(self, name: str) -> Json:
        """All that its SKILL.md says."""
        from skillrail.client.skills import details

        self._backend.catalog.refresh()
        return details(self._backend.catalog.get(name))

    def retry(
        self,
        run_id: str,
        *,
        from_step: str | None = None,
        step: str | None = None,
        inputs: Inputs = None,
        force: bool = False,
        upgrade: bool = False,
        if_state: Collection[str] | None = None,
    ) -> Run:
        """Resumes a run. Repeating a non-idempotent step that may have applied needs `force`."""
        from skillrail.client.minutes_retry import minding_corrections
        from skillrail.client.submission import store_inputs
        from skillrail.planning.slots.coerce import coerce_inputs
        from skillrail.runs.control import await_stop
        from skillrail.runs.retry.retry import RetryRequest, retry
        from skillrail.runs.retry.upgrade import upgraded

        backend = self._backend
        backend.stack.ensure(with_these_settings=True)
        await_stop(backend.store, run_id)
        run = backend.read(run_id, to_resume=True, if_state=if_state)
        edits, typed = store_inputs(backend, run_id, inputs)
        request = RetryRequest(
            permissions=backend.permissions,
            from_step=from_step,
            only_step=step,
            edits=edits | (coerce_inputs(typed, run.plan.root) if run.plan else {}),
            typed=typed,
            force=force,
            upgrade=(lambda plan: upgraded(plan, backend.catalog, run_id)) if upgrade else None,
        )
        retry(backend.store, run, minding_corrections(backend, run, request))
        return self.get(run_id)

    def resolve(
        self,
        run_id: str,
        output: Mapping[str, Any] | None = None,
        *,
        step: str | None = None,
        applied: bool = True,
    ) -> Run:
        """Records that a dead-lettered step did take effect, with this output, and goes on.

        A step that was not `applied` goes again, unless its run is being undone.
        """
        from skillrail.client.submission import store_inputs
        from skillrail.runs.control import resolve

        if applied and output is None:
            raise Refusal(
                "The step's output is missing.",
                suggestion="Give what it would have returned, or say that it did not take effect.",
                hints={"add": {"applied": False}},
            )
        if not applied and output is not None:
            raise Refusal("A step that was not applied has no output.", suggestion="Leave it out.")
        run = self._backend.read(run_id, to_resume=True)
        stored = store_inputs(self._backend, run_id, output)[0] if applied else None
        resolve(self._backend.store, run, stored, step)
        return self.get(run_id)

    def approve(self, run_id: str, *, step: str | None = None, inputs: Inputs = None) -> Run:
        """Lets a waiting step run; `inputs` corrects its input first."""
        from skillrail.client.submission import store_inputs
        from skillrail.planning.slots.coerce import coerce_inputs
        from skillrail.runs.control import approve, pick_waiting

        run = self._backend.read(run_id, to_resume=True)
        waiting = pick_waiting(run, step)
        edits, typed = store_inputs(self._backend, run_id, inputs)
        alone = Workflow(nodes=[Node(id=waiting.id, choices=[run.ready(waiting.id).contract])])
        approve(self._backend.store, run, edits | coerce_inputs(typed, alone), waiting)
        return self.get(run_id)

    def minutes(self, run_id: str) -> models.Minutes:
        """A run's minutes as last corrected, finished or in review, with the transcript."""
        from skillrail.client.minutes import read_minutes

        self._backend.started()
        return read_minutes(self._backend, self._backend.get(run_id))

    def save_minutes(self, run_id: str, folder: str | Path) -> list[Path]:
        """Copies the files of a run's minutes, as last corrected, to `folder`."""
        files = {"files": self.minutes(run_id)["files"]}
        return save_files(files, self._backend.store.payloads.files, Path(folder))

    def correct(
        self,
        run_id: str,
        corrections: Mapping[str, Any] | None = None,
        *,
        template: str | Path | None = None,
        post: str | Sequence[str] = (),
        tickets: str | Sequence[str] = (),
        force: bool = False,
    ) -> Run:
        """Corrects a run's minutes, and returns the run that has them. Corrections add up.

        Minutes that wait for review go on waiting. Finished ones get a new run, which sends
        nothing but to the channels in `post`, and tickets for the action items in `tickets`.
        A second ticket for one item needs `force`.
        """
        from skillrail.client.minutes import correct

        run = self._backend.read(run_id, to_resume=True)
        post, tickets = ([one] if isinstance(one, str) else one for one in (post, tickets))
        made = correct(self._backend, run, corrections or {}, template, post, tickets, force)
        return self.get(made)

    def reject(self, run_id: str, *, undo: bool = True) -> Run:
        """Ends a run that waits for approval, as cancelled, after its undo steps."""
        from skillrail.runs.control import reject

        reject(self._backend.store, self._backend.read(run_id), undo)
        return self.get(run_id)

    def discard(self, run_id: str, *, undo: bool = True) -> Run:
        """Ends a dead-lettered run, as cancelled, after its undo steps."""
        from skillrail.runs.control import await_subprocesses, discard

        discard(self._backend.store, self._backend.read(run_id), undo)
        await_subprocesses(self._backend.store, run_id)  # of items that were still running
        return self.get(run_id)

    def cancel(
        self, run_id: str, *, undo: bool = True, if_state: Collection[str] | None = None
    ) -> Run:
        """Stops a run's steps, and returns once they have no subprocess.

        The run is `running` while the steps in its `to_undo` are taken back, then `cancelled`.
        """
        from skillrail.runs.control import await_subprocesses, cancel

        cancel(self._backend.store, self._backend.read(run_id, if_state=if_state), undo)
        await_subprocesses(self._backend.store, run_id)
        return self.get(run_id)

    def signal(self, run_id: str, name: str, data: Any = None, *, key: str | None = None) -> Run:
        """For the step that waits for `name`, now or later. A repeat under one key counts once."""
        from skillrail.client.submission import store_inputs
        from skillrail.engine.waits import check_signal
        from skillrail.runs.signals import send_signal

        run = self._backend.read(run_id, or_permission=f"signal.{name}")
        check_signal(run.plan.root if run.plan else None, name, data)
        store_inputs(self._backend, run_id, {"data": data})  # for the files that it refers to
        send_signal(self._backend.store, run, name, data, key)
        return Run(self._backend, run_id, self._backend.store.run(run_id))

    def delete(self, run_id: str, *, if_state: Collection[str] | None = None) -> None:
        """Removes an ended run for good, with the files that only it holds."""
        from skillrail.runs.delete import delete

        backend = self._backend
        run = backend.read(run_id, if_state=if_state)
        if backend.store.owner not in (None, run.owner) and not backend.may("runs.delete"):
            raise Refusal(
                "To delete another's run needs the permission runs.delete.",
                code="PERMISSION_DENIED",
                suggestion="Use a token that has it.",
            )
        delete(backend.store, run)

    def bulk(
        self,
        action: Literal["retry", "cancel", "delete"],
        *,
        ids: Sequence[str] | None = None,
        dry_run: bool = False,
        force: bool = False,
        upgrade: bool = False,
        undo: bool = True,
        **filters: Unpack[Filters],
    ) -> list[models.Outcome]:
        """Retries, cancels or deletes each run that the filters find, or each of `ids`.

        With no `state`, a retry takes failed runs and dead letters, and a cancel takes the runs
        that have not ended. A `dry_run` only lists them.
        """
        if ((force or upgrade) and action != "retry") or not (undo or action == "cancel"):
            raise Refusal("`force` and `upgrade` are for a retry, and `undo` for a cancel.")
        chosen = bulk.select(self._backend, action, ids, filters)
        if dry_run:
            return [{"id": run_id} for run_id in chosen]
        states = bulk.states_for(action, filters)
        acts: dict[str, Callable[[str], Run | None]] = {
            "retry": partial(self.retry, force=force, upgrade=upgrade, if_state=states),
            "cancel": partial(self.cancel, undo=undo, if_state=states),
            "delete": partial(self.delete, if_state=states),
        }
        return bulk.apply_to_each(self.surface, chosen, acts[action])

    def pause(self, skill: str) -> models.Pause:
        """Holds a skill's or a workflow's steps on every worker. Running ones finish."""
        from skillrail.client.pauses import set_paused

        return set_paused(self._backend, skill, is_paused=True)

    def resume(self, skill: str) -> models.Pause:
        from skillrail.client.pauses import set_paused

        return set_paused(self._backend, skill, is_paused=False)

    def paused(self) -> list[models.Pause]:
        from skillrail.client.pauses import list_paused

        return list_paused(self._backend)

    def versions(self) -> list[models.SkillVersion]:
        """The versions of skills that runs hold, and those that are withdrawn."""
        from skillrail.client.versions import list_versions

        self._backend.stack.ensure(with_worker=False)
        return list_versions(self._backend)

    def withdraw(self, skill: str, version: str) -> models.SkillVersion:
        """Starts no more steps on that version, on any worker. Running ones finish."""
        from skillrail.client.versions import set_withdrawn

        return set_withdrawn(self._backend, skill, version, is_withdrawn=True)

    def restore(self, skill: str, version: str) -> models.SkillVersion:
        from skillrail.client.versions import set_withdrawn

        return set_withdrawn(self._backend, skill, version, is_withdrawn=False)


def _advising(method: Callable[..., Any]) -> Callable[..., Any]:
    is_about_a_run = method.__code__.co_varnames[1:2] == ("run_id",)

    @wraps(method)
    def call(client: Client, /, *args: Any, **kwargs: Any) -> Any:
        run_id = args[0] if is_about_a_run and args else kwargs.get("run_id")
        with advising(client.surface, run_id):
            return method(client, *args, **kwargs)

    return call


# For every public method, so that a new one cannot be forgotten.
for _name, _member in list(vars(Client).items()):
    if callable(_member) and not _name.startswith("_"):
        setattr(Client, _name, _advising(_member))


def _check_page(limit: int, offset: int) -> None:
    if min(limit, offset) < 0:
        raise Refusal("The limit and the offset cannot be negative.")
