"""Creates runs."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.transition import Transition
from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.files import is_file
from skillrail.sdk.values import digest, to_json
from skillrail.settings import canonical_name
from skillrail.store.messages import Origin, StoredKey
from skillrail.store.store import Store

#: How long a key outlives its run: a deleted run's, and a batch's from its last submission.
KEY_MEMORY_DAYS = 400


def new_run_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Key:
    """A repeat with the same key finds the first run."""

    text: str
    #: Whose it is. None for Skillrail's own, a schedule's or an alert's.
    caller: str | None = None
    #: It stands for one file of a batch, and is remembered after its run is purged.
    is_batched: bool = False
    origin: Origin | None = None


def submit(
    store: Store, run_id: str, run_request: RunRequest, plan: Plan | None, key: Key | None
) -> str:
    """Returns the run's id, which is an earlier run's if that was submitted with `key`.

    With no plan, a worker makes one.
    """
    try:
        return str(_create(store, run_id, run_request, Transition.begin(plan), key))
    except Unavailable as outage:
        if outage.code == "REDIS_UNAVAILABLE" and not key:
            outage.suggestion += f" If Redis only stalled, the run {run_id} may exist: look first."
            outage.hints = {**outage.hints, "status": {"run": run_id}}
        raise


def submitted_before(store: Store, run_id: str, run_request: RunRequest, key: Key) -> str | None:
    return _create(store, run_id, run_request, None, key)


def submit_refused(
    store: Store, run_id: str, run_request: RunRequest, refusal: Refusal, key: Key
) -> None:
    """Stores a refusal as a failed run, for a schedule, which has no caller to raise it to."""
    with suppress(Refusal):  # the key has its run already
        _create(store, run_id, run_request, Transition(end=refusal), key)


def _create(
    store: Store,
    run_id: str,
    run_request: RunRequest,
    transition: Transition | None,
    key: Key | None,
) -> str | None:
    answer = store.submit(
        run_id, run_request, transition, _stored(key, run_request) if key else None
    )
    if key and answer == "key_reused":
        raise Refusal(
            f"The key {key.text!r} was already used for another request or other inputs.",
            code="KEY_REUSED",
            suggestion="Use a new key for new work, or repeat the first request exactly.",
        )
    if answer == "deleted":
        raise Refusal(
            "That key has had its run, which was deleted since.",
            code="ALREADY_SUBMITTED",
            suggestion="To run it again, use another key.",
        )
    if answer == "purged":
        raise Refusal(
            "It had its run, which retention has removed since.",
            code="ALREADY_SUBMITTED",
            suggestion="To run it again, use another key.",
        )
    return answer


def _stored(key: Key, run_request: RunRequest) -> StoredKey:
    return StoredKey(
        shared=digest(key.text),
        callers=None if key.caller is None else digest(key.text, key.caller),
        fingerprint=_fingerprint(run_request),
        remember_ms=KEY_MEMORY_DAYS * 86_400_000 if key.is_batched else None,
        origin=key.origin,
    )


def _fingerprint(run_request: RunRequest) -> str:
    skills = [canonical_name(name) for name in run_request.skills]
    # Numbers and booleans as a person types them, so that `-i n=1` repeats `{"n": 1}`.
    given = {
        k: to_json(v) if isinstance(v, int | float) else v for k, v in run_request.inputs.items()
    }
    start = [when for when in (run_request.at, run_request.delay) if when is not None]
    return digest(run_request.request, skills, by_content(given | run_request.typed), *start)


def by_content(value: object, *also: str) -> object:
    """The value with each file reduced to the hash of its bytes, and the fields in `also`."""
    if isinstance(value, dict):
        if is_file(value):
            return {field: value[field] for field in ("sha256", *also)}
        return {key: by_content(part, *also) for key, part in value.items()}
    return [by_content(part, *also) for part in value] if isinstance(value, list) else value
