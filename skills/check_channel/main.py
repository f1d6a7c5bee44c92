"""Finds a misspelt channel before a workflow's slow steps. Only a worker knows the channels."""

from typing import Any

from skillrail import Context


def run(params: dict[str, Any], ctx: Context) -> dict[str, str]:
    names = [params["channel"]] if isinstance(params["channel"], str) else params["channel"]
    return {"channel_kind": ", ".join(dict.fromkeys(ctx.channel(name).kind for name in names))}
