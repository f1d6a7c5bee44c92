"""The scripts behind what a person does to a run."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from skillrail.engine.plan import RunRequest
from skillrail.engine.transition import StepResult, Transition, Undo
from skillrail.engine.waits import MAX_SIGNALS_PER_RUN
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json, to_json
from skillrail.settings import Settings
from skillrail.store.messages import Change, Reset
from skillrail.store.packing import DAY_MS, ms, packed_request, packed_result, packed_transition
from skillrail.store.payloads import Payloads


class Actions:
    """Those that take a `Change` raise `Refusal` if the run has changed since the person saw it."""

    def __init__(self, call: Callable[..., Any], payloads: Payloads, settings: Settings) -> None:
        self._call = call
        self._payloads = payloads
        self._alerts = bool(settings.alerts_channel)
        self._lease_ms = ms(settings.lease_seconds)

    def approve(
        self,
        change: Change,
        step: str,
        input_digest: str,
        edits: Json,
        confirmed: str | None,
        others: Sequence[str],
    ) -> None:
        args = {"step": step, "approved": input_digest, "confirmed": confirmed, "others": others}
        self._change(
            "approve", change, edits=self._payloads.pack_json(change.run, edits or None), **args
        )

    def resolve(
        self,
        change: Change,
        step: str,
        output: Json,
        meta: Json,
        transition: Transition | None,
        undo: Undo | None,
    ) -> None:
        result = packed_result(
            self._payloads, change.run, StepResult(output, reads=None), meta, undo
        )
        following = packed_transition(self._payloads, change.run, transition)
        self._change("resolve", change, step=step, result=result, transition=following)

    def resolve_as_not_applied(self, change: Change, step: str) -> None:
        self._change("resolve", change, step=step)

    def cancel(self, change: Change, error: Json, *, undo: bool) -> None:
        args = {"undo": undo, "alert": self._alerts}
        self._change("cancel", change, error=to_json(error), lease_ms=self._lease_ms, **args)

    def retry(
        self,
        change: Change,
        request: RunRequest,
        resets: Iterable[Reset],
        transition: Transition,
        drop_outputs: Sequence[str],
        *,
        force: bool,
        in_place: bool,
        unconfirm: bool,
    ) -> None:
        pack = partial(self._payloads.pack_json, change.run)
        self._change(
            "retry",
            change,
            request=packed_request(self._payloads, change.run, request),
            resets=[
                {
                    "id": reset.step.id,
                    "edits": pack(reset.edits or None),
                    "needs_force": reset.step.needs_force,
                    "target": reset.target,
                    "starts_now": reset.starts_now,
                    "is_dropped": reset.is_dropped,
                }
                for reset in resets
            ],
            transition=packed_transition(self._payloads, change.run, transition),
            drop_outputs=drop_outputs,
            force=force,
            in_place=in_place,
            unconfirm=unconfirm,
        )

    def signal(
        self, run_id: str, name: str, data: Any, key: str | None, line: str, history: str
    ) -> str:
        """Answers "sent", "repeat", "ended" or "full"."""
        id, packed = uuid.uuid4().hex, self._payloads.pack(run_id, to_json(data))
        args = {"name": name, "data": packed, "key": key or id, "limit": MAX_SIGNALS_PER_RUN}
        return str(self._call("signal", run=run_id, id=id, line=line, history=history, **args))

    def delete(self, run_id: str, remember_days: int) -> bool:
        """False if it has not ended. Its idempotency key is barred for `remember_days`."""
        return bool(self._call("delete", run=run_id, remember_ms=remember_days * DAY_MS))

    def adopt(self, run_id: str) -> None:
        self._call("adopt", run=run_id)

    def _change(self, script: str, change: Change, **args: object) -> None:
        if self._call(script, change=change, **args) == "changed":
            raise Refusal(
                f"Run {change.run} changed at the same moment, so nothing was done.",
                code="WRONG_STATE",
                suggestion="Look at the run, then decide again.",
                hints={"status": {}},
            )
