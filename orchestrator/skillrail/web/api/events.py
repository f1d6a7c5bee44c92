"""A run's progress as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse
from starlette.concurrency import run_in_threadpool

from skillrail.client.events import Changes
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import digest, to_json
from skillrail.web.auth import CallersClient

#: Under the silence after which proxies close a connection.
KEEP_ALIVE_SECONDS = 15

router = APIRouter(tags=["runs"])


@router.get(
    "/runs/{run_id}/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}, 204: {"description": "It has ended."}},
)
def events(
    client: CallersClient, run_id: str, last_event_id: Annotated[str | None, Header()] = None
) -> Response:
    """The run now and after each change, until it has ended. Only the last has results."""
    run = client.get(run_id).details
    if last_event_id and run.has_ended and last_event_id == digest(run.changes().look()):
        return Response(status_code=204)  # or a browser would connect again for ever
    unbuffered = {"X-Accel-Buffering": "no"}
    return StreamingResponse(
        _stream(run.changes()), headers=unbuffered, media_type="text/event-stream"
    )


async def _stream(changes: Changes) -> AsyncIterator[str]:
    quiet_since = time.monotonic()
    while not changes.is_over:
        try:
            event = await run_in_threadpool(_next_event, changes)
        except Refusal:  # it has been deleted
            return
        if event or time.monotonic() - quiet_since > KEEP_ALIVE_SECONDS:
            quiet_since = time.monotonic()
            yield event or ":\n\n"
        await asyncio.sleep(changes.pause)


def _next_event(changes: Changes) -> str | None:
    view = changes.look()
    return f"id: {digest(view)}\ndata: {to_json(view)}\n\n" if view else None
