"""Creates runs."""

import secrets
from contextlib import suppress

from skillrail.runs.dispatch import first_move, planning_move
from skillrail.runs.plan import Ask, Plan
from skillrail.runs.store import Store
from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.files import is_file
from skillrail.sdk.values import Json, digest, to_json
from skillrail.settings import canonical_name


def new_run_id() -> str:
    return secrets.token_hex(8)


def submit(
    store: Store,
    run_id: str,
    ask: Ask,
    plan: Plan | None,
    key: str | None,
    caller: str | None = None,
) -> str:
    """Returns the run's id, which is an earlier run's if `caller` submitted that with `key`.

    With no plan, a worker makes one. With no caller, the key is one of Skillrail's own.
    """
    move = first_move(run_id, plan, {}, store.payloads) if plan else planning_move()
    try:
        return str(_create(store, run_id, ask, move, key, caller))
    except Unavailable as outage:
        if outage.code == "REDIS_UNAVAILABLE" and not key:
            outage.suggestion += (
                f" If Redis only stalled, the run may exist: try `skillrail status {run_id}`"
                " before you submit again."
            )
        raise


def submitted_before(
    store: Store, run_id: str, ask: Ask, key: str, caller: str | None
) -> str | None:
    return _create(store, run_id, ask, None, key, caller) or None


def submit_refused(store: Store, run_id: str, ask: Ask, refusal: Refusal, key: str) -> None:
    """Where no person is there to see a refusal, a failed run keeps it."""
    with suppress(Refusal):  # the key has its run already
        _create(store, run_id, ask, {"error": to_json(refusal.as_dict()), "skills": ""}, key)


def _create(
    store: Store,
    run_id: str,
    ask: Ask,
    move: Json | None,
    key: str | None,
    caller: str | None = None,
) -> str | None:
    answer: str | None = store.call(
        "submit",
        run=run_id,
        ask=pack_ask(store, run_id, ask),
        move=move,
        key=digest(key) if key else None,
        callers_key=digest(key, caller) if key and caller is not None else None,
        fingerprint=_fingerprint(ask) if key else None,
    )
    if answer == "key_reused":
        raise Refusal(
            f"The key {key!r} was already used for another request or other inputs.",
            code="KEY_REUSED",
            suggestion="Use a new key for new work, or repeat the first request exactly.",
        )
    return answer


def pack_ask(store: Store, run_id: str, ask: Ask) -> str:
    return store.payloads.pack(run_id, ask.model_dump_json(exclude_defaults=True))


def _fingerprint(ask: Ask) -> str:
    skills = [canonical_name(name) for name in ask.skills]
    # Numbers and booleans as a person types them, so that `-i n=1` repeats `{"n": 1}`.
    given = {k: to_json(v) if isinstance(v, int | float) else v for k, v in ask.inputs.items()}
    return digest(ask.request, skills, by_content(given | ask.typed))


def by_content(value: object) -> object:
    """The value with each file standing for its bytes, whatever its name and place."""
    if isinstance(value, dict):
        if is_file(value):
            return {"sha256": value["sha256"]}
        return {key: by_content(part) for key, part in value.items()}
    return [by_content(part) for part in value] if isinstance(value, list) else value
