from typing import Any

from skillrail import Context


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    entry = ctx.http.post(f"{ctx.config['shop']}/release", json=params).json()
    return {"release_id": entry["id"]}
