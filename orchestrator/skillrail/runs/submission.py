"""Creates runs."""

import secrets
from contextlib import suppress
from dataclasses import dataclass

from skillrail.runs.dispatch import first_move, planning_move
from skillrail.runs.plan import Ask, Plan
from skillrail.runs.store import Store
from skillrail.sdk.errors import Refusal, Unavailable
from skillrail.sdk.files import is_file
from skillrail.sdk.values import Json, digest, to_json
from skillrail.settings import canonical_name

#: From the last time that the batch was submitted with the file in it.
BATCH_MEMORY_DAYS = 400


def new_run_id() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Key:
    """A repeat with the same key finds the first run."""

    text: str
    #: Whose it is. None for Skillrail's own, a schedule's or an alert's.
    caller: str | None = None
    #: It is a file's in a batch, and is remembered beyond its run.
    is_batched: bool = False


def submit(store: Store, run_id: str, ask: Ask, plan: Plan | None, key: Key | None) -> str:
    """Returns the run's id, which is an earlier run's if that was submitted with `key`.

    With no plan, a worker makes one.
    """
    move = first_move(run_id, plan, {}, store.payloads) if plan else planning_move()
    try:
        return str(_create(store, run_id, ask, move, key))
    except Unavailable as outage:
        if outage.code == "REDIS_UNAVAILABLE" and not key:
            outage.suggestion += (
                f" If Redis only stalled, the run may exist: try `skillrail status {run_id}`"
                " before you submit again."
            )
        raise


def submitted_before(store: Store, run_id: str, ask: Ask, key: Key) -> str | None:
    return _create(store, run_id, ask, None, key) or None


def submit_refused(store: Store, run_id: str, ask: Ask, refusal: Refusal, key: Key) -> None:
    """Where no person is there to see a refusal, a failed run keeps it."""
    with suppress(Refusal):  # the key has its run already
        _create(store, run_id, ask, {"error": to_json(refusal.as_dict()), "skills": ""}, key)


def _create(store: Store, run_id: str, ask: Ask, move: Json | None, key: Key | None) -> str | None:
    terms = key and {
        "key": digest(key.text),
        "callers_key": None if key.caller is None else digest(key.text, key.caller),
        "fingerprint": _fingerprint(ask),
        "remember_ms": BATCH_MEMORY_DAYS * 86_400_000 if key.is_batched else None,
    }
    packed = pack_ask(store, run_id, ask)
    answer: str | None = store.call("submit", run=run_id, ask=packed, move=move, **terms or {})
    if key and answer == "key_reused":
        raise Refusal(
            f"The key {key.text!r} was already used for another request or other inputs.",
            code="KEY_REUSED",
            suggestion="Use a new key for new work, or repeat the first request exactly.",
        )
    if answer == "done":
        raise Refusal(
            "It had its run, which retention has removed since.",
            code="ALREADY_SUBMITTED",
            suggestion="To run it again, use another key.",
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
