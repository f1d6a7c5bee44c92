from typing import Any

from skillrail import Context


def run(params: dict[str, Any], ctx: Context) -> dict[str, Any]:
    return dict(ctx.http.get(f"{ctx.config['shop']}/orders/{params['order']}").json())
