from typing import Any

from skillrail import Context


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    entry = ctx.http.post(f"{ctx.config['shop']}/chase", json=params).json()
    return {"chase_id": entry["id"]}
