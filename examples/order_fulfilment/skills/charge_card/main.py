from typing import Any

from skillrail import Context, TransientError


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    entry = ctx.http.post(f"{ctx.config['shop']}/charge", json=params).json()
    return {"charge_id": entry["id"]}


def reconcile(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    """The till drops no repeats, but its ledger can be searched by key."""
    entries = ctx.http.get(f"{ctx.config['shop']}/ledger/{ctx.idempotency_key}").json()["entries"]
    if not entries:
        raise TransientError("The shop has no such charge.", applied=False)
    return {"charge_id": entries[0]["id"]}
